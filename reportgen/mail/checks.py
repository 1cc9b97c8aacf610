"""All that must hold before a report may leave, checked without a connection."""

from collections.abc import Callable, Sequence
from email.headerregistry import Address
from functools import partial
from pathlib import Path

from reportgen.archive.clearance import objections
from reportgen.errors import InputError
from reportgen.mail import smtp_settings
from reportgen.mail.addresses import parse_recipients
from reportgen.mail.message import check_templates
from reportgen.runs.earlier import EarlierRuns
from reportgen.runs.record import Run
from reportgen.storage.hashing import hash_bytes
from reportgen.study.settings import Settings


def recipients(settings: Settings, to: Sequence[str]) -> list[Address]:
    return parse_recipients(to or settings.email.to, "--to" if to else "study.toml, [email] to")


def check_mail_settings(
    settings: Settings, *, to: Sequence[str] = (), dry_run: bool = False
) -> None:
    """List all that is wrong with the recipients, the templates and the server's settings."""
    checks: list[Callable[[], object]] = [
        partial(recipients, settings, to),
        partial(check_templates, settings.branding),
    ]
    if settings.smtp:
        checks.append(partial(smtp_settings.sender, settings.smtp))
    if settings.smtp and not dry_run:
        for_sending = (smtp_settings.check_host, smtp_settings.login, smtp_settings.tls_context)
        checks += [partial(check, settings.smtp) for check in for_sending]
    problems: list[str] = []
    for check in checks:
        try:
            check()
        except InputError as error:
            problems += error.problems
    if problems:
        raise InputError(*problems)


def read_pdf(run: Run) -> bytes:
    path, recorded = run.folder / "report.pdf", run.results.run.pdf_sha256
    if not recorded or not path.is_file():
        raise InputError(
            f"Run {run.number:03} has no PDF, so it cannot be sent. Make one with `reportgen run`."
        )
    pdf = path.read_bytes()
    if hash_bytes(pdf) != recorded:
        raise InputError(
            f"{path} is not the PDF that the run wrote. Restore it, or run the study again."
        )
    return pdf


def check_is_current(study_folder: Path, run: Run, settings: Settings, runs: EarlierRuns) -> None:
    """Refuse a report that no longer describes the folder, and name all that has changed."""
    if changes := objections(study_folder, run, settings, runs):
        refusal = (
            f"Report {run.number:03} was not sent, because more than the recipients has changed "
            "since it was made. Run the study again, or undo the following."
        )
        raise InputError("\n      ".join([refusal, *changes]))
