"""Spectra as delimited text."""

import io
import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime

import numpy as np

from reportgen.arrays import Floats
from reportgen.cells.content import decode
from reportgen.cells.numbers import MAX_LINE, MAX_VALUE, SPACES, Dialect
from reportgen.errors import InputError
from reportgen.readers.dialects import find_dialect, with_thousands
from reportgen.readers.headers import (
    BINS,
    INTENSITY_NAME,
    KILODALTONS,
    MZ_NAME,
    PEAK_PROPERTY,
    mz_column,
)
from reportgen.readers.limits import MAX_LIST_COLUMNS, MAX_POINTS, check_points
from reportgen.readers.points import in_daltons, spectrum_of
from reportgen.readers.spacing import kind_of_text
from reportgen.readers.tabular.answers import IF_A_TABLE
from reportgen.readers.two_columns import mz_and_intensity
from reportgen.spectra.spectrum import Spectrum

MAX_LINES_ABOVE = 10_000
_MONTHS = "jan feb mar apr may jun jul aug sep oct nov dec".split()  # noqa: SIM905
_SHIMADZU_TIME = re.compile(
    rb"^# ?Data:(?:(?!Cal:).)*? (\d\d?) ([A-Za-z]{3})[a-z]* (\d{4}) (\d\d?):(\d\d)(?::(\d\d))?",
    re.M,
)
_COMMENTS = ("#", "//", "%")
_NOT_A_NUMBER = re.compile(r"[+-]?(nan?|inf(inity)?)|#?n/a|#[\w/]+[!?]", re.IGNORECASE)
_NUMBERED_HEADER = ["0", "1"]
"""What pandas writes above columns that have no names."""


def read_text(data: bytes, spot: str | None = None) -> Spectrum:
    """Read a profile or a peak list from text that has been through `as_utf8`."""
    if not data or data.isspace():
        raise InputError("is empty: there is no line 1. Copy or export the spectrum again.")
    if len(data) > 4 * MAX_POINTS:
        check_points(data.count(b"\n") - MAX_LINES_ABOVE)
    if (nul := data.find(b"\0")) >= 0:
        line = data.count(b"\n", 0, nul) + 1
        raise InputError(
            f"line {line} holds binary data, so the file is damaged or in a format that cannot "
            "be read. Ask for the profile spectrum as two-column text or mzML."
        )
    mz, intensity, header, repairs = text_points(data)
    place = mz_column(header)
    if place is None and _are_bin_numbers(mz, header):
        raise InputError(
            f"has the numbers of bins, {mz[0]:g} to {mz[-1]:g}, where m/z was expected. Export "
            "the spectrum with its m/z, or before it was binned."
        )
    # Split at spaces, a header has its unit in a cell of its own.
    unit = next(filter(KILODALTONS.search, header), "" if place is None else header[place])
    mz, conversion = in_daltons(mz, unit)
    kind = kind_of_text(mz, has_peak_columns=any(map(PEAK_PROPERTY.search, header)))
    acquired = shimadzu_time(data[:MAX_LINE])
    return spectrum_of(
        mz, intensity, kind, spot=spot, acquired=acquired, repairs=repairs + conversion
    )


def _are_bin_numbers(mz: Floats, header: list[str]) -> bool:
    are_counted = len(mz) > 2 and not mz[0] % 1 and bool((np.diff(mz) == 1).all())
    return are_counted and (mz[0] in (0, 1) or any(map(BINS.search, header[:1])))


def text_points(data: bytes) -> tuple[Floats, Floats, list[str], tuple[str, ...]]:
    """Return m/z and intensity as they are written, the header, and what was put right."""
    dialect = find_dialect(data)
    if dialect is None:
        last = data[-MAX_LINE:].strip().rpartition(b"\n")[2].decode(errors="replace")
        is_header = MZ_NAME.search(last) and INTENSITY_NAME.search(last) and len(last) < 200
        if is_header and len(data) < MAX_LINE and not re.search(rb"^\s*\d+[.,]\d", data, re.M):
            return np.array([]), np.array([]), [], ()
        raise _no_numbers(data)
    if b"kda" not in data[:MAX_LINE].lower():
        dialect = with_thousands(dialect, data)
    header, first_line, body = _split_at_numbers(data, dialect)
    table, repairs = _parse(body, dialect), tuple[str, ...]()
    if table is None:
        table, repairs = _parse_line_by_line(body, dialect, first_line)
    return *mz_and_intensity(table, header), header, repairs


def shimadzu_time(head: bytes) -> datetime | None:
    if match := _SHIMADZU_TIME.search(head):
        day, month, year, *time = match.groups(b"0")
        with suppress(ValueError):
            month_number = _MONTHS.index(month.decode().lower()) + 1
            hour, minute, second = map(int, time)
            return datetime(int(year), month_number, int(day), hour, minute, second)
    return None


def as_utf8(data: bytes) -> bytes:
    """Return the text as UTF-8 whose lines end in a line feed."""
    if not data.isascii() or b"\0" in data[:2]:
        data = decode(data)[0].replace("−", "-").encode(errors="replace")
    return data if b"\n" in data[:MAX_LINE] else data.replace(b"\r\n", b"\n").replace(b"\r", b"\n")


