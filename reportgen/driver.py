"""One run from end to end: analyse, render, publish."""

import os
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path

from reportgen.errors import InputError, RunError
from reportgen.findings import Finding
from reportgen.model.file import model_bytes
from reportgen.pipeline import analyse
from reportgen.report.left_out import left_out_findings
from reportgen.report.write import check_presentation, write_report
from reportgen.results import Results
from reportgen.results.to_json import results_file
from reportgen.runs.changes import changes_for_client
from reportgen.runs.correction import Correction, correction_from
from reportgen.runs.earlier import EarlierRuns, differ, find_earlier_runs
from reportgen.runs.other_clients import check_names_no_other_client
from reportgen.runs.record import RESULTS_NAME, Run
from reportgen.runs.writing import NOTES_NAME, NumberTaken, new_run, notes_bytes
from reportgen.stages.intake import Check
from reportgen.storage.csv_file import csv_bytes
from reportgen.storage.disk import check_writable
from reportgen.storage.hashing import hash_file
from reportgen.study.study import Study
from reportgen.work import Work

_SMALLEST_RUN_BYTES = 1_000_000


def run(
    folder: str | os.PathLike[str],
    *,
    pdf: bool = True,
    jobs: int | None = None,
    supersedes: int | None = None,
    reason: str = "",
) -> Results:
    """Analyse a study and write its next run folder, which is `results.folder`.

    With `supersedes` and `reason`, the report is a correction of that earlier run. Raises
    InputError, with nothing written, when the input needs mending; and RunError, with all else
    written, when the PDF could not be made.
    """
    correction = correction_from(supersedes, reason)
    results, pdf_failure = run_study(Path(folder), pdf, Work(jobs), correction=correction)
    if pdf_failure:
        raise RunError(f"{pdf_failure}\nThe HTML report is {results.folder / 'report.html'}")
    return results


def run_study(
    folder: Path,
    pdf: bool,
    work: Work,
    checks: Sequence[Check] = (),
    correction: Correction | None = None,
) -> tuple[Results, str | None]:
    """Return the results, and why there is no PDF if one was wanted."""
    while True:
        # A run that finished meanwhile may have seen labels, so this one has to start over.
        with suppress(NumberTaken):
            earlier = find_earlier_runs(folder, [])
            own_checks: list[Check] = [
                check_report,
                _check_disk,
                partial(_check_correction, correction, earlier),
                partial(check_names_no_other_client, earlier),
            ]
            results = analyse(folder, work, earlier.next_number, [*own_checks, *checks])
            previous = earlier.own[-1] if earlier.own else None
            results = replace(_with_changes(results, earlier), supersedes=correction)
            with new_run(folder, results.number) as draft:
                warnings: list[Finding] = []
                pdf_failure = write_report(results, draft, pdf=pdf, work=work, warnings=warnings)
                results = replace(results, findings=(*warnings, *results.findings))
                _write_data(results, draft, previous)
            return results, pdf_failure


def check_report(study: Study) -> None:
    if problems := check_presentation(study.settings, study.commentary):
        raise InputError(*problems)


def _check_disk(study: Study) -> None:
    check_writable(study.folder / "reports", _SMALLEST_RUN_BYTES)


def _check_correction(correction: Correction | None, earlier: EarlierRuns, _: Study) -> None:
    numbers = sorted({*earlier.deleted, *(run.number for run in earlier.own)})
    if correction and correction.number not in numbers:
        had = f"Its runs are {', '.join(map(str, numbers))}" if numbers else "It has no run yet"
        raise InputError(f"--supersedes: this study has no run {correction.number}. {had}.")


def _with_changes(results: Results, earlier: EarlierRuns) -> Results:
    """Compare with the last report that this client was sent or, without one, the last run."""
    client = results.settings.study.client
    runs = [run for run in earlier.own if not differ(run.results.run.client, client)]
    if not runs:
        return results
    sent = [run for run in runs if earlier.recipients_of(run)]
    last = (sent or runs)[-1]
    changes = changes_for_client(last.results, results_file(results))
    findings = [*results.findings, *left_out_findings(results, runs, sent)]
    return replace(
        results,
        previous_run=last.number,
        changes=tuple(changes),
        findings=tuple(sorted(findings, key=lambda finding: not finding.serious)),
    )


def rerun(study_folder: Path, run_number: int, out_folder: Path, work: Work) -> None:
    """Analyse a restored study as it stood at that run, and write all but the report."""
    _write_data(analyse(study_folder, work, run_number), out_folder, None)


def _write_data(results: Results, folder: Path, previous: Run | None) -> None:
    (folder / "tables").mkdir()
    for stem, table in results.tables().items():
        (folder / "tables" / f"{stem}.csv").write_bytes(csv_bytes(table))
    if results.classification:
        (folder / "model.json").write_bytes(model_bytes(results.classification.model))
    document = results_file(results, previous)
    (folder / NOTES_NAME).write_bytes(notes_bytes(document))
    written = sorted(path for path in folder.rglob("*") if path.is_file())
    hashes = {path.relative_to(folder).as_posix(): hash_file(path) for path in written}
    (folder / RESULTS_NAME).write_bytes(document.with_files(hashes).to_bytes())
