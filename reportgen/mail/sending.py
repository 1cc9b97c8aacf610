"""Delivering a report: sending it, drafting it, or recording that the analyst sent it."""

from collections.abc import Sequence
from dataclasses import replace
from email.message import EmailMessage
from pathlib import Path

from reportgen.archive.sealing import add_bundle
from reportgen.errors import InputError, RunError
from reportgen.mail import checks, smtp_settings
from reportgen.mail.copied_folders import check_recipients_are_confirmed
from reportgen.mail.delivery import Delivery, delivery_of
from reportgen.mail.logbook import Logbook, Standing
from reportgen.mail.message import compose, stamp
from reportgen.mail.smtp import transmit
from reportgen.runs.earlier import find_earlier_runs
from reportgen.runs.record import Run
from reportgen.runs.sent_log import Attempt, Receipt, Status, delivered, in_doubt
from reportgen.storage.disk import locked, make_shared_folder, write_whole, writing_to
from reportgen.study.settings import Settings, SmtpSettings

_LOCK = ".sending.lock"
"""Held from reading the logs to adding to them, so that two sends cannot both deliver."""


def _alike(addresses: Sequence[str], status: Status) -> list[Receipt]:
    return [Receipt(address=address, status=status) for address in addresses]


def _archive(study_folder: Path, logbook: Logbook, settings: Settings) -> list[str]:
    """Make the bundle, or verify the one that is there."""
    is_new = not logbook.bundle.exists()
    add_bundle(study_folder, logbook.run, settings)
    return [f"Archived: {logbook.bundle}"] if is_new else []


def _conclude(attempt: Attempt, logbook: Logbook, notes: Sequence[str]) -> Delivery:
    delivery = delivery_of(attempt, notes)
    try:
        logbook.add(attempt)
    except RunError as error:
        lost = f"This could not be logged in full. {error}"
        return replace(delivery, lines=(*delivery.lines, lost), failed=True)
    return delivery


def _repeated_id(logbook: Logbook, addresses: Sequence[str]) -> str | None:
    """A message in doubt goes again under its old ID, by which mail programs drop a second copy."""
    doubts = in_doubt(logbook.attempts())
    ids = {doubts[a.lower()].message_id if a.lower() in doubts else None for a in addresses}
    return ids.pop() if len(ids) == 1 else None


def _send(
    message: EmailMessage,
    addresses: Sequence[str],
    smtp: SmtpSettings,
    logbook: Logbook,
    notes: Sequence[str],
) -> Delivery:
    stamp(message, smtp_settings.sender(smtp), _repeated_id(logbook, addresses))
    server = f"{smtp.host}:{smtp_settings.port(smtp)}"
    about: dict[str, str | None] = {"server": server, "message_id": str(message["Message-ID"])}
    deliveries = []

    def record_intent(accepted: Sequence[str]) -> None:
        intent = Attempt.now(logbook.run, _alike(accepted, "sending"), **about)
        about["answers"] = intent.time
        logbook.add(intent)

    def record_answer(receipts: Sequence[Receipt]) -> None:
        deliveries.append(_conclude(Attempt.now(logbook.run, receipts, **about), logbook, notes))

    logbook.open_logs()
    transmit(smtp, message.as_bytes(), addresses, record_intent, record_answer)
    return deliveries[0]


def _write_draft(message: EmailMessage, study_folder: Path, run: Run, settings: Settings) -> Path:
    if settings.smtp:
        message["From"] = smtp_settings.sender(settings.smtp)
    message["X-Unsent"] = "1"
    path = study_folder / "outbox" / f"report-{run.number:03}.eml"
    with writing_to(path):
        make_shared_folder(path.parent)
    write_whole({path: message.as_bytes()})
    return path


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
    checks.check_mail_settings(settings, to=to, dry_run=dry_run)
    pdf, runs = checks.read_pdf(run), find_earlier_runs(study_folder, [])
    checks.check_is_current(study_folder, run, settings, runs)
    if not to:
        is_correction = bool(run.results.run.supersedes)
        check_recipients_are_confirmed(study_folder, settings, runs, is_correction)
    recipients = checks.recipients(settings, to)
    with locked(study_folder / _LOCK):
        logbook = Logbook(study_folder, run, settings, runs.own)
        standing = Standing(recipients) if again else logbook.standing(recipients)
        notes = [*logbook.notes, *standing.notes]
        if not standing.owed:
            summary = "unconfirmed, not sent again" if standing.has_doubts else "already sent"
            lines = (*notes, "Nothing was sent. Use --again to send it once more.")
            return Delivery(lines, summary, failed=standing.has_doubts)
        addresses = [recipient.addr_spec for recipient in standing.owed]
        message = compose(run, pdf, standing.owed, settings.branding, logbook.last_sent(addresses))
        notes += [] if dry_run else _archive(study_folder, logbook, settings)
        if settings.smtp and not dry_run:
            delivery = _send(message, addresses, settings.smtp, logbook, notes)
        else:
            why = "this is a dry run" if dry_run else "the facility profile has no [smtp]"
            draft = _write_draft(message, study_folder, run, settings)
            notes += [f"Nothing was sent: {why}.", f"Draft: {draft}"]
            delivery = _conclude(Attempt.now(run, _alike(addresses, "draft")), logbook, notes)
        return replace(delivery, failed=delivery.failed or standing.has_doubts)


def _awaiting_word(attempts: Sequence[Attempt]) -> list[str]:
    """Return those whose message is in doubt or, without any, those of the latest draft."""
    drafts = [a for a in attempts if any(r.status == "draft" for r in a.recipients)]
    return list(in_doubt(attempts)) or [r.address for a in drafts[-1:] for r in a.recipients]


def mark_sent(
    study_folder: Path, run: Run, settings: Settings, *, to: Sequence[str] = (), again: bool = False
) -> Delivery:
    """Record that the report has reached its recipients without our seeing it."""
    checks.read_pdf(run)
    runs = find_earlier_runs(study_folder, [])
    with locked(study_folder / _LOCK):
        logbook = Logbook(study_folder, run, settings, runs.own)
        named = [
            r.addr_spec
            for r in checks.recipients(settings, to or _awaiting_word(logbook.attempts()))
        ]
        had = {} if again else delivered(logbook.attempts())
        notes = logbook.notes + [
            f"{address} already has the report (sent {had[address.lower()].time[:10]})."
            for address in named
            if address.lower() in had
        ]
        if not (addresses := [address for address in named if address.lower() not in had]):
            return Delivery((*notes, "Nothing new was recorded."), "already sent", failed=False)
        try:
            notes += _archive(study_folder, logbook, settings)
        except (InputError, RunError) as error:
            # The mail has gone. Refusing to record that could only lead to a second one.
            notes.append(f"Run {run.number:03} is not archived. {error}")
        return _conclude(Attempt.now(run, _alike(addresses, "marked_sent")), logbook, notes)
