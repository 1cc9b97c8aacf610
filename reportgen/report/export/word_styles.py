"""An empty Word document with the report's look: its paper, styles and footer."""

from datetime import UTC, datetime

import docx
from docx.document import Document
from docx.enum.style import WD_STYLE_TYPE
from docx.oxml import OxmlElement
from docx.oxml.ns import qn
from docx.shared import Inches, Mm, Pt, RGBColor

from reportgen.report.colours import INK, rgb
from reportgen.report.export.saved_page import Element, SavedPage
from reportgen.report.figures.standalone import WIDTH_INCHES
from reportgen.report.formats import shorten

_PAPER_MM = {"A4": (210, 297), "Letter": (215.9, 279.4)}
_QUIET = "#565e68"
_MOST_PROPERTY_LETTERS = 255


def tag(name: str, /, **attributes: str) -> Element:
    """For what python-docx has no call."""
    return OxmlElement(f"w:{name}", {qn(f"w:{key}"): value for key, value in attributes.items()})


def new_document(page: SavedPage) -> Document:
    document = docx.Document()
    about = document.core_properties
    about.title = shorten(page.title, _MOST_PROPERTY_LETTERS)
    about.author = about.last_modified_by = shorten(page.author, _MOST_PROPERTY_LETTERS)
    about.comments, about.created, about.modified = "", datetime.now(UTC), datetime.now(UTC)
    _add_styles(document, page.accent)

    section = document.sections[0]
    width, height = map(Mm, _PAPER_MM[page.paper])
    section.page_width, section.page_height = width, height
    section.left_margin = section.right_margin = Mm((width.mm - Inches(WIDTH_INCHES).mm) / 2)
    section.top_margin = section.bottom_margin = Mm(20)
    footer = section.footer.paragraphs[0]
    footer.add_run(f"{shorten(page.title, 70)} · For research use only · Page ")
    page_number = tag("fldSimple", instr="PAGE")
    page_number.append(footer.add_run("1")._r)
    footer._p.append(page_number)
    return document


def _add_styles(document: Document, accent: str) -> None:
    # Points of size, of space before and of space after; colour; bold.
    looks = {
        "Normal": (10.5, 0, 6, INK, False),
        "Title": (21, 6, 4, accent, True),
        "Heading 1": (15, 18, 6, accent, True),
        "Heading 2": (11.5, 12, 3, INK, True),
        "Heading 3": (10.5, 8, 2, INK, True),
        "Contents Heading": (11.5, 12, 3, INK, True),
        "toc 1": (10.5, 0, 1, INK, False),
        "Caption": (9.5, 10, 3, INK, True),
        "Footer": (8, 0, 0, _QUIET, False),
        "Legend": (8.5, 3, 10, _QUIET, False),
        "Table Text": (8.5, 1.5, 1.5, INK, False),
        "Key Figure": (18, 4, 0, INK, True),
        "Commentary": (10.5, 0, 6, INK, False),
        "Verdict": (10.5, 0, 6, INK, False),
    }
    for name, (size, before, after, colour, bold) in looks.items():
        if name not in document.styles:
            added = document.styles.add_style(name, WD_STYLE_TYPE.PARAGRAPH)
            added.base_style = document.styles["Normal"]
        style = document.styles[name]
        # Without this, the theme's font and colour would win over ours.
        for inherited in style.element.xpath("w:rPr | w:pPr/w:pBdr"):
            inherited.getparent().remove(inherited)
        if name == "Verdict":
            style.element.get_or_add_pPr().append(tag("shd", val="clear", fill="F3F5F7"))
        font, spacing = style.font, style.paragraph_format
        font.name, font.size, font.bold = "Calibri", Pt(size), bold
        font.color.rgb = RGBColor(*rgb(colour))
        spacing.space_before, spacing.space_after, spacing.line_spacing = (
            Pt(before),
            Pt(after),
            1.05,
        )
    document.styles["Commentary"].paragraph_format.left_indent = Mm(6)
    document.styles["Caption"].paragraph_format.keep_with_next = True
    document.styles["Contents Heading"].paragraph_format.page_break_before = True
