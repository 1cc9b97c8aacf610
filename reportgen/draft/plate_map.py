"""A plate map, as a list or as grids: which sample lies in which well."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise
from pathlib import Path

from reportgen.cells.words import folded, is_missing, tidy, whole_numbers
from reportgen.draft.account import Account
from reportgen.draft.ids import parts
from reportgen.errors import InputError
from reportgen.study.columns import column_key, role_of, standard_columns
from reportgen.study.remarks import Remarks
from reportgen.study.sheet import Sheet, read_tables

_POSITION = re.compile("(well|spot|target|plate)?(position|pos)|(well|spot)(id|name)?")
_PLATE_HEADER = re.compile(
    "(target|maldi|sample)?(plate|platte|target)(name|id|no|nr|number|barcode)?"
)
_PLATE_IN_TITLE = re.compile(
    r"(?<![a-z])(plate|platte|target)(?:[\s_.:#-]|map|layout|number|n[or]\b|id\b)*"
    r"(?!v[0-9]|[0-9]+-[0-9]+-)"  # A version, or a date.
    r"([a-z]*[0-9][\w-]*|(?<![a-z])(?:[a-z]|[ivx]+)\b)(?![\w-]| wells?\b)(?<!well)(?<!wells)",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Placement:
    plate: str
    """Empty if the map names none."""
    well: str
    """Such as A1."""
    sample: str
    columns: dict[str, str] = field(default_factory=dict)


def is_empty_well(cell: str) -> bool:
    return is_missing(cell) or folded(cell) in ("empty", "unused", "none")


def well_name(text: str) -> str | None:
    """Return A1 for `A1`, `a01`, `A:1` and Bruker's `0_A1`."""
    match = re.fullmatch(r"(?:0_)?([A-Z]) ?[:_-]? ?0*([1-9][0-9]?)", text.strip().upper())
    return match[1] + match[2] if match else None


def read_plate_map(path: Path, account: Account) -> list[Placement]:
    def score(cells: Sequence[str]) -> int:
        return 2 * bool(_list_columns(cells)) or bool(_grid_axes(cells))

    remarks = Remarks()
    wanted = "'plate', 'position' and 'sample', or a grid with 1, 2, 3 above and A, B, C beside it"
    sheets = read_tables(path, score, wanted, remarks)
    placements: list[Placement] = []
    for sheet in sheets:
        plate = (sheet.worksheet or "") if len(sheets) > 1 else ""
        is_list = _list_columns(sheet.header)
        placements += _from_list(sheet, plate, remarks) if is_list else _from_grids(sheet, plate)
    placements = [each for each in placements if not is_empty_well(each.sample)]
    if remarks.problems or not placements:
        raise InputError(*remarks.problems or [f"{path.name}: puts no sample in any well."])
    account.repeat(remarks)
    return _spelled_alike(placements)


def _spelled_alike(placements: Sequence[Placement]) -> list[Placement]:
    """Make one plate of `Plate 1` and `plate1`, and the sample 7 of 7.0."""
    typed = whole_numbers(each.plate for each in placements)
    plates = {parts(plate): plate for plate in reversed(typed.values())}
    names = whole_numbers(each.sample for each in placements)
    return [
        replace(each, plate=plates[parts(typed[each.plate])], sample=names[each.sample])
        for each in placements
    ]


def _list_columns(header: Sequence[str]) -> tuple[list[int], int] | None:
    """Return where the well is, in one column or two, and where the sample is."""
    keys, standard = [column_key(cell) for cell in header], standard_columns(header)
    well = [i for i, key in enumerate(keys) if _POSITION.fullmatch(key)][:1]
    axes = [re.sub("^(plate|well|spot|target)", "", key) for key in keys]
    if not well and "row" in axes:
        well = [
            i
            for key in ("column", "col")
            if key in axes
            for i in (axes.index("row"), axes.index(key))
        ]
    samples = [standard[role] for role in ("sample", "subject") if role in standard]
    samples += [keys.index(key) for key in ("id", "name") if key in keys]
    return (well[:2], samples[0]) if well and samples else None