def _lines(data: bytes) -> Iterator[str]:
    return (line.decode() for line in io.BytesIO(data))


def _no_numbers(data: bytes) -> InputError:
    line = next(_lines(data))
    advice = "Ask for the profile spectrum as two-column text or mzML."
    if max(map(line.count, ",;\t")) > 2:
        advice = IF_A_TABLE
    return InputError(
        f"holds no columns of m/z and intensity; line 1 reads {_shown(line)}. {advice}"
    )


def _shown(line: str) -> str:
    return repr(line.strip()[:60])


def _bad_line(number: int, line: str, width: int) -> InputError:
    return InputError(
        f"line {number} reads {_shown(line)}, where {width} finite numbers were expected. "
        "Export the spectrum again, or mend that line."
    )


def _split_at_numbers(data: bytes, dialect: Dialect) -> tuple[list[str], int, bytes]:
    """Return the cells of the header, the number of the first line of points, and the points."""
    above: list[tuple[int, str]] = []
    offset = 0
    for number, line in zip(range(1, MAX_LINES_ABOVE), _lines(data), strict=False):
        cells = dialect.cells(line)
        if dialect.is_point(line) and cells != _NUMBERED_HEADER:
            break
        if cells and cells != _NUMBERED_HEADER:
            above.append((number, line))
        offset += len(line.encode())
    else:
        raise _no_numbers(data)
    if len(cells) > MAX_LIST_COLUMNS:
        raise InputError(
            f"has {len(cells)} columns of numbers, where a spectrum has two. {IF_A_TABLE}"
        )
    # Units, or a second title, may stand between the header and the numbers.
    named = [line for _, line in above[-3:] if MZ_NAME.search(line)]
    if above and _is_damaged_point(above[-1][1], dialect, len(cells), under_header=bool(named)):
        raise _bad_line(*above[-1], len(cells))
    header = (named or [line for _, line in above] or [""])[-1]
    return dialect.cells(header.lstrip("#/% ")), number, data[offset:]


def _is_damaged_point(line: str, dialect: Dialect, width: int, *, under_header: bool) -> bool:
    """Tell a bad first point from a header, or from a line such as `Shots,200`."""
    cells = dialect.cells(line)
    if len(cells) == 1:
        return dialect.is_number(cells[0]) and (under_header or not line.strip().isdigit())
    if _is_comment(cells) or MZ_NAME.search(line):
        return False
    numeric = [dialect.is_number(c) or bool(_NOT_A_NUMBER.fullmatch(c)) for c in cells]
    like_a_point = under_header or numeric[0] or cells[0][0].isdigit()
    return len(cells) == width and any(numeric) and like_a_point


def _is_comment(cells: list[str]) -> bool:
    return cells[0].startswith(_COMMENTS) and not _NOT_A_NUMBER.fullmatch(cells[0])


def _parse(body: bytes, dialect: Dialect) -> Floats | None:
    """Read lines that hold nothing but numbers, quickly; return None for any others."""
    if dialect.thousands or dialect.separator == dialect.decimal:
        return None
    # Some programs end every line with a separator.
    first_line = body[: body.find(b"\n") + 1]
    for line_end in ("\n", "\r\n"):
        if first_line.endswith(ending := (dialect.separator + line_end).encode()):
            body = body.replace(ending, b"\n")
    import pandas as pd

    try:
        table: Floats = pd.read_csv(
            io.BytesIO(body),
            sep=r"\s+" if dialect.separator == SPACES else dialect.separator,
            decimal=dialect.decimal,
            header=None,
            dtype=np.float64,
            na_filter=False,
            low_memory=False,
        ).to_numpy()
    except ValueError:
        return None
    return table if (np.abs(table) < MAX_VALUE).all() else None


def _parse_line_by_line(
    body: bytes, dialect: Dialect, first_line: int
) -> tuple[Floats, tuple[str, ...]]:
    """Name the first bad line; or rewrite the lines plainly, so that one parser reads all."""
    width = len(dialect.cells(next(_lines(body))))
    plain, repairs = io.BytesIO(), tuple[str, ...]()
    for number, line in enumerate(_lines(body), first_line):
        # Ctrl-Z ends the files of old instrument software.
        cells = dialect.cells(line.rstrip("\x1a"))
        if not cells or _is_comment(cells):
            continue
        numbers = [dialect.plain(cell) for cell in cells if dialect.is_number(cell)]
        if len(numbers) == len(cells) == width and all(abs(float(n)) < MAX_VALUE for n in numbers):
            plain.write(f"{','.join(numbers)}\n".encode())
        elif len(cells) <= width and re.fullmatch(r'[-+\d.,;|eE" \t]+', line) and plain.tell():
            repairs = (f"cut short in line {number}, which was left out",)
        else:
            raise _bad_line(number, line, width)
    table = _parse(plain.getvalue(), Dialect(",", "."))
    if table is None:
        raise _no_numbers(body)
    return table, repairs
