"""Comparing a run with its rerun: calls and other text exactly, numbers within a tolerance."""

import csv
import json
import math
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from reportgen.runs.record import RESULTS_NAME
from reportgen.runs.results_file import ResultsFile, parse_results

TOLERANCE = 1e-6
METHODS_CHANGED = (
    "The bundle is intact, but the rerun differs, because the methods of reportgen have changed "
    "since the run:"
)
_REPEAT = "That is expected. To repeat the run exactly, install the release that made it."
_SHOWN_PER_FILE = 5
# These describe the occasion and the folder, which a rerun does not share.
_OCCASION = {
    "results.json": ("format_version", "run", "provenance", "changes", "findings"),
    "model.json": ("checksum",),
}
# Names and calls are text even when they look like numbers: sample 007 is not sample 7.
_TEXT_COLUMNS = {"file", "sample", "group", "true_group", "assigned"}


@dataclass(frozen=True)
class RerunDifferences:
    differences: tuple[str, ...]
    software_changes: tuple[str, ...]
    methods_changed: bool

    @property
    def lines(self) -> list[str]:
        changes = "; ".join(self.software_changes)
        software = [f"The software has changed since the run: {changes}."] if changes else []
        if not self.differences:
            return [
                f"The rerun gives the same calls, and every number within {TOLERANCE:g}.",
                *software,
            ]
        found = [f"  {difference}" for difference in self.differences]
        if self.methods_changed:
            return [METHODS_CHANGED, *found, *software, _REPEAT]
        if software:
            cause = [f"{software[0]} Install the recorded versions to repeat it exactly."]
        else:
            cause = [
                "The software versions are those of the run. Either this machine computes "
                "differently, or the run's files were edited before they were sealed."
            ]
        return ["The bundle is intact, but the rerun differs:", *found, *cause]


def _cell(column: str, text: str) -> str | float:
    try:
        return text if column in _TEXT_COLUMNS else float(text)
    except ValueError:
        return text


def _read(path: Path) -> Any:
    if path.suffix == ".json":
        left_out = _OCCASION[path.name]
        return {k: v for k, v in json.loads(path.read_bytes()).items() if k not in left_out}
    with path.open(encoding="utf-8-sig", newline="") as file:
        rows = enumerate(csv.DictReader(file), 2)
        return {f"row {n}": {k: _cell(k, text) for k, text in row.items()} for n, row in rows}


def _same(old: object, new: object) -> bool:
    if isinstance(old, int | float) and isinstance(new, int | float):
        both_nan = math.isnan(old) and math.isnan(new)
        return both_nan or math.isclose(old, new, rel_tol=TOLERANCE, abs_tol=TOLERANCE)
    return old == new


def _differences(old: object, new: object, where: str) -> Iterator[str]:
    """Keys that only the rerun has are no difference: later releases report more."""
    if isinstance(old, dict) and isinstance(new, dict):
        for key, value in old.items():
            if key in new:
                yield from _differences(value, new[key], f"{where}, {key}")
            else:
                yield f"{where}, {key}: not in the rerun"
    elif isinstance(old, list) and isinstance(new, list):
        if len(old) != len(new):
            yield f"{where}: {len(old)} items in the run, {len(new)} in the rerun"
        else:
            for n, pair in enumerate(zip(old, new, strict=True), 1):
                yield from _differences(*pair, f"{where}, item {n}")
    elif not _same(old, new):
        yield f"{where}: {old!r:.80} in the run, {new!r:.80} in the rerun"


def _file_differences(name: str, run_folder: Path, rerun_folder: Path) -> list[str]:
    if not (rerun_folder / name).exists():
        return [f"{name}: not in the rerun"]
    old, new = _read(run_folder / name), _read(rerun_folder / name)
    if name.endswith(".csv") and len(old) != len(new):
        return [f"{name}: {len(old)} rows in the run, {len(new)} in the rerun"]
    found = list(_differences(old, new, name))
    more = len(found) - _SHOWN_PER_FILE
    return [*found[:_SHOWN_PER_FILE], f"{name}: and {more:,} more"] if more > 0 else found


def _results(folder: Path) -> ResultsFile:
    return parse_results((folder / RESULTS_NAME).read_bytes(), RESULTS_NAME)


def compare_runs(run_folder: Path, rerun_folder: Path) -> RerunDifferences:
    names = [name for name in _OCCASION if (run_folder / name).exists()]
    names += sorted(f"tables/{path.name}" for path in run_folder.glob("tables/*.csv"))
    run, rerun = _results(run_folder), _results(rerun_folder)
    then, now = run.provenance, rerun.provenance
    return RerunDifferences(
        tuple(d for name in names for d in _file_differences(name, run_folder, rerun_folder)),
        tuple(
            f"{package} was {version}, is {now.versions.get(package, 'absent')}"
            for package, version in then.versions.items()
            if now.versions.get(package) != version
        ),
        (run.format_version, then.method_version) != (rerun.format_version, now.method_version),
    )
