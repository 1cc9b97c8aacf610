"""Reads a run's report.html. The page holds every word, table and figure of the report."""

import json
import re
from base64 import b64decode
from collections import Counter
from dataclasses import dataclass
from io import BytesIO
from pathlib import Path

import numpy as np
from lxml import etree
from PIL import Image

from reportgen.report.colours import INK, Symbol
from reportgen.report.export.saved_plot import NOT_IN_XML, read_panel
from reportgen.report.figures.description import Figure, GelImage, KeyEntry

Element = etree._Element

_SYMBOLS: dict[str, Symbol] = {
    "●": "circle",
    "■": "square",
    "◆": "diamond",
    "▲": "triangle-up",
    "▼": "triangle-down",
}
_SCREEN_HEIGHT_SCALE = 1.35
_RESULTS_IN_ONE_PART = ("summary", "features", "classifier", "test")
"""The sections that answer the client, in a report that has no part for them."""


@dataclass(frozen=True)
class SavedPage:
    title: str
    author: str
    accent: str
    paper: str
    client_part: list[Element]
    """The masthead, the sections that answer the client, and the methods, numbered without gaps."""
    has_two_parts: bool
    figures: dict[str, Figure]
    """All of them, in order, by their element's id. A title starts with "Figure 3"."""


def read_page(path: Path) -> SavedPage:
    """Raises ValueError, LookupError or OSError if the file is not a report."""
    html = NOT_IN_XML.sub(" ", path.read_text("utf-8"))
    root = etree.fromstring(html, etree.HTMLParser(huge_tree=True, remove_comments=True))
    if root is None or (main := root.find(".//main")) is None:
        raise ValueError("it holds no report")
    sections = main.findall(".//section")
    client = [section for section in sections if has_class(section, "client")]
    chosen = client or [s for s in sections if s.get("id") in _RESULTS_IN_ONE_PART]
    chosen = chosen + [section for section in sections if section.get("id") == "methods"]
    style, gel = root.findtext(".//style", ""), _gel(root)
    author = root.find(".//meta[@name='author']")
    figures = {
        element.get("id", ""): _figure(element, gel)
        for element in main.iterfind(".//figure[@id]")
        if by_class(element, "panel")
    }
    _renumber(chosen)
    _point_to_the_full_report(chosen)
    return SavedPage(
        title=root.findtext(".//title", ""),
        author="" if author is None else author.get("content", ""),
        accent=_first(r"--accent: (#[0-9a-f]{6})", style, INK),
        paper=_first(r"size: (A4|Letter)", style, "A4"),
        client_part=[*reversed(list(sections[0].itersiblings(preceding=True))), *chosen],
        has_two_parts=bool(client),
        figures=figures,
    )


def _renumber(sections: list[Element]) -> None:
    """Count the sections, the tables and the figures anew. Only tables and figures have a word."""
    counts: Counter[str] = Counter()
    for number in (span for section in sections for span in by_class(section, "number")):
        kind = (number.text or "").rstrip("0123456789")
        counts[kind] += 1
        number.text = f"{kind}{counts[kind]}"


def _point_to_the_full_report(sections: list[Element]) -> None:
    """Turn "under Test calls" into "in the full report", as Word lacks that part."""
    present = {f"#{element.get('id')}" for section in sections for element in section.iter()}
    for link in (link for section in sections for link in section.iterfind(".//a[@href]")):
        address = link.get("href", "")
        if not address.startswith("#") or address in present or link.get("data-opens"):
            continue
        before, parent = link.getprevious(), link.getparent()
        holder, part = (parent, "text") if before is None else (before, "tail")
        lead_in, n = re.subn(r"\b(under|in)\s+(the\s+)?$", "in ", getattr(holder, part) or "")
        setattr(holder, part, lead_in)
        link.text = "the full report" if n else f"{words(link)} (in the full report)"
        del link[:]


def has_class(element: Element, name: str) -> bool:
    return name in element.get("class", "").split()


def by_class(element: Element, name: str) -> list[Element]:
    return [inner for inner in element.iterdescendants() if has_class(inner, name)]


def words(element: Element) -> str:
    return one_line("".join(map(str, element.itertext()))).strip()


def heading(block: Element) -> str:
    """Of a table or a figure, such as "Table 3. Candidate markers"."""
    return re.sub(r"^(\w+ \d+) ", r"\1. ", words(by_class(block, "caption")[0]))


def one_line(text: str) -> str:
    """Join white space as a browser does, which leaves no-break spaces alone."""
    return re.sub("[ \t\r\n]+", " ", text)


def _first(pattern: str, text: str, otherwise: str) -> str:
    return found[1] if (found := re.search(pattern, text)) else otherwise


def _gel(root: Element) -> GelImage | None:
    if not (text := root.findtext(".//script[@id='gel-data']")):
        return None
    data = json.loads(text)
    pixels = np.asarray(Image.open(BytesIO(b64decode(data["picture"].partition(",")[2]))))
    return GelImage(np.array(data["mz"]), pixels, data["names"], show_peaks=False)


def _key_entry(span: Element) -> KeyEntry:
    sign = span[0]
    colour, label = sign.get("style", "").partition(":")[2], one_line(sign.tail or "")
    if sign.text:
        return KeyEntry(label, colour, _SYMBOLS[sign.text])
    return KeyEntry(label, colour, "dashed" if has_class(sign, "dashed") else "line")


def _figure(element: Element, gel: GelImage | None) -> Figure:
    size = by_class(element, "panels")[0].get("style", "")
    return Figure(
        id=element.get("id", "").removeprefix("figure-"),
        title=heading(element),
        caption=words(by_class(element, "legend")[0]),
        panels=[
            read_panel(json.loads(panel.findtext("script", "")), panel.findtext("p", ""), gel)
            for panel in by_class(element, "panel")
        ],
        key=[_key_entry(span) for key in by_class(element, "key") for span in key.findall("span")],
        columns=int(_first(r"--columns:(\d+)", size, "1")),
        height=round(int(_first(r"--height:(\d+)", size, "270")) / _SCREEN_HEIGHT_SCALE),
    )
