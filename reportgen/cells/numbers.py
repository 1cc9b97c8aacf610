"""The ways in which numbers are written, and cells as numbers."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from reportgen.arrays import Floats
from reportgen.cells.words import MISSING_NUMBERS, is_missing_number, text_of

MAX_LINE = 2_000
"""Characters; a longer line is never a point of a spectrum."""
MAX_VALUE = 1e30
"""Far past any detector, and far enough from overflow for sums of squares."""
AS_NAN: dict[object, str] = {
    form: "nan" for word in MISSING_NUMBERS for form in (word, word.upper(), word.title(), "NaN")
}
SPACES = " "
OTHER_MARKS = " '’\u00a0\u202f"


@dataclass(frozen=True)
class Dialect:
    separator: str
    """`SPACES` stands for any run of spaces and tabs."""
    decimal: str
    thousands: str = ""
    """The marks that may group digits."""

    @cached_property
    def _number(self) -> re.Pattern[str]:
        grouped = rf"[1-9]\d{{0,2}}(?:[{self.thousands}]\d{{3}})+|" if self.thousands else ""
        fraction = r"\.\d*" if self.decimal == "." else r",\d+"
        return re.compile(
            rf"[+-]?(?:(?:{grouped}\d+)(?:{fraction})?|[{self.decimal}]\d+)(?:[eE][+-]?\d+)?",
            re.ASCII,
        )

    @cached_property
    def _cell(self) -> re.Pattern[str]:
        ends = r"\s" if self.separator == SPACES else self.separator
        return re.compile(rf'(?:"[^"]*"|[^{ends}])+')

    def cells(self, line: str) -> list[str]:
        """Return the cells that are not empty, without their quotes."""
        cells = (cell.strip().strip('"').strip() for cell in self._cell.findall(line[:MAX_LINE]))
        return [cell for cell in cells if cell]

    def is_number(self, cell: str) -> bool:
        return self._number.fullmatch(cell) is not None

    def is_point(self, line: str) -> bool:
        if self.separator != SPACES and self.separator not in line:
            return False
        cells = self.cells(line)
        return len(cells) > 1 and len(line) < MAX_LINE and all(map(self.is_number, cells))

    def plain(self, number: str) -> str:
        for mark in self.thousands:
            number = number.replace(mark, "")
        return number.replace(self.decimal, ".")


def cell_dialect(cells: Sequence[str]) -> Dialect:
    """Return how the numbers in some cells are written, with any thousands marks."""
    text = "\n".join(cells)
    is_comma = proves_decimal(",", text) and not proves_decimal(".", text)
    if not (proves_decimal(",", text) or proves_decimal(".", text)):
        is_comma = groups_digits(".", cells) or ("," in text and not groups_digits(",", cells))
    return grouped(SPACES, "," if is_comma else ".")


def grouped(separator: str, decimal: str) -> Dialect:
    return Dialect(separator, decimal, ("." if decimal == "," else ",") + OTHER_MARKS)


def proves_decimal(mark: str, text: str) -> bool:
    """Does the mark stand anywhere that a thousands mark cannot?"""
    own = re.escape(mark)
    other = "," if mark == "." else "."
    return bool(
        re.search(
            rf"{own}(?=\d)(?:(?!\d{{3}}(?![\deE]))|(?<=\d{{4}}.)|(?<=\d[{other}'’]\d{{3}}.)"
            rf"|(?<!\d.)|(?<=(?<!\d)0.))",
            text,
        )
    )


def groups_digits(mark: str, column: Sequence[str]) -> bool:
    """In a column such as 987 and 1,094, a mark that only the longer numbers have is no decimal."""
    wholes = [cell for cell in column if cell.lstrip("-").isdigit() and len(cell) > 1]
    is_marked = any(mark in cell for cell in column)
    return is_marked and len(wholes) > 0 and all(len(cell.lstrip("-")) <= 3 for cell in wholes)


class NotANumberError(ValueError):
    def __init__(self, place: int, cell: str) -> None:
        self.place, self.cell = place, cell[:40]


def numbers(cells: Sequence[object], dialect: Dialect) -> Floats:
    """Return the cells as numbers, with NaN for a blank or `NA`."""
    with suppress(ValueError, TypeError):
        values = _plain_numbers(cells, dialect)
        if not (np.abs(values) >= MAX_VALUE).any():
            return values
    return np.array([_number(place, cell, dialect) for place, cell in enumerate(cells)])


def _plain_numbers(cells: Sequence[object], dialect: Dialect) -> Floats:
    """The quick way, which gives up on thousands marks and on anything else unusual."""
    if dialect.decimal == ",":
        joined = "\n".join(cells)  # type: ignore[arg-type]
        if "." in joined or joined.count("\n") >= len(cells):
            raise ValueError
        cells = joined.replace(",", ".").split("\n")
    try:
        return np.array(cells, dtype=np.float64)
    except ValueError:
        return np.array(list(map(AS_NAN.get, cells, cells)), dtype=np.float64)


def _number(place: int, cell: object, dialect: Dialect) -> float:
    text = re.sub("^'|%$", "", text_of(cell)).replace("−", "-")
    if is_missing_number(text):
        return np.nan
    if isinstance(cell, float) or dialect.is_number(text):
        value = cell if isinstance(cell, float) else float(dialect.plain(text))
        if abs(value) < MAX_VALUE:
            return value
    raise NotANumberError(place, text)
