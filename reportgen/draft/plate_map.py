"""A plate map, as a list or as grids: which sample lies in which well."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from reportgen.cells.words import folded, is_missing, whole_numbers
from reportgen.draft.account import Account
from reportgen.draft.paper import Choices, Paper, Record, distinct_headers, record_of
from reportgen.draft.well_grids import WellGrid, grid_axes, read_grids
from reportgen.draft.words import parts, well_name
from reportgen.errors import InputError
from reportgen.study.columns import candidates, column_key, find_header, is_header, role_of
from reportgen.study.remarks import Remarks
from reportgen.study.sheet import Sheet, read_tables

_WELL_WORDS = {"well", "spot", "position", "pos"}
_STORAGE_WORDS = {"freezer", "box", "rack", "tube", "storage"}
SMALLEST_PLATE, LAST_ROW = 48, "P"


@dataclass(frozen=True)
class Placement:
    plate: str
    """Empty if the map names none."""
    well: str
    """Such as A1."""
    sample: str
    columns: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class PlateMap:
    placements: list[Placement]
    paper: Paper
    """Its further columns, with a row for each placement."""
    headers: list[str]
    """All that it has, those of the plates, wells and samples too."""


def is_empty_well(cell: str) -> bool:
    return is_missing(cell) or folded(cell) in ("empty", "unused", "none")


def read_plate_map(path: Path, choices: Choices, account: Account) -> PlateMap:
    def score(cells: Sequence[str]) -> int:
        return 2 if _is_list(cells, choices) else bool(grid_axes(cells))

    remarks = Remarks()
    wanted = (
        "'plate', 'position' and 'sample', or a grid with 1, 2, 3 above and A, B, C beside it. "
        'Name other headers as in --column "well=Platz" --column "sample=Probe"'
    )
    sheets = read_tables(path, score, wanted, remarks)
    placements: list[Placement] = []
    grids: list[WellGrid] = []
    for sheet in sheets:
        worksheet = (sheet.worksheet or "") if len(sheets) > 1 else ""
        if _is_list(sheet.header, choices):
            placements += _from_list(sheet, worksheet, choices, remarks)
        else:
            grids += read_grids(sheet, worksheet)
    placements += _from_grids(grids, choices)
    placements = [each for each in placements if not is_empty_well(each.sample)]
    if remarks.problems or not placements:
        raise InputError(*remarks.problems or [f"{path.name}: puts no sample in any well."])
    account.repeat(remarks)
    headers = [*(h for sheet in sheets for h in sheet.header), *(grid.layer for grid in grids)]
    paper = Paper(path.name, [each.columns for each in placements], choices)
    return PlateMap(_spelled_alike(placements), paper, headers)


def _spelled_alike(placements: Sequence[Placement]) -> list[Placement]:
    """Make one plate of `Plate 1` and `plate1`, and the sample 7 of 7.0."""
    typed = whole_numbers(each.plate for each in placements)
    plates = {parts(plate): plate for plate in reversed(typed.values())}
    names = whole_numbers(each.sample for each in placements)
    return [
        replace(each, plate=plates[parts(typed[each.plate])], sample=names[each.sample])
        for each in placements
    ]


def _named(role: str, headers: Sequence[str], choices: Choices) -> list[str]:
    name = choices.roles.get(role)
    return [header] if name and (header := find_header(name, headers)) else []


def _well_columns(headers: Sequence[str], choices: Choices) -> list[tuple[str, ...]]:
    """Return the columns that could hold the wells: one, or those of the row and the column."""

    def is_of_wells(header: str) -> bool:
        words = set(parts(header))
        is_like = bool(words & _WELL_WORDS) and words.isdisjoint(_STORAGE_WORDS)
        return is_like or is_header(header, "well")

    axes = {re.sub("^(plate|well|spot|target)", "", column_key(h)): h for h in headers}
    pairs: list[tuple[str, ...]] = [
        (axes["row"], axes[c]) for c in ("column", "col") if {"row", c} <= axes.keys()
    ]
    if named := _named("well", headers, choices):
        return [pair for pair in pairs if named[0] in pair][:1] or [(named[0],)]
    single = [h for h in headers if is_of_wells(h) and not any(h in pair for pair in pairs)]
    return [*((header,) for header in single), *pairs]


def _sample_columns(headers: Sequence[str], choices: Choices) -> list[str]:
    """Return the columns that could name the samples, the best first."""
    usual = candidates(headers)
    found = [headers[i] for role in ("sample", "subject") for i in usual.get(role, ())]
    plain = [header for key in ("id", "name") for header in headers if column_key(header) == key]
    return _named("sample", headers, choices) or [*found, *plain]


def _is_list(headers: Sequence[str], choices: Choices) -> bool:
    return bool(_well_columns(headers, choices) and _sample_columns(headers, choices))


def _position(row: Record, columns: Sequence[str]) -> str:
    return "".join(row[header].removesuffix(".0") for header in columns)


def _well_column(paper: Paper) -> tuple[str, ...]:
    """Of several, take one that holds wells, if all that do give the same."""
    possible = _well_columns(paper.headers, paper.choices)
    if not paper.chosen("well"):
        possible += [(header,) for header in paper.headers if _could_be_wells(paper, header)]
    wells = {own: [well_name(_position(row, own)) for row in paper.rows] for own in possible}
    first, *rivals = [own for own in wells if any(wells[own])] or possible[:1]
    if differing := [own for own in rivals if wells[own] != wells[first]]:
        raise paper.question("well", [own[0] for own in (first, *differing)])
    return first


def _could_be_wells(paper: Paper, header: str) -> bool:
    """Tell whether a column holds wells under any header. A visit D1 or a stage F2 repeats more."""
    is_taken = role_of(header) or header in _sample_columns(paper.headers, paper.choices)
    if is_taken or _STORAGE_WORDS & set(parts(header)):
        return False
    wells = {well_name(cell) for cell in paper.cells(header) if cell}
    are_many = 2 * len(wells) > min(len(paper.rows), SMALLEST_PLATE)
    return are_many and all(well and well[0] <= LAST_ROW for well in wells)


def _sample_column(paper: Paper) -> str:
    headers = _sample_columns(paper.headers, paper.choices)
    first, *others = [header for header in headers if any(paper.cells(header))] or headers
    if others and paper.counts_rows(first):
        raise paper.question("sample", [first, *others])
    alike = [header for header in others if role_of(header) == role_of(first)]
    return paper.column("sample", [first, *alike]) or first


def _plate_column(paper: Paper, used: Sequence[str]) -> str | None:
    headers = [h for h in paper.headers if any(paper.cells(h)) and h not in used]
    like_plates = [
        header
        for header in headers
        if is_header(header, "plate")
        or re.search("(?<!tem)plate(?!let|type|size|format|row|col|pos)", column_key(header))
    ]
    return paper.column("plate", like_plates or paper.usual("batch"))


def _from_list(sheet: Sheet, plate: str, choices: Choices, remarks: Remarks) -> Iterator[Placement]:
    headers = distinct_headers([sheet])
    # A title or a total fills no well, so any column of them tells the rows that count.
    rows = sheet.data_rows(headers.index(_well_columns(headers, choices)[0][0]), remarks)
    records = {number: record_of(headers, cells) for number, cells in rows.items()}
    if not records:
        return
    paper = Paper(sheet.path.name, list(records.values()), choices)
    wells, sample = _well_column(paper), _sample_column(paper)
    plates = _plate_column(paper, [*wells, sample])
    named = [cell for cell in paper.cells(plates) if cell] if plates else []
    # People may name each plate once, at its first well.
    fills_down = len(set(named)) in (len(named), 1)
    for number, row in records.items():
        if plates and (row[plates] or not fills_down):
            plate = row[plates]
        if well := well_name(position := _position(row, wells)):
            others = {h: cell for h, cell in row.items() if h not in (*wells, sample, plates)}
            yield Placement(plate, well, row[sample], others)
        elif position or row[sample]:
            remarks.problems.append(
                f"{sheet.path.name}, row {number}: the position {position!r} is no well. Write a "
                "row's letter and a column's number, as in A1 or P24, and give each well a line."
            )


def _from_grids(grids: Sequence[WellGrid], choices: Choices) -> Iterator[Placement]:
    """Each grid is a plate, unless one is headed like a column of samples: then each is a layer."""
    names = list(dict.fromkeys(grid.layer for grid in grids))
    sample = next(iter(_sample_columns(names, choices)), None) if len(names) > 1 else None
    plates: list[tuple[str, dict[str, WellGrid]]] = []
    for i, grid in enumerate(grids):
        if not sample:
            plates.append((grid.numbered_plate or grid.title, {"": grid}))
            continue
        is_first = grid.worksheet not in (grid.layer, *(g.worksheet for g in grids[:i]))
        plate = grid.numbered_plate or (grid.worksheet if is_first else "")
        if not plates or plate not in ("", plates[-1][0]) or grid.layer in plates[-1][1]:
            plates.append((plate, {}))
        plates[-1][1][grid.layer] = grid
    for number, (plate, layers) in enumerate(plates, 1):
        if not (samples := layers.pop(sample or "", None)):
            raise InputError(
                f"The plate map has a grid {min(layers)!r} with no {sample!r} beside it."
            )
        for well, cell in samples.cells.items():
            columns = {name: grid.cells.get(well, "") for name, grid in layers.items() if name}
            yield Placement(plate or (f"plate {number}" if number > 1 else ""), well, cell, columns)
