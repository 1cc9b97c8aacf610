"""A folder that was copied from another client's study must carry nothing of theirs along."""

import json
import re
from collections.abc import Iterator, Mapping

from reportgen.errors import InputError
from reportgen.findings import count, listing
from reportgen.runs.earlier import EarlierRuns, differ
from reportgen.runs.record import Run
from reportgen.study.study import NOT_IN_LIST, Row, Study

_SHORTEST_NAME = 3
"""A client called A would be found in any text."""


def other_clients_runs(earlier: EarlierRuns, client: str) -> list[Run]:
    runs = (*earlier.of_other_studies, *earlier.own)
    return [run for run in runs if differ(run.results.run.client, client)]


def _mentions(text: str, name: str) -> bool:
    words = r"\s+".join(map(re.escape, name.split()))
    return bool(re.search(rf"(?<!\w){words}(?!\w)", text, re.IGNORECASE))


def check_names_no_other_client(earlier: EarlierRuns, study: Study) -> None:
    about = study.settings.study
    names = {run.results.run.client for run in other_clients_runs(earlier, about.client)}
    texts = {"commentary.md": study.commentary} | {
        f"study.toml: [study] {key}": getattr(about, key)
        for key in ("title", "project", "question")
    }
    problems = [
        f"{place} names {name}, the client of an earlier run in this folder, but this report is "
        f"for {about.client}. Take the name out."
        for name in sorted(names)
        # "Acme" and "Acme Ltd" are one client.
        if len(name) >= _SHORTEST_NAME
        and not (_mentions(about.client, name) or _mentions(name, about.client))
        for place, text in texts.items()
        if _mentions(text, name)
    ]
    if problems:
        raise InputError(*problems)


def _reported_in(run: Run, study: Study, measurements: Mapping[str, str]) -> list[Row]:
    record, provenance = run.results.blinding_record, run.results.provenance
    # Before format 3, only the spectra of samples with a label or a call were recorded.
    theirs = {*provenance.measurements, *(key for entry in record for key in entry.spectra)}
    names = {entry.sample for entry in record}
    used = [row for row in study.rows if measurements.get(row.file) in theirs]
    # An excluded spectrum is not read, but the report would name it.
    return used + [
        row
        for row in study.rows
        if row.exclude not in (None, NOT_IN_LIST)
        and row.sample in names
        and row.file_name in provenance.spectra
    ]


def reused_spectra(
    earlier: EarlierRuns, study: Study, measurements: Mapping[str, str]
) -> Iterator[str]:
    """Ask about those that were in a report for another client. `measurements` are by file."""
    about = study.settings.study
    agreed = list(about.reuse_spectra_of)
    for run in reversed(other_clients_runs(earlier, about.client)):
        client = run.results.run.client
        if any(name and not differ(name, client) for name in agreed):
            continue
        if samples := sorted({row.sample for row in _reported_in(run, study, measurements)}):
            agreed.append(client)
            yield (
                f"This report is for {about.client}, but the sheet lists "
                f"{count(len(samples), 'sample')} that run {run.number:03} reported to {client}: "
                f"{listing(samples)}. Delete their rows from the sheet. If {about.client} may see "
                "them, put this line under [study] in study.toml instead:\n"
                f"      reuse_spectra_of = {json.dumps(agreed, ensure_ascii=False)}"
            )
