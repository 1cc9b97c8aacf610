"""report.docx: the client's part of the page, element by element."""

from base64 import b64decode
from dataclasses import replace
from io import BytesIO
from itertools import count
from typing import Any

from docx.enum.text import WD_ALIGN_PARAGRAPH
from docx.shared import Inches, Pt
from docx.text.paragraph import Paragraph
from PIL import Image

from reportgen.report.export.saved_page import (
    Element,
    SavedPage,
    by_class,
    has_class,
    heading,
    one_line,
    words,
)
from reportgen.report.export.word_styles import new_document, tag
from reportgen.report.export.word_table import add_table
from reportgen.report.figures.description import Figure
from reportgen.report.figures.raster import svg_to_png
from reportgen.report.figures.standalone import figure_png, figure_svg

_HEADINGS = {"h1": "Title", "h2": "Heading 1", "h3": "Heading 2", "h4": "Heading 3"}
_INLINE = ("a", "b", "bdi", "br", "code", "em", "i", "small", "span", "strong", "sub", "sup", "u")
_UNSEEN = ("script", "style", "nav")
_FONT_SWITCHES = {
    **dict.fromkeys(("b", "strong", "dt"), "bold"),
    **dict.fromkeys(("i", "em"), "italic"),
    "sub": "subscript",
    "sup": "superscript",
}
_DPI = 300
_TALLEST_PICTURE_PX = 700
_MOST_ROWS = 150
"""For a table that does not say how many rows the PDF shows."""
_LOGO_INCHES = (2.2, 0.55)


def word_bytes(page: SavedPage) -> bytes:
    writer = _Writer(page)
    sections = [element for element in page.client_part if element.tag == "section"]
    for element in page.client_part:
        writer.block(element, "Normal")
        # After the summary, so that the first page can be sent as it is.
        if len(sections) > 1 and element is sections[0]:
            writer.contents([title for section in sections for title in section.findall("h2")])
    writer.document.add_paragraph(
        "This document holds the results and the methods. The full report, as a PDF or a web "
        "page, also has the technical record.",
        "Legend",
    )
    buffer = BytesIO()
    writer.document.save(buffer)
    return buffer.getvalue()


