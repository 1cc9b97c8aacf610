"""Ways to read a written report."""

from functools import cache

import lxml.html
from pypdf import PdfReader


def page(folder):
    file = folder / "report.html"
    return _parsed(file, file.stat().st_mtime_ns)


@cache
def _parsed(file, _written_at):
    parser = lxml.html.HTMLParser(huge_tree=True)
    root = lxml.html.parse(file, parser).getroot()
    for hidden in root.xpath("//script | //style"):
        hidden.drop_tree()
    return root


def squeezed(text):
    return " ".join(text.split())


def words(folder, element_id=None):
    root = page(folder)
    return squeezed((root.get_element_by_id(element_id) if element_id else root).text_content())


def rows(folder, table_id):
    table = page(folder).get_element_by_id(f"table-{table_id}")
    return [[squeezed(cell.text_content()) for cell in row] for row in table.xpath(".//tbody/tr")]


def pdf_pages(folder):
    return [squeezed(sheet.extract_text()) for sheet in PdfReader(folder / "report.pdf").pages]
