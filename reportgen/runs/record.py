"""Reading the runs that a study folder holds."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Self

from reportgen.errors import InputError
from reportgen.runs.results_file import ResultsFile, parse_results
from reportgen.storage.hashing import hash_bytes

RESULTS_NAME = "results.json"


@dataclass(frozen=True, eq=False)
class Run:
    """A finished run. Its folder may have been deleted, if its results were read from a copy."""

    folder: Path
    content: bytes
    """The bytes of results.json."""
    results: ResultsFile

    @classmethod
    def parse(cls, content: bytes, study_folder: Path, source: Path) -> Self:
        results = parse_results(content, str(source))
        return cls(run_folder(study_folder, results.run.number), content, results)

    @property
    def number(self) -> int:
        return self.results.run.number

    @cached_property
    def sha256(self) -> str:
        return hash_bytes(self.content)


def run_folder(study_folder: Path, number: int) -> Path:
    return study_folder / "reports" / f"{number:03d}"


def run_folders(study_folder: Path) -> dict[int, Path]:
    """Return the numbered run folders, oldest first."""
    found = (study_folder / "reports").glob("[0-9][0-9][0-9]*")
    return dict(sorted((int(p.name), p) for p in found if p.name.isdecimal() and p.is_dir()))


def copy_path(folder: Path) -> Path:
    """Return where a run leaves a copy of its results, which outlasts the run's folder."""
    return folder.parent / ".record" / f"{folder.name}.json"


def copies(study_folder: Path) -> dict[int, Path]:
    found = copy_path(run_folder(study_folder, 1)).parent.glob("*.json")
    return {int(path.stem): path for path in found if path.stem.isdecimal()}


def differs_from_copy(run: Run) -> bool:
    copy = copy_path(run.folder)
    return copy.is_file() and copy.read_bytes() != run.content


def read_run(folder: Path) -> Run:
    path = folder / RESULTS_NAME
    try:
        content = path.read_bytes()
        results = parse_results(content, str(path))
    except (OSError, ValueError) as error:
        raise InputError(
            f"{path} cannot be read ({error}). The runs are the record of what was blind: restore "
            f"it from an archive or backup, or move the folder {folder.name} out of reports."
        ) from None
    if folder.name != (written_as := f"{results.run.number:03}"):
        raise InputError(
            f"{folder} holds run {written_as}. Give the folder that name again, or move it out "
            "of reports."
        )
    return Run(folder, content, results)


def edited_runs(runs: Sequence[Run]) -> list[int]:
    """Return the runs whose results are no longer what they wrote, or what a later run read."""
    now = {run.folder.name: run.sha256 for run in runs}
    seen = (pair for run in runs for pair in run.results.provenance.earlier_runs.items())
    edited = {int(name) for name, sha256 in seen if now.get(name, sha256) != sha256}
    return sorted(edited | {run.number for run in runs if differs_from_copy(run)})
