"""The command that turns a finished run into a Word document and figure files."""

from pathlib import Path
from typing import Annotated

import typer

from reportgen.cli.console import StudyFolder, exit_on_failure, say, work_with_progress
from reportgen.cli.out_file import check_outside_runs
from reportgen.errors import InputError
from reportgen.findings import count, listing

app = typer.Typer()


@app.command()
def export(
    study: StudyFolder,
    out: Annotated[Path, typer.Option(metavar="FOLDER", help="Where to write the files.")],
    run: Annotated[int | None, typer.Option(metavar="N", help="Default: the latest.")] = None,
) -> None:
    """Write a run's report for Word, and its figures as SVG and PNG."""
    from reportgen.report.export.folder import DPI, export_run

    with exit_on_failure():
        folder = _run_folder(study, run)
        if out.exists() and not out.is_dir():
            raise InputError(f"--out {out} is a file. Name a folder.")
        check_outside_runs(out)
        done = export_run(folder, out, work_with_progress())
    if not done.has_two_parts:
        say(
            "Warning: An earlier release wrote this run, so its words and its workbook may name "
            "files and subjects. Read them before you pass them on, or run the study again."
        )
    say(
        f"Exported report {folder.name} to {out}: report.docx, results.xlsx, and "
        f"{count(done.figures, 'figure')} as SVG and as PNG at {DPI} dpi."
    )


def _run_folder(study: Path, number: int | None) -> Path:
    from reportgen.runs.record import run_folders

    if not study.is_dir():
        raise InputError(f"{study} is not a folder. Name the study's folder.")
    runs = run_folders(study)
    if not runs:
        raise InputError(f"{study} has no run to export. First: reportgen run {study}")
    if number is not None and number not in runs:
        raise InputError(f"{study} has no run {number}, only {listing([*map(str, runs)], 20)}.")
    return runs[max(runs) if number is None else number]
