"""A table that somebody typed, in a text file or a workbook, as cells of text."""

import hashlib
import io
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from pathlib import Path

from reportgen.cells.content import CODE_PAGES, MB, decode, is_workbook, read_content
from reportgen.cells.grid import DELIMITERS, find_delimiter, text_rows
from reportgen.cells.words import folded, is_missing, number_in, padded, text_of, tidy
from reportgen.errors import InputError
from reportgen.findings import listing
from reportgen.study.columns import candidates
from reportgen.study.remarks import Remarks
from reportgen.study.settings import ColumnSettings

MAX_ROWS, MAX_COLUMNS, MAX_CELLS = 50_000, 256, 2_000_000
TOO_LARGE = (
    f"goes past the limit of {MAX_ROWS:,} rows, {MAX_COLUMNS} columns or {MAX_CELLS:,} cells. "
    "Delete stray cells far below or beside the table, or divide the study."
)
MAX_UNPACKED_BYTES = 100 * MB
MAX_SHEET_BYTES = 20 * MB
MAX_ROWS_ABOVE = 100
HeaderScore = Callable[[Sequence[str]], int]
_TOTAL = re.compile(
    r"((grand |sub)?totals?|sum|count|mean|average|median|gesamt|summe|n(?= ?=)"
    r"|итого|всего|合計|合计|总计|합계)"
    r"( (number|no\.?|count|n))?(( of)? (samples|patients|subjects|spectra|age))?( ?[:=(].*)?"
)
_UNIT = re.compile(
    r"[(\[].*[)\]]|units?:?|y|yrs?|years?|months?|weeks?|days?|h|hours?|min|%|kg|g|cm|m|text"
    r"|[a-zμ]{1,4} ?/ ?[a-zμ]{1,3}2?|[dmy]+([-./])[dmy]+\1[dmy]+"
)


@dataclass(frozen=True)
class Sheet:
    path: Path
    cells: list[list[str]]
    """Every row as it was typed, titles and empty rows too; row number n is `cells[n - 1]`."""
    header_number: int
    delimiter: str = ","
    worksheet: str | None = None

    @cached_property
    def header(self) -> list[str]:
        return [tidy(cell) for cell in self.cells[self.header_number - 1]]

    def rows(self) -> Iterator[tuple[int, list[str]]]:
        """Yield the number and the tidied cells of each filled row, at least one per column."""
        header = self.header
        for number, typed in enumerate(self.cells[self.header_number :], self.header_number + 1):
            cells = padded([*map(tidy, typed)], len(header))
            is_comment = cells[0].startswith("# ") and not any(cells[1:])
            if any(cells) and cells != header and not is_comment:
                yield number, cells

    def data_rows(self, name_column: int, remarks: Remarks) -> dict[int, list[str]]:
        """Return the rows by number, without those of units or totals, which name nothing."""
        rows = dict(self.rows())
        first, last = min(rows, default=0), max(rows, default=0)
        skipped = {}
        for number, cells in rows.items():
            name = folded(cells[name_column])
            if number == first and _holds_units(name, cells):
                skipped[number] = "units"
            elif _holds_totals(name, cells, is_last=number == last):
                skipped[number] = "totals"
        if skipped:
            named = listing([f"row {number} ({kind})" for number, kind in skipped.items()], 8)
            remarks.note("rows_skipped", f"{self.path.name}: skipped {named}.")
        return {number: cells for number, cells in rows.items() if number not in skipped}


def _holds_units(name: str, cells: list[str]) -> bool:
    units = [bool(_UNIT.fullmatch(folded(c))) for c in cells if not is_missing(c)]
    if is_missing(name):
        return sum(units) >= len(units) / 2
    return len(units) > 1 and all(units)


def _holds_totals(name: str, cells: list[str], *, is_last: bool) -> bool:
    if name and number_in(name) is None:
        return bool(_TOTAL.fullmatch(name))
    filled = [folded(cell) for cell in cells if cell]
    only_sums = is_last and not name and all(number_in(cell) is not None for cell in filled)
    only_counts = not name or all(number_in(cell) is not None for cell in filled[1:])
    return only_sums or (only_counts and bool(_TOTAL.fullmatch(filled[0])))


def find_table(folder: Path, stem: str) -> Path | None:
    """Return the folder's `stem`.csv or .xlsx, or else its .xls or .ods, in any case of letters."""
    for endings in ((".csv", ".xlsx"), (".xls", ".ods")):
        names = [stem + ending for ending in endings]
        found = sorted(path for path in folder.iterdir() if path.name.lower() in names)
        if len(found) > 1:
            raise InputError(
                f"Both {listing([path.name for path in found])} are in the study folder, and they "
                "might disagree. Keep one, and move or rename the other."
            )
        if found:
            return found[0]
    return None


