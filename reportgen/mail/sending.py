"""Delivering a report: who is owed it, sending or drafting, and the account of it."""

import hashlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from email.headerregistry import Address
from email.message import EmailMessage
from functools import partial
from pathlib import Path

from filelock import FileLock

from reportgen.archive.sealing import add_bundle, bundle_path
from reportgen.errors import InputError, RunError
from reportgen.mail import smtp_settings
from reportgen.mail.addresses import parse_recipients
from reportgen.mail.message import check_templates, compose, stamp
from reportgen.mail.outcome import Delivery, describe
from reportgen.mail.smtp import Interrupted, transmit
from reportgen.runs import sent_log
from reportgen.runs.record import Run
from reportgen.runs.sent_log import Attempt, Receipt
from reportgen.study.settings import Settings, SmtpSettings


def _recipients(settings: Settings, to: Sequence[str]) -> list[Address]:
    return parse_recipients(to or settings.email.to, "--to" if to else "study.toml, [email] to")


def check_mail_settings(
    settings: Settings, *, to: Sequence[str] = (), dry_run: bool = False
) -> None:
    """List all that would stop a report from being sent, without a connection."""
    checks: list[Callable[[], object]] = [
        partial(_recipients, settings, to),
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


def _read_pdf(run: Run) -> bytes:
    path, recorded = run.folder / "report.pdf", run.results["run"]["pdf_sha256"]
    if not recorded or not path.is_file():
        raise InputError(
            f"Run {run.number:03} has no PDF, so it cannot be sent. Make one with `reportgen run`."
        )
    pdf = path.read_bytes()
    if hashlib.sha256(pdf).hexdigest() != recorded:
        raise InputError(
            f"{path} is not the PDF that the run wrote. Restore it, or run the study again."
        )
    return pdf


@dataclass(frozen=True)
class _Records:
    """The log and the bundle of one report."""

    study_folder: Path
    run: Run
    settings: Settings

    @property
    def _log(self) -> Path:
        return self.study_folder / sent_log.LOG_NAME

    @property
    def _bundle(self) -> Path:
        return bundle_path(self.study_folder, self.run, self.settings)

    def lock(self) -> FileLock:
        """Held from reading the log to adding to it, so that two sends cannot both deliver."""
        return FileLock(self.study_folder / ".sending.lock")

    def read(self) -> tuple[list[Attempt], list[str]]:
        """Return the earlier attempts, and a note for each line that cannot be read."""
        attempts, unreadable = sent_log.read_log(self._log)
        notes = [f"{self._log}, line {n}, cannot be read and is not counted." for n in unreadable]
        return [attempt for attempt in attempts if attempt.concerns(self.run)], notes

    def prepare(self) -> list[str]:
        """Archive the run and open its logs, so that nothing leaves that cannot be recorded."""
        notes = []
        try:
            if not self._bundle.exists():
                notes = [f"Archived: {add_bundle(self.study_folder, self.run, self.settings)}"]
            sent_log.append(sent_log.log_beside(self._bundle), [])
        except InputError as error:
            # An address added to study.toml is such a change, and the report is no worse for it.
            notes = [f"Run {self.run.number:03} is not archived. {error.problems[0]}"]
        sent_log.append(self._log, [])
        return notes

    def add(self, attempt: Attempt) -> None:
        sent_log.append(self._log, [attempt])
        if self._bundle.exists():
            sent_log.copy_beside(self._bundle, self.study_folder, self.run)


def _split(
    recipients: Sequence[Address], earlier: Sequence[Attempt]
) -> tuple[list[Address], list[str]]:
    """Return those who are still owed the report, and a note for each of the others."""
    had = {r.address.lower(): a.time for a in earlier for r in a.recipients if r.delivered}
    notes = [
        f"{r.addr_spec} already has the report (sent {had[r.addr_spec.lower()][:10]})."
        for r in recipients
        if r.addr_spec.lower() in had
    ]
    return [r for r in recipients if r.addr_spec.lower() not in had], notes


def _write_draft(message: EmailMessage, records: _Records) -> Path:
    if records.settings.smtp:
        message["From"] = smtp_settings.sender(records.settings.smtp)
    message["X-Unsent"] = "1"
    path = records.study_folder / "outbox" / f"report-{records.run.number:03}.eml"
    path.parent.mkdir(exist_ok=True)
    path.write_bytes(message.as_bytes())
    return path


def _send(
    message: EmailMessage, smtp: SmtpSettings, records: _Records, addresses: list[str]
) -> Attempt:
    stamp(message, smtp_settings.sender(smtp))
    server, message_id = f"{smtp.host}:{smtp_settings.port(smtp)}", message["Message-ID"]
    try:
        receipts = transmit(smtp, message.as_bytes(), addresses)
    except Interrupted as stop:
        records.add(Attempt.now(records.run, stop.receipts, server, message_id))
        raise
    return Attempt.now(records.run, receipts, server, message_id)


def _conclude(attempt: Attempt, records: _Records, notes: list[str]) -> Delivery:
    delivery = describe(attempt, notes)
    try:
        records.add(attempt)
    except (OSError, InputError) as error:
        lost = f"This attempt could not be logged in full ({error})."
        raise RunError("\n".join([lost, *delivery.lines])) from None
    return delivery


def send_report(
    study_folder: Path,
    run: Run,
    settings: Settings,
    *,
    to: Sequence[str] = (),
    dry_run: bool = False,
    again: bool = False,
) -> Delivery:
    """Email the PDF to those who have not had it; without a server, or on a dry run, draft it."""
    check_mail_settings(settings, to=to, dry_run=dry_run)
    pdf, records = _read_pdf(run), _Records(study_folder, run, settings)
    with records.lock():
        earlier, notes = records.read()
        owed, had = _split(_recipients(settings, to), [] if again else earlier)
        if not owed:
            lines = (*notes, *had, "Nothing was sent. Use --again to send it once more.")
            return Delivery(lines, "already sent", failed=False)
        message, addresses = compose(run, pdf, owed, settings.branding), [r.addr_spec for r in owed]
        notes += had if dry_run else [*records.prepare(), *had]
        if settings.smtp and not dry_run:
            return _conclude(_send(message, settings.smtp, records, addresses), records, notes)
        why = "this is a dry run" if dry_run else "the facility profile has no [smtp]"
        notes += [f"Nothing was sent: {why}.", f"Draft: {_write_draft(message, records)}"]
        return _conclude(Attempt.now(run, [Receipt(a, "draft") for a in addresses]), records, notes)


def mark_sent(
    study_folder: Path, run: Run, settings: Settings, *, to: Sequence[str] = (), again: bool = False
) -> Delivery:
    """Record that the analyst sent the report; by default, to those of its latest draft."""
    _read_pdf(run)
    records = _Records(study_folder, run, settings)
    with records.lock():
        earlier, notes = records.read()
        drafts = [a for a in earlier if any(r.status == "draft" for r in a.recipients)]
        drafted = [r.address for r in drafts[-1].recipients] if drafts else []
        owed, had = _split(_recipients(settings, to or drafted), [] if again else earlier)
        if not owed:
            return Delivery(
                (*notes, *had, "Nothing new was recorded."), "already sent", failed=False
            )
        notes += [*records.prepare(), *had]
        receipts = [Receipt(r.addr_spec, "marked_sent") for r in owed]
        return _conclude(Attempt.now(run, receipts), records, notes)
