"""In a folder that was copied for the next client, who gets which report is easily mixed up."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from reportgen.errors import InputError
from reportgen.mail.addresses import parse_address
from reportgen.mail.checks import recipients
from reportgen.runs.earlier import EarlierRuns, differ
from reportgen.runs.other_clients import other_clients_runs
from reportgen.runs.record import Run
from reportgen.storage.hashing import hash_place
from reportgen.study.settings import Settings


def check_recipients_are_confirmed(
    study_folder: Path, settings: Settings, earlier: EarlierRuns, is_correction: bool
) -> None:
    """Ask about `[email] to`. An address that has had a report of this study is confirmed."""
    client = settings.study.client
    # Where no client is named, another study may well have been another client's.
    theirs = other_clients_runs(earlier, client) + [
        run for run in earlier.of_other_studies if not (client and run.results.run.client)
    ]
    ours = [run for run in earlier.own if run not in theirs]
    if is_correction:  # The client's name may be the very thing that is corrected.
        theirs = [run for run in theirs if run not in earlier.own]
    named = {address.addr_spec.lower() for address in recipients(settings, ())}
    confirmed = {address for run in ours for address in earlier.recipients_of(run)}
    doubts = [
        *_old_recipients(named - confirmed, client, theirs, earlier),
        *(_old_client(named, client, earlier) if client and not confirmed else ()),
        *_old_report(named, confirmed, hash_place(study_folder), ours, earlier),
    ]
    if doubts:
        raise InputError(
            f"study.toml, {doubts[0]} If all is right, make the run without --send, and name each "
            "address once with `reportgen send STUDY --to ADDRESS`."
        )


def _meant_for(run: Run, earlier: EarlierRuns) -> set[str]:
    addresses = earlier.recipients_of(run)
    for entry in run.results.provenance.settings.get("email", {}).get("to", ()):
        with suppress(InputError):
            addresses.add(parse_address(entry, "").addr_spec.lower())
    return addresses


def _listed(addresses: Iterable[str]) -> str:
    return ", ".join(sorted(addresses))


def _domains(addresses: Iterable[str]) -> set[str]:
    return {address.rpartition("@")[2] for address in addresses}


def _old_recipients(
    unconfirmed: set[str], client: str, theirs: Sequence[Run], earlier: EarlierRuns
) -> Iterator[str]:
    for run in reversed(theirs):
        if inherited := unconfirmed & _meant_for(run, earlier):
            about = run.results.run
            whose = (
                f"client ({about.client}" if client and about.client else f"study ({about.title}"
            )
            yield (
                f"[email] to still names {_listed(inherited)}, as it did for another {whose}, "
                f"run {run.number:03}). Put the new client's addresses there."
            )


def _old_client(named: set[str], client: str, earlier: EarlierRuns) -> Iterator[str]:
    """New spectra that go to another institution are seldom the old client's."""
    before = _domains(
        address
        for run in earlier.of_other_studies
        if run.results.run.client and not differ(run.results.run.client, client)
        for address in _meant_for(run, earlier)
    )
    if before and before.isdisjoint(_domains(named)):
        yield (
            f"[study] client still names {client}, as it did for another study in this folder, "
            f"whose reports went to {_listed(before)}. Name the new client there."
        )


def _old_report(
    named: set[str], confirmed: set[str], here: str, ours: Sequence[Run], earlier: EarlierRuns
) -> Iterator[str]:
    """The recipients may be all that was changed in the copy."""
    for run in reversed(ours):
        before, place = _meant_for(run, earlier), run.results.provenance.folder_sha256
        # Before format 3 a run did not record its folder, which may well be this one.
        replaced = before - named if place else before and before.isdisjoint(named)
        if place != here and replaced and (new := named - confirmed - before):
            yield (
                f"[email] to now names {_listed(new)}, but this folder may be a copy: its run "
                f"{run.number:03} was meant for {_listed(before)}. For another client, change "
                "[study] client and the spectra, and run the study again."
            )
