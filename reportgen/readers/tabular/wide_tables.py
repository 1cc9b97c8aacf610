"""Peak tables with a row or a column a spectrum."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from operator import itemgetter

import numpy as np

from reportgen.arrays import Floats
from reportgen.errors import InputError
from reportgen.findings import listing
from reportgen.readers.dialects import Dialect, cell_dialect
from reportgen.readers.headers import (
    SUMMARY,
    Masses,
    is_broken_mass,
    masses_in,
    mz_column,
    summary_rows,
)
from reportgen.readers.limits import check_table
from reportgen.readers.points import in_daltons
from reportgen.readers.tabular.grid import (
    Cells,
    Grid,
    NotANumberError,
    is_missing,
    numbers,
    read_block,
    text_of,
)
from reportgen.readers.tabular.layout import NUMERIC, Layout, sample_columns
from reportgen.readers.tabular.table import PeakTable

LARGE_TABLE = 200_000
"""Cells. For fewer, or for very long rows, pandas is no quicker."""


def wide_table(grid: Grid, layout: Layout) -> PeakTable:
    return _across(grid, layout) if layout.direction == "across" else _down(grid, layout)


def _across(grid: Grid, layout: Layout) -> PeakTable:
    header = layout.header
    masses = _masses(header, "across the top")
    peaks = set(masses.places)
    places = [i for i in range(len(header)) if i not in peaks]
    _refuse_broken_header(grid, layout, places, masses.places)
    labels: dict[int, list[str]] = {}
    skipped: list[int] = []
    for number, cells in _rows(grid, layout):
        texts = _texts(cells, places)
        if _is_no_spectrum(cells, texts, masses.places, is_first=not (labels or skipped)):
            skipped.append(number)
        else:
            labels[number] = texts
            check_table(len(labels), len(peaks))
    row_numbers = list(labels)
    for i in summary_rows(list(labels.values())):
        skipped.append(row_numbers[i])
        del labels[row_numbers[i]]
    if not (kept := set(labels)):
        raise InputError("has a header of m/z values, and no row of intensities below it.")
    dialect = _dialect(grid, kept, masses.places)
    return PeakTable(
        masses.mz,
        len(kept),
        _by_header([header[i] for i in places], list(zip(*labels.values(), strict=True))),
        partial(_values, grid, layout, kept, masses.places, dialect),
        "a row a spectrum and m/z across the top",
        [*_left_out("rows", [str(number) for number in sorted(skipped)]), *_marks(dialect)],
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


def _down(grid: Grid, layout: Layout) -> PeakTable:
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
    for number, cells in _rows(grid, layout) if len(kept) < len(side) else ():
        if number in kept:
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
            *_marks(dialect),
        ],
    )


def _texts(cells: Cells, places: list[int]) -> list[str]:
    return [text_of(cells[i]) for i in places]


def _masses(names: list[str], where: str) -> Masses:
    if not (masses := masses_in(names, are_expected=True)):
        raise InputError(f"has no m/z values {where}: it begins {listing(names[:4])[:80]}.")
    return masses


def _rows(grid: Grid, layout: Layout) -> Iterator[tuple[int, Cells]]:
    """Yield the rows below the header, each as wide as it, without repeats of it."""
    header = layout.header
    width = max(i for i, name in enumerate(header) if name) + 1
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
    if all(map(is_missing, values)):
        return not any(values) and not (len(labels) > 1 and all(labels))
    return is_first


def _is_sample(name: str, top: list[list[str]], place: int) -> bool:
    cells = [row[place] for row in top if not is_missing(row[place])]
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
