"""The cells of a workbook (xlsx, xls or ods), as text."""

import io
import posixpath
import re
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from datetime import date, datetime

from lxml import etree
from python_calamine import (
    CalamineError,
    CalamineWorkbook,
    CellError,
    MergedCellsNotSupported,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from reportgen.errors import InputError
from reportgen.readers.limits import MB
from reportgen.readers.xml_stream import Element, XmlStream

MAX_ROWS = 50_000
MAX_COLUMNS = 256
MAX_CELLS = 2_000_000
MAX_UNPACKED_BYTES = 100 * MB
TOO_LARGE = (
    f"goes past the limit of {MAX_ROWS:,} rows, {MAX_COLUMNS} columns or {MAX_CELLS:,} cells. "
    "Delete stray cells far below or beside the table, or divide the study."
)
UNCALCULATED = "#UNCALCULATED!"
"""Stands for a formula that was saved without its result."""
_DAMAGE = (
    *(CalamineError, zipfile.BadZipFile, zlib.error, etree.XMLSyntaxError),
    *(EOFError, LookupError, RuntimeError, ValueError, AttributeError),
)
_ZIP, _OLD_EXCEL = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
_MERGED_DOWN = re.compile(rb'number-rows-spanned="(?!1")')
Place = tuple[int, int]


def is_workbook(data: bytes) -> bool:
    return data.startswith((_ZIP, _OLD_EXCEL))


def read_worksheets(data: bytes) -> dict[str, list[list[str]]]:
    """Return the rows of each visible worksheet, from A1 on."""
    try:
        uncalculated = _inspect_archive(data) if data.startswith(_ZIP) else {}
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        return {
            about.name: _cells(book, about.name, uncalculated.get(about.name, {}))
            for about in book.sheets_metadata
            if about.visible == SheetVisibleEnum.Visible and about.typ == SheetTypeEnum.WorkSheet
        }
    except _DAMAGE:
        raise InputError(
            "is damaged, is protected by a password, or is no workbook. Open it, and save it "
            "again as plain xlsx."
        ) from None


def _inspect_archive(data: bytes) -> dict[str, dict[Place, str]]:
    """Refuse what is too large, and return the errors in each worksheet of an xlsx file."""
    errors, room = {}, MAX_CELLS
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        _check_unpacked_size(archive)
        if "xl/workbook.xml" in archive.namelist():
            for name, part in worksheet_parts(archive).items():
                errors[name], area = _inspect(archive, part, room)
                room -= area
        elif "content.xml" in archive.namelist() and _MERGED_DOWN.search(
            archive.read("content.xml")
        ):
            raise InputError(
                "has cells that are merged downward, which cannot be read from ods. Unmerge them, "
                "or save it as xlsx."
            )
    return errors


def worksheet_parts(archive: zipfile.ZipFile) -> dict[str, str]:
    """Return where in the archive each visible worksheet is kept."""

    def attributes(part: str, name: str) -> list[dict[str, str]]:
        with archive.open(part) as content:
            return [
                {str(key).rpartition("}")[2]: str(value) for key, value in element.items()}
                for element in XmlStream(content).elements(name)
            ]

    links = {link["Id"]: link for link in attributes("xl/_rels/workbook.xml.rels", "Relationship")}
    return {
        sheet["name"]: posixpath.normpath(posixpath.join("/xl", link["Target"])).lstrip("/")
        for sheet in attributes("xl/workbook.xml", "sheet")
        if (link := links[sheet["id"]])["Type"].endswith("worksheet")
        and sheet.get("state", "visible") == "visible"
    }


def numbered_rows(rows: Iterable[Element]) -> Iterator[tuple[int, Element]]:
    number = 0
    for row in rows:
        number = int(row.get("r") or number + 1)
        yield number, row


def placed_cells(row: Element, number: int) -> Iterator[tuple[Place, Element]]:
    """Yield each cell with its row and column, counted from 0."""
    from xlsxwriter.utility import xl_cell_to_rowcol  # Slow to load, and a CSV sheet needs none.

    place = (number - 1, -1)
    for cell in row.findall("{*}c"):
        name = cell.get("r")
        if name is not None and not re.fullmatch("[A-Z]{1,3}[1-9][0-9]*", name):
            raise ValueError(f"{name!r} is no cell")
        place = xl_cell_to_rowcol(name) if name else (place[0], place[1] + 1)
        yield place, cell


def _check_unpacked_size(archive: zipfile.ZipFile) -> None:
    if sum(member.file_size for member in archive.infolist()) > MAX_UNPACKED_BYTES:
        raise InputError(
            f"unpacks to more than the limit of {MAX_UNPACKED_BYTES // MB} MB. "
            "Copy the table into a workbook of its own."
        )
    if archive.testzip():  # The sizes are only declared.
        raise zipfile.BadZipFile


def _inspect(archive: zipfile.ZipFile, part: str, room: int) -> tuple[dict[Place, str], int]:
    """Return a worksheet's errors and its area.

    Calamine reads a formula without a result as an empty cell, and lays out all cells up to the
    farthest filled one.
    """
    errors, height, width = {}, 0, 0
    with archive.open(part) as content:
        for number, row in numbered_rows(XmlStream(content).elements("row")):
            for place, cell in placed_cells(row, number):
                if not len(cell):
                    continue
                height, width = max(height, place[0] + 1), max(width, place[1] + 1)
                if height > MAX_ROWS or width > MAX_COLUMNS or height * width > room:
                    raise InputError(TOO_LARGE)
                if cell.get("t") == "e":
                    errors[place] = cell.findtext("{*}v") or UNCALCULATED
                elif cell[0].tag.endswith("}f") and cell.get("t") != "str":
                    errors |= {} if cell.findtext("{*}v") else {place: UNCALCULATED}
    return errors, height * width


def _cells(book: CalamineWorkbook, name: str, errors: dict[Place, str]) -> list[list[str]]:
    try:
        sheet = book.get_sheet_by_name(name, load_merged_cells=True)
        merged = sheet.merged_cell_ranges or []
    except MergedCellsNotSupported:
        sheet, merged = book.get_sheet_by_name(name, load_merged_cells=False), []
    height, width = (last + 1 for last in sheet.end or (0, 0))
    if height > MAX_ROWS or width > MAX_COLUMNS or height * width > MAX_CELLS:
        raise InputError(TOO_LARGE)
    values = sheet.to_python(skip_empty_area=False, preserve_errors=True)
    cells = [[_text(value) for value in row] for row in values]
    for (row, column), error in errors.items():
        cells += [[] for _ in range(row + 1 - len(cells))]
        cells[row] += [""] * (column + 1 - len(cells[row]))
        cells[row][column] = error
    # A cell merged down over several rows is read by eye as the value of each.
    for (top, left), (bottom, _) in merged:
        for covered in cells[top + 1 : bottom + 1]:
            covered[left : left + 1] = cells[top][left : left + 1]
    return cells


def _text(value: object) -> str:
    if isinstance(value, CellError):
        return value.value
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, float):
        return str(int(value)) if value.is_integer() else f"{value:.15g}"
    if isinstance(value, datetime):
        return value.isoformat(" ")
    return value.isoformat() if isinstance(value, date) else str(value)
