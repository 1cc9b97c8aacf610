"""A panel's description, read back from what `figures/interactive.py` wrote into the page."""

import re
from dataclasses import replace
from html import unescape

import numpy as np

from reportgen.report.colours import Style
from reportgen.report.figures.description import (
    Axis,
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
from reportgen.report.figures.interactive import DOT_SCALE, LINE_SCALE, Json

NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def read_panel(plot: Json, title: str, gel: GelImage | None) -> Panel:
    layout = plot["layout"]
    marks = [_mark(trace, gel) for trace in plot["data"]]
    for note in layout["annotations"]:
        x, y, text = note["x"], note["y"], _words(note["text"])
        colour = note["font"]["color"]
        marks.append(
            PointLabels([x], [y], [text]) if note["showarrow"] else Note(x, y, text, colour)
        )
    return Panel(_axis(layout["xaxis"]), _axis(layout["yaxis"]), marks, title)


def _words(text: str) -> str:
    return NOT_IN_XML.sub(" ", unescape(text))


def _axis(axis: Json) -> Axis:
    (start, end), ticks = axis["range"], None
    if "tickvals" in axis:
        ticks = dict(zip(axis["tickvals"], map(_words, axis["ticktext"]), strict=True))
    return Axis(_words(axis["title"]["text"]), start, end, ticks)


def _mark(trace: Json, gel: GelImage | None) -> Mark:
    if trace["type"] == "heatmap":
        if gel and "gel" in trace["meta"]:
            return replace(gel, show_peaks=bool(trace["meta"]["peak"]))
        colours = [colour for _, colour in trace["colorscale"]]
        return Cells(np.array(trace["z"], float), (trace["zmin"], trace["zmax"]), colours, (), ())
    x, y = np.array(trace["x"], float), np.array(trace["y"], float)
    if trace["mode"] == "lines":
        line = trace["line"]
        return Line(x, y, line["color"], line["width"] / LINE_SCALE, line["dash"] != "solid")
    if trace["mode"] == "markers":
        dot = trace["marker"]
        return Dots(x, y, Style(dot["color"], dot["symbol"]), size=dot["size"] / DOT_SCALE)
    half = len(x) // 2
    return Band(x[:half], y[:half], y[half:][::-1], trace["fillcolor"], trace["opacity"])
