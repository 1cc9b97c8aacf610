"""Commands that run a study to its report."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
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
from reportgen.errors import InputError, RunError
from reportgen.findings import count
from reportgen.runs.correction import Correction, correction_from
from reportgen.work import Work

if TYPE_CHECKING:
    from reportgen.results import Results
    from reportgen.runs.record import Run
    from reportgen.study.study import Study

_CHANGES_SHOWN = 8
app = typer.Typer()

NoPdf = Annotated[bool, typer.Option("--no-pdf", help="Write the HTML report only.")]


def _check_mail(is_correction: bool, study: "Study") -> None:
    from reportgen.mail.checks import check_mail_settings
    from reportgen.mail.copied_folders import check_recipients_are_confirmed
    from reportgen.runs.earlier import find_earlier_runs

    check_mail_settings(study.settings)
    earlier = find_earlier_runs(study.folder, [])
    check_recipients_are_confirmed(study.folder, study.settings, earlier, is_correction)


def _check_archive(study: "Study") -> None:
    from reportgen.runs.bundle_names import archive_folder
    from reportgen.storage.disk import check_writable

    try:
        check_writable(archive_folder(study.folder, study.settings))
    except RunError as error:
        raise RunError(f"The run could not be archived, so none was made. {error}") from None


@dataclass(frozen=True)
class _Wanted:
    pdf: bool
    archive: bool
    send: bool
    again: bool
    correction: Correction | None
    work: Work


def _say_verdict(results: "Results") -> None:
    verdict, test = results.verdict, results.test
    sentences = [verdict.evidence]
    if test and test.tally.n:
        status, tally = test.status.replace("_", " "), test.tally
        scored = f"{tally.n - tally.undefined} scored" if test.outcome else f"{tally.errors} wrong"
        sentences.append(f"Test ({status}): {scored}, {tally.undefined} undefined.")
    if test and test.awaiting:
        sentences.append(f"{count(len(test.awaiting), 'test sample')} called, awaiting labels.")
    say(f"Verdict: {verdict.code}. {verdict.headline}")
    say(" ".join(sentences))


def _say_changes(run: "Run") -> None:
    if changes := run.results.changes:
        more = len(changes) - _CHANGES_SHOWN
        say("Since the last run:")
        for change in changes[:_CHANGES_SHOWN]:
            say(f"  {change}")
        if more > 0:
            say(f"  And {more} more, in {run.folder / 'notes.txt'}")


def _deliver(study: Path, run: "Run", wanted: _Wanted) -> tuple[int, list[str]]:
    from reportgen.archive.sealing import add_bundle
    from reportgen.mail.sending import send_report
    from reportgen.study.config import load_settings

    try:
        # Read again, since they may have been edited while the analysis ran.
        settings = load_settings(study)
        say(f"Archived: {add_bundle(study, run, settings)}")
        if not wanted.send:
            return 0, ["archived"]
        delivery = send_report(study, run, settings, again=wanted.again)
    except InputError as error:
        # Exit 2 would promise that nothing was written.
        raise RunError(str(error)) from None
    say("\n".join(delivery.lines))
    return EXIT_FAILED if delivery.failed else 0, ["archived", delivery.summary]


def _run_one(study: Path, wanted: _Wanted) -> tuple[int, str]:
    """Return the exit code, and how it went in a few words."""
    from reportgen.driver import run_study
    from reportgen.runs.record import read_run

    checks: list[Callable[[Study], None]] = [_check_archive] if wanted.archive else []
    if wanted.send:
        checks.append(partial(_check_mail, bool(wanted.correction)))
    results, pdf_failure = run_study(study, wanted.pdf, wanted.work, checks, wanted.correction)
    written = read_run(results.folder)
    _say_changes(written)
    say_findings(results.findings)
    _say_verdict(results)
    also = " (and report.pdf)" if wanted.pdf and not pdf_failure else ""
    say(f"Report: {results.folder / 'report.html'}{also}")
    steps = [f"run {results.number:03d}", results.verdict.code]
    if pdf_failure:
        undone = " Nothing was archived or sent." if wanted.archive else ""
        say(pdf_failure + undone, error=True)
        return EXIT_FAILED, ", ".join([*steps, "no PDF"])
    code, delivered = _deliver(study, written, wanted) if wanted.archive else (0, [])
    return code, ", ".join([*steps, *delivered])


@app.command()
def run(
    studies: Annotated[list[Path], typer.Argument(metavar="STUDY...", help="Study folders.")],
    no_pdf: NoPdf = False,
    archive: Annotated[bool, typer.Option("--archive", help="Also seal a bundle.")] = False,
    send: Annotated[bool, typer.Option("--send", help="Also archive, and email the PDF.")] = False,
    again: Annotated[
        bool, typer.Option("--again", help="With --send: mail even an unchanged report.")
    ] = False,
    supersedes: Annotated[
        int | None, typer.Option(metavar="N", help="Issue this report as a correction of run N.")
    ] = None,
    reason: Annotated[
        str | None, typer.Option(metavar="TEXT", help="Why it is corrected; the client reads this.")
    ] = None,
    jobs: Jobs = None,
) -> None:
    """Analyse each study and write its report."""
    with exit_on_failure():
        if send and no_pdf:
            raise InputError("--send emails the PDF, so it cannot go with --no-pdf.")
        if again and not send:
            raise InputError("--again is about sending, so it needs --send.")
        if (correction := correction_from(supersedes, reason)) and len(studies) > 1:
            raise InputError("--supersedes names a run of one study, so give only that study.")
    work = work_with_progress(jobs)
    wanted = _Wanted(not no_pdf, archive or send, send, again, correction, work)
    raise typer.Exit(_run_all(studies, wanted))


def _run_all(studies: list[Path], wanted: _Wanted) -> int:
    endings = []
    for study in studies:
        if len(studies) > 1:
            say(f"== {study}")
        try:
            endings.append(_run_one(study, wanted))
        except Exception as error:
            # A fault in one study must not cost the others their reports.
            if len(studies) == 1 and not isinstance(error, EXPECTED):
                raise
            endings.append((explain(error), str(error).partition("\n")[0][:100]))
    if len(studies) > 1:
        say()
        rows = [
            (str(study), "failed" if code else "done", words)
            for study, (code, words) in zip(studies, endings, strict=True)
        ]
        say_table([("study", "result", "details"), *rows])
    # Exit 2 promises that nothing was written, so it needs every study to have been refused.
    codes = {code for code, _ in endings}
    return codes.pop() if len(codes) == 1 else EXIT_FAILED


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
    say(f"{folder} holds a simulated study.")
    run([folder], no_pdf)
