"""What an archive holds, and what of it was sent."""

from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

from reportgen.errors import InputError, RunError
from reportgen.findings import listing
from reportgen.runs.bundle_names import bundle_names, log_beside, own_archive
from reportgen.runs.bundles import BundleSummary, read_summary
from reportgen.runs.earlier import find_earlier_runs
from reportgen.runs.record import run_folders
from reportgen.runs.sent_log import Attempt, delivered, in_doubt, read_log
from reportgen.storage.bag import open_bag
from reportgen.storage.names import without_accents
from reportgen.study.config import SETTINGS_FILE, usable_settings

HEADER = (
    *("study", "client", "project", "date", "run", "verdict"),
    *("fingerprint", "sent", "correction", "bundle"),
)


@dataclass(frozen=True)
class _Entry:
    path: Path
    summary: BundleSummary
    attempts: list[Attempt]


def _entry(path: Path) -> _Entry:
    with open_bag(path) as bag:
        summary = read_summary(bag)
    attempts, _ = read_log(log_beside(path))
    return _Entry(path, summary, [attempt for attempt in attempts if attempt.run == summary.run])


def _sent(attempts: list[Attempt]) -> str:
    by_day: dict[str, list[str]] = {}
    for address, attempt in delivered(attempts).items():
        by_day.setdefault(attempt.time[:10], []).append(address)
    parts = [f"{day} to {', '.join(addresses)}" for day, addresses in by_day.items()]
    if unsure := in_doubt(attempts):
        parts.append(f"unconfirmed to {', '.join(unsure)}")
    return "; ".join(parts) or "no"


def _row(entry: _Entry, superseded_by: list[str]) -> list[str]:
    about = entry.summary
    corrections = [
        f"supersedes {about.supersedes:03}: {about.reason}" if about.supersedes else "",
        f"superseded by {listing(superseded_by)}" if superseded_by else "",
    ]
    cells = [about.study, about.client, about.project, about.created[:10], f"{about.run:03}"]
    cells += [about.verdict, about.fingerprint or "", _sent(entry.attempts)]
    cells += ["; ".join(filter(None, corrections)), str(entry.path)]
    return [cell or "-" for cell in cells]


def _plain(text: str) -> str:
    return without_accents(text.casefold())


def _bundles_in(folder: Path) -> set[Path]:
    """A study's bundles lie in its own archive, or in the facility's."""
    own = set(own_archive(folder).glob("*.zip"))
    if not (run_folders(folder) or (folder / SETTINGS_FILE).is_file()):
        return own or set(folder.glob("*.zip"))
    runs = find_earlier_runs(folder, []).own
    return own | {
        name.path
        for name in bundle_names(folder, usable_settings(folder, []))
        if any(name.is_of(run.sha256) for run in runs) and name.path.is_file()
    }


def list_bundles(folder: Path, client: str = "") -> tuple[list[list[str]], list[str]]:
    """Return a row under HEADER for each bundle, oldest first, and why any zip is left out."""
    if not folder.is_dir():
        raise InputError(f"{folder} is not a folder. Name an archive folder or a study.")
    entries, problems = [], []
    for path in sorted(_bundles_in(folder)):
        try:
            entries.append(_entry(path))
        except (InputError, RunError, OSError) as error:
            problems.append(str(error))
    entries.sort(key=lambda entry: (entry.summary.created, entry.summary.run))
    successors = defaultdict(list)
    for entry in entries:
        successors[entry.summary.supersedes_sha256].append(f"{entry.summary.run:03}")
    return [
        _row(entry, successors[entry.summary.results_sha256])
        for entry in entries
        if _plain(client) in _plain(entry.summary.client)
    ], problems
