"""Set aside a test set in the sheet, once."""

import hashlib
import math
from collections import defaultdict
from collections.abc import Mapping, Sequence, Set
from itertools import pairwise
from pathlib import Path
from statistics import fmean, median

from reportgen.draft.layout import whole_units
from reportgen.draft.rewrite import sheet_lock, write_cells
from reportgen.errors import InputError
from reportgen.findings import count, listing
from reportgen.study.checks import rows_by
from reportgen.study.columns import standard_columns
from reportgen.study.load import load_study
from reportgen.study.sheet import find_sheet, read_sheet
from reportgen.study.study import MIN_SUBJECTS, Row, Study


def split_study(folder: Path, test_fraction: float, called: Set[str] = frozenset()) -> list[str]:
    """Draw the test set, write the sheet's `set` column, and return an account of it.

    `called` names the samples that earlier runs tested. Groups and outcomes stay in the sheet,
    where they serve as the key: `load_study` keeps those of test samples from the analysis.
    """
    path = find_sheet(folder)
    with sheet_lock(folder):
        study = _unsplit_study(folder, test_fraction, called)
        training = [row for row in study.rows if row.set == "train"]
        names = [
            [r.subject, *([f"{study.unit_name} {u}"] if (u := r.experimental_unit) else [])]
            for r in training
        ]
        unit_of = dict(zip((row.number for row in training), whole_units(names), strict=True))
        analysed = [row for row in training if not row.exclude]
        units = rows_by(lambda row: unit_of[row.number], analysed)
        drawn = draw_units(units, test_fraction, study.settings.study.seed)
        tested = {number for number, unit in unit_of.items() if unit in drawn}
        lines = _sizes(study, analysed, tested)
        sheet = read_sheet(path, study.settings.columns)
        width = len(sheet.header)
        column = standard_columns(sheet.header, study.settings.columns).get("set", width)
        cells: dict[tuple[int, int], str] = {
            (r.number, column): "test" if r.number in tested else r.set for r in study.rows
        }
        if column == width:
            cells[sheet.header_number, column] = "set"
        write_cells(sheet, cells, study.settings.columns)
    what = count(len({row.subject for row in analysed if row.number in tested}), "subject")
    if whole := {row.experimental_unit for row in analysed if row.number in tested} - {None}:
        what += f" ({count(len(whole), f'whole {study.unit_name}')})"
    return [
        f"Set aside {what} in {path.name}, drawn with seed {study.settings.study.seed}:",
        *lines,
    ]


def _unsplit_study(folder: Path, test_fraction: float, called: Set[str]) -> Study:
    problems: list[str] = []
    if not 0 < test_fraction < 1:
        problems.append(f"--test is {test_fraction:g}. Give a fraction between 0 and 1, as in 0.3.")
    study = load_study(folder, problems)
    tested = {row.sample for row in study.rows if row.set == "test" and not row.exclude} | called
    if tested:
        headers = study.settings.outcome.headers or ("group",)
        lacking = ", ".join(f'"{header}" = ""' for header in headers)
        problems.append(
            f"The study has a test set already, of {count(len(tested), 'sample')} "
            f"({listing(sorted(tested))}). It is drawn only once, since choosing among draws would "
            f"flatter the result. If these only lack their {' or '.join(headers)}, leave them out "
            f"with exclude_where = {{ {lacking} }} under [study] in study.toml."
        )
    elif len(study.groups) < 2 and not (study.outcome or problems):
        problems.append("A test set needs two groups or more, or an [outcome] in study.toml.")
    if problems:
        raise InputError(*problems)
    return study


def draw_units(units: Mapping[str, Sequence[Row]], fraction: float, seed: int) -> set[str]:
    """Draw that fraction from each group, or mix of groups, and evenly over an outcome's range."""

    def lot(unit: str) -> bytes:
        # Ordered by a hash, the draw is the same for any row order, machine and numpy version.
        return hashlib.sha256(f"{seed}:{unit}".encode()).digest()

    strata = defaultdict(list)
    for unit, rows in units.items():
        strata[frozenset(map(_stratum, rows))].append(unit)
    values = {
        unit: fmean(known)
        for unit, rows in units.items()
        if (known := [row.observed.value for row in rows if row.observed])
    }
    drawn: set[str] = set()
    for own in strata.values():
        own.sort(key=lambda unit: (values.get(unit, 0), lot(unit)))
        wanted = min(max(1, math.floor(fraction * len(own) + 0.5)), len(own) - 1)
        if values and wanted:
            edges = [i * len(own) // wanted for i in range(wanted + 1)]
            drawn.update(min(own[start:end], key=lot) for start, end in pairwise(edges))
        else:
            drawn.update(own[:wanted])
    return drawn


def _stratum(row: Row) -> str:
    if row.observed and row.observed.event is not None:
        return "event" if row.observed.event else "no event"
    return row.group or ""


def _sizes(study: Study, rows: Sequence[Row], tested: Set[int]) -> list[str]:
    """Return a line for each group, stage or kind of event, if all can be on both sides."""
    levels = study.outcome.levels if study.outcome else ()
    parts = rows_by(
        lambda r: levels[int(r.observed.value)] if levels and r.observed else _stratum(r), rows
    )
    lines, small = [], []
    for name in [n for n in (*study.groups, *levels) if n in parts] or sorted(parts):
        own, label = parts[name], name or (study.outcome.name if study.outcome else "")
        sides = [[row for row in own if (row.number in tested) == side] for side in (False, True)]
        training, test = (len({row.sample for row in side}) for side in sides)
        line = f"  {label}: {training} training and {count(test, 'test sample')}"
        if not (test or levels):
            small.append(label)
        elif study.outcome and not levels:
            medians = [median(r.observed.value for r in side if r.observed) for side in sides]
            line += f", with medians of {medians[0]:.3g} and {medians[1]:.3g}"
        elif study.groups and len({row.subject for row in sides[0]}) < MIN_SUBJECTS:
            line += f"; too few for a classifier, which needs {MIN_SUBJECTS} training subjects"
        lines.append(line)
    if small:
        advice = ", or leave such groups out with groups under [study] in study.toml"
        raise InputError(
            f"There are too few {study.unit_name or 'subject'}s in {listing(small)} to have some "
            f"on each side. Add samples{advice if study.groups else ''}."
        )
    return lines
