"""The files that a run rests on, the place of each in its bundle, and what has changed since."""

import tomllib
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import count
from pathlib import Path, PurePosixPath
from typing import Any

from reportgen.findings import listing
from reportgen.readers import on_disk
from reportgen.runs.changes import changed_settings, flatten, given_settings
from reportgen.runs.earlier import sheet_locations, spectrum_files
from reportgen.runs.record import RESULTS_NAME, Run, copy_path
from reportgen.storage.hashing import hash_file
from reportgen.study.config import SETTINGS_FILE, own_tables
from reportgen.study.locate import relative_name
from reportgen.study.restored import MovedFile, Restored
from reportgen.study.settings import Settings
from reportgen.study.sheet import find_table

MOST_NAMED = 3


@dataclass(frozen=True)
class Source:
    path: Path
    sha256: str | None
    """As the run recorded it. A run of format 1 has no record of most of its own files."""
    kept: bytes | None = None
    """The content, where the record holds it; the file then need not be as it was."""

    def fault(self) -> str | None:
        if self.kept is not None or not self.sha256:
            return None
        if not self.path.is_file():
            return "gone"
        return None if hash_file(self.path) == self.sha256 else "changed"


def _without(settings: dict[str, Any], given: dict[str, Any]) -> dict[str, Any]:
    return {
        key: _without(value, given[key]) if key in given else value
        for key, value in settings.items()
        if key not in given or isinstance(value, dict)
    }