def _from_list(sheet: Sheet, plate: str, remarks: Remarks) -> Iterator[Placement]:
    well_columns, sample = _list_columns(sheet.header) or ([], 0)
    keys = [column_key(header) for header in sheet.header]
    plates = [i for i, key in enumerate(keys) if _PLATE_HEADER.fullmatch(key)]
    plates += [
        i
        for i, key in enumerate(keys)
        if re.search("(?<!tem)plate(?!let|type|size|format)", key) and i not in well_columns
    ]
    plates += [i for i, header in enumerate(sheet.header) if role_of(header) == "batch"]
    used = (*well_columns, sample, *plates[:1])
    rows = sheet.data_rows(well_columns[0], remarks)
    named = [cells[plates[0]] for cells in rows.values() if plates and cells[plates[0]]]
    # People may name each plate once, at its first well.
    fills_down = len(set(named)) in (len(named), 1)
    for number, cells in rows.items():
        if plates and (cells[plates[0]] or not fills_down):
            plate = cells[plates[0]]
        position = "".join(cells[i].removesuffix(".0") for i in well_columns)
        if well := well_name(position):
            others = {h: cells[i] for i, h in enumerate(sheet.header) if h and i not in used}
            yield Placement(plate, well, cells[sample], others)
        elif position or cells[sample]:
            remarks.problems.append(
                f"{sheet.path.name}, row {number}: the position {position!r} is no well. Write a "
                "row's letter and a column's number, as in A1 or P24, and give each well a line."
            )


def _grid_axes(cells: Sequence[str]) -> list[dict[int, str]]:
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


@dataclass(frozen=True)
class _Grid:
    plate: str
    axis: dict[int, str]

    def placements(self, cells: Sequence[str]) -> list[Placement]:
        """Return those of this row, if it is one of the grid's."""
        label = cells[min(self.axis) - 1]
        wells = {i: well_name(label + a) or well_name(a + label) for i, a in self.axis.items()}
        if not (re.fullmatch("[A-Za-z]|[0-9]{1,2}", label) and all(wells.values())):
            return []
        return [Placement(self.plate, well, cells[i]) for i, well in wells.items() if well]


def _from_grids(sheet: Sheet, worksheet: str) -> Iterator[Placement]:
    """Read grids that stand below or beside one another."""
    grids: list[_Grid] = []
    above: list[list[str]] = []
    n_grids, width = 0, max(map(len, sheet.cells))
    for number, typed in enumerate(sheet.cells, 1):
        cells = [tidy(cell) for cell in typed] + [""] * (width - len(typed))
        if placements := [each for grid in grids for each in grid.placements(cells)]:
            yield from placements
        elif axes := _grid_axes(cells):
            if (cells[0], axes[0].get(1)) in (("1", "2"), ("A", "B")):
                raise InputError(
                    f"{sheet.path.name}, row {number}: the grid's labels begin in its corner, so "
                    "every sample could be one well off. Put an empty cell before them."
                )
            grids, edges = [], [0, *(min(axis) - 1 for axis in axes[1:]), width]
            for axis, (left, right) in zip(axes, pairwise(edges), strict=True):
                n_grids += 1
                titles = [" ".join(filter(None, row[left:right])) for row in reversed(above)]
                plate = _plate_of_grid(cells[min(axis) - 1], [*filter(None, titles)], worksheet)
                grids.append(_Grid(plate or (f"plate {n_grids}" if n_grids > 1 else ""), axis))
            above = []
        else:
            above.append(cells)


def _plate_of_grid(corner: str, titles: Sequence[str], worksheet: str) -> str:
    """`titles` are the lines above the grid, the nearest first."""
    corner = "" if re.match(r"(?i)rows?\b|wells?\b|[<>\\/]", corner) else corner
    for name in (corner, *titles, worksheet):
        if match := _PLATE_IN_TITLE.search(name):
            is_plain = re.fullmatch("[ _-]*", name[match.end(1) : match.start(2)])
            return match[0] if is_plain else f"{match[1]} {match[2]}"
    names = (re.sub(r"(?i)^plate( (name|id))? ?: ?", "", n) for n in (corner, worksheet, *titles))
    return next(filter(None, names), "")
