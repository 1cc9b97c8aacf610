"""A sheet or a key, CSV or xlsx, as a table of text."""

import csv
import io
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from reportgen.errors import InputError
from reportgen.findings import listing
from reportgen.readers.content import decode, read_content
from reportgen.readers.limits import MB
from reportgen.study.columns import standard_columns
from reportgen.study.words import folded as folded
from reportgen.study.workbook import MAX_CELLS, MAX_COLUMNS, MAX_ROWS, TOO_LARGE, read_worksheets

MAX_SHEET_BYTES = 20 * MB
MAX_ROWS_ABOVE = 100
HeaderScore = Callable[[Sequence[str]], int]


@dataclass(frozen=True)
class Table:
    path: Path
    cells: list[list[str]]
    """Every row as it was typed, titles and empty rows too; row number n is `cells[n - 1]`."""
    header_number: int
    delimiter: str = ","
    worksheet: str | None = None

    @property
    def header(self) -> list[str]:
        return [tidy(cell) for cell in self.cells[self.header_number - 1]]

    def rows(self) -> Iterator[tuple[int, list[str]]]:
        """Yield the number and the tidied cells of each row of data, at least one per column."""
        header = self.header
        for number, typed in enumerate(self.cells[self.header_number :], self.header_number + 1):
            cells = [tidy(cell) for cell in typed] + [""] * (len(header) - len(typed))
            is_comment = cells[0].startswith("# ") and not any(cells[1:])
            if any(cells) and cells != header and not is_comment:
                yield number, cells


def tidy(cell: str) -> str:
    """Remove what a spreadsheet does not show: outer spaces, and the ' that disarms a formula."""
    text = cell.strip() if cell.isascii() else re.sub("[\ufeff\u200b]", "", cell).strip()
    return text[1:] if text.startswith(("'=", "'+", "'-", "'@")) else text


def find_table(folder: Path, stem: str) -> Path | None:
    """Return the folder's `stem`.csv or `stem`.xlsx, in any case of letters."""
    names = (f"{stem}.csv", f"{stem}.xlsx")
    found = sorted(path for path in folder.iterdir() if path.name.lower() in names)
    if len(found) > 1:
        raise InputError(
            f"Both {listing([path.name for path in found])} are in the study folder, and they "
            "might disagree. Keep one, and move or rename the other."
        )
    return found[0] if found else None


def find_sheet(folder: Path) -> Path:
    if not folder.is_dir():
        raise InputError(f"{folder}: there is no such folder. Name the folder with samples.csv.")
    if sheet := find_table(folder, "samples"):
        return sheet
    raise InputError(
        f"{folder}: there is no samples.csv or samples.xlsx. `reportgen init` drafts one."
    )


def read_sheet(path: Path) -> Table:
    def score(cells: Sequence[str]) -> int:
        columns = standard_columns(cells)
        return len(columns) if "file" in columns else 0

    return read_table(path, score, "a column named 'file'")


def read_table(path: Path, score: HeaderScore, wanted: str) -> Table:
    """Read the table under the row that scores highest as a header; `wanted` describes one."""
    try:
        data = read_content(path, MAX_SHEET_BYTES)
        if data.startswith(b"\xd0\xcf\x11\xe0"):
            raise InputError("is an old or password-protected workbook. Save it as plain xlsx.")
        if data.startswith(b"PK\x03\x04"):
            return _from_workbook(path, data, score, wanted)
        return _from_text(path, decode(data), score, wanted)
    except InputError as error:
        raise InputError(f"{path.name}: {error}") from None


def _best_header(cells: list[list[str]], score: HeaderScore) -> tuple[int, int]:
    """Return the score and the number of the likeliest header row."""
    scores = [score(row[:MAX_COLUMNS]) for row in cells[:MAX_ROWS_ABOVE]] or [0]
    return max(scores), scores.index(max(scores)) + 1


def _no_header(cells: list[list[str]], wanted: str) -> InputError:
    first = next(([cell[:40] for cell in row if cell] for row in cells if any(row)), None)
    found = f"The first row has {listing([repr(c) for c in first], 8)}" if first else "It is empty"
    return InputError(f"needs a header row with {wanted}. {found}.")


def _from_workbook(path: Path, data: bytes, score: HeaderScore, wanted: str) -> Table:
    worksheets = read_worksheets(data)
    fitting = [name for name, cells in worksheets.items() if _best_header(cells, score)[0]]
    if not fitting:
        raise _no_header(next(iter(worksheets.values()), []), wanted)
    if len(fitting) > 1:
        raise InputError(
            f"the worksheets {listing([repr(name) for name in fitting])} could each be the one to "
            "read. Keep one, and hide the others or move them to another workbook."
        )
    cells = worksheets[fitting[0]]
    return Table(path, cells, _best_header(cells, score)[1], worksheet=fitting[0])


def _from_text(path: Path, text: str, score: HeaderScore, wanted: str) -> Table:
    def reader(delimiter: str, strict: bool) -> Iterator[list[str]]:
        lines = io.StringIO(text.rstrip("\x1a"), newline="")
        return csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=strict)

    def fit(delimiter: str) -> tuple[int, int]:
        top: list[list[str]] = []
        with suppress(csv.Error):
            top.extend(islice(reader(delimiter, strict=False), MAX_ROWS_ABOVE))
        points, number = _best_header(top, score)
        return points, len(top[number - 1]) if points else 0

    delimiter = max(",;\t|", key=fit)
    cells: list[list[str]] = []
    try:
        for row in reader(delimiter, strict=True):
            cells.append(row)
            if len(cells) > MAX_ROWS or len(row) > MAX_COLUMNS or len(cells) * len(row) > MAX_CELLS:
                raise InputError(TOO_LARGE)
    except csv.Error:
        raise InputError(
            f'row {len(cells) + 1} has a quote (") that does not close at the end of its cell. '
            "Close or remove it."
        ) from None
    points, number = _best_header(cells, score)
    if not points:
        raise _no_header(cells, wanted)
    return Table(path, cells, number, delimiter)
