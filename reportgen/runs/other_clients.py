"""A folder that was copied from another client's study must not name that client."""

import re

from reportgen.errors import InputError
from reportgen.runs.earlier import EarlierRuns, differ
from reportgen.runs.record import Run
from reportgen.study.study import Study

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