class BundleContents:
    """All that goes into the bundle of a run. `earlier` are the study's runs before it."""

    def __init__(self, study_folder: Path, run: Run, earlier: Sequence[Run]) -> None:
        self._folder, self._run, self._provenance = study_folder, run, run.results.provenance
        self._locations = sheet_locations(study_folder)
        # The sheet is asked, since a relative name does not lead to a file on another drive.
        self._homes = spectrum_files(study_folder, self._locations.values())
        taken = {name.partition("/")[0].lower() for name in self._provenance.spectra}
        names = (f"outside-{n}" if n > 1 else "outside" for n in count(1))
        self._outside = next(name for name in names if name not in taken)
        self.files = self._inputs() | self._earlier_results(earlier) | self._own_files()
        """By their place in the bundled study."""

    def _place(self, relative: str) -> str:
        """Return where a spectrum is kept: ../../raw/a.csv goes to outside/2/raw/a.csv."""
        parts = PurePosixPath(relative).parts
        up = parts.count("..")
        return "/".join([self._outside, str(up), *parts[up:]]) if up else relative

    def _inputs(self) -> dict[str, Source]:
        kept = {SETTINGS_FILE: self._provenance.study_toml}
        return {
            self._place(name): Source(
                self._homes.get(name) or on_disk(self._folder, name), sha256, kept.get(name)
            )
            for name, sha256 in (self._provenance.inputs | self._provenance.spectra).items()
        }

    def _earlier_results(self, earlier: Sequence[Run]) -> dict[str, Source]:
        kept = {run.sha256: run.content for run in earlier}
        return {
            name: Source(self._folder / name, sha256, kept.get(sha256))
            for number, sha256 in self._provenance.earlier_runs.items()
            for name in [f"reports/{number}/{RESULTS_NAME}"]
        }

    def _own_files(self) -> dict[str, Source]:
        folder, about = self._run.folder, self._run.results.run
        hashes: dict[str, str | None] = dict(about.files or {})
        if about.files is None:
            # Excel keeps a lock file beside an open workbook.
            found = (p for p in folder.rglob("*") if p.is_file() and not p.name.startswith("~$"))
            hashes = {path.relative_to(folder).as_posix(): None for path in found}
            hashes |= {"report.pdf": about.pdf_sha256} if about.pdf_sha256 else {}
        copy = copy_path(folder)
        hashes[RESULTS_NAME] = hash_file(copy) if copy.is_file() else self._run.sha256
        return {f"reports/{folder.name}/{n}": Source(folder / n, hashes[n]) for n in hashes}

    def keep_present_settings_file(self) -> None:
        """For a run that kept no copy of study.toml, when only its recipients were edited."""
        if (path := self._folder / SETTINGS_FILE).is_file() and SETTINGS_FILE in self.files:
            self.files[SETTINGS_FILE] = Source(path, hash_file(path))

    def changes(self, needs_spectra: bool = True) -> list[str]:
        """Return a sentence for each file that is not as the run had it; one for many spectra."""
        since = f"since run {self._run.number:03}"
        faults = {place: fault for place, s in self.files.items() if (fault := s.fault())}
        spectra = {self._place(name): name for name in sorted(self._provenance.spectra)}
        if not needs_spectra:
            faults = {
                p: fault for p, fault in faults.items() if fault != "gone" or p not in spectra
            }
        summed_up = []
        for fault in ("changed", "gone"):
            places = [place for place in spectra if faults.get(place) == fault]
            if len(places) > MOST_NAMED:
                names = listing([spectra[place] for place in places], MOST_NAMED)
                summed_up.append(f"{len(places):,} files of spectra have {fault} {since}: {names}.")
                for place in places:
                    del faults[place]
        found = [f"{self.files[p].path} has {fault} {since}." for p, fault in faults.items()]
        found += summed_up
        lost = [name for name in self._provenance.spectra if name not in self._homes]
        return found or [
            f"The sheet no longer leads to {name}, as it did in the run. Give the study folder by "
            "the path that the run used."
            for name in lost[:1]
            if needs_spectra
        ]

    def _settings_of_study_toml(self) -> dict[str, Any]:
        source = self.files.get(SETTINGS_FILE)
        if not source or source.kept is None:
            return own_tables(self._folder) if source else {}
        try:
            return tomllib.loads(source.kept.decode("utf-8-sig", "replace"))
        except tomllib.TOMLDecodeError:
            return {}  # Harmless: restored.json then repeats what study.toml says.

    def restoration(self) -> Restored:
        """Return what lets the unchanged sheet and study.toml give the same run anywhere."""
        moved = {}
        for cell, (name, path, spot) in self._locations.items():
            place = self._place(relative_name(path, self._folder))
            stored_as = place if spot is None else f"{place}#{spot}"
            if not cell.replace("\\", "/") == name == stored_as:
                moved[cell] = MovedFile(name=name, stored_as=stored_as)
        settings = _without(self._provenance.settings, self._settings_of_study_toml())
        return Restored(format_version=1, settings=settings, files=moved)


def _given_in_format_1(run: Run) -> dict[str, Any]:
    """Format 1 did not say which were defaults. One default has changed since."""
    used = flatten(run.results.provenance.settings)
    return {k: v for k, v in used.items() if (k, v) != ("preprocessing.normalization", "tic")}


def settings_edits(study_folder: Path, run: Run, settings: Settings) -> list[str]:
    """Return a sentence for each setting that was changed, apart from the recipients."""
    provenance, path = run.results.provenance, study_folder / SETTINGS_FILE
    given = flatten(provenance.given_settings)
    if run.results.format_version == 1:
        if provenance.inputs.get(SETTINGS_FILE) == (hash_file(path) if path.is_file() else None):
            return []
        given = _given_in_format_1(run)
    before, now = flatten(provenance.settings) | given, flatten(settings.portable())
    # A default that a new release changed is nobody's edit.
    typed = given.keys() | flatten(given_settings(settings)).keys()
    return [text for name, text in changed_settings(before, now).items() if name in typed]


def added_inputs(study_folder: Path, run: Run) -> list[Path]:
    """Return a key or commentary that the run did not have."""
    paths = (find_table(study_folder, "key"), study_folder / "commentary.md")
    had = run.results.provenance.inputs
    return [path for path in paths if path and path.is_file() and path.name not in had]
