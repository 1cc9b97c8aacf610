"""A plate map, as a list or as grids: which sample lies in which well."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise
from pathlib import Path

from reportgen.cells.words import folded, is_missing, tidy, whole_numbers
from reportgen.draft.account import Account
from reportgen.draft.ids import parts
from reportgen.draft.paper import Choices, Paper, Record, distinct_headers, record_of
from reportgen.errors import InputError
from reportgen.study.columns import candidates, column_key, find_header, is_header, role_of
from reportgen.study.remarks import Remarks
from reportgen.study.sheet import Sheet, read_tables

_WELL_WORDS = {"well", "spot", "position", "pos"}
_STORAGE_WORDS = {"freezer", "box", "rack", "tube", "storage"}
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


@dataclass(frozen=True)
class PlateMap:
    placements: list[Placement]
    paper: Paper
    """Its further columns, with a row for each placement."""
    headers: list[str]
    """All that it has, those of the plates, wells and samples too."""


@dataclass(frozen=True)
class _Grid:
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


def is_empty_well(cell: str) -> bool:
    return is_missing(cell) or folded(cell) in ("empty", "unused", "none")


def well_name(text: str) -> str | None:
    """Return A1 for `A1`, `a01`, `A:1` and Bruker's `0_A1`."""
    match = re.fullmatch(r"(?:0_)?([A-Z]) ?[:_-]? ?0*([1-9][0-9]?)", text.strip().upper())
    return match[1] + match[2] if match else None


def read_plate_map(path: Path, choices: Choices, account: Account) -> PlateMap:
    def score(cells: Sequence[str]) -> int:
        return 2 if _is_list(cells, choices) else bool(_grid_axes(cells))

    remarks = Remarks()
    wanted = (
        "'plate', 'position' and 'sample', or a grid with 1, 2, 3 above and A, B, C beside it. "
        'Name other headers as in --column "well=Platz" --column "sample=Probe"'
    )
    sheets = read_tables(path, score, wanted, remarks)
    placements: list[Placement] = []
    grids: list[_Grid] = []
    for sheet in sheets:
        worksheet = (sheet.worksheet or "") if len(sheets) > 1 else ""
        if _is_list(sheet.header, choices):
            placements += _from_list(sheet, worksheet, choices, remarks)
        else:
            grids += _grids(sheet, worksheet)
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
    wells = {own: [well_name(_position(row, own)) for row in paper.rows] for own in possible}
    first, *rivals = [own for own in possible if any(wells[own])] or possible[:1]
    if differing := [own for own in rivals if wells[own] != wells[first]]:
        raise paper.question("well", [own[0] for own in (first, *differing)])
    return first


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


def _grids(sheet: Sheet, worksheet: str) -> list[_Grid]:
    """Read grids that stand below or beside one another."""
    grids: list[_Grid] = []
    current: list[_Grid] = []
    above: list[list[str]] = []
    width = max(map(len, sheet.cells))
    for number, typed in enumerate(sheet.cells, 1):
        cells = [tidy(cell) for cell in typed] + [""] * (width - len(typed))
        if any(grid.wells(cells) for grid in current):
            for grid in current:
                if not grid.cells.keys().isdisjoint(wells := grid.wells(cells)):
                    raise InputError(
                        f"{sheet.path.name}, row {number}: gives the well {min(wells)} a second "
                        "time. Begin each plate with a row of its own that has 1, 2, 3."
                    )
                grid.cells.update(wells)
        elif axes := _grid_axes(cells):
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
                current.append(_Grid(axis, [corner, *filter(None, titles)], worksheet))
            grids += current
            above = []
        else:
            above.append(cells)
    return grids


def _from_grids(grids: Sequence[_Grid], choices: Choices) -> Iterator[Placement]:
    """Each grid is a plate, unless one is headed like a column of samples: then each is a layer."""
    names = list(dict.fromkeys(grid.layer for grid in grids))
    sample = next(iter(_sample_columns(names, choices)), None) if len(names) > 1 else None
    plates: list[tuple[str, dict[str, _Grid]]] = []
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
