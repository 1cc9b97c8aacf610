"""A table of the page as a table of Word, whose headings repeat on each page."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby

from docx.document import Document
from docx.enum.text import WD_ALIGN_PARAGRAPH
from docx.shared import Inches, RGBColor
from docx.table import _Cell

from reportgen.report.export.saved_page import Element, has_class, words
from reportgen.report.export.word_styles import tag
from reportgen.report.figures.standalone import WIDTH_INCHES
from reportgen.report.lettering import width_em

_PAGE_EM = 70
_WIDEST_TEXT_EM = 18
_PADDING_EM = 1.6
_MOST_ROWS_KEPT_TOGETHER = 12


@dataclass(frozen=True)
class _WordColumn:
    over: str
    cells: list[str]
    """The heading first."""
    is_text: bool

    @property
    def width_em(self) -> float:
        heading = 1.1 * max(map(width_em, self.cells[0].split(" ")))
        return _PADDING_EM + min(_WIDEST_TEXT_EM, max([heading, *map(width_em, self.cells[1:])]))


def add_table(document: Document, table: Element, most_rows: int) -> None:
    """A table too wide for the page goes on below, and repeats its first column there."""
    *upper, heads = table.findall("thead/tr") or table.findall(".//tr")[:1]
    rows = [heads, *table.findall("tbody/tr")[:most_rows]]
    overs = [words(th) for row in upper[:1] for th in row for _ in range(int(th.get("colspan", 1)))]
    first, *others = (
        _WordColumn(
            overs[n] if overs else "",
            [words(row[n]) if n < len(row) else "" for row in rows],
            has_class(head, "t") or not has_class(heads, "heads"),
        )
        for n, head in enumerate(heads)
    )
    parts = [[first]]
    for column in others:
        if sum(each.width_em for each in [*parts[-1], column]) > 1.15 * _PAGE_EM:
            parts.append([first])
        parts[-1].append(column)
    for n, part in enumerate(parts):
        if n:
            document.add_paragraph("The same rows, continued:", "Legend")
        _add_part(document, part, rows)


def _add_part(document: Document, columns: Sequence[_WordColumn], rows: Sequence[Element]) -> None:
    table = document.add_table(0, len(columns))
    table.autofit = False
    widths = [column.width_em for column in columns]
    for grid_column, em in zip(table.columns, widths, strict=True):
        grid_column.width = Inches(WIDTH_INCHES * em / sum(widths))
    text_style = document.styles["Table Text"].style_id

    def add_row(is_heading: bool) -> Sequence[_Cell]:
        row = table.add_row()
        row._tr.get_or_add_trPr().append(tag("cantSplit"))
        if is_heading:
            row._tr.get_or_add_trPr().append(tag("tblHeader"))
        return list(row.cells)

    def fill(cell: _Cell, text: str, align: WD_ALIGN_PARAGRAPH, bold: bool, keep: bool) -> None:
        paragraph = cell.paragraphs[0]
        # By its id, since finding a style by name takes longer than all the rest.
        paragraph._p.style = text_style
        paragraph.alignment, paragraph.paragraph_format.keep_with_next = align, keep or None
        paragraph.add_run(text).bold = bold or None

    if any(column.over for column in columns):
        cells, start = add_row(is_heading=True), 0
        for over, run in groupby(column.over for column in columns):
            stop = start + len(list(run))
            cell = cells[start].merge(cells[stop - 1])
            fill(cell, over, WD_ALIGN_PARAGRAPH.CENTER, bold=True, keep=True)
            _shade(cell, "E3E6EA")
            start = stop
    for n, row in enumerate(rows):
        keep = n < 2 or n == len(rows) - 1 or len(rows) <= _MOST_ROWS_KEPT_TOGETHER
        for cell, column in zip(add_row(is_heading=n == 0), columns, strict=True):
            align = WD_ALIGN_PARAGRAPH.LEFT if column.is_text else WD_ALIGN_PARAGRAPH.RIGHT
            fill(cell, column.cells[n], align, n == 0 or has_class(row, "total"), keep)
            if has_class(row, "faint"):
                cell.paragraphs[0].runs[0].font.color.rgb = RGBColor(0x7B, 0x83, 0x8C)
            if n % 2 == 0:
                _shade(cell, "F3F5F7" if n else "E3E6EA")


def _shade(cell: _Cell, colour: str) -> None:
    cell._tc.get_or_add_tcPr().append(tag("shd", val="clear", fill=colour))
