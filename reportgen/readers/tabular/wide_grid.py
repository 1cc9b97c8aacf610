"""What reading a peak table takes, whether a row or a column of it is a spectrum."""

from collections.abc import Callable, Container, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from operator import itemgetter

import numpy as np

from reportgen.arrays import Floats
from reportgen.cells.grid import Cells, Grid, read_block
from reportgen.cells.numbers import Dialect, NotANumberError, cell_dialect, numbers
from reportgen.cells.words import padded, text_of
from reportgen.errors import InputError
from reportgen.findings import listing
from reportgen.readers.headers import INTENSITY_OR_AREA
from reportgen.readers.tabular.lines import NUMERIC
from reportgen.readers.tabular.summaries import lenient_numbers, summaries
from reportgen.readers.tabular.table import nameless

LARGE_TABLE = 200_000
"""Cells. For fewer, or for very long rows, pandas is no quicker."""
ENOUGH_CELLS = 30
"""Of a row or a column, to tell what it holds."""


@dataclass(frozen=True)
class WideGrid:
    grid: Grid
    header_row: int
    header: list[str]

    @cached_property
    def width(self) -> int:
        return max(i for i, name in enumerate(self.header) if name) + 1

    @cached_property
    def top(self) -> list[list[str]]:
        """The first rows below the header, all as wide as the widest."""
        rows = [cells for number, cells in self.grid.top if number > self.header_row]
        width = max(len(self.header), *map(len, rows))
        return [padded(row, width) for row in rows]

    @cached_property
    def _spread_rows(self) -> list[list[str]]:
        rows, step = [], 1
        for i, (_, cells) in enumerate(self.grid.below(self.header_row)):
            if i % step == 0:
                rows.append(list(map(text_of, cells)))
            if len(rows) > 2 * ENOUGH_CELLS:
                rows, step = rows[::2], 2 * step
        return rows

    def column(self, place: int) -> list[str]:
        """Return cells from all over a column: the table may be sorted by it."""
        return [row[place] for row in self._spread_rows if place < len(row)]

    def rows(self, summed: Container[int]) -> Iterator[tuple[int, Cells]]:
        """Yield the rows below the header, each as wide as it, without repeats of it."""
        header, width = self.header, self.width
        for number, cells in self.grid.below(self.header_row):
            beyond = [i for i in range(width, len(cells)) if i not in summed and text_of(cells[i])]
            if beyond and beyond[0] < len(header):
                raise nameless(f"column {beyond[0] + 1}")
            # A short row without numbers is a note.
            if beyond or (
                len(cells) < width and any(NUMERIC.fullmatch(text_of(c)) for c in cells[1:])
            ):
                raise InputError(
                    f"row {number} has {len(cells):,} cells, under a header of {width:,}. "
                    "Export the table again, or mend that row."
                )
            cells = self._padded(cells)
            if not all(text_of(cells[i]) == header[i] for i in range(1, width)):
                yield number, cells
            elif (corner := text_of(cells[0])) != header[0] and any(
                map(INTENSITY_OR_AREA.search, (corner, header[0]))
            ):
                raise InputError(
                    f"row {number} begins a table of {corner!r}, below one of {header[0]!r}. Keep "
                    "the one that is to be analysed."
                )

    def _padded(self, cells: Cells) -> Cells:
        return padded(cells, len(self.header)) if len(cells) < len(self.header) else cells

    def summary_columns(self, rows: list[list[str]], places: list[int]) -> dict[int, str]:
        """Name those of these columns, or of any after the header's end, that sum up the others."""
        unheaded = [i for i in range(self.width, len(rows[0])) if any(row[i] for row in rows)]
        places = sorted({*places, *unheaded})
        names = ["".join(self.header[i : i + 1]) for i in places]
        return {
            places[i]: f"column {repr(names[i]) if names[i] else places[i] + 1} ({what})"
            for i, what in summaries(lenient_numbers(rows, places).T, names).items()
        }

    def dialect(self, kept: set[int], places: list[int]) -> Dialect:
        rows = [cells for number, cells in self.grid.top if number in kept]
        return cell_dialect([row[i] for row in rows for i in places[:500] if i < len(row)])

    def values(self, kept: set[int], places: list[int], *, transposed: bool = False) -> Floats:
        """Fill the matrix a row at a time, so that the cells are never all held as text."""
        dialect = self.dialect(kept, places)
        values = np.empty((len(kept), len(places)), order="F" if transposed else "C")
        is_large = values.size > LARGE_TABLE and len(places) < 5 * len(kept)
        if is_large and read_block(self.grid, kept, places, dialect.decimal, values):
            return values.T if transposed else values
        pick: Callable[[Cells], Cells] = itemgetter(*places)
        if places[-1] - places[0] + 1 == len(places):
            pick = itemgetter(slice(places[0], places[-1] + 1))
        for i, (number, cells) in enumerate(row for row in self.grid.rows() if row[0] in kept):
            try:
                values[i] = numbers(pick(self._padded(cells)), dialect)
            except NotANumberError as error:
                raise InputError(
                    f"row {number} has {error.cell!r} under {self.header[places[error.place]]!r}, "
                    "where a number was expected. Mend it; a missing peak is 0, NA or a blank."
                ) from None
        return values.T if transposed else values


def texts(cells: Cells, places: Sequence[int]) -> list[str]:
    return [text_of(cells[i]) for i in places]


def some(places: list[int]) -> list[int]:
    return places[:: 1 + len(places) // ENOUGH_CELLS]


def summed_up_rows(rows: Mapping[int, list[str]]) -> dict[int, str]:
    """Return, by their numbers, how to name the rows that sum up the others."""
    row_numbers, cells = list(rows), list(rows.values())
    found = summaries(lenient_numbers(cells, range(max(map(len, cells), default=0))))
    return {row_numbers[i]: f"row {row_numbers[i]} ({what})" for i, what in found.items()}


def by_header(lines: Sequence[tuple[str, Sequence[str]]]) -> dict[str, Sequence[str]]:
    labels: dict[str, Sequence[str]] = {}
    for header, own in lines:
        if any(own):
            labels[f"{header} ({len(labels) + 1})" if header in labels else header] = own
    return labels


def remarks(columns: list[str], rows: list[int], summed: list[str], dialect: Dialect) -> list[str]:
    unused = "Left out, as they hold no spectrum or peak:"
    lists = {
        f"{unused} columns": [*map(repr, columns)],
        f"{unused} rows": [*map(str, rows)],
        "Left out, as they only sum up the others:": summed,
    }
    said = [f"{what} {listing(names, 8)}." for what, names in lists.items() if names]
    if dialect.decimal == ",":
        said.append("A comma in a number is its decimal mark.")
    return said