class _Writer:
    def __init__(self, page: SavedPage) -> None:
        self.document, self._figures = new_document(page), page.figures
        self._bookmarks = count(1)

    def block(self, element: Element, style: str) -> None:
        if element.tag in _UNSEEN or has_class(element, "screen-only"):
            return
        if figure := self._figures.get(element.get("id", "")):
            self._figure(figure, heading(element))
        elif has_class(element, "table"):
            self._captioned_table(element)
        elif element.tag == "table":
            add_table(self.document, element, len(element.findall(".//tr")))
            self.document.add_paragraph(style="Table Text")
        elif has_class(element, "key-figures"):
            self._key_figures(element)
        elif element.tag == "img":
            self._logo(element.get("src", ""))
        elif element.tag in ("ul", "ol"):
            self._list(element)
        elif element.tag == "pre":
            self.document.add_paragraph("".join(map(str, element.itertext())).rstrip(), style)
        else:
            self._text(element, _style_of(element, style))

    def contents(self, titles: list[Element]) -> None:
        """Word's own table of contents. It has links, since only Word could count the pages."""
        self.document.add_paragraph("Contents", "Contents Heading")
        entries = [self.document.add_paragraph(style="toc 1") for _ in titles]
        instruction = tag("instrText")
        instruction.text = r'TOC \o "1-1" \n \h'
        begin, separate, end = (tag("fldChar", fldCharType=t) for t in ("begin", "separate", "end"))
        for part in (begin, instruction, separate):
            entries[0].add_run()._r.append(part)
        for n, (entry, title) in enumerate(zip(entries, titles, strict=True), 1):
            link = tag("hyperlink", anchor=f"_Toc{n}")
            link.append(entry.add_run(words(title))._r)
            entry._p.append(link)
        entries[-1].add_run()._r.append(end)

    def _text(self, element: Element, style: str) -> None:
        """Each stretch of words between the element's blocks becomes a paragraph."""
        pieces = [(element.text or "", _switches(element, set()))]
        for child in element:
            if child.tag not in _INLINE:
                self._paragraph(pieces, style, element)
                self.block(child, style)
                pieces = []
            else:
                pieces += _pieces(child, set())
            pieces.append((child.tail or "", set()))
        self._paragraph(pieces, style, element)

    def _paragraph(self, pieces: list[tuple[str, set[str]]], style: str, element: Element) -> None:
        if not any(text.strip() for text, _ in pieces):
            return
        paragraph = self.document.add_paragraph(style=style)
        _write(paragraph, pieces)
        if style == "Heading 1":
            n = str(next(self._bookmarks))
            paragraph.runs[0]._r.addprevious(tag("bookmarkStart", id=n, name=f"_Toc{n}"))
            paragraph._p.append(tag("bookmarkEnd", id=n))
        if style == "Verdict" and element.tag == "h3":
            for run in paragraph.runs:
                run.bold, run.font.size = True, Pt(13)

    def _list(self, element: Element) -> None:
        first = len(self.document.paragraphs)
        for item in element:
            self.block(item, "List Bullet" if element.tag == "ul" else "List Number")
        if element.tag == "ol":
            # Word would count on from the list before.
            numbering = self.document.part.numbering_part.element
            shared = self.document.styles["List Number"].element.pPr.numPr.numId.val
            own = numbering.add_num(numbering.num_having_numId(shared).abstractNumId.val)
            own.add_lvlOverride(0).add_startOverride(int(element.get("start", 1)))
            for paragraph in self.document.paragraphs[first:]:
                if paragraph.style and paragraph.style.name == "List Number":
                    properties: Any = paragraph._p.get_or_add_pPr()
                    properties.get_or_add_numPr().get_or_add_numId().val = own.numId

    def _key_figures(self, element: Element) -> None:
        if not len(element):
            return
        for cell, figure in zip(
            self.document.add_table(1, len(element)).rows[0].cells, element, strict=True
        ):
            number, whole = figure.findtext("b", "").strip(), words(figure)
            cell.paragraphs[0].style = self.document.styles["Key Figure"]
            cell.paragraphs[0].add_run(number)
            interval = figure.findtext("span", "")
            name = whole.removeprefix(number).removesuffix(interval).strip()
            for line in filter(None, [name, interval]):
                cell.add_paragraph(line, "Table Text")

    def _captioned_table(self, element: Element) -> None:
        table, most = (
            element.findall(".//table")[0],
            int(element.get("data-print-rows", _MOST_ROWS)),
        )
        self.document.add_paragraph(heading(element), "Caption")
        add_table(self.document, table, most)
        pieces = [
            piece for legend in by_class(element, "legend") for piece in _pieces(legend, set())
        ]
        if len(table.findall("tbody/tr")) > most:
            # This note replaces the screen's, which has a higher limit.
            capped = {words(note) for note in by_class(element, "capped")}
            pieces = [piece for piece in pieces if one_line(piece[0]).strip() not in capped]
            pieces.insert(
                0, (f"The first {most} rows are shown. All are in results.xlsx. ", {"bold"})
            )
        _write(self.document.add_paragraph(style="Legend"), pieces)

    def _figure(self, figure: Figure, title: str) -> None:
        self.document.add_paragraph(title, "Caption")
        # A picture cannot break across pages, so a tall figure becomes several.
        at_once = figure.columns * max(1, _TALLEST_PICTURE_PX // figure.height)
        for first in range(0, len(figure.panels), at_once):
            part = replace(figure, panels=figure.panels[first : first + at_once])
            paragraph = self.document.add_paragraph(style="Table Text")
            paragraph.alignment = WD_ALIGN_PARAGRAPH.CENTER
            png = BytesIO(figure_png(figure_svg(part), _DPI))
            picture = paragraph.add_run().add_picture(png)
            picture._inline.docPr.set("descr", title)
            # Without these, LibreOffice pushes the picture into the margin.
            picture._inline.attrib.update({"distL": "0", "distR": "0"})
        paragraph.paragraph_format.keep_with_next = True
        self.document.add_paragraph(figure.caption, "Legend")

    def _logo(self, uri: str) -> None:
        kind, is_carried, text = uri.partition(";base64,")
        if not is_carried:
            return
        content = b64decode(text)
        picture = Image.open(BytesIO(svg_to_png(content, 900) if "svg" in kind else content))
        png, (widest, tallest) = BytesIO(), _LOGO_INCHES
        picture.convert("RGBA").save(png, "PNG")
        self.document.add_picture(
            png, Inches(min(widest, tallest * picture.width / picture.height))
        )


def _style_of(element: Element, outer: str) -> str:
    if outer == "Verdict" or has_class(element, "verdict") or has_class(element, "correction"):
        return "Verdict"
    if has_class(element, "commentary"):
        return "Commentary"
    if any(has_class(element, name) for name in ("small", "legend", "byline", "facility")):
        return "Legend"
    return "Heading 3" if has_class(element, "label") else _HEADINGS.get(str(element.tag), outer)


def _switches(element: Element, outer: set[str]) -> set[str]:
    return outer | ({_FONT_SWITCHES[element.tag]} if element.tag in _FONT_SWITCHES else set())


def _pieces(element: Element, outer: set[str]) -> list[tuple[str, set[str]]]:
    """Return an element's stretches of text, each with the font's switches that are on in it."""
    if element.tag in _UNSEEN or has_class(element, "screen-only"):
        return []
    switches = _switches(element, outer)
    pieces = [("", {"break"}) if element.tag == "br" else (element.text or "", switches)]
    for child in element:
        pieces += [*_pieces(child, switches), (child.tail or "", switches)]
    link = element.get("href", "")
    if link.startswith("http") and link != words(element):
        pieces.append((f" ({link})", outer))
    elif element.get("download"):
        pieces.append((" (a sheet of results.xlsx)", outer))
    return pieces


def _write(paragraph: Paragraph, pieces: list[tuple[str, set[str]]]) -> None:
    after_space = True
    for text, switches in pieces:
        text = one_line(text).lstrip(" ") if after_space else one_line(text)
        if "break" in switches:
            paragraph.add_run().add_break()
        elif text:
            run, after_space = paragraph.add_run(text), text.endswith(" ")
            for switch in switches:
                setattr(run.font, switch, True)
    if after_space and paragraph.runs:
        paragraph.runs[-1].text = paragraph.runs[-1].text.rstrip(" ")
