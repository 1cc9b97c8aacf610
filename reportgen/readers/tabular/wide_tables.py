"""Peak tables with a row or a column a spectrum."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from operator import itemgetter

import numpy as np

from reportgen.arrays import Floats
from reportgen.cells.grid import Cells, Grid, read_block
from reportgen.cells.numbers import Dialect, NotANumberError, cell_dialect, numbers
from reportgen.cells.words import is_missing_number, text_of
from reportgen.errors import InputError
from reportgen.findings import listing
from reportgen.readers.headers import (
    SUMMARY,
    Masses,
    is_broken_mass,
    masses_in,
    mz_column,
    summary_rows,
    without_years,
)
from reportgen.readers.limits import check_table
from reportgen.readers.points import in_daltons
from reportgen.readers.tabular.layout import NUMERIC, Layout, sample_columns
from reportgen.readers.tabular.summaries import lenient_numbers, summaries
from reportgen.readers.tabular.table import PeakTable

LARGE_TABLE = 200_000
"""Cells. For fewer, or for very long rows, pandas is no quicker."""
ENOUGH_CELLS = 30
"""Of each row, to tell a summary by."""


def wide_table(grid: Grid, layout: Layout) -> PeakTable:
    columns = _summary_columns(grid, layout)
    names = dict(enumerate(layout.header))
    said = [
        f"column {repr(names[i]) if names.get(i) else i + 1} ({what})"
        for i, what in columns.items()
    ]
    if columns:
        grid, layout = _emptied(grid, layout, set(columns))
    return (_across if layout.direction == "across" else _down)(grid, layout, said)


def _summary_columns(grid: Grid, layout: Layout) -> dict[int, str]:
    """Return those among the samples, or after the header's end, going by the first rows."""
    header, column = layout.header, layout.mz_column
    rows = [cells for number, cells in grid.top if number > layout.header_row]
    width, widest = _width(header), max(map(len, rows), default=0)
    unheaded = [i for i in range(width, widest) if any(any(row[i : i + 1]) for row in rows)]
    if layout.direction == "down":
        rows = [row for row in rows if len(row) >= width]
        side = masses_in([row[column] for row in rows], are_expected=True)
        rows = [rows[i] for i in side.places] if side else []
        places = [i for i in sample_columns(column, header) if i < width]
    else:
        places = _masses(header, "across the top").places if unheaded else []
    names = [header[i] for i in places] + [""] * len(unheaded)
    places = [*places, *unheaded]
    found = summaries(lenient_numbers(rows, places).T, names)
    return {places[i]: found[i] for i in found if layout.direction == "down" or not names[i]}


def _emptied(grid: Grid, layout: Layout, columns: set[int]) -> tuple[Grid, Layout]:
    """Return the table with nothing in these columns; the others keep their places."""

    def rows() -> Iterator[tuple[int, Cells]]:
        for number, cells in grid.rows():
            own = list(cells)
            for i in columns:
                own[i : i + 1] = [""] * (i < len(own))
            yield number, own

    header = ["" if i in columns else name for i, name in enumerate(layout.header)]
    return Grid(rows, grid.text), layout._replace(header=header)


def _across(grid: Grid, layout: Layout, summed_up: list[str]) -> PeakTable:
    header = layout.header
    masses = _masses(header, "across the top")
    peaks = set(masses.places)
    places = [i for i in range(len(header)) if i not in peaks]
    _refuse_broken_header(grid, layout, places, masses.places)
    labels: dict[int, list[str]] = {}
    skipped: list[int] = []
    some_peaks, some_cells = _some(masses.places), {}
    for number, cells in _rows(grid, layout):
        texts = _texts(cells, places)
        if _is_no_spectrum(cells, texts, masses.places, is_first=not (labels or skipped)):
            skipped.append(number)
        else:
            labels[number], some_cells[number] = texts, _texts(cells, some_peaks)
            check_table(len(labels), len(peaks))
    row_numbers = list(labels)
    for i in summary_rows(list(labels.values())):
        skipped.append(row_numbers[i])
        del labels[row_numbers[i]]
    rows = _summary_rows({number: some_cells[number] for number in labels})
    labels = {number: texts for number, texts in labels.items() if number not in rows}
    _refuse_nameless_end(labels)
    if not (kept := set(labels)):
        raise InputError("has a header of m/z values, and no row of intensities below it.")
    dialect = _dialect(grid, kept, masses.places)
    return PeakTable(
        masses.mz,
        len(kept),
        _by_header([header[i] for i in places], list(zip(*labels.values(), strict=True))),
        partial(_values, grid, layout, kept, masses.places, dialect),
        "a row a spectrum and m/z across the top",
        [
            *_left_out("rows", [str(number) for number in sorted(skipped)]),
            *_summed_up([*summed_up, *rows.values()]),
            *_marks(dialect),
        ],
    )


