"""Every test sample's call, and the record of when it was made."""

from typing import Any

import pandas as pd

from reportgen.blinding.scoring import Scoring, TestSample, judged
from reportgen.findings import listing
from reportgen.report import formats
from reportgen.report.client_view import ClientResults
from reportgen.report.evidence import words_of
from reportgen.report.sections.test import tally_columns
from reportgen.report.tables import Column, Table, filled
from reportgen.study.study import OutcomeName

_OUTCOME = {"correct": "correct", "error": "error", "undefined": "no call"}
_STATUS = {
    "blinded": "blinded",
    "model_changed": "blind, by an earlier model",
    "held_out": "held out, not blind",
    "awaiting_labels": "label awaited",
    "other_group": "its group is too small to classify",
}


def build(results: ClientResults) -> dict[str, Any] | None:
    test = results.test
    if test is None:
        return None
    call, found = words_of(results).call, results.classification
    cut_off = found.model.classifier.cut_off if found and found.aim else None
    return {
        "test": test,
        "parts": _parts(test, call) if len(list(test.parts)) > 1 else None,
        "models": _models(test, call) if list(test.blind_models) else None,
        "calls": _predictions(test, test.outcome) if test.outcome else _calls(test, cut_off),
    }


def _parts(test: Scoring, call: str) -> Table:
    parts = list(test.parts)
    reports = [f"report {part.called_in}" if part.called_in else "this report" for part in parts]
    columns = [
        Column("Made in", f"where the scored {call}s were made", reports),
        Column(
            "Status",
            "whether that was before the truth was known",
            [_STATUS[p.status] for p in parts],
        ),
        *tally_columns([part.tally for part in parts])[: 1 if test.outcome else None],
        Column(
            "Counted",
            f"whether they count in the test’s result, which never mixes blind {call}s with others",
            ["yes" if part.in_headline else "no" for part in parts],
        ),
    ]
    return Table("test-parts", f"The test samples, by when their {call}s were made", columns)


def _models(test: Scoring, call: str) -> Table:
    models = list(test.blind_models)
    names = [f"{m.fingerprint[:16]}{' (present)' if m.is_present else ''}" for m in models]
    columns = [
        Column("Model", "the start of its fingerprint", names),
        Column(
            "Reports",
            f"the reports that hold its {call}s",
            [listing([*map(str, m.runs)], 6) for m in models],
        ),
        Column("Samples", "", [m.called for m in models], formats.whole),
        *tally_columns([model.tally for model in models])[: 1 if test.outcome else None],
    ]
    return Table("blind-models", f"Every model that made blind {call}s", columns)


def _probabilities(test: Scoring) -> list[Column]:
    chances = [sample.call.probabilities for sample in test.samples]
    if len(test.called_groups) > 3:
        tops = [max(each.values(), default=None) for each in chances]
        return [
            Column(
                "Probability", "that the model gives to the likeliest group", tops, formats.score
            )
        ]
    meaning = "that the model gives to each group; a dash where it cannot judge the sample"
    return [
        Column(group, meaning, [each.get(group) for each in chances], formats.score, "Probability")
        for group in test.called_groups
    ]


def _note(sample: TestSample, usual_status: str) -> str:
    call = sample.call
    reason = "too close to call" if call.reason and call.probabilities else call.reason
    status = _STATUS[sample.status] if sample.status != usual_status else ""
    return "; ".join(filter(None, [reason, status]))


def _predictions(test: Scoring, outcome: OutcomeName) -> Table:
    table = test.table()
    notes = [_note(sample, test.status) for sample in test.samples]
    columns = [Column("Sample", "", table["sample"]), *prediction_columns(table, outcome)]
    columns += filled(Column("Note", "why a sample has no prediction, or counts apart", notes))
    return Table("test", "Predictions for the test samples", columns, source="test", print_rows=150)


def prediction_columns(table: pd.DataFrame, outcome: OutcomeName) -> list[Column]:
    """The columns of test.csv that a client sees, for a number, stages or survival."""
    if outcome.kind == "survival":
        return [
            Column(
                "Risk score",
                "the higher, the sooner the event is expected",
                table["risk"],
                formats.score,
            ),
            Column("Risk group", "which side of the model’s cut-off", table["risk_group"]),
        ]
    unit = f"in {outcome.unit}" if outcome.unit else ""
    truth, write = (
        (table["true_stage"], None) if outcome.levels else (table["true_value"], formats.number)
    )
    return [
        *filled(Column(f"True {outcome.name}", unit, truth, write)),
        Column(f"Predicted {outcome.name}", unit, table["predicted"], write),
    ]


def _calls(test: Scoring, cut_off: float | None) -> Table:
    samples = test.samples
    columns = [Column("Sample", "", [sample.specimen.name for sample in samples])]
    labels = [sample.specimen.label for sample in samples]
    columns += [
        Column("True group", "a dash where it is not known", labels),
        *_probabilities(test),
        Column(
            "Assigned",
            "the group that was called. UNDEFINED means no call",
            [sample.call.assigned for sample in samples],
        ),
    ]
    if any(s.status == "model_changed" or s.call.assigned != s.present.assigned for s in samples):
        present = [sample.present.assigned for sample in samples]
        columns.append(
            Column("Present model", "what the present model says. It is not scored", present)
        )
    if any(sample.label for sample in samples):
        outcomes = [s.label and _OUTCOME[judged(s.call.assigned, s.label)] for s in samples]
        columns.append(Column("Result", "", outcomes))
    status = test.status
    if any(notes := [_note(sample, status) for sample in samples]):
        columns.append(Column("Note", "why a sample has no call, or is counted separately", notes))
    note = ""
    if cut_off is not None:
        note = f"The present model calls {test.groups[1]} above {formats.number(cut_off)}."
    return Table("test", "Calls for the test samples", columns, note, "test", print_rows=150)
