"""Rows of cells, from delimited text or a worksheet."""

import csv
import io
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, islice
from typing import Any

import numpy as np

from reportgen.arrays import Floats
from reportgen.cells.numbers import AS_NAN, MAX_VALUE, SPACES
from reportgen.cells.words import text_of
from reportgen.errors import InputError

TOP_ROWS = 40
MAX_COLUMNS = 500_000
DELIMITERS = "\t;|,"
"""In a tie the earlier wins, since a comma may be a decimal mark."""
Cells = Sequence[object]
"""Text; from a worksheet, numbers and dates too."""


@dataclass(frozen=True)
class Grid:
    rows: Callable[[], Iterator[tuple[int, Cells]]]
    """Yields each row that is not blank, with its number from 1."""
    text: tuple[bytes, str] | None = None
    """The delimited text behind the rows, and its delimiter."""

    @cached_property
    def top(self) -> list[tuple[int, list[str]]]:
        """The first rows as text, by which the layout is judged."""
        return [(n, list(map(text_of, cells))) for n, cells in islice(self.rows(), TOP_ROWS)]

    def below(self, number: int) -> Iterator[tuple[int, Cells]]:
        return (row for row in self.rows() if row[0] > number)


def worksheet_grid(rows: Sequence[Cells]) -> Grid:
    """Leave out the empty columns before the table."""
    filled = {n: row for n, row in enumerate(rows, 1) if row.count("") < len(row)}
    first = min((next(i for i, c in enumerate(r) if c != "") for r in filled.values()), default=0)
    return Grid(lambda: ((n, row[first:] if first else row) for n, row in filled.items()))


def text_grid(data: bytes, fewest: int = 3) -> Grid | None:
    """Return the cells of UTF-8 text, or None where its lines have too few."""
    lines = [line.decode() for line in islice(io.BytesIO(data), TOP_ROWS)]
    lines = [line for line in lines if line.strip()][-5:]

    def splits_most(rows: list[list[str]]) -> bool:
        return 2 * sum(len(row) > 1 for row in rows) > len(rows)

    delimiter = find_delimiter(lines, splits_most, DELIMITERS + SPACES)
    if all(len(row) < fewest for row in _trial(lines, delimiter)):
        return None

    def rows() -> Iterator[tuple[int, Cells]]:
        numbered = enumerate(text_rows(map(bytes.decode, io.BytesIO(data)), delimiter), 1)
        return (row for row in numbered if any(map(str.strip, row[1])))

    return Grid(rows, (data, delimiter))


def find_delimiter(
    lines: Sequence[str], fit: Callable[[list[list[str]]], Any], among: str = DELIMITERS
) -> str:
    """Return the delimiter under which some lines make the rows that fit best."""
    return max(among, key=lambda delimiter: fit(_trial(lines, delimiter)))


class _OpenQuoteError(InputError):
    pass


def _trial(lines: Sequence[str], delimiter: str) -> list[list[str]]:
    rows: list[list[str]] = []
    with suppress(_OpenQuoteError):
        rows.extend(text_rows(lines, delimiter))
    return rows


def text_rows(lines: Iterable[str], delimiter: str) -> Iterator[list[str]]:
    """Yield every row, blank ones too. A cell in quotes may run over several lines."""
    lines = iter(lines)
    for number, whole in enumerate(lines, 1):
        # Ctrl-Z ends the files of old programs.
        line = whole.strip("\r\n\x1a " if delimiter == SPACES else "\r\n\x1a")
        if delimiter != SPACES and line.count(delimiter) > MAX_COLUMNS:
            raise InputError(f"has more than the limit of {MAX_COLUMNS:,} columns. Divide it.")
        if '"' not in line:
            yield line.split(None if delimiter == SPACES else delimiter) if line else []
            continue
        is_open = line.count('"') % 2 == 1
        source = chain([whole], lines) if is_open else [line]
        try:
            yield next(
                csv.reader(source, delimiter=delimiter, skipinitialspace=True, strict=is_open)
            )
        except csv.Error:
            raise _OpenQuoteError(
                f'row {number} has a quote (") that does not close at the end of its cell. '
                "Close or remove it."
            ) from None


def read_block(grid: Grid, rows: set[int], columns: list[int], decimal: str, out: Floats) -> bool:
    """Fill `out` with plain numbers, several times faster than by rows; say whether it worked."""
    if grid.text is None or grid.text[1] in (SPACES, decimal):
        return False
    import pandas as pd

    data, delimiter = grid.text
    step = max(200, 2_000_000 // len(columns))
    with suppress(ValueError, StopIteration):
        blocks = pd.read_csv(
            io.BytesIO(data),
            sep=delimiter,
            decimal=decimal,
            header=None,
            skiprows=lambda row: row + 1 not in rows,
            usecols=columns,
            dtype=np.float64,
            na_values=list(map(str, AS_NAN)),
            keep_default_na=False,
            low_memory=False,
            chunksize=step,
        )
        for start in range(0, len(out), step):
            block = next(blocks).to_numpy()
            if block.shape != out[start : start + step].shape or (np.abs(block) >= MAX_VALUE).any():
                return False
            out[start : start + step] = block
        return True
    return False
