"""A panel for print: its marks as one SVG, and its words as labels to lay over that.

WeasyPrint sets SVG text letter by letter, which breaks Arabic and Indic scripts and splits words
for search, so the words are HTML. Its cost is per element, so each mark is a single path.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

import numpy as np

from reportgen.arrays import Floats
from reportgen.report.colours import GREY, Style
from reportgen.report.figures import raster
from reportgen.report.figures.description import (
    Band,
    Cells,
    Dots,
    GelImage,
    Line,
    Mark,
    Note,
    Panel,
    PointLabels,
)
from reportgen.report.figures.frame import FONT_PX, LINE_PX, Frame
from reportgen.report.figures.geometry import thin
from reportgen.report.lettering import fit

_TICK_PX = 3
_MOST_DOTS = 1000
_CORNERS = {
    "diamond": ((0, -0.65), (0.65, 0), (0, 0.65), (-0.65, 0)),
    "triangle-up": ((0, -0.65), (0.6, 0.45), (-0.6, 0.45)),
    "triangle-down": ((0, 0.65), (0.6, -0.45), (-0.6, -0.45)),
}


@dataclass(frozen=True)
class Lettering:
    text: str
    left: float
    top: float
    width: float
    kind: Literal["centred", "right", "upright", "title"] = "centred"
    colour: str = ""


@dataclass(frozen=True)
class Drawing:
    shapes: str
    """SVG elements."""
    labels: list[Lettering]
    width: int
    height: int

    @property
    def svg(self) -> str:
        return (
            f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {self.width} {self.height}" '
            f'fill="none" stroke-linejoin="round">{self.shapes}</svg>'
        )

    @property
    def uri(self) -> str:
        return raster.data_uri(self.svg.encode(), "image/svg+xml")


def draw(panel: Panel, width: int, height: int, detail: int = 1) -> Drawing:
    """`detail` multiplies the points of long lines, the columns of a gel and the crowded dots."""
    frame = Frame.of(panel, width, height)
    pointers = "".join(
        "M{:.1f} {:.1f}L{:.1f} {:.1f}".format(*label.point, *label.nearest)
        for *_, label in frame.point_labels
    )
    shapes = f'<path d="{pointers}" stroke="{GREY}" stroke-width=".5"/>' if pointers else ""
    shapes += "".join(_mark(mark, frame, detail) for mark in panel.marks) + _axes(frame)
    return Drawing(shapes, list(letterings(frame)), width, height)


def _axes(frame: Frame) -> str:
    x_ticks, y_ticks = frame.x_ticks, frame.y_ticks
    path = (
        f"M{frame.left:.1f} {frame.top}V{frame.bottom}H{frame.right}" if x_ticks or y_ticks else ""
    )
    path += "".join(f"M{x:.1f} {frame.bottom}v{_TICK_PX}" for x in frame.x(list(x_ticks)))
    path += "".join(f"M{frame.left:.1f} {y:.1f}h-{_TICK_PX}" for y in frame.y(list(y_ticks)))
    return f'<path d="{path}" stroke="{GREY}" stroke-width=".7"/>'


def letterings(frame: Frame) -> Iterator[Lettering]:
    x_ticks, y_ticks = frame.x_ticks, frame.y_ticks
    panel, across, down = frame.panel, frame.right - frame.left, frame.bottom - frame.top
    if panel.title:
        room = across + 12
        yield Lettering(fit(panel.title, room / FONT_PX / 1.1), frame.left, 3, room, "title")
    if panel.y.title:
        middle = frame.top + down / 2
        yield Lettering(panel.y.title, 6 - 150, middle - LINE_PX / 2, 300, "upright")
    for value, text in y_ticks.items():
        yield Lettering(text, 0, float(frame.y(value)) - LINE_PX / 2, frame.left - 5, "right")
    for value, text in x_ticks.items():
        yield Lettering(text, float(frame.x(value)) - 100, frame.bottom + 4, 200)
    if panel.x.title:
        yield Lettering(
            panel.x.title,
            frame.left - 50,
            frame.bottom + 4 + (LINE_PX if x_ticks else 0),
            across + 100,
        )
    for note in panel.marks:
        if isinstance(note, Note):
            x, y = float(frame.x(note.x)), float(frame.y(note.y))
            yield Lettering(note.text, x - 100, y - LINE_PX / 2, 200, colour=note.colour)
    for *_, text, label in frame.point_labels:
        x, y = label.centre
        yield Lettering(text, x - 100, y - LINE_PX / 2, 200)


def _mark(mark: Mark, frame: Frame, detail: int) -> str:
    match mark:
        case Line():
            path = _path(frame, *thin(mark.x, mark.y, detail * int(frame.right - frame.left)))
            dashes = ' stroke-dasharray="4 3"' if mark.dashed else ""
            return f'<path d="{path}" stroke="{mark.colour}" stroke-width="{mark.width}"{dashes}/>'
        case Band():
            path = _path(frame, *mark.outline())
            return f'<path d="{path}z" fill="{mark.colour}" fill-opacity="{mark.opacity}"/>'
        case Dots():
            return symbols(_visible(frame.pixels(mark), mark.size / detail), mark.style, mark.size)
        case Cells():
            rows, columns = mark.values.shape
            return _picture(raster.cells_picture(mark), frame, (-0.5, columns - 0.5), rows)
        case GelImage():
            ends = (mark.mz[0], mark.mz[-1])
            return _picture(raster.gel_picture(mark, detail), frame, ends, len(mark.pixels))
        case Note() | PointLabels():
            return ""


def _path(frame: Frame, x: Floats, y: Floats) -> str:
    drawn = np.isfinite(x) & np.isfinite(y)
    pens = np.where(np.r_[False, drawn[:-1]], "L", "M")[drawn]
    steps = zip(pens, frame.x(x[drawn]).tolist(), frame.y(y[drawn]).tolist(), strict=True)
    return "".join(f"{pen}{left:.1f} {top:.1f}" for pen, left, top in steps)


def _visible(places: Floats, cell_px: float) -> Floats:
    """Of very many dots, keep one in each cell: the others would lie beneath it."""
    if len(places) <= _MOST_DOTS:
        return places
    return places[np.unique(places // cell_px, axis=0, return_index=True)[1]]


def symbols(places: Floats, style: Style, size: float) -> str:
    """Draw the style's symbol at each row of x and y."""
    places = np.unique(places[np.isfinite(places).all(axis=1)].round(1), axis=0)
    colour, symbol = style.colour, style.symbol
    if symbol in _CORNERS:
        outlines = places[:, None] + size * np.array(_CORNERS[symbol])
        path = "".join(
            "M" + "L".join(f"{x:.1f} {y:.1f}" for x, y in outline) + "z"
            for outline in outlines.tolist()
        )
        return f'<path d="{path}" fill="{colour}" fill-opacity=".85"/>'
    # A stroke of no length is just its cap: the cheapest dot or square.
    path = "".join(f"M{x} {y}h.01" for x, y in places.tolist())
    cap, size = ("round", size) if symbol == "circle" else ("square", 0.88 * size)
    return (
        f'<path d="{path}" stroke="{colour}" stroke-opacity=".85" stroke-width="{size:.1f}" '
        f'stroke-linecap="{cap}"/>'
    )


def _picture(pixels: raster.Pixels, frame: Frame, ends: tuple[float, float], rows: int) -> str:
    (left, right), (top, bottom) = frame.x(ends), frame.y([-0.5, rows - 0.5])
    return (
        f'<image x="{left:.1f}" y="{top:.1f}" width="{right - left:.1f}" '
        f'height="{bottom - top:.1f}" preserveAspectRatio="none" image-rendering="optimizeSpeed" '
        f'href="{raster.png_uri(pixels)}"/>'
    )
