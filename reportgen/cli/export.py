"""The command that turns a finished run into a Word document and figure files."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from reportgen.cli.console import (
    RunNumber,
    StudyFolder,
    chosen_run,
    exit_on_failure,
    say,
    work_with_progress,
)
from reportgen.cli.out_file import check_outside_runs
from reportgen.errors import InputError
from reportgen.findings import count

if TYPE_CHECKING:
    from reportgen.runs.record import Run

app = typer.Typer()


@app.command()
def export(
    study: StudyFolder,
    out: Annotated[Path, typer.Option(metavar="FOLDER", help="Where to write the files.")],
    number: RunNumber = None,
) -> None:
    """Write a run's report for Word, and its figures as SVG and PNG."""
    from reportgen.report.export.folder import DPI, export_run

    with exit_on_failure():
        run = chosen_run(study, number)
        if out.exists() and not out.is_dir():
            raise InputError(f"--out {out} is a file. Name a folder.")
        check_outside_runs(out)
        _check_cleared(study, run, is_named=number is not None)
        done = export_run(run.folder, out, work_with_progress())
    for warning in done.warnings:
        say(f"Warning: {warning}")
    say(
        f"Exported report {run.number:03} to {out}: report.docx, results.xlsx, and "
        f"{count(done.figures, 'figure')} as SVG and as PNG at {DPI} dpi."
    )


def _check_cleared(study: Path, run: "Run", is_named: bool) -> None:
    from reportgen.archive.clearance import objections
    from reportgen.runs.earlier import find_earlier_runs
    from reportgen.study.config import load_settings

    runs = find_earlier_runs(study, [])
    if changes := objections(study, run, load_settings(study), runs, needs_spectra=False):
        outdated = f"Report {run.number:03} is out of date."
        if not is_named:
            advice = f"Run the study again, or export it as it is with --run {run.number}."
            raise InputError("\n      ".join([f"{outdated} {advice}", *changes]))
        say("\n  ".join([f"Warning: {outdated}", *changes]))
