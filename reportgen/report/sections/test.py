"""How the locked model called samples that it had never seen."""

from collections import Counter
from typing import Any

from reportgen.blinding.scoring import Scoring, Tally, TestSample, outcome
from reportgen.findings import listing
from reportgen.report import formats
from reportgen.report.tables import Column, Table
from reportgen.results import Results

TITLE = "Test"
_STATUS = {
    "blinded": "blinded",
    "model_changed": "blind, by an earlier model",
    "held_out": "held out, not blind",
    "awaiting_labels": "label awaited",
    "other_group": "group not analysed",
}


def build(results: Results) -> dict[str, Any] | None:
    test = results.test
    if test is None:
        return None
    return {
        "test": test,
        "awaited_calls": dict(
            Counter(sample.call.assigned for sample in test.awaiting).most_common()
        ),
        "score": _score(test) if test.tally.n else None,
        "parts": _parts(test) if len(list(test.parts)) > 1 else None,
        "models": _models(test) if list(test.blind_models) else None,
        "calls": _calls(test),
    }


def _tally_columns(tallies: list[Tally]) -> list[Column]:
    return [
        Column("Scored", "samples with a known group", [t.n for t in tallies], formats.whole),
        Column("Errors", "assigned to a wrong group", [t.errors for t in tallies], formats.whole),
        Column("Undefined", "assigned to none", [t.undefined for t in tallies], formats.whole),
        Column("Correct", "assigned to their own", [t.correct for t in tallies], formats.whole),
    ]


def _score(test: Scoring) -> Table:
    tallies = [*test.by_group.values(), test.tally]
    scored, *outcomes = _tally_columns(tallies)
    columns = [Column("True group", "from the key or the sheet", [*test.by_group, "All"]), scored]
    for counts in outcomes:
        pairs, meaning, over = (
            list(zip(tallies, counts.values, strict=True)),
            counts.meaning,
            counts.header,
        )
        columns += [
            Column("n", meaning, counts.values, formats.whole, over),
            Column("Share", meaning, [n / t.n for t, n in pairs], formats.percent, over),
            Column("Interval", meaning, [t.interval(n) for t, n in pairs], formats.interval, over),
        ]
    note = "Shares are of all scored samples, with exact 95 % intervals."
    return Table("test-score", "Result of the test", columns, note, total_row=True)


def _parts(test: Scoring) -> Table:
    parts = list(test.parts)
    reports = [f"report {part.called_in}" if part.called_in else "this report" for part in parts]
    columns = [
        Column("Called in", "where the scored calls were made", reports),
        Column(
            "Status",
            "whether that was before their labels came",
            [_STATUS[p.status] for p in parts],
        ),
        *_tally_columns([part.tally for part in parts]),
        Column(
            "Counted",
            "in the result above; calls that were not blind are kept apart from blind ones",
            ["yes" if part.in_headline else "no" for part in parts],
        ),
    ]
    return Table("test-parts", "The test samples, by when they were called", columns)


def _models(test: Scoring) -> Table:
    models = list(test.blind_models)
    names = [f"{m.fingerprint[:16]}{' (present)' * m.is_present}" for m in models]
    columns = [
        Column("Model", "the start of its fingerprint", names),
        Column("Reports", "in which it called", [listing([*map(str, m.runs)], 6) for m in models]),
        Column("Called", "samples that it called blind", [m.called for m in models], formats.whole),
        *_tally_columns([model.tally for model in models]),
    ]
    return Table("blind-models", "Every model that called these samples blind", columns)


def _probabilities(test: Scoring) -> list[Column]:
    chances = [sample.call.probabilities for sample in test.samples]
    if len(test.called_groups) > 3:
        tops = [max(each.values(), default=None) for each in chances]
        return [Column("Probability", "the model’s, for the likeliest group", tops, formats.score)]
    meaning = "the model’s, for each group; a dash where it cannot judge the sample"
    return [
        Column(group, meaning, [each.get(group) for each in chances], formats.score, "Probability")
        for group in test.called_groups
    ]


def _note(sample: TestSample, test: Scoring) -> str:
    call = sample.call
    reason = "too close to call" if call.reason and call.probabilities else call.reason
    status = _STATUS[sample.status] if sample.status != test.status else ""
    return "; ".join(filter(None, [reason, status]))


def _calls(test: Scoring) -> Table:
    samples = test.samples
    names, files = [s.specimen.name for s in samples], ["; ".join(s.files) for s in samples]
    columns = [Column("File", "the sample’s spectra", files)]
    if names != files:
        columns.insert(0, Column("Sample", "the specimen", names))
    labels = [sample.specimen.label for sample in samples]
    columns += [
        Column("True group", "a dash where it is not known", labels),
        *_probabilities(test),
        Column(
            "Assigned",
            "the call of record; without a label, the present call",
            [sample.call.assigned for sample in samples],
        ),
    ]
    if any(s.status == "model_changed" or s.call.assigned != s.present.assigned for s in samples):
        present = [sample.present.assigned for sample in samples]
        columns.append(
            Column("Present model", "its call now, which is not the one scored", present)
        )
    if any(sample.label for sample in samples):
        outcomes = [s.label and outcome(s.call.assigned, s.label) for s in samples]
        columns.append(Column("Outcome", "of the call of record", outcomes))
    if any(notes := [_note(sample, test) for sample in samples]):
        columns.append(Column("Note", "why a call is UNDEFINED, or is counted apart", notes))
    return Table("test", "Calls for the test samples", columns, source="test", print_rows=150)
