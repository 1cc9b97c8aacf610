"""Fill in one column of a user's sheet, and leave all the rest of it as it is."""

import codecs
import csv
import io
import shutil
import tempfile
import zipfile
from collections.abc import Mapping
from pathlib import Path

from lxml import etree
from xlsxwriter.utility import xl_rowcol_to_cell

from reportgen.errors import InputError, RunError
from reportgen.readers.xml_stream import Element
from reportgen.study.columns import standard_columns
from reportgen.study.sheet import Sheet, read_sheet
from reportgen.study.words import tidy
from reportgen.study.workbook import numbered_rows, placed_cells, worksheet_parts


def fill_column(table: Sheet, name: str, values: Mapping[int, str]) -> None:
    """Write values by row number into a standard column, which is added if need be."""
    header = table.header
    column = standard_columns(header).get(name, len(header))
    cells = dict(values)
    if column == len(header):
        repeats = (n for n, row in enumerate(table.cells, 1) if list(map(tidy, row)) == header)
        cells |= dict.fromkeys(repeats, name)
    rewrite = _rewritten_text if table.worksheet is None else _rewritten_workbook
    content = rewrite(table, column, cells)
    sheet = table.path.resolve()
    with tempfile.TemporaryDirectory(prefix=".rewriting-", dir=sheet.parent) as scratch:
        new = Path(scratch) / sheet.name
        new.write_bytes(content)
        written = {number: row[column] for number, row in read_sheet(new).rows()}
        if any(written.get(number) != value for number, value in values.items()):
            raise InputError(f"{sheet.name}: the {name} column has merged cells. Unmerge them.")
        shutil.copymode(sheet, new)
        try:
            new.replace(sheet)
        except PermissionError:
            raise RunError(f"{sheet.name} cannot be replaced. Close it, and try again.") from None


def _rewritten_text(table: Sheet, column: int, cells: Mapping[int, str]) -> bytes:
    old, text = table.path.read_bytes(), io.StringIO()
    ending = "\r\n" if b"\r" in old else "\n"
    writer = csv.writer(text, delimiter=table.delimiter, lineterminator=ending)
    for number, row in enumerate(table.cells, 1):
        if number in cells:
            row = [*row[:column], *[""] * (column - len(row)), cells[number], *row[column + 1 :]]
        writer.writerow(row)
    if old.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return text.getvalue().encode("utf-16")
    # Excel reads UTF-8 only behind a byte-order mark, which plain ASCII does not need.
    return text.getvalue().encode("utf-8" if old.isascii() else "utf-8-sig")


def _rewritten_workbook(table: Sheet, column: int, cells: Mapping[int, str]) -> bytes:
    """Edit the worksheet's XML: loading and saving with a library loses charts and results."""
    content = io.BytesIO()
    with zipfile.ZipFile(table.path) as old, zipfile.ZipFile(content, "w") as new:
        part = worksheet_parts(old)[table.worksheet or ""]
        worksheet = etree.fromstring(old.read(part), etree.XMLParser(resolve_entities=False))
        for number, row in numbered_rows(worksheet.iterfind("{*}sheetData/{*}row")):
            if number in cells:
                _put(row, number, column, cells[number], table.path.name)
        for dimension in worksheet.iterfind("{*}dimension"):
            width = max(column + 1, *map(len, table.cells))
            dimension.set("ref", f"A1:{xl_rowcol_to_cell(len(table.cells) - 1, width - 1)}")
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