def find_sheet(folder: Path) -> Path:
    if not folder.is_dir():
        raise InputError(f"{folder}: there is no such folder. Name the folder with samples.csv.")
    if sheet := find_table(folder, "samples"):
        return sheet
    raise InputError(
        f"{folder}: there is no samples.csv or samples.xlsx. `reportgen init` drafts one."
    )


def read_sheet(
    path: Path, chosen: ColumnSettings | None = None, remarks: Remarks | None = None
) -> Sheet:
    """Read a list of spectra, which is known by its `file` column."""

    def score(cells: Sequence[str]) -> int:
        columns = candidates(cells, chosen)
        return len(columns) if "file" in columns else 0

    wanted = f"a column named {(chosen and chosen.file) or 'file'!r}"
    return read_table(path, score, wanted, remarks or Remarks())


def read_table(path: Path, score: HeaderScore, wanted: str, remarks: Remarks) -> Sheet:
    """Read the table under the row that scores highest as a header; `wanted` describes one."""
    return only_table(read_tables(path, score, wanted, remarks))


def only_table(tables: Sequence[Sheet]) -> Sheet:
    sheet, *others = tables
    if others:
        names = listing([repr(each.worksheet) for each in (sheet, *others)])
        raise InputError(
            f"{sheet.path.name}: the worksheets {names} could each be the one to read. Keep one, "
            "and hide the others or move them to another workbook."
        )
    return sheet


def read_tables(path: Path, score: HeaderScore, wanted: str, remarks: Remarks) -> list[Sheet]:
    """Read a text file's table, or that of each worksheet that has such a header."""
    try:
        data = _content(path, MAX_SHEET_BYTES, remarks)
        if is_workbook(data):
            from reportgen.cells.workbook import worksheets

            tables = []
            for name, rows in worksheets(data, MAX_UNPACKED_BYTES, MAX_CELLS):
                cells = _within_limits([*map(text_of, row)] for row in rows)
                tables.append(Sheet(path, cells, _best_header(cells, score)[1], worksheet=name))
        else:
            tables = [_from_text(path, _text(data, path.name, remarks), score)]
        if fitting := [table for table in tables if _best_header(table.cells, score)[0]]:
            return fitting
        raise _no_header(tables[0].cells if tables else [], wanted)
    except InputError as error:
        raise InputError(f"{path.name}: {error}") from None


def _best_header(cells: list[list[str]], score: HeaderScore) -> tuple[int, int]:
    """Return the score and the number of the likeliest header row."""
    scores = [score([*map(tidy, row[:MAX_COLUMNS])]) for row in cells[:MAX_ROWS_ABOVE]] or [0]
    return max(scores), scores.index(max(scores)) + 1


def _no_header(cells: list[list[str]], wanted: str) -> InputError:
    first = next(([cell[:40] for cell in row if cell] for row in cells if any(row)), None)
    found = f"The first row has {listing([repr(c) for c in first], 8)}" if first else "It is empty"
    return InputError(f"needs a header row with {wanted}. {found}.")


def _from_text(path: Path, text: str, score: HeaderScore) -> Sheet:
    def fit(top: list[list[str]]) -> tuple[int, int]:
        points, number = _best_header(top, score)
        return points, len(top[number - 1]) if top else 0

    # A single column gets commas when it is written to.
    top = list(islice(io.StringIO(text, newline=""), MAX_ROWS_ABOVE))
    delimiter = find_delimiter(top, fit, "," + DELIMITERS)
    cells = _within_limits(text_rows(io.StringIO(text, newline=""), delimiter))
    return Sheet(path, cells, _best_header(cells, score)[1], delimiter)


def _within_limits(rows: Iterable[list[str]]) -> list[list[str]]:
    cells: list[list[str]] = []
    for row in rows:
        cells.append(row)
        if len(cells) > MAX_ROWS or len(row) > MAX_COLUMNS or len(cells) * len(row) > MAX_CELLS:
            raise InputError(TOO_LARGE)
    return cells


def read_text(path: Path, remarks: Remarks) -> str:
    """Read a small file that somebody typed, such as study.toml."""
    return _text(_content(path, MB, remarks), path.name, remarks)


def _content(path: Path, limit: int, remarks: Remarks) -> bytes:
    data = read_content(path, limit)
    remarks.hashes[path.name] = hashlib.sha256(data).hexdigest()
    return data


def _text(data: bytes, name: str, remarks: Remarks) -> str:
    """A code page can only be guessed, so the analyst is shown the result."""
    text, encoding = decode(data)
    if encoding in CODE_PAGES:
        cells = (cell.strip()[:30] for cell in re.split(r'[,;\t|\r\n"=]', text))
        examples = list(dict.fromkeys(cell for cell in cells if not cell.isascii()))
        remarks.note(
            "code_page",
            f"{name} is not Unicode, and was read in the code page {encoding}: "
            f"{listing(examples, 8)}. If that is not what was typed, save it as UTF-8.",
        )
    return text
