"""The cells of a workbook (xlsx, xls or ods), as the eye reads them."""

import io
import posixpath
import re
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

from lxml import etree
from python_calamine import (
    CalamineError,
    CalamineWorkbook,
    CellError,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from reportgen.cells.content import check_size
from reportgen.cells.xml_stream import Element, XmlStream
from reportgen.errors import InputError

MAX_WORKSHEETS = 10_000
UNCALCULATED = "#UNCALCULATED!"
"""Stands for a formula that was saved without its result."""
_DAMAGE = (
    *(CalamineError, zipfile.BadZipFile, zlib.error, etree.XMLSyntaxError),
    *(EOFError, LookupError, RuntimeError, ValueError, AttributeError),
)
_MERGED_DOWN = re.compile(rb'number-rows-spanned="(?!1")')
_LAST_CELL = re.compile(rb'<(?:\w+:)?dimension ref="\w+:(\w+)"')
_FORMULA = re.compile(rb"f[ />](?<=[<:]f.)")
Place = tuple[int, int]
Rows = list[list[Any]]


class ArchiveError(InputError):
    """The file is a zip archive, and no workbook."""


def worksheets(data: bytes, max_bytes: int, max_cells: int) -> Iterator[tuple[str, Rows]]:
    """Yield each visible worksheet with its rows from A1 on. An error is text, such as `#REF!`."""
    room = max_cells
    with _opened(data, max_bytes, max_cells) as (book, archive):
        names = archive.namelist() if archive else []
        parts = worksheet_parts(archive) if archive and "xl/workbook.xml" in names else {}
        for name in _visible(book):
            xml = archive.read(parts[name]) if archive and name in parts else b""
            uncalculated = _uncalculated(xml, max_cells) if xml else []
            may_be_merged = b"mergeCell" in xml if xml else "content.xml" not in names
            sheet = book.get_sheet_by_name(name, load_merged_cells=may_be_merged)
            height, width = (
                max(own) + 1 for own in zip(sheet.end or (0, 0), *uncalculated, strict=True)
            )
            if (room := room - height * width) < 0:
                raise _too_large(max_cells)
            rows: Rows = sheet.to_python(skip_empty_area=False, preserve_errors=True)
            rows += [[] for _ in range(height - len(rows))]
            for row in rows:
                if CellError in map(type, row):
                    row[:] = [cell.value if isinstance(cell, CellError) else cell for cell in row]
                row += [""] * (width - len(row))
            for number, column in uncalculated:
                rows[number][column] = UNCALCULATED
            _fill_merged(rows, sheet.merged_cell_ranges if may_be_merged else [])
            yield name, rows


def worksheet_names(data: bytes, max_bytes: int, max_cells: int) -> list[str]:
    with _opened(data, max_bytes, max_cells) as (book, _):
        return _visible(book)


def _too_large(max_cells: int) -> InputError:
    return InputError(
        f"holds more than the limit of {max_cells:,} cells. Delete stray cells far below or beside "
        "the table, or divide it."
    )


@contextmanager
def _opened(
    data: bytes, max_bytes: int, max_cells: int
) -> Iterator[tuple[CalamineWorkbook, zipfile.ZipFile | None]]:
    try:
        archive = zipfile.ZipFile(io.BytesIO(data)) if data.startswith(b"PK") else None
        if archive:
            _check_archive(archive, max_bytes)
        yield CalamineWorkbook.from_filelike(io.BytesIO(data)), archive
    except _DAMAGE as error:
        if "limit" in str(error):
            raise _too_large(max_cells) from None
        raise InputError(
            "is damaged, is protected by a password, or is no workbook. Open it, and save it "
            "again as plain xlsx."
        ) from None


def _check_archive(archive: zipfile.ZipFile, max_bytes: int) -> None:
    names = archive.namelist()
    if not {"[Content_Types].xml", "content.xml"} & set(names):
        raise ArchiveError("is a zip archive. Unpack it, and name the files that are in it.")
    check_size(sum(part.file_size for part in archive.infolist()), max_bytes)
    for name in names:
        # The sizes are only declared, and reading checks them. Worksheets are read later.
        if not name.startswith("xl/worksheets/"):
            archive.read(name)
    if "content.xml" in names and _MERGED_DOWN.search(archive.read("content.xml")):
        raise InputError(
            "has cells that are merged downward, which cannot be read from ods. Unmerge them, "
            "or save it as xlsx."
        )


def _visible(book: CalamineWorkbook) -> list[str]:
    names = [
        sheet.name
        for sheet in book.sheets_metadata
        if sheet.typ == SheetTypeEnum.WorkSheet and sheet.visible == SheetVisibleEnum.Visible
    ]
    if len(names) > MAX_WORKSHEETS:
        raise InputError(f"holds more than the limit of {MAX_WORKSHEETS:,} worksheets. Divide it.")
    return names


def _uncalculated(xml: bytes, max_cells: int) -> list[Place]:
    """Find the formulas without a result, which Calamine reads as empty cells.

    It also lays out all cells up to the farthest filled one, so that is checked beforehand.
    """
    if (last := _LAST_CELL.search(xml[:2000])) and not _FORMULA.search(xml):
        height, width = _place(last[1].decode())
        if height * width < max_cells:
            return []
    found, height, width = [], 0, 0
    for number, row in numbered_rows(XmlStream(io.BytesIO(xml)).elements("row")):
        for place, cell in placed_cells(row, number):
            if not len(cell):
                continue
            height, width = max(height, place[0] + 1), max(width, place[1] + 1)
            if height * width > max_cells:
                raise _too_large(max_cells)
            if cell[0].tag.endswith("}f") and cell.get("t") != "str" and not cell.findtext("{*}v"):
                found.append(place)
    return found


def _fill_merged(rows: Rows, merged: list[tuple[Place, Place]]) -> None:
    """A merged cell is the value of all that it covers, unless it is a title or merely wide."""
    in_use = (
        [any(cell != "" for cell in column) for column in zip(*rows, strict=True)] if merged else []
    )
    for (top, left), (bottom, right) in merged:
        if top >= len(rows) or left >= len(in_use):
            continue
        is_title = rows[top].count("") >= len(in_use) - 1
        for column in range(left, left + 1 if is_title else min(right + 1, len(in_use))):
            for row in rows[top : bottom + 1] if in_use[column] else ():
                row[column] = rows[top][left]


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
    place = (number - 1, -1)
    for cell in row.findall("{*}c"):
        place = _place(name) if (name := cell.get("r")) else (place[0], place[1] + 1)
        yield place, cell


def _place(name: str) -> Place:
    if not (match := re.fullmatch("([A-Z]{1,3})([1-9][0-9]*)", name)):
        raise ValueError(f"{name!r} is no cell")
    column = sum((ord(letter) - 64) * 26**i for i, letter in enumerate(reversed(match[1])))
    return int(match[2]) - 1, column - 1
