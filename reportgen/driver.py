"""One run from end to end: analyse, render, publish."""

import json
import os
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from reportgen.csv_file import csv_bytes
from reportgen.errors import InputError, RunError
from reportgen.hashing import hash_file
from reportgen.intake import Check
from reportgen.model.file import model_bytes
from reportgen.pipeline import analyse
from reportgen.report.write import check_presentation, write_report
from reportgen.results import Results
from reportgen.results_json import results_json
from reportgen.runs.writing import NumberTaken, new_run
from reportgen.study.study import Study
from reportgen.work import Work


def run(folder: str | os.PathLike[str], *, pdf: bool = True, jobs: int | None = None) -> Results:
    """Analyse a study and write its next run folder, which is `results.folder`.

    Raises InputError, with nothing written, when the input needs mending; and RunError, with all
    else written, when the PDF could not be made.
    """
    results, pdf_failure = run_study(Path(folder), pdf, Work(jobs))
    if pdf_failure:
        raise RunError(f"{pdf_failure}\nThe HTML report is {results.folder / 'report.html'}")
    return results


def run_study(
    folder: Path, pdf: bool, work: Work, checks: Sequence[Check] = ()
) -> tuple[Results, str | None]:
    """Return the results, and why there is no PDF if one was wanted."""
    while True:
        # A run that finished meanwhile may have seen labels, so this one has to start over.
        with suppress(NumberTaken):
            results = analyse(folder, work, checks=[check_report, *checks])
            with new_run(folder, results.number) as draft:
                pdf_failure = write_report(results, draft, pdf=pdf, work=work)
                _write_data(results, draft)
            return results, pdf_failure


def check_report(study: Study) -> None:
    if problems := check_presentation(study.settings, study.commentary):
        raise InputError(*problems)


def rerun(study_folder: Path, run_number: int, out_folder: Path, work: Work) -> None:
    """Analyse a restored study as it stood at that run, and write all but the report."""
    _write_data(analyse(study_folder, work, run_number), out_folder)


def _write_data(results: Results, folder: Path) -> None:
    (folder / "tables").mkdir()
    for stem, table in results.tables().items():
        (folder / "tables" / f"{stem}.csv").write_bytes(csv_bytes(table))
    if results.classification:
        (folder / "model.json").write_bytes(model_bytes(results.classification.model))
    pdf = folder / "report.pdf"
    document = results_json(results, hash_file(pdf) if pdf.exists() else None)
    (folder / "results.json").write_bytes(json.dumps(document, indent=1, allow_nan=False).encode())
