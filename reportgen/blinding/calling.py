"""Calling the test samples with the locked model, and scoring them against the record."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from reportgen.blinding.ledger import EXCLUDED, Ledger
from reportgen.blinding.record_findings import gap_findings, withdrawal_findings
from reportgen.blinding.scoring import Scoring, TestSample
from reportgen.blinding.specimens import blinding_record
from reportgen.extract.extraction import Extraction
from reportgen.extract.reading import Readings
from reportgen.findings import Finding, count
from reportgen.model.call import Call
from reportgen.model.model import Model
from reportgen.runs.results_file import RecordedSample
from reportgen.study.checks import rows_by
from reportgen.study.load import OTHER_GROUP
from reportgen.study.study import NOT_IN_LIST, UNDEFINED, Row, Study


@dataclass(frozen=True, eq=False)
class Tested:
    scoring: Scoring | None
    record: list[RecordedSample]
    findings: Sequence[Finding]


def _call(
    rows: Sequence[Row], readings: Readings, extraction: Extraction, model: Model | None
) -> Call:
    if model is None:
        return Call(UNDEFINED, {}, "this run has no classifier")
    measured = extraction.fit.measured
    if replicates := [measured[row.file] for row in rows if row.file in measured]:
        return model.decide(replicates)
    if any(row.file in readings.duplicates for row in rows):
        return Call(UNDEFINED, {}, "its spectrum is a copy of another")
    if any(row.exclude for row in rows):
        return Call(UNDEFINED, {}, EXCLUDED)
    return Call(UNDEFINED, {}, f"not measured under the condition {model.condition}")


def call_test_samples(
    study: Study, readings: Readings, ledger: Ledger, extraction: Extraction, model: Model | None
) -> Tested:
    specimens = dict(ledger.present)
    own_rows = (r for r in study.rows if r.exclude != NOT_IN_LIST or specimens[r.sample].label)
    test_rows = rows_by(lambda row: row.sample, (row for row in own_rows if row.set == "test"))
    left_out = {row.group for row in study.rows if row.exclude == OTHER_GROUP}
    # Groups that were too small to classify.
    left_out |= {*study.groups} - {*model.groups} if model else set()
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
            own_files = tuple(files or [rows[0].file])
            upgraded = bool(record and ledger.basis.is_mere_upgrade_of(record.basis))
            samples.append(
                TestSample(specimen, own_files, call, history, fingerprint, in_scope, upgraded)
            )

    tested = [sample.specimen for sample in samples] if model else [specimens[n] for n in test_rows]
    withdrawn = ledger.withdrawn(tested)
    findings = [
        *withdrawal_findings(study, withdrawn),
        *gap_findings(ledger.earlier, has_test=bool(samples or withdrawn)),
    ]
    if test_rows and not model:
        message = f"Without a classifier, {count(len(test_rows), 'test sample')} got no call."
        findings.append(Finding("test_not_called", message))
    calls: Mapping[str, Call] = {s.specimen.name: s.present for s in samples} if model else {}
    return Tested(
        Scoring(tuple(samples), model.groups if model else study.groups, fingerprint, study.outcome)
        if samples
        else None,
        blinding_record(specimens.values(), calls),
        findings,
    )
