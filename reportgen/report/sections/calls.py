"""Every test sample's call, and the record of when it was made."""

from typing import Any

from reportgen.blinding.scoring import Scoring, TestSample, judged
from reportgen.findings import listing
from reportgen.report import formats
from reportgen.report.client_view import ClientResults
from reportgen.report.sections.test import tally_columns
from reportgen.report.tables import Column, Table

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
    return {
        "test": test,
        "parts": _parts(test) if len(list(test.parts)) > 1 else None,
        "models": _models(test) if list(test.blind_models) else None,
        "calls": _calls(test),
    }


def _parts(test: Scoring) -> Table:
    parts = list(test.parts)
    reports = [f"report {part.called_in}" if part.called_in else "this report" for part in parts]
    columns = [
        Column("Called in", "where the scored calls were made", reports),
        Column(
            "Status",
            "whether that was before their true groups were known",
            [_STATUS[p.status] for p in parts],
        ),
        *tally_columns([part.tally for part in parts]),
        Column(
            "Counted",
            "whether they count in the test’s result, which never mixes blind calls with others",
            ["yes" if part.in_headline else "no" for part in parts],
        ),
    ]
    return Table("test-parts", "The test samples, by when they were called", columns)


def _models(test: Scoring) -> Table:
    models = list(test.blind_models)
    names = [f"{m.fingerprint[:16]}{' (present)' * m.is_present}" for m in models]
    columns = [
        Column("Model", "the start of its fingerprint", names),
        Column(
            "Reports",
            "the reports that hold its calls",
            [listing([*map(str, m.runs)], 6) for m in models],
        ),
        Column("Called", "samples that it called blind", [m.called for m in models], formats.whole),
        *tally_columns([model.tally for model in models]),
    ]
    return Table("blind-models", "Every model that called these samples blind", columns)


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


def _calls(test: Scoring) -> Table:
    samples = test.samples
    columns = [Column("Sample", "its name", [sample.specimen.name for sample in samples])]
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
        columns.append(Column("Outcome", "the assigned group against the true one", outcomes))
    status = test.status
    if any(notes := [_note(sample, status) for sample in samples]):
        columns.append(Column("Note", "why a sample has no call, or is counted separately", notes))
    return Table("test", "Calls for the test samples", columns, source="test", print_rows=150)
