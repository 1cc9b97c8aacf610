"""The files that a run rests on, and the place of each in the bundled study."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import count
from pathlib import Path, PurePosixPath
from typing import Any

from reportgen.errors import InputError
from reportgen.findings import listing
from reportgen.hashing import hash_file
from reportgen.readers import source_files
from reportgen.runs.record import Run
from reportgen.study.config import own_tables
from reportgen.study.locate import exists, located_files, relative_name
from reportgen.study.restored import MovedFile, Restored


@dataclass(frozen=True)
class Source:
    path: Path
    sha256: str | None
    """As the run recorded it; most of a run's own files have no record."""


def _outside_folder(run: Run) -> str:
    """Return a name for the home of outside spectra that the study does not use already."""
    taken = {name.partition("/")[0].lower() for name in run.results["provenance"]["spectra"]}
    names = (f"outside-{n}" if n > 1 else "outside" for n in count(1))
    return next(name for name in names if name not in taken)


def _place(relative: str, outside: str) -> str:
    """Return where a spectrum is kept: ../../raw/a.csv goes to outside/2/raw/a.csv."""
    parts = PurePosixPath(relative).parts
    up = parts.count("..")
    return "/".join([outside, str(up), *parts[up:]]) if up else relative


def _without(settings: dict[str, Any], given: dict[str, Any]) -> dict[str, Any]:
    return {
        key: _without(value, given[key]) if key in given else value
        for key, value in settings.items()
        if key not in given or isinstance(value, dict)
    }


def restoration(study_folder: Path, run: Run) -> Restored:
    """Return what lets the unchanged sheet and study.toml give the same run anywhere."""
    outside, moved = _outside_folder(run), {}
    for cell, (name, path, spot) in located_files(study_folder).items():
        place = _place(relative_name(path, study_folder), outside)
        stored_as = place if spot is None else f"{place}#{spot}"
        if not cell.replace("\\", "/") == name == stored_as:
            moved[cell] = MovedFile(name=name, stored_as=stored_as)
    settings = _without(run.results["provenance"]["settings"], own_tables(study_folder))
    return Restored(format_version=1, settings=settings, files=moved)


def _sources(study_folder: Path, run: Run, homes: dict[str, Path]) -> dict[str, Source]:
    provenance, outside = run.results["provenance"], _outside_folder(run)
    files = {
        _place(name, outside): Source(homes.get(name, study_folder / name), sha256)
        for name, sha256 in (provenance["inputs"] | provenance["spectra"]).items()
    }
    for number, sha256 in provenance["earlier_runs"].items():
        name = f"reports/{number}/results.json"
        files[name] = Source(study_folder / name, sha256)
    home = f"reports/{run.folder.name}"
    for path in run.folder.rglob("*"):
        # Excel keeps a lock file beside an open workbook.
        if path.is_file() and not path.name.startswith("~$"):
            files[f"{home}/{path.relative_to(run.folder).as_posix()}"] = Source(path, None)
    if pdf_sha256 := run.results["run"]["pdf_sha256"]:
        files[f"{home}/report.pdf"] = Source(run.folder / "report.pdf", pdf_sha256)
    return files


def _check_unchanged(files: Iterable[Source], run: Run) -> None:
    problems = [
        f"{file.path} {'has changed' if file.path.is_file() else 'has gone'} since run "
        f"{run.number:03}. To archive the run, put the file back as it was; or run the study again."
        for file in files
        if file.sha256 and not (file.path.is_file() and hash_file(file.path) == file.sha256)
    ]
    if problems:
        raise InputError(*problems)


def unchanged_sources(study_folder: Path, run: Run) -> dict[str, Source]:
    """Return every file to archive by its place in the bundled study, or name each that changed."""
    # The sheet is asked, since a relative name does not lead to a file on another drive.
    homes = {
        relative_name(path, study_folder): path
        for location in located_files(study_folder).values()
        if exists(location.path)
        for path in source_files(location.path)
    }
    files = _sources(study_folder, run, homes)
    _check_unchanged(files.values(), run)
    if lost := [name for name in run.results["provenance"]["spectra"] if name not in homes]:
        raise InputError(
            f"The sheet no longer leads to {listing(lost)}, as run {run.number:03} named them. "
            "Give the study folder by the path that the run used, or run the study again."
        )
    return files
