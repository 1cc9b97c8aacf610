"""A study's earlier runs, from every trace that they left: folders, copies, bundles and logs."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from reportgen.errors import InputError
from reportgen.readers import source_files
from reportgen.runs.bundle_names import BundleName, bundle_names, own_archive
from reportgen.runs.bundles import bundled_runs
from reportgen.runs.record import Run, copies, read_run, run_folders
from reportgen.runs.sent_log import LOG_NAME, Attempt, delivered, read_log
from reportgen.storage.hashing import hash_file
from reportgen.study.config import usable_settings
from reportgen.study.locate import Location, exists, located_files, relative_name


@dataclass(frozen=True)
class EarlierRuns:
    own: tuple[Run, ...] = ()
    """Oldest first, including deleted ones whose results were found elsewhere."""
    of_other_studies: tuple[Run, ...] = ()
    """They came with the folder, when it was copied from another study."""
    other_studies_numbers: tuple[int, ...] = ()
    deleted: tuple[int, ...] = ()
    next_number: int = 1
    attempts: tuple[Attempt, ...] = ()
    """The lines of the study's sent.jsonl."""

    def recipients_of(self, run: Run) -> set[str]:
        return set(delivered(attempt for attempt in self.attempts if attempt.concerns(run)))

    @property
    def lost(self) -> list[int]:
        """Deleted runs that left no results, and that no later run read."""
        known = {run.number for run in self.own}
        read = {int(name) for run in self.own for name in run.results.provenance.earlier_runs}
        return [number for number in self.deleted if number not in known | read]

    @property
    def called_samples(self) -> frozenset[str]:
        entries = (entry for run in self.own for entry in run.results.blinding_record)
        return frozenset(entry.sample for entry in entries if entry.call)


def differ(one: str, other: str) -> bool:
    """Compare two clients or projects. Filling in one that was blank changes nothing."""
    return bool(one and other) and one.casefold().split() != other.casefold().split()


def sheet_locations(study_folder: Path) -> dict[str, Location]:
    """Return where each `file` cell leads; nowhere, if the sheet cannot be read."""
    try:
        return located_files(study_folder)
    except InputError:
        return {}


def spectrum_files(study_folder: Path, locations: Iterable[Location]) -> dict[str, Path]:
    """Return the files on disk behind the sheet's cells, by the name that a run records."""
    return {
        relative_name(path, study_folder): path
        for found in {location.path for location in locations}
        if exists(found)
        for path in source_files(found)
    }


class _PresentStudy:
    """What the folder holds today, to tell its runs from those of another study."""

    def __init__(self, folder: Path) -> None:
        self.folder, self.settings = folder, usable_settings(folder, [])
        self.title = self.settings.study.title or folder.resolve().name

    @cached_property
    def _file_hashes(self) -> dict[str, str]:
        hashes = {}
        for name, path in spectrum_files(
            self.folder, sheet_locations(self.folder).values()
        ).items():
            with suppress(OSError):
                hashes[name] = hash_file(path)
        return hashes

    def is_for_client(self, client: str) -> bool:
        return not differ(client, self.settings.study.client)

    def has_heading_of(self, run: Run) -> bool:
        about = run.results.run
        same_project = not differ(about.project, self.settings.study.project)
        return self.is_for_client(about.client) and same_project and about.title == self.title

    def has_spectra_of(self, run: Run) -> bool:
        """Most of them, since two studies may share their QC spectra and blanks."""
        then, now = run.results.provenance.spectra, self._file_hashes
        # A file of many samples changes with each that is added, so only its name can be known.
        many_to_a_file = len(then) < sum(bool(e.spectra) for e in run.results.blinding_record)
        if many_to_a_file and self.is_for_client(run.results.run.client) and then.keys() & now:
            return True
        return 2 * len({*then.values()} & {*now.values()}) >= min(len(then), len(now))


class _Traces:
    """The runs whose results can still be read, and the numbers of all that there have been."""

    def __init__(self, study: _PresentStudy, problems: list[str]) -> None:
        self._study = study
        self.runs: dict[int, Run] = {}
        self.folders, kept = run_folders(study.folder), copies(study.folder)
        self.attempts: list[Attempt] = []
        try:
            self.attempts = read_log(study.folder / LOG_NAME)[0]
        except InputError as error:
            problems += error.problems
        for number, folder in self.folders.items():
            try:
                self.runs[number] = read_run(folder)
            except InputError as error:
                problems += error.problems
        for number in kept.keys() - self.folders.keys():
            with suppress(OSError, ValueError):
                self.runs[number] = Run.parse(kept[number].read_bytes(), study.folder, kept[number])
        self.numbers = {*self.folders, *kept, *(attempt.run for attempt in self.attempts)}
        for name in sorted(bundle_names(study.folder, study.settings), key=lambda name: name.run):
            if name.run not in self.runs and name.run not in self.folders:
                self._look_into(name)

    def _look_into(self, name: BundleName) -> None:
        study = self._study
        is_ours = name.path.parent == own_archive(study.folder) or any(
            name.is_of(attempt.results_sha256) for attempt in self.attempts
        )
        # The facility's archive may hold thousands, so the name has to say which are worth opening.
        titles = {study.title, *(run.results.run.title for run in self.runs.values())}
        if not is_ours and not any(map(name.has_title, titles)):
            return
        found = bundled_runs(name.path, study.folder) if name.path.is_file() else []
        if is_ours or (found and self._continues_ours(found[0])):
            self.numbers.add(name.run)
            self.runs = {run.number: run for run in found} | self.runs

    def _continues_ours(self, run: Run) -> bool:
        if any(attempt.concerns(run) for attempt in self.attempts):
            return True
        before = {int(n): sha256 for n, sha256 in run.results.provenance.earlier_runs.items()}
        if shared := before.keys() & self.runs.keys():
            agree = all(self.runs[number].sha256 == before[number] for number in shared)
            return agree and self._study.is_for_client(run.results.run.client)
        return self._study.has_heading_of(run) and self._study.has_spectra_of(run)


def _own_numbers(runs: Mapping[int, Run], study: _PresentStudy) -> Iterator[int]:
    """A run is another study's only if both its heading and its spectra are other ones."""
    read_by_own: set[int] = set()
    for number in sorted(runs, reverse=True):
        run = runs[number]
        if number in read_by_own or study.has_heading_of(run) or study.has_spectra_of(run):
            read_by_own |= {int(name) for name in run.results.provenance.earlier_runs}
            yield number


def find_earlier_runs(
    study_folder: Path, problems: list[str], before: int | None = None
) -> EarlierRuns:
    """Return the runs before number `before`, or all; append a problem for each damaged folder."""
    study = _PresentStudy(study_folder)
    traces = _Traces(study, problems)
    runs, next_number = traces.runs, before or max(traces.numbers, default=0) + 1
    own = set(_own_numbers(runs, study))
    others = runs.keys() - own
    others |= {int(n) for number in others for n in runs[number].results.provenance.earlier_runs}
    others |= {n for run in runs.values() for n in run.results.provenance.other_studies_runs}
    others |= {a.run for a in traces.attempts if not study.is_for_client(a.client)}
    others -= own
    numbers = range(1, next_number)
    return EarlierRuns(
        own=tuple(runs[n] for n in numbers if n in own),
        of_other_studies=tuple(runs[n] for n in numbers if n in others and n in runs),
        other_studies_numbers=tuple(n for n in numbers if n in others),
        deleted=tuple(n for n in numbers if n not in others and n not in traces.folders),
        next_number=next_number,
        attempts=tuple(traces.attempts),
    )