def _some(places: list[int]) -> list[int]:
    return places[:: 1 + len(places) // ENOUGH_CELLS]


def _summary_rows(rows: dict[int, list[str]]) -> dict[int, str]:
    """Return, by their numbers, how to name the rows that sum up the others."""
    row_numbers, cells = list(rows), list(rows.values())
    found = summaries(lenient_numbers(cells, range(max(map(len, cells), default=0))))
    return {row_numbers[i]: f"row {row_numbers[i]} ({what})" for i, what in found.items()}


def _refuse_nameless_end(labels: dict[int, list[str]]) -> None:
    """Below named rows, it may hold totals that are out of date, or a spectrum."""
    named = [texts for texts in labels.values() if any(texts)]
    nameless = [number for number, texts in labels.items() if not any(texts)]
    are_names = any(len(set(own)) == len(named) > 2 for own in zip(*named, strict=True))
    if are_names and nameless and nameless == list(labels)[len(named) :]:
        raise InputError(
            f"row {nameless[0]} has numbers and no name, and they are not the totals or means of "
            "the rows above. Give it a name if it is a spectrum, or else delete it."
        )


def _refuse_broken_header(grid: Grid, layout: Layout, labels: list[int], peaks: list[int]) -> None:
    """A column of numbers that has lost its m/z must not pass for a label."""
    rows = [cells for number, cells in grid.top if number > layout.header_row]
    for i in labels:
        name = layout.header[i]
        is_broken = is_broken_mass(name) if name else i > 0 and i >= peaks[0] - 1
        if is_broken and any(NUMERIC.fullmatch(row[i]) for row in rows if i < len(row)):
            raise InputError(
                f"column {i + 1} holds numbers under {name[:40]!r}, where an m/z like the others "
                "was expected. Mend that header, or delete the column."
            )


def _down(grid: Grid, layout: Layout, summed_up: list[str]) -> PeakTable:
    header, column = layout.header, layout.mz_column
    side = {number: text_of(cells[column]) for number, cells in _rows(grid, layout)}
    masses = _masses(list(side.values()), "down the side")
    row_numbers = list(side)
    kept = {row_numbers[i] for i in masses.places}
    top = [cells for number, cells in grid.top if number in kept and len(cells) >= len(header)]
    places = [i for i in sample_columns(column, header) if _is_sample(header[i], top, i)]
    if not places:
        raise InputError("has m/z down the side, and no column of intensities beside it.")
    check_table(len(places), len(kept))
    corner = header[column] if mz_column([header[column]]) is None else ""
    names, texts = ["" if corner.lower().startswith("peak") else corner], [_texts(header, places)]
    skipped, first, last = [], min(kept), max(kept)
    rows: dict[int, str] = {}
    if nameless := {number for number in side if number > last and not side[number]}:
        some, judged = _some(places), kept | nameless
        cells_by_row = {n: _texts(cells, some) for n, cells in _rows(grid, layout) if n in judged}
        rows = {n: said for n, said in _summary_rows(cells_by_row).items() if n in nameless}
    for number, cells in _rows(grid, layout) if len(kept) < len(side) else ():
        if number in kept or number in rows:
            continue
        own = _texts(cells, places)
        has_numbers = any(map(NUMERIC.fullmatch, own))
        is_broken = not side[number] or is_broken_mass(side[number])
        if has_numbers and (is_broken or first < number < last):
            raise InputError(
                f"row {number} has {side[number][:40]!r} where an m/z was expected. Mend that row."
            )
        if side[number] and any(own) and not SUMMARY.fullmatch(side[number]):
            names.append(side[number])
            texts.append(own)
        else:
            skipped.append(str(number))
    unused = set(range(len(header))) - {column, *places}
    dialect = _dialect(grid, kept, places)
    mz = in_daltons(masses.mz, header[column])[0] if masses.mz.max() < 1000 else masses.mz
    return PeakTable(
        mz,
        len(places),
        _by_header(names, texts),
        lambda: _values(grid, layout, kept, places, dialect, transposed=True),
        "a column a spectrum and m/z down the side",
        [
            *_left_out("columns", [repr(header[i]) for i in sorted(unused) if header[i]]),
            *_left_out("rows", skipped),
            *_summed_up([*summed_up, *rows.values()]),
            *_marks(dialect),
        ],
    )


def _texts(cells: Cells, places: list[int]) -> list[str]:
    return [text_of(cells[i]) for i in places]


def _masses(names: list[str], where: str) -> Masses:
    if not (masses := masses_in(names, are_expected=True)):
        raise InputError(f"has no m/z values {where}: it begins {listing(names[:4])[:80]}.")
    return without_years(masses, names)


def _width(header: list[str]) -> int:
    return max(i for i, name in enumerate(header) if name) + 1


def _rows(grid: Grid, layout: Layout) -> Iterator[tuple[int, Cells]]:
    """Yield the rows below the header, each as wide as it, without repeats of it."""
    header = layout.header
    width = _width(header)
    for number, cells in grid.below(layout.header_row):
        is_note = len(cells) < width and not any(map(NUMERIC.fullmatch, map(text_of, cells[1:])))
        if not is_note and (len(cells) < width or any(map(text_of, cells[width:]))):
            raise InputError(
                f"row {number} has {len(cells):,} cells, under a header of {width:,}. "
                "Export the table again, or mend that row."
            )
        if len(cells) < len(header):
            cells = [*cells, *[""] * (len(header) - len(cells))]
        if not all(text_of(cells[i]) == header[i] for i in range(1, width)):
            yield number, cells


def _is_no_spectrum(cells: Cells, labels: list[str], peaks: list[int], *, is_first: bool) -> bool:
    """Is this a note, or a row of units under the header?"""
    if any(NUMERIC.fullmatch(text_of(cells[i])) for i in peaks):
        return False
    values = _texts(cells, peaks)
    if all(map(is_missing_number, values)):
        return not any(values) and not (len(labels) > 1 and all(labels))
    return is_first


def _is_sample(name: str, top: list[list[str]], place: int) -> bool:
    cells = [row[place] for row in top if not is_missing_number(row[place])]
    is_text = 2 * sum(not NUMERIC.fullmatch(cell) for cell in cells) > len(cells)
    return bool(name or cells) and not is_text


def _by_header(headers: list[str], texts: Sequence[Sequence[str]]) -> dict[str, Sequence[str]]:
    labels: dict[str, Sequence[str]] = {}
    for header, own in zip(headers, texts, strict=False):
        if any(own):
            labels[f"{header} ({len(labels) + 1})" if header in labels else header] = own
    return labels


def _dialect(grid: Grid, kept: set[int], places: list[int]) -> Dialect:
    rows = [cells for number, cells in grid.top if number in kept]
    return cell_dialect([row[i] for row in rows for i in places[:500] if i < len(row)])


def _marks(dialect: Dialect) -> list[str]:
    return ["A comma in a number is its decimal mark."] if dialect.decimal == "," else []


def _summed_up(lines: list[str]) -> list[str]:
    return [f"Left out, as they only sum up the others: {listing(lines, 8)}."] * bool(lines)


def _left_out(what: str, names: list[str]) -> list[str]:
    return [f"Left out, as they hold no spectrum or peak: {what} {listing(names, 8)}."] * bool(
        names
    )


def _values(
    grid: Grid,
    layout: Layout,
    kept: set[int],
    places: list[int],
    dialect: Dialect,
    *,
    transposed: bool = False,
) -> Floats:
    """Fill the matrix a row at a time, so that the cells are never all held as text."""
    values = np.empty((len(kept), len(places)), order="F" if transposed else "C")
    is_large = values.size > LARGE_TABLE and len(places) < 5 * len(kept)
    if is_large and read_block(grid, kept, places, dialect.decimal, values):
        return values.T if transposed else values
    pick: Callable[[Cells], Cells] = itemgetter(*places)
    if places[-1] - places[0] + 1 == len(places):
        pick = itemgetter(slice(places[0], places[-1] + 1))
    rows = (row for row in _rows(grid, layout) if row[0] in kept)
    for i, (number, cells) in enumerate(rows):
        try:
            values[i] = numbers(pick(cells), dialect)
        except NotANumberError as error:
            raise InputError(
                f"row {number} has {error.cell!r} under {layout.header[places[error.place]]!r}, "
                "where a number was expected. Mend it; a missing peak is 0, NA or a blank."
            ) from None
    return values.T if transposed else values
