"""Scoring the test samples. This is the only step that sees their labels."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal

import numpy as np
import pandas as pd

from reportgen.blinding.ledger import BlindCall, History
from reportgen.blinding.specimens import Specimen
from reportgen.cells.words import folded
from reportgen.model.call import Call
from reportgen.stats.intervals import Interval, exact_interval
from reportgen.study.study import UNDEFINED, Observed, OutcomeName

Status = Literal["awaiting_labels", "blinded", "held_out", "model_changed"]


def judged(assigned: str, label: str) -> Literal["correct", "error", "undefined"]:
    if assigned == UNDEFINED:
        return "undefined"
    return "correct" if assigned.casefold() == label.casefold() else "error"


@dataclass(frozen=True)
class Tally:
    correct: int
    errors: int
    undefined: int

    @classmethod
    def of(cls, calls: Iterable[tuple[Call, str | None]]) -> "Tally":
        outcomes = [judged(call.assigned, label) for call, label in calls if label]
        return cls(outcomes.count("correct"), outcomes.count("error"), outcomes.count("undefined"))

    @property
    def n(self) -> int:
        return self.correct + self.errors + self.undefined

    def interval(self, hits: int) -> Interval:
        """Return the exact 95 % interval of a share, such as `tally.interval(tally.correct)`."""
        return exact_interval(hits, self.n)


@dataclass(frozen=True)
class TestSample:
    __test__ = False

    specimen: Specimen
    files: tuple[str, ...]
    present: Call
    """What the present model says."""
    history: History
    fingerprint: str
    """Of the present model."""
    in_scope: bool
    """False when its true group is one that the study leaves out."""
    only_software_changed: bool
    """Since the call of record, which then stands even before the label comes."""

    @property
    def label(self) -> str | None:
        """Its true group, as the call of record knew the groups if a merge has been undone."""
        label, record = self.specimen.label, self.history.of_record
        if label and record and label not in record.groups:
            label = record.merged_then.get(folded(label), label)
        return label if self.in_scope else None

    @property
    def standing_call(self) -> BlindCall | None:
        """The blind call that this report gives in place of the present one."""
        return self.history.of_record if self.label or self.only_software_changed else None

    @property
    def status(self) -> Status | Literal["other_group"]:
        if not self.label:
            return "awaiting_labels" if self.in_scope else "other_group"
        if not (record := self.history.of_record):
            return "held_out"
        return "blinded" if record.fingerprint == self.fingerprint else "model_changed"

    @property
    def call(self) -> Call:
        """The call of record, once there is a label; until then, the present one."""
        return self.standing_call.call if self.standing_call else self.present


@dataclass(frozen=True)
class ScorePart:
    """Scored samples that share a history, such as one batch of a blinded test."""

    status: Status
    called_in: int | None
    """The run that made the calls of record; None for samples never called blind."""
    fingerprint: str
    tally: Tally
    in_headline: bool


@dataclass(frozen=True)
class BlindModel:
    """A model that called some of these samples blind."""

    fingerprint: str
    runs: tuple[int, ...]
    called: int
    tally: Tally
    """Of those whose labels have since arrived."""
    is_present: bool


@dataclass(frozen=True, eq=False)
class Scoring:
    samples: tuple[TestSample, ...]
    groups: tuple[str, ...]
    fingerprint: str
    outcome: OutcomeName | None = None
    """With one, a call is neither right nor wrong, and a tally only counts the samples."""

    @cached_property
    def called_groups(self) -> list[str]:
        """The present groups, and any others that the calls of record chose among."""
        others = (group for sample in self.samples for group in sample.call.probabilities)
        return list(dict.fromkeys([*self.groups, *others]))

    @cached_property
    def headline(self) -> list[TestSample]:
        """The samples behind the status. Those never called blind cannot dilute a blind score."""
        labelled = [sample for sample in self.samples if sample.label]
        return [sample for sample in labelled if sample.history.of_record] or labelled

    @cached_property
    def status(self) -> Status:
        found = {sample.status for sample in self.headline}
        order: tuple[Status, ...] = ("model_changed", "blinded", "held_out")
        return next((status for status in order if status in found), "awaiting_labels")

    @cached_property
    def awaiting(self) -> list[TestSample]:
        return [sample for sample in self.samples if sample.status == "awaiting_labels"]

    @cached_property
    def tally(self) -> Tally:
        return Tally.of((sample.call, sample.label) for sample in self.headline)

    @cached_property
    def present_tally(self) -> Tally:
        """The present model on the headline's samples; not blind under `model_changed`."""
        return Tally.of((sample.present, sample.specimen.label) for sample in self.headline)

    @cached_property
    def by_group(self) -> Mapping[str, Tally]:
        scored = self.headline
        found = {sample.label for sample in scored if sample.label}
        order = [group for group in self.groups if group in found] + sorted(found - {*self.groups})
        return {g: Tally.of((s.call, g) for s in scored if s.label == g) for g in order}

    @property
    def parts(self) -> Iterator[ScorePart]:
        by_run: dict[int, list[TestSample]] = defaultdict(list)
        for sample in self.samples:
            if sample.label:
                record = sample.history.of_record
                by_run[record.run if record else 0].append(sample)
        for run, own in sorted(by_run.items()):
            record, tally = own[0].history.of_record, Tally.of((s.call, s.label) for s in own)
            if record is None:
                yield ScorePart("held_out", None, self.fingerprint, tally, len(by_run) == 1)
            else:
                same = record.fingerprint == self.fingerprint
                yield ScorePart(
                    "blinded" if same else "model_changed", run, record.fingerprint, tally, True
                )

    @property
    def blind_models(self) -> Iterator[BlindModel]:
        runs: dict[str, set[int]] = defaultdict(set)
        calls: dict[str, dict[str, tuple[Call, str | None]]] = defaultdict(dict)
        for sample in self.samples:
            for blind in sample.history.blind_calls:
                runs[blind.fingerprint].add(blind.run)
                calls[blind.fingerprint][sample.specimen.name] = (blind.call, sample.label)
        for model in sorted(runs, key=lambda model: min(runs[model])):
            own = calls[model].values()
            yield BlindModel(
                model,
                tuple(sorted(runs[model])),
                len(own),
                Tally.of(own),
                model == self.fingerprint,
            )

    def summary(self) -> dict[str, object]:
        tally, awaiting = self.tally, self.awaiting
        counts: dict[str, int | None] = {
            "n": tally.n,
            "correct": tally.correct,
            "errors": tally.errors,
        }
        counts |= {"correct": None, "errors": None} if self.outcome else {}
        undefined = tally.undefined
        if self.status == "awaiting_labels":
            return {
                "status": self.status,
                "n": len(awaiting),
                "correct": None,
                "errors": None,
                "undefined": sum(sample.call.assigned == UNDEFINED for sample in awaiting),
                "awaiting": len(awaiting),
            }
        return {"status": self.status, **counts, "undefined": undefined, "awaiting": len(awaiting)}

    def table(self) -> pd.DataFrame:
        """The calls of record and, where the present model's differ, those too."""
        samples = self.samples
        rows = [
            (
                s.specimen.name,
                s.specimen.observed if self.outcome else s.specimen.label,
                s.call,
                s.files,
            )
            for s in samples
        ]
        table = calls_table(rows, self.called_groups, self.outcome)
        table["status"] = [sample.status for sample in samples]
        if not self.outcome:
            table["outcome"] = [s.label and judged(s.call.assigned, s.label) for s in samples]
        runs = [s.standing_call and s.standing_call.run for s in samples]
        table["called_in_run"] = pd.array(runs, dtype="Int64")
        if any(
            (s.standing_call and s.standing_call.fingerprint != self.fingerprint)
            or s.call.assigned != s.present.assigned
            for s in samples
        ):
            table["present_assigned"] = [sample.present.assigned for sample in samples]
            for group in self.groups:
                table[f"present_p_{group}"] = [s.present.probabilities.get(group) for s in samples]
        return table


