"""Each way in which the classifier's accuracy was measured, in one form, the strongest first."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean

from reportgen.blinding.scoring import Scoring
from reportgen.report.client_view import ClientResults
from reportgen.validate.metrics import Interval
from reportgen.validate.performance import Performance


@dataclass(frozen=True)
class Accuracy:
    name: str
    """Such as "blinded test"."""
    samples: int
    recall: Mapping[str, float]
    """The share called correctly, for each group that has a scored sample."""
    recall_intervals: Mapping[str, Interval]
    balanced_accuracy: float | None
    """None where a group has no scored sample."""
    interval: Interval | None
    no_call: float
    is_test: bool = False
    """A test counts a sample with no call as missed. Elsewhere it goes to its likeliest group."""


def strongest_first(results: ClientResults) -> list[Accuracy]:
    """A blinded test leads, then held-out batches, then cross-validation."""
    found, groups, test = results.classification, results.groups, results.test
    measured = [_validated("cross-validation", found.performance, groups)] if found else []
    if found and found.new_batch:
        measured.insert(0, _validated("held-out batches", found.new_batch.performance, groups))
    if not (test and test.tally.n):
        return measured
    if test.status == "held_out":
        return [*measured, _tested("unblinded test", test)]
    name = "blinded test" if test.status == "blinded" else "blinded test of an earlier model"
    return [_tested(name, test), *measured]


def recall_name(group: str, results: ClientResults) -> str:
    """What a clinician calls the share of this group that is called correctly."""
    return "specificity" if group == results.reference_group else "sensitivity"


def _validated(name: str, performance: Performance, groups: Sequence[str]) -> Accuracy:
    calls = performance.confusion
    return Accuracy(
        name,
        round(calls.sum()),
        dict(zip(groups, performance.recall, strict=True)),
        dict(zip(groups, performance.recall_intervals, strict=True)),
        performance.balanced_accuracy,
        performance.interval,
        calls[:, -1].sum() / calls.sum(),
    )


def _tested(name: str, test: Scoring) -> Accuracy:
    tallies, total = test.by_group, test.tally
    recall = {group: tally.correct / tally.n for group, tally in tallies.items()}
    return Accuracy(
        name,
        total.n,
        recall,
        {group: tally.interval(tally.correct) for group, tally in tallies.items()},
        fmean(recall.values()) if recall.keys() >= set(test.groups) else None,
        None,
        total.undefined / total.n,
        is_test=True,
    )
