"""Rows of cells, from delimited text or a worksheet, and the numbers in them."""

import csv
import io
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import islice

import numpy as np

from reportgen.arrays import Floats
from reportgen.errors import InputError
from reportgen.readers.dialects import SPACES, Dialect
from reportgen.readers.limits import MAX_COLUMNS, MAX_VALUE

TOP_ROWS = 40
_MISSING = (
    *("", "NA", "N/A", "N.A.", "#N/A", "#NV", "NaN", "NULL", "None", "Missing"),
    *("ND", "N/D", "N.D.", "<LOD", "< LOD", "<LOQ", "< LOQ", "BDL"),
    *("-", "--", "–", "—", ".", "?"),
)
_AS_NAN: dict[object, str] = {
    form: "nan" for word in _MISSING for form in (word, word.lower(), word.upper())
}
Cells = Sequence[object]
"""Text; from a worksheet, numbers and dates too."""


@dataclass(frozen=True)
class Grid:
    rows: Callable[[], Iterator[tuple[int, Cells]]]
    """Yields each row that is not blank, with its number from 1."""
    text: tuple[bytes, str] | None = None
    """The delimited text behind the rows, and its separator."""

    @cached_property
    def top(self) -> list[tuple[int, list[str]]]:
        """The first rows as text, by which the layout is judged."""
        return [(n, list(map(text_of, cells))) for n, cells in islice(self.rows(), TOP_ROWS)]

    def below(self, number: int) -> Iterator[tuple[int, Cells]]:
        return (row for row in self.rows() if row[0] > number)


def text_of(cell: object) -> str:
    if isinstance(cell, float) and cell.is_integer():
        return f"{cell:.0f}"
    return str(cell).strip()


def is_missing(cell: str) -> bool:
    return cell in _AS_NAN


def worksheet_grid(rows: Sequence[Cells]) -> Grid:
    return Grid(lambda: ((n, row) for n, row in enumerate(rows, 1) if row.count("") < len(row)))


def text_grid(data: bytes) -> Grid | None:
    """Return the cells of UTF-8 text, or None where its lines have fewer than three."""
    lines = [line.decode() for line in islice(io.BytesIO(data), TOP_ROWS)]
    lines = [line for line in lines if line.strip()][-5:]
    for separator in ("\t", ";", "|", ",", SPACES):
        if 2 * sum(line.strip(" \r\n").count(separator) > 0 for line in lines) > len(lines):
            break
    else:
        return None
    if all(len(line.split(None if separator == SPACES else separator, 2)) < 3 for line in lines):
        return None
    return Grid(lambda: _text_rows(data, separator), (data, separator))


def _text_rows(data: bytes, separator: str) -> Iterator[tuple[int, Cells]]:
    for number, raw in enumerate(io.BytesIO(data), 1):
        line = raw.decode().strip("\r\n\x1a ")
        if not line.lstrip(f'{separator}" \t'):
            continue
        if separator != SPACES and line.count(separator) > MAX_COLUMNS:
            raise InputError(f"has more than the limit of {MAX_COLUMNS:,} columns. Divide it.")
        try:
            yield number, _split(line, separator)
        except csv.Error:
            raise InputError(f"line {number} is damaged. Export the file again.") from None


def _split(line: str, separator: str) -> list[str]:
    if '"' in line:
        return next(csv.reader([line], delimiter=separator, skipinitialspace=True))
    return line.split(None if separator == SPACES else separator)


def read_block(grid: Grid, rows: set[int], columns: list[int], decimal: str, out: Floats) -> bool:
    """Fill `out` with plain numbers, several times faster than by rows; say whether it worked."""
    if grid.text is None or grid.text[1] in (SPACES, decimal):
        return False
    import pandas as pd

    data, separator = grid.text
    lines = (line for number, line in enumerate(io.BytesIO(data), 1) if number in rows)
    step = max(200, 2_000_000 // len(columns))
    with suppress(ValueError):
        for start in range(0, len(out), step):
            block = pd.read_csv(
                io.BytesIO(b"".join(islice(lines, step))),
                sep=separator,
                decimal=decimal,
                header=None,
                usecols=columns,
                dtype=np.float64,
                na_values=list(map(str, _AS_NAN)),
                keep_default_na=False,
                low_memory=False,
            ).to_numpy()
            if block.shape != out[start : start + step].shape or (np.abs(block) >= MAX_VALUE).any():
                return False
            out[start : start + step] = block
        return True
    return False


class NotANumberError(ValueError):
    def __init__(self, place: int, cell: str) -> None:
        self.place, self.cell = place, cell[:40]


def numbers(cells: Cells, dialect: Dialect) -> Floats:
    """Return the cells as numbers, with NaN for a blank or `NA`."""
    with suppress(ValueError, TypeError):
        values = _plain_numbers(cells, dialect)
        if not (np.abs(values) >= MAX_VALUE).any():
            return values
    return np.array([_number(place, cell, dialect) for place, cell in enumerate(cells)])


def _plain_numbers(cells: Cells, dialect: Dialect) -> Floats:
    """The quick way, which gives up on thousands marks and on anything else unusual."""
    if dialect.decimal == ",":
        joined = "\n".join(cells)  # type: ignore[arg-type]
        if "." in joined or joined.count("\n") >= len(cells):
            raise ValueError
        cells = joined.replace(",", ".").split("\n")
    try:
        return np.array(cells, dtype=np.float64)
    except ValueError:
        return np.array(list(map(_AS_NAN.get, cells, cells)), dtype=np.float64)


def _number(place: int, cell: object, dialect: Dialect) -> float:
    text = re.sub("^'|%$", "", text_of(cell)).replace("−", "-")
    if is_missing(text):
        return np.nan
    if isinstance(cell, float) or dialect.is_number(text):
        value = cell if isinstance(cell, float) else float(dialect.plain(text))
        if abs(value) < MAX_VALUE:
            return value
    raise NotANumberError(place, text)
