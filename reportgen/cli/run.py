"""Commands that run a study to its report."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from reportgen.cli.console import (
    EXIT_FAILED,
    EXPECTED,
    Jobs,
    exit_on_failure,
    explain,
    say,
    say_findings,
    say_table,
    work_with_progress,
)
from reportgen.errors import InputError

if TYPE_CHECKING:
    from reportgen.study.study import Study

app = typer.Typer()

NoPdf = Annotated[bool, typer.Option("--no-pdf", help="Write the HTML report only.")]


def _check_mail(study: "Study") -> None:
    from reportgen.mail.sending import check_mail_settings

    check_mail_settings(study.settings)


def _run_one(
    study: Path, pdf: bool, archive: bool, send: bool, jobs: int | None
) -> tuple[int, str]:
    """Return the exit code, and how it went in a few words."""
    from reportgen.cli.outcome import describe
    from reportgen.driver import run_study
    from reportgen.runs.record import read_run

    checks = [_check_mail] if send else []
    results, pdf_failure = run_study(study, pdf, work_with_progress(jobs), checks)
    say_findings(results.findings)
    for line in describe(results):
        say(line)
    say(
        f"Report: {results.folder / 'report.html'}"
        + " (and report.pdf)" * (pdf and not pdf_failure)
    )
    steps = [f"run {results.number:03d}", results.verdict.code]
    if pdf_failure:
        say(pdf_failure + " Nothing was archived or sent." * (archive or send), error=True)
        return EXIT_FAILED, ", ".join([*steps, "no PDF"])

    failed = False
    if archive or send:
        from reportgen.archive.sealing import add_bundle

        say(f"Archived: {add_bundle(study, read_run(results.folder), results.settings)}")
        steps.append("archived")
    if send:
        from reportgen.mail.sending import send_report

        delivery = send_report(study, read_run(results.folder), results.settings)
        say("\n".join(delivery.lines))
        steps.append(delivery.outcome)
        failed = delivery.failed
    return EXIT_FAILED if failed else 0, ", ".join(steps)


@app.command()
def run(
    studies: Annotated[list[Path], typer.Argument(metavar="STUDY...", help="Study folders.")],
    no_pdf: NoPdf = False,
    archive: Annotated[bool, typer.Option("--archive", help="Also seal a bundle.")] = False,
    send: Annotated[bool, typer.Option("--send", help="Also archive, and email the PDF.")] = False,
    jobs: Jobs = None,
) -> None:
    """Analyse each study and write its report."""
    with exit_on_failure():
        if send and no_pdf:
            raise InputError("--send emails the PDF, so it cannot go with --no-pdf.")
    outcomes = []
    for study in studies:
        if len(studies) > 1:
            say(f"== {study}")
        try:
            outcomes.append(_run_one(study, not no_pdf, archive, send, jobs))
        except Exception as error:
            # A fault in one study must not cost the others their reports.
            if len(studies) == 1 and not isinstance(error, EXPECTED):
                raise
            outcomes.append((explain(error), str(error).partition("\n")[0][:100]))
    if len(studies) > 1:
        say()
        rows = [
            (str(study), "failed" if code else "done", words)
            for study, (code, words) in zip(studies, outcomes, strict=True)
        ]
        say_table([("study", "result", "details"), *rows])
    # Exit 2 promises that nothing was written, so it needs every study to have been refused.
    codes = {code for code, _ in outcomes}
    raise typer.Exit(codes.pop() if len(codes) == 1 else EXIT_FAILED)


@app.command()
def demo(
    folder: Annotated[Path, typer.Argument(metavar="[FOLDER]", help="A new folder.")] = Path(
        "demo"
    ),
    no_pdf: NoPdf = False,
) -> None:
    """Simulate a study, and run it."""
    from reportgen.simulate import write_demo

    with exit_on_failure():
        write_demo(folder)
    say(f"{folder} holds a simulated study of 15 + 15 training and 50 test spectra.")
    run([folder], no_pdf)
