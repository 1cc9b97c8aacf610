"""The ways in which a line of numbers is written."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

MAX_LINE = 2_000
"""Characters; a longer line is never a point of a spectrum."""
SAMPLED_LINES = 16
SPACES = " "
_NUMBERS = re.compile(rb'^[ \t"+-]*\d[-+\d.,;|eE" \t\r]*$', re.MULTILINE)
_LOW_MZ = re.compile(r"\s*([5-9]\d|\d{3})\.\d")
_OTHER_MARKS = " '’\u00a0\u202f"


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


_SEPARATORS = (",", "\t", ";", SPACES, "|")
_PLAIN = [Dialect(separator, decimal) for separator in _SEPARATORS for decimal in ".,"]
_GROUPED = [
    Dialect(separator, decimal, marks)
    for separator in _SEPARATORS
    for decimal, other in (".,", ",.")
    for marks in (other, _OTHER_MARKS)
]


def cell_dialect(cells: Sequence[str]) -> Dialect:
    """Return how the numbers in some cells are written, with any thousands marks."""
    text = "\n".join(cells)
    is_comma = proves_decimal(",", text) and not proves_decimal(".", text)
    if not (proves_decimal(",", text) or proves_decimal(".", text)):
        is_comma = groups_digits(".", cells) or ("," in text and not groups_digits(",", cells))
    return grouped(SPACES, "," if is_comma else ".")


def with_thousands(dialect: Dialect, data: bytes) -> Dialect:
    """Look at all the lines for thousands marks, which only a few tall peaks may carry."""
    if dialect.thousands:
        return dialect
    # Above the first line of numbers, a comma is only part of a title.
    first = _NUMBERS.search(data)
    data = data[first.start() :] if first else b""
    marks = [mark for mark in ".," if mark != dialect.separator and mark.encode() in data]
    start = data[:200].rpartition(b"\n")[0].decode(errors="replace")
    # No spectrum begins at m/z 50.000 and means fifty thousand.
    is_proven = proves_decimal(dialect.decimal, start) or _LOW_MZ.match(start)
    if not marks or (marks == [dialect.decimal] and is_proven):
        return dialect
    lines = [line.decode() for line in _NUMBERS.findall(data)]
    text = "\n".join(lines)
    marks = [mark for mark in marks if mark in text]
    proven = [mark for mark in marks if proves_decimal(mark, text)]
    if len(marks) != 1 or proven:
        is_mixed = len(marks) == 2 and len(proven) == 1
        return grouped(dialect.separator, proven[0]) if is_mixed else dialect
    (mark,) = marks
    rows = (cells for cells in map(dialect.cells, lines) if len(cells) > 1)
    columns = list(zip(*rows, strict=False))
    # No spectrum ends below m/z 50.
    is_too_low = bool(columns) and all(re.fullmatch(r"[1-4]?\d[.,]\d{3}", c) for c in columns[0])
    if is_too_low or any(groups_digits(mark, column) for column in columns):
        return grouped(dialect.separator, "." if mark == "," else ",")
    return dialect


def grouped(separator: str, decimal: str) -> Dialect:
    return Dialect(separator, decimal, ("." if decimal == "," else ",") + _OTHER_MARKS)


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


def find_dialect(data: bytes) -> Dialect | None:
    """Return the dialect that reads most of some lines from all over the file, if any does."""
    lines = {_line_at(data, len(data) * i // SAMPLED_LINES) for i in range(1, SAMPLED_LINES)}
    best, most = None, 0
    for dialect in (*_PLAIN, *_GROUPED):
        if (read := sum(map(dialect.is_point, lines))) > most:
            best, most = dialect, read
        if most == len(lines):
            break
    return best


def _line_at(data: bytes, offset: int) -> str:
    start = data.rfind(b"\n", 0, offset) + 1
    return data[start : start + MAX_LINE].partition(b"\n")[0].decode(errors="replace")
