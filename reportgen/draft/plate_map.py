"""A plate map, as a list or as grids: which sample lies in which well."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from string import ascii_uppercase

from reportgen.draft.account import Account
from reportgen.errors import InputError
from reportgen.study.columns import column_key, standard_columns
from reportgen.study.remarks import Remarks
from reportgen.study.sheet import Sheet, read_tables
from reportgen.study.words import NOTHING, folded, tidy

_POSITION = re.compile("(well|spot|target|plate)?(position|pos)|(well|spot)(id|name)?")
_EMPTY = (*NOTHING, "empty", "unused", "none")


@dataclass(frozen=True)
class Placement:
    plate: str
    """Empty if the map names none."""
    well: str
    """Such as A1."""
    sample: str
    columns: dict[str, str] = field(default_factory=dict)


def well_name(text: str) -> str | None:
    """Return A1 for `A1`, `a01`, `A:1` and Bruker's `0_A1`."""
    match = re.fullmatch(r"(?:0_)?([A-Z]) ?[:_-]? ?0*([1-9][0-9]?)", text.strip().upper())
    return match[1] + match[2] if match else None


def read_plate_map(path: Path, account: Account) -> list[Placement]:
    def score(cells: Sequence[str]) -> int:
        return 2 * bool(_list_columns(cells)) or bool(_grid_axis(cells))

    remarks = Remarks()
    wanted = "'plate', 'position' and 'sample', or a grid with 1, 2, 3 above and A, B, C beside it"
    sheets = read_tables(path, score, wanted, remarks)
    placements: list[Placement] = []
    for sheet in sheets:
        plate = (sheet.worksheet or "") if len(sheets) > 1 else ""
        is_list = _list_columns(sheet.header)
        placements += _from_list(sheet, plate, remarks) if is_list else _from_grids(sheet, plate)
    placements = [each for each in placements if folded(each.sample) not in _EMPTY]
    if remarks.problems or not placements:
        raise InputError(*remarks.problems or [f"{path.name}: puts no sample in any well."])
    account.repeat(remarks)
    return placements


def _list_columns(header: Sequence[str]) -> tuple[list[int], int] | None:
    """Return where the well is, in one column or two, and where the sample is."""
    keys, standard = [column_key(cell) for cell in header], standard_columns(header)
    well = [i for i, key in enumerate(keys) if _POSITION.fullmatch(key)][:1]
    if not well and "row" in keys:
        well = [
            i
            for key in ("column", "col")
            if key in keys
            for i in (keys.index("row"), keys.index(key))
        ]
    samples = [standard[role] for role in ("sample", "subject") if role in standard]
    samples += [keys.index(key) for key in ("id", "name") if key in keys]
    return (well[:2], samples[0]) if well and samples else None


def _from_list(sheet: Sheet, plate: str, remarks: Remarks) -> Iterator[Placement]:
    well_columns, sample = _list_columns(sheet.header) or ([], 0)
    keys = [column_key(header) for header in sheet.header]
    plates = [i for i, key in enumerate(keys) if "plate" in key and i not in well_columns]
    plates += [keys.index(key) for key in ("target", "batch") if key in keys]
    used = (*well_columns, sample, *plates[:1])
    rows = sheet.data_rows(well_columns[0], remarks)
    named = [cells[plates[0]] for cells in rows.values() if plates and cells[plates[0]]]
    # People may name each plate once, at its first well.
    fills_down = len(set(named)) in (len(named), 1)
    for number, cells in rows.items():
        if plates and (cells[plates[0]] or not fills_down):
            plate = cells[plates[0]]
        position = "".join(cells[i] for i in well_columns)
        if well := well_name(position):
            others = {h: cells[i] for i, h in enumerate(sheet.header) if h and i not in used}
            yield Placement(plate, well, cells[sample], others)
        elif position or cells[sample]:
            remarks.problems.append(
                f"{sheet.path.name}, row {number}: the position {position!r} is no well. Write a "
                "row's letter and a column's number, as in A1 or P24."
            )


def _grid_axis(cells: Sequence[str]) -> dict[int, str]:
    """Return the labels by column, if the row counts 1, 2, 3 or A, B, C after a free corner."""
    labels = {i: cell.upper().lstrip("0") for i, cell in enumerate(cells) if cell}
    for shown in (labels, dict(list(labels.items())[1:])):
        values = list(shown.values())
        if len(values) < 2 or 0 in shown:
            continue
        start = int(values[0]) if re.fullmatch("[0-9]{1,2}", values[0]) else 1
        numbers = [str(start + i) for i in range(len(values))]
        if values in (numbers, list(ascii_uppercase[: len(values)])):
            return shown
    return {}


def _from_grids(sheet: Sheet, worksheet: str) -> Iterator[Placement]:
    """Read grids that stand one below the other, each named in its corner or in a line above."""
    axis: dict[int, str] = {}
    plate = title = ""
    n_grids = 0
    for typed in sheet.cells:
        cells = [tidy(cell) for cell in typed] + [""] * (max(axis, default=0) + 1 - len(typed))
        label = cells[min(axis) - 1] if axis else ""
        wells = {i: well_name(label + a) or well_name(a + label) for i, a in axis.items()}
        if re.fullmatch("[A-Za-z]|[0-9]{1,2}", label) and all(wells.values()):
            yield from (Placement(plate, well, cells[i]) for i, well in wells.items() if well)
        elif found := _grid_axis(cells):
            axis, corner, n_grids = found, cells[min(found) - 1], n_grids + 1
            corner = "" if re.match(r"(?i)rows?\b|wells?\b|[<>\\/]", corner) else corner
            names = [name for name in (corner, title, worksheet) if name]
            numbered = (m[0] for name in names if (m := re.search(r"(?i)plate[ _:#-]*\w+", name)))
            plate = next(numbered, "") or corner or worksheet or title
            plate, title = plate or (f"plate {n_grids}" if n_grids > 1 else ""), ""
        elif any(cells):
            title = " ".join(filter(None, cells))
