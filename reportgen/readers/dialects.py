"""How the lines of a spectrum's text are written: its delimiter and its marks, found together."""

import re

from reportgen.cells.grid import DELIMITERS
from reportgen.cells.numbers import (
    MAX_LINE,
    OTHER_MARKS,
    SPACES,
    Dialect,
    grouped,
    groups_digits,
    proves_decimal,
)

SAMPLED_LINES = 16
_NUMBERS = re.compile(rb'^[ \t"+-]*\d[-+\d.,;|eE" \t\r]*$', re.MULTILINE)
_LOW_MZ = re.compile(r"\s*([5-9]\d|\d{3})\.\d")
_SEPARATORS = dict.fromkeys("," + DELIMITERS + SPACES)
_PLAIN = [Dialect(separator, decimal) for separator in _SEPARATORS for decimal in ".,"]
_GROUPED = [
    Dialect(separator, decimal, marks)
    for separator in _SEPARATORS
    for decimal, other in (".,", ",.")
    for marks in (other, OTHER_MARKS)
]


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
