"""Plates as they are drawn in a worksheet: 1, 2, 3 along one side and A, B, C along the other."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import pairwise

from reportgen.cells.words import padded, tidy
from reportgen.draft.words import well_name
from reportgen.errors import InputError
from reportgen.study.sheet import Sheet

_PLATE_IN_TITLE = re.compile(
    r"(?<![a-z])(plate|platte|target)(?:[\s_.:#-]|map|layout|number|n[or]\b|id\b)*"
    r"(?!v[0-9]|[0-9]+-[0-9]+-)"  # A version, or a date.
    r"([a-z]*[0-9][\w-]*|(?<![a-z])(?:[a-z]|[ivx]+)\b)(?![\w-]| wells?\b)(?<!well)(?<!wells)",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class WellGrid:
    axis: dict[int, str]
    """The labels above it, by column."""
    names: list[str]
    """Its corner, and the lines above it, the nearest first."""
    worksheet: str
    cells: dict[str, str] = field(default_factory=dict)
    """By well."""

    def wells(self, row: Sequence[str]) -> dict[str, str]:
        """Return the cells of this row by their wells, if it is one of the grid's."""
        label = row[min(self.axis) - 1]
        wells = {i: well_name(label + a) or well_name(a + label) for i, a in self.axis.items()}
        if not (re.fullmatch("[A-Za-z]|[0-9]{1,2}", label) and all(wells.values())):
            return {}
        return {well: row[i] for i, well in wells.items() if well}

    @property
    def numbered_plate(self) -> str:
        """The `Plate 2` in one of its names."""
        for name in (*self.names, self.worksheet):
            if match := _PLATE_IN_TITLE.search(name):
                is_plain = re.fullmatch("[ _-]*", name[match.end(1) : match.start(2)])
                return match[0] if is_plain else f"{match[1]} {match[2]}"
        return ""

    @property
    def title(self) -> str:
        corner, *above = self.names
        names = (corner, self.worksheet, *above)
        return next(
            filter(None, (re.sub(r"(?i)^plate( (name|id))? ?: ?", "", n) for n in names)), ""
        )

    @property
    def layer(self) -> str:
        """What its cells hold, if it is one of several grids of one plate."""
        return next(filter(None, (*self.names[:2], self.worksheet)), "")


def grid_axes(cells: Sequence[str]) -> list[dict[int, str]]:
    """Return the labels by column, for each run of 1, 2, 3 or A, B, C after a free corner."""
    runs: list[dict[int, str]] = []
    last = ""
    for i, cell in enumerate(cells):
        if not (i and cell):
            continue
        label = cell.upper().removesuffix(".0").lstrip("0")
        if last and label == _next_label(last):
            runs[-1][i] = label
        else:
            runs.append({i: label})
        last = label
    axes = [run for run in runs if len(run) > 1 and not "B" <= run[min(run)] <= "Z"]
    # Beside its labels, each grid may have a corner, and the row a heading for notes.
    is_mostly_labels = len(runs) - len(axes) <= len(axes) + 1
    return axes if is_mostly_labels else []


def _next_label(label: str) -> str | None:
    if re.fullmatch("[0-9]{1,2}", label):
        return str(int(label) + 1)
    return chr(ord(label) + 1) if re.fullmatch("[A-Y]", label) else None


def read_grids(sheet: Sheet, worksheet: str) -> list[WellGrid]:
    """Read grids that stand below or beside one another."""
    grids: list[WellGrid] = []
    current: list[WellGrid] = []
    above: list[list[str]] = []
    width = max(map(len, sheet.cells))
    for number, typed in enumerate(sheet.cells, 1):
        cells = padded([*map(tidy, typed)], width)
        if any(grid.wells(cells) for grid in current):
            for grid in current:
                if not grid.cells.keys().isdisjoint(wells := grid.wells(cells)):
                    raise InputError(
                        f"{sheet.path.name}, row {number}: gives the well {min(wells)} a second "
                        "time. Begin each plate with a row of its own that has 1, 2, 3."
                    )
                grid.cells.update(wells)
        elif axes := grid_axes(cells):
            if (cells[0], axes[0].get(1)) in (("1", "2"), ("A", "B")):
                raise InputError(
                    f"{sheet.path.name}, row {number}: the grid's labels begin in its corner, so "
                    "every sample could be one well off. Put an empty cell before them."
                )
            current, edges = [], [0, *(min(axis) - 1 for axis in axes[1:]), width]
            for axis, (left, right) in zip(axes, pairwise(edges), strict=True):
                titles = (" ".join(filter(None, row[left:right])) for row in reversed(above))
                corner = cells[min(axis) - 1]
                corner = "" if re.match(r"(?i)rows?\b|wells?\b|[<>\\/]", corner) else corner
                current.append(WellGrid(axis, [corner, *filter(None, titles)], worksheet))
            grids += current
            above = []
        else:
            above.append(cells)
    return grids
