"""Write some cells of a user's sheet, and leave all the rest of it as it is."""

import codecs
import csv
import io
import shutil
import tempfile
import zipfile
from collections import defaultdict
from collections.abc import Mapping
from contextlib import AbstractContextManager
from pathlib import Path

from lxml import etree
from xlsxwriter.utility import xl_rowcol_to_cell

from reportgen.cells.words import tidy
from reportgen.cells.workbook import numbered_rows, placed_cells, worksheet_parts
from reportgen.cells.xml_stream import Element
from reportgen.errors import InputError, RunError
from reportgen.storage.csv_file import as_text
from reportgen.storage.disk import locked, writing_to
from reportgen.study.settings import ColumnSettings
from reportgen.study.sheet import Sheet, read_sheet

Cells = Mapping[tuple[int, int], str]
"""Text by row number, from 1, and column, from 0."""


def sheet_lock(folder: Path) -> AbstractContextManager[object]:
    """Held from reading the sheet to writing it, so that no command loses another's edit."""
    return locked(folder / ".sheet.lock")


def write_cells(sheet: Sheet, cells: Cells, chosen: ColumnSettings | None) -> None:
    """Replace the file in one step, once the new one is seen to read back as meant."""
    path, header = sheet.path.resolve(), sheet.header
    if sheet.worksheet is not None and sheet.path.suffix.lower() in (".xls", ".ods"):
        raise InputError(f"{path.name}: only xlsx and CSV can be written to. Save it as either.")
    rows: dict[int, dict[int, str]] = defaultdict(dict)
    for (number, column), text in cells.items():
        rows[number][column] = text
    for number, row in enumerate(sheet.cells, 1):
        if sheet.header_number in rows and list(map(tidy, row)) == header:
            rows[number] = rows[sheet.header_number]
    rewrite = _rewritten_text if sheet.worksheet is None else _rewritten_workbook
    content = rewrite(sheet, rows)
    with (
        writing_to(path.parent),
        tempfile.TemporaryDirectory(prefix=".rewriting-", dir=path.parent) as scratch,
    ):
        new = Path(scratch) / path.name
        new.write_bytes(content)
        written = read_sheet(new, chosen).cells
        for (number, column), text in cells.items():
            if tidy("".join(written[number - 1][column : column + 1])) != tidy(text):
                raise InputError(f"{path.name}, row {number}: has merged cells. Unmerge them.")
        shutil.copymode(path, new)
        try:
            new.replace(path)
        except PermissionError:
            raise RunError(f"{path.name} cannot be replaced. Close it, and try again.") from None


def _rewritten_text(sheet: Sheet, changes: Mapping[int, Mapping[int, str]]) -> bytes:
    old, text = sheet.path.read_bytes(), io.StringIO()
    ending = "\r\n" if b"\r" in old else "\n"
    writer = csv.writer(text, delimiter=sheet.delimiter, lineterminator=ending)
    blank = [""] * len(sheet.header)
    for number in range(1, max(len(sheet.cells), *changes) + 1):
        row = list(sheet.cells[number - 1] if number <= len(sheet.cells) else blank)
        for column, cell in changes.get(number, {}).items():
            row += [""] * (column + 1 - len(row))
            row[column] = str(as_text(cell))
        writer.writerow(row)
    if old.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return text.getvalue().encode("utf-16")
    # Excel reads UTF-8 only behind a byte-order mark, which plain ASCII does not need.
    return text.getvalue().encode(
        "utf-8" if text.getvalue().isascii() and old.isascii() else "utf-8-sig"
    )


def _rewritten_workbook(sheet: Sheet, changes: Mapping[int, Mapping[int, str]]) -> bytes:
    """Edit the worksheet's XML: loading and saving with a library loses charts and results."""
    content = io.BytesIO()
    with zipfile.ZipFile(sheet.path) as old, zipfile.ZipFile(content, "w") as new:
        part = worksheet_parts(old)[sheet.worksheet or ""]
        worksheet = etree.fromstring(old.read(part), etree.XMLParser(resolve_entities=False))
        (data,) = worksheet.iterfind("{*}sheetData")
        rows = dict(numbered_rows(data.iterfind("{*}row")))
        for number, cells in changes.items():
            if number not in rows:
                rows[number] = etree.Element(data.tag.replace("sheetData", "row"), r=str(number))
            for column, text in cells.items():
                _put(rows[number], number, column, text, sheet.path.name)
        data[:] = [rows[number] for number in sorted(rows)]
        for dimension in worksheet.iterfind("{*}dimension"):
            width = max(*(max(cells) + 1 for cells in changes.values()), *map(len, sheet.cells))
            dimension.set("ref", f"A1:{xl_rowcol_to_cell(max(rows) - 1, width - 1)}")
        edited = etree.tostring(worksheet, encoding="UTF-8", xml_declaration=True, standalone=True)
        for name in old.namelist():
            new.writestr(name, edited if name == part else old.read(name), zipfile.ZIP_DEFLATED)
    return content.getvalue()


def _put(row: Element, number: int, column: int, text: str, sheet: str) -> None:
    namespace = row.tag.removesuffix("row")
    cell = etree.Element(f"{namespace}c", r=xl_rowcol_to_cell(number - 1, column), t="inlineStr")
    etree.SubElement(etree.SubElement(cell, f"{namespace}is"), f"{namespace}t").text = text
    before = 0
    for (_, position), old in placed_cells(row, number):
        if position == column and (style := old.get("s")):
            cell.set("s", style)
        if position == column and old.find("{*}f") is not None:
            raise InputError(f"{sheet}, row {number}: set holds a formula. Type its value instead.")
        if position == column:
            row.remove(old)
        before += position < column
    row.insert(before, cell)
    if "spans" in row.attrib:
        del row.attrib["spans"]
