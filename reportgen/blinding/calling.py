"""Calling the test samples with the locked model, and scoring them against the record."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from reportgen.blinding.ledger import Ledger, blinding_record
from reportgen.blinding.scoring import Scoring, TestSample
from reportgen.extract.extraction import Extraction
from reportgen.extract.reading import Readings
from reportgen.findings import Finding, count, listing
from reportgen.model.call import Call
from reportgen.model.model import Model
from reportgen.runs.record import edited_runs
from reportgen.study.checks import rows_by
from reportgen.study.load import OTHER_GROUP
from reportgen.study.study import UNDEFINED, Row, Study


@dataclass(frozen=True, eq=False)
class Tested:
    scoring: Scoring | None
    record: list[Any]
    findings: Sequence[Finding]


def _call(
    rows: Sequence[Row], readings: Readings, extraction: Extraction, model: Model | None
) -> Call:
    if model is None:
        return Call(UNDEFINED, {}, "this run has no classifier")
    measured = extraction.fit.measured
    if replicates := [measured[row.file] for row in rows if row.file in measured]:
        return model.decide(replicates)
    copies = {
        readings.duplicates[row.file].reason for row in rows if row.file in readings.duplicates
    }
    if reasons := sorted(copies | {row.exclude for row in rows if row.exclude}):
        return Call(UNDEFINED, {}, f"excluded: {'; '.join(reasons)}")
    return Call(UNDEFINED, {}, f"not measured under the condition {model.condition}")


def _record_findings(study: Study, ledger: Ledger, withdrawn: Sequence[str]) -> Iterator[Finding]:
    if withdrawn:
        trained = {row.sample for row in study.rows if row.set == "train"}
        yield Finding(
            "test_samples_withdrawn",
            f"An earlier run called {count(len(withdrawn), 'test sample')} that this one does not "
            f"test ({listing(withdrawn, 3)}). See that run for their calls.",
            serious=not trained.issuperset(withdrawn),
        )
    numbers = [run.number for run in ledger.runs]
    if missing := [f"{n:03d}" for n in range(1, max(numbers, default=0)) if n not in numbers]:
        yield Finding(
            "runs_missing",
            f"The folder no longer holds every earlier run ({listing(missing)}), so the record of "
            "which labels were known, and when, is incomplete.",
            serious=True,
        )
    if edited := edited_runs(ledger.runs):
        yield Finding(
            "runs_edited",
            f"The results of run {listing(edited)} have been altered since a later run read them, "
            "so the calls of record cannot be trusted. Restore them from an archive.",
            serious=True,
        )


def call_test_samples(
    study: Study, readings: Readings, ledger: Ledger, extraction: Extraction, model: Model | None
) -> Tested:
    specimens = dict(ledger.present)
    test_rows = rows_by(lambda row: row.sample, (row for row in study.rows if row.set == "test"))
    left_out = {row.group for row in study.rows if row.exclude == OTHER_GROUP}
    fingerprint = model.fingerprint if model else ""

    samples = []
    for name, rows in sorted(test_rows.items()):
        specimen = specimens[name]
        history = ledger.history(specimen)
        record = history.of_record
        # Each run repeats the labels seen before it, so that deleting one run unsees nothing.
        specimens[name] = replace(specimen, label=specimen.label or history.first_label)
        can_call = model and not all(row.exclude for row in rows)
        # Once called blind, a sample leaves the score neither by exclusion nor with its group.
        if can_call or (record and specimen.label):
            files = [row.file for row in rows if row.condition == extraction.condition]
            call = _call(rows, readings, extraction, model)
            in_scope = specimen.label not in left_out - {*(record.groups if record else ())}
            samples.append(
                TestSample(
                    specimen, tuple(files or [rows[0].file]), call, history, fingerprint, in_scope
                )
            )

    tested = [sample.specimen for sample in samples] if model else [specimens[n] for n in test_rows]
    withdrawn = ledger.withdrawn(tested)
    findings = list(_record_findings(study, ledger, withdrawn)) if samples or withdrawn else []
    if test_rows and not model:
        message = f"Without a classifier, {count(len(test_rows), 'test sample')} got no call."
        findings.append(Finding("test_not_called", message))
    calls: Mapping[str, Call] = {s.specimen.name: s.present for s in samples} if model else {}
    return Tested(
        Scoring(tuple(samples), model.groups if model else study.groups, fingerprint)
        if samples
        else None,
        blinding_record(list(specimens.values()), calls),
        findings,
    )
