"""All that must hold before a report may leave, checked without a connection."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from email.headerregistry import Address
from functools import partial
from pathlib import Path

from reportgen.archive.clearance import objections
from reportgen.errors import InputError
from reportgen.mail import smtp_settings
from reportgen.mail.addresses import parse_address, parse_recipients
from reportgen.mail.message import check_templates
from reportgen.runs.earlier import EarlierRuns, differ
from reportgen.runs.other_clients import other_clients_runs
from reportgen.runs.record import Run
from reportgen.storage.hashing import hash_bytes, hash_place
from reportgen.study.settings import Settings

_CONFIRM = (
    "make the run without --send, and name each address once with "
    "`reportgen send STUDY --to ADDRESS`."
)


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


def _addresses_of(run: Run) -> Iterator[str]:
    for entry in run.results.provenance.settings.get("email", {}).get("to", ()):
        try:
            yield parse_address(entry, "").addr_spec.lower()
        except InputError:
            continue


def check_recipients_are_not_inherited(
    study_folder: Path, settings: Settings, earlier: EarlierRuns, is_correction: bool
) -> None:
    """In a folder copied from another client's study, `[email] to` is easily forgotten."""
    client = settings.study.client
    # Where no client is named, another study may well have been another client's.
    theirs = other_clients_runs(earlier, client) + [
        run for run in earlier.of_other_studies if not (client and run.results.run.client)
    ]
    confirmed = {a for run in earlier.own if run not in theirs for a in earlier.recipients_of(run)}
    named = {a.addr_spec.lower() for a in recipients(settings, ())}
    present = named - confirmed
    for run in reversed(theirs):
        # The client's name may be the very thing that is corrected.
        if is_correction and run in earlier.own:
            continue
        if inherited := present & {*_addresses_of(run), *earlier.recipients_of(run)}:
            about = run.results.run
            whose = (
                f"client ({about.client}" if client and about.client else f"study ({about.title}"
            )
            raise InputError(
                f"study.toml, [email] to still names {', '.join(sorted(inherited))}, as it "
                f"did for another {whose}, run {run.number:03}). Put the new client's addresses "
                f"there. If they are right, {_CONFIRM}"
            )
    if client and not confirmed:
        _check_client_is_not_inherited(client, present, earlier)
    here = hash_place(study_folder)
    own = [run for run in earlier.own if run not in theirs]
    for run in (run for run in own if run.results.provenance.folder_sha256 != here):
        before = {*_addresses_of(run), *earlier.recipients_of(run)}
        _check_report_is_not_inherited(run, before, named, present)


def _check_report_is_not_inherited(
    run: Run, before: set[str], named: set[str], unconfirmed: set[str]
) -> None:
    """In a copy, the recipients may be all that was changed for the next client."""
    # Before format 3 a run did not record its folder, which may well be this one.
    is_copy = bool(run.results.provenance.folder_sha256)
    replaced = before - named if is_copy else before and before.isdisjoint(named)
    if replaced and (new := unconfirmed - before):
        raise InputError(
            f"study.toml, [email] to now names {', '.join(sorted(new))}, but this folder may be a "
            f"copy: its run {run.number:03} was meant for {', '.join(sorted(before))}. "
            "For another client, change [study] client and the spectra, and run the study again. "
            f"If the addresses are right, {_CONFIRM}"
        )


def _domains(addresses: Iterable[str]) -> set[str]:
    return {address.rpartition("@")[2] for address in addresses}


def _check_client_is_not_inherited(client: str, present: set[str], earlier: EarlierRuns) -> None:
    """New spectra that go to another institution are seldom the old client's."""
    theirs = [run for run in earlier.of_other_studies if run.results.run.client]
    before = _domains(
        address
        for run in theirs
        if not differ(run.results.run.client, client)
        for address in (*_addresses_of(run), *earlier.recipients_of(run))
    )
    if before and before.isdisjoint(_domains(present)):
        raise InputError(
            f"study.toml, [study] client still names {client}, as it did for another study in this "
            f"folder, whose reports went to {', '.join(sorted(before))}. Name the new client "
            f"there. If the client and the addresses are right, {_CONFIRM}"
        )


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