def truth_columns(truths: Sequence[Observed | None], outcome: OutcomeName) -> dict[str, list[Any]]:
    values = [truth.value if truth else None for truth in truths]
    if outcome.kind == "survival":
        return {"time": values, "event": [truth and int(bool(truth.event)) for truth in truths]}
    if outcome.kind == "stages":
        return {"true_stage": [None if v is None else outcome.levels[int(v)] for v in values]}
    return {"true_value": values}


def score_columns(
    scores: Sequence[float | None], assigned: Sequence[str], outcome: OutcomeName
) -> dict[str, Sequence[Any]]:
    if outcome.kind == "survival":
        return {"risk": scores, "risk_group": assigned}
    if outcome.kind == "stages":
        return {"predicted": assigned, "score": scores}
    return {"predicted": scores}


def calls_table(
    calls: Iterable[tuple[str, str | Observed | None, Call, Sequence[str]]],
    groups: Sequence[str],
    outcome: OutcomeName | None = None,
) -> pd.DataFrame:
    """Tabulate (sample, truth, call, files), for test.csv and for `predict`."""
    names, truths, made, files = zip(*calls, strict=True)
    assigned, columns = [call.assigned for call in made], dict[str, Any]()
    if outcome:
        columns |= truth_columns(truths, outcome)
        columns |= score_columns([call.score for call in made], assigned, outcome)
    else:
        columns |= {"true_group": truths, "assigned": assigned}
        for group in groups:
            columns[f"p_{group}"] = np.array([c.probabilities.get(group) for c in made], float)
    more = {"reason": [call.reason for call in made], "files": [*map("; ".join, files)]}
    return pd.DataFrame({"sample": names} | columns | more)
