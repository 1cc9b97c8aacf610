"""A whole figure as a file of its own, with its key and its words, for a paper or a slide."""

from collections.abc import Iterable, Sequence
from io import BytesIO
from unicodedata import category

import numpy as np
from markupsafe import escape
from PIL import Image

from reportgen.findings import listing
from reportgen.report.colours import INK, Style
from reportgen.report.figures import static
from reportgen.report.figures.description import Figure, KeyEntry
from reportgen.report.figures.frame import FONT_PX, LINE_PX, TEXT_WIDTH_PX, Frame
from reportgen.report.figures.raster import svg_to_png
from reportgen.report.lettering import width_em

WIDTH_INCHES = TEXT_WIDTH_PX / 96
_FONTS = "Arial, Helvetica, 'Liberation Sans', 'Noto Sans', 'DejaVu Sans', sans-serif"
_DETAIL = 3
"""How much finer than in the PDF the long lines and the gels are."""
_SIGN_PX = 18
_IN_NO_FONT = "\u0378"


def figure_svg(figure: Figure) -> bytes:
    width, panels = TEXT_WIDTH_PX // figure.columns, []
    whole = TEXT_WIDTH_PX - figure.spare_columns * width
    key, top = _key(figure.key, whole)
    for n, panel in enumerate(figure.panels):
        row, column = divmod(n, figure.columns)
        drawing = static.draw(panel, width, figure.height, _DETAIL)
        panels.append(
            f'<g transform="translate({column * width} {top + row * figure.height})">'
            f'<g fill="none" stroke-linejoin="round">{drawing.shapes}</g>'
            f"{''.join(map(_text, drawing.labels))}</g>"
        )
    height = top + figure.height * -(-len(figure.panels) // figure.columns)
    # Older drawing programs know a picture's address only as xlink:href.
    body = "".join(panels).replace(' href="data:', ' xlink:href="data:')
    return (
        '<svg xmlns="http://www.w3.org/2000/svg" xmlns:xlink="http://www.w3.org/1999/xlink" '
        f'width="{whole}" height="{height}" viewBox="0 0 {whole} {height}" '
        f'font-family="{_FONTS}" font-size="{FONT_PX}" fill="{INK}">'
        f"<title>{escape(figure.title)}</title><desc>{escape(figure.caption)}</desc>"
        f'<rect width="100%" height="100%" fill="#fff"/>{key}{body}</svg>'
    ).encode()


def figure_png(svg: bytes, dpi: int) -> bytes:
    # Some fonts have no minus sign. resvg then sets the label in another font, or leaves a box.
    svg = svg.replace("−".encode(), "–".encode())
    picture = Image.open(BytesIO(svg_to_png(svg, zoom=dpi / 96)))
    buffer = BytesIO()
    picture.convert("RGB").save(buffer, "PNG", dpi=(dpi, dpi), compress_level=3)
    return buffer.getvalue()


def font_warning(figures: Iterable[Figure]) -> str | None:
    """Name the letters that the figures' PNGs lack, because no font here has them."""
    words = ""
    for figure in figures:
        words += "".join(entry.label for entry in figure.key)
        for panel in figure.panels:
            frame = Frame.of(panel, TEXT_WIDTH_PX // figure.columns, figure.height)
            words += "".join(label.text for label in static.letterings(frame))
    letters = sorted(letter for letter in set(words) if category(letter)[0] in "LNPS")
    # resvg does not say what it could not draw. Such a letter looks like one that no font has.
    rows = [_IN_NO_FONT, *letters]
    svg = (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="32" height="{32 * len(rows)}" '
        f'font-family="{_FONTS}" font-size="16">'
        + "".join(f'<text y="{32 * n + 22}">{escape(text)}</text>' for n, text in enumerate(rows))
        + "</svg>"
    )
    blank, *drawn = np.split(np.array(Image.open(BytesIO(svg_to_png(svg.encode(), 32)))), len(rows))
    missing = [letter for letter, ink in zip(letters, drawn, strict=True) if (ink == blank).all()]
    if not missing:
        return None
    return (
        f"No font on this machine has {listing(missing, 8)}, so the PNG files and the figures in "
        "report.docx lack them. The SVG files are whole. Install a font that has them (on Debian, "
        "fonts-noto-core or fonts-noto-cjk), then export again."
    )


def _text(label: static.Lettering) -> str:
    share, anchor = {"title": (0, "start"), "right": (1, "end")}.get(label.kind, (0.5, "middle"))
    x, middle = label.left + share * label.width, label.top + LINE_PX / 2
    more = {
        "title": ' font-weight="bold"',
        "upright": f' transform="rotate(-90 {x:.1f} {middle:.1f})"',
    }.get(label.kind, "")
    more += f' fill="{escape(label.colour)}"' if label.colour else ""
    return (
        f'<text x="{x:.1f}" y="{middle + 0.35 * FONT_PX:.1f}" text-anchor="{anchor}"{more}>'
        f"{escape(label.text)}</text>"
    )


def _key(entries: Sequence[KeyEntry], room: int) -> tuple[str, int]:
    """Return the key, set in as many lines as it needs, and its height."""
    parts, left, top = [], 4.0, 2
    for entry in entries:
        width = _SIGN_PX + FONT_PX * width_em(entry.label) + 6
        if left + width > room:
            left, top = 4, top + LINE_PX
        middle = top + LINE_PX / 2
        if entry.shape == "line" or entry.shape == "dashed":
            dashes = ' stroke-dasharray="4 3"' if entry.shape == "dashed" else ""
            stroke = f'stroke="{entry.colour}" stroke-width="1.5"{dashes}'
            parts.append(f'<path d="M{left:.1f} {middle}h{_SIGN_PX - 4}" {stroke}/>')
        else:
            place = np.array([[left + _SIGN_PX - 8, middle]])
            parts.append(static.symbols(place, Style(entry.colour, entry.shape), 6))
        baseline = middle + 0.35 * FONT_PX
        parts.append(
            f'<text x="{left + _SIGN_PX:.1f}" y="{baseline:.1f}">{escape(entry.label)}</text>'
        )
        left += width
    return "".join(parts), top + LINE_PX + 2 if entries else 0
