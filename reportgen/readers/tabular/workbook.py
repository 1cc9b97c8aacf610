"""Workbooks, whose worksheets each hold a peak list, a spectrum or a table."""

import io
import re
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial

from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from reportgen.errors import InputError
from reportgen.findings import listing
from reportgen.readers.headers import masses_in
from reportgen.readers.limits import MAX_FILE_BYTES, MAX_SPOTS, MAX_WORKBOOK_CELLS, check_size
from reportgen.readers.points import Spot
from reportgen.readers.tabular.choose import TableReader, table_reader
from reportgen.readers.tabular.grid import Grid, text_of, worksheet_grid
from reportgen.readers.tabular.layout import NUMERIC, NotSpectraError
from reportgen.readers.tabular.peak_lists import list_header, list_spot
from reportgen.readers.text import read_text
from reportgen.spectra.spectrum import Spectrum

_DAMAGE = (CalamineError, zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError)
_LAST_CELL = re.compile(rb'<(?:\w+:)?dimension ref="\w+:([A-Z]{1,3})(\d{1,7})"')
_TOO_LARGE = (
    f"holds more than the limit of {MAX_WORKBOOK_CELLS:,} cells for a workbook. Delete stray cells "
    "far below or beside the table, or save it as CSV."
)


def workbook_spots(data: bytes) -> Iterator[Spot | str]:
    """Yield the spots, and then a remark on any worksheets that were passed over."""
    tables: dict[str, TableReader] = {}
    others, lists = [], 0
    for name, grid in _worksheets(data):
        try:
            if table := table_reader(grid):
                tables[name] = table
            elif spot := _single_spot(grid, name):
                lists += 1
                yield spot
            elif grid.top:
                others.append(repr(name))
        except NotSpectraError:
            others.append(repr(name))
        except InputError as error:
            raise InputError(f"worksheet {name!r}: {error}") from None
    if not (tables or lists):
        raise NotSpectraError(
            "is a workbook in which no worksheet holds a peak table, or columns headed m/z and "
            "intensity. Check that it is the right file."
        )
    for name, table in tables.items():
        for spot in table(name if lists or len(tables) > 1 else ""):
            yield spot._replace(how_read=f"Worksheet {name!r}: {spot.how_read}")
    if others:
        yield f"These worksheets hold no spectra: {listing(others, 8)}."


def worksheet_names(data: bytes) -> list[str]:
    with _opened(data) as book:
        return _visible(book)


def _single_spot(grid: Grid, name: str) -> Spot | None:
    if header := list_header(grid):
        return list_spot(grid, header, name)
    rows = [[cell for cell in cells if cell] for _, cells in grid.top]
    masses = masses_in([row[0] for row in rows if row])
    are_numbers = all(len(row) > 1 and all(map(NUMERIC.fullmatch, row)) for row in rows)
    if are_numbers and masses and masses.are_precise:
        return Spot(name, partial(_without_header, grid, name))
    return None


def _without_header(grid: Grid, name: str) -> Spectrum:
    lines = ("\t".join(map(text_of, cells)) + "\n" for _, cells in grid.rows())
    return read_text("".join(lines).encode(), name)


def _worksheets(data: bytes) -> Iterator[tuple[str, Grid]]:
    cells = 0
    with _opened(data) as book:
        for name in _visible(book):
            sheet = book.get_sheet_by_name(name, load_merged_cells=False)
            last_row, last_column = sheet.end or (0, 0)
            if (cells := cells + (last_row + 1) * (last_column + 1)) > MAX_WORKBOOK_CELLS:
                raise InputError(_TOO_LARGE)
            rows = sheet.to_python(skip_empty_area=False)
            first_column = sheet.start[1] if sheet.start else 0
            yield name, worksheet_grid([r[first_column:] for r in rows] if first_column else rows)


def _visible(book: CalamineWorkbook) -> list[str]:
    names = [
        sheet.name
        for sheet in book.sheets_metadata
        if sheet.typ == SheetTypeEnum.WorkSheet and sheet.visible == SheetVisibleEnum.Visible
    ]
    if len(names) > MAX_SPOTS:
        raise InputError(f"holds more than the limit of {MAX_SPOTS:,} worksheets. Divide it.")
    return names


@contextmanager
def _opened(data: bytes) -> Iterator[CalamineWorkbook]:
    try:
        if data.startswith(b"PK"):
            _check_archive(data)
        yield CalamineWorkbook.from_filelike(io.BytesIO(data))
    except _DAMAGE as error:
        raise InputError(
            _TOO_LARGE
            if "limit" in str(error)
            else "is a workbook that is damaged or has a password. Open it and save it again."
        ) from None


def _check_archive(data: bytes) -> None:
    """Refuse what is too large by the sizes that it declares, before it is unpacked."""
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        parts = archive.infolist()
        if not any(part.filename in ("[Content_Types].xml", "content.xml") for part in parts):
            raise NotSpectraError(
                "is a zip archive. Unpack it, and name the spectra that are in it."
            )
        check_size(sum(part.file_size for part in parts), MAX_FILE_BYTES)
        for part in parts:
            with archive.open(part) as content:
                last = _LAST_CELL.search(content.read(2000))
            letters = reversed(last[1]) if last else ()
            columns = sum((letter - 64) * 26**place for place, letter in enumerate(letters))
            if last and columns * int(last[2]) > MAX_WORKBOOK_CELLS:
                raise InputError(_TOO_LARGE)
