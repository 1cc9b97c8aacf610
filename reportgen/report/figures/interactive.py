"""A panel for the screen, as the plain JSON that plotly.js takes."""

import html
import math
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from reportgen.report.colours import GREY, INK, PEAK_GREEN
from reportgen.report.figures import raster
from reportgen.report.figures.description import (
    Axis,
    Band,
    Cells,
    Dots,
    Figure,
    GelImage,
    Line,
    Mark,
    Note,
    Panel,
    PointLabels,
)
from reportgen.report.figures.frame import TEXT_WIDTH_PX, Frame
from reportgen.report.figures.geometry import thin, ticks
from reportgen.report.figures.labels import PlacedLabel

Json = dict[str, Any]
_POINTS_PER_FIGURE = 30_000
_PHONE_PX = 270
"""The panel on paper that has as much room for words as one on a phone."""
LINE_SCALE, DOT_SCALE, _WORD_SCALE = 1.2, 1.25, 1.25
"""How much larger these are on the screen than on paper."""


def plot(panel: Panel, figure: Figure) -> Json:
    points = max(_POINTS_PER_FIGURE // len(figure.panels), 4000)
    labels, on_a_phone = (
        [_point_label(*label) for label in Frame.of(panel, width, figure.height).point_labels]
        for width in (TEXT_WIDTH_PX // figure.columns, _PHONE_PX)
    )
    notes = [_note(mark) for mark in panel.marks if isinstance(mark, Note)]
    lines = sum(isinstance(mark, Line) and np.size(mark.x) > 1000 for mark in panel.marks)
    columns = points // (2 * max(1, lines))
    lines_shown = {"showline": panel.x.ticks != {} or panel.y.ticks != {}}
    layout = {
        "xaxis": _axis(panel.x) | lines_shown,
        "yaxis": _axis(panel.y) | lines_shown,
        "annotations": notes + labels,
    }
    drawn = [mark for mark in panel.marks if not isinstance(mark, Note | PointLabels)]
    traces = [_trace(mark, columns) for mark in drawn]
    return {"data": traces, "layout": layout, "phoneLabels": labels and notes + on_a_phone}


def gel_data(gel: GelImage) -> Json:
    """What figures.js needs to draw the gel anew at each zoom."""
    return {
        "picture": raster.png_uri(gel.pixels),
        "mz": _numbers(gel.mz, 7),
        "names": list(gel.row_names),
    }


def _text(words: str) -> str:
    # Plotly reads tags and entities in every label.
    return html.escape(words, quote=False)


def _numbers(values: ArrayLike, digits: int) -> list[float | None]:
    flat = np.ravel(np.asarray(values, float)).tolist()
    return [float(f"{value:.{digits}g}") if math.isfinite(value) else None for value in flat]


def _axis(axis: Axis) -> Json:
    described: Json = {
        "title": {"text": _text(axis.title), "standoff": 6, "font": {"size": 12}},
        "type": "linear",
        "range": [axis.start, axis.end],
        "exponentformat": "none",
        "automargin": True,
        "showgrid": False,
        "zeroline": False,
        "linecolor": GREY,
        "tickcolor": GREY,
        "ticks": "outside",
        "ticklen": 4,
    }
    if axis.ticks is None:
        return described | {"tickformat": "~f"}
    named = ticks(axis, len(axis.ticks))
    labels = [_text(label) for label in named.values()]
    return described | {
        "tickmode": "array",
        "tickvals": _numbers(list(named), 7),
        "ticktext": labels,
    }


def _note(note: Note) -> Json:
    place = {"x": float(note.x), "y": float(note.y), "showarrow": False}
    return place | {"text": _text(note.text), "font": {"color": note.colour, "size": 11}}


def _point_label(x: float, y: float, text: str, label: PlacedLabel) -> Json:
    """The place is the one found for paper; figures.js hides what collides after a zoom."""
    across, down = np.round(_WORD_SCALE * np.subtract(label.centre, label.point), 1).tolist()
    arrow = {"arrowhead": 0, "arrowwidth": 0.7, "arrowcolor": GREY, "standoff": 3, "borderpad": 0}
    return _note(Note(x, y, text)) | arrow | {"showarrow": True, "ax": across, "ay": down}


def _scatter(x: ArrayLike, y: ArrayLike, **more: Any) -> Json:
    return {
        "type": "scatter",
        "x": _numbers(x, 7),
        "y": _numbers(y, 4 if np.size(y) > 1000 else 6),
        **more,
    }


def _trace(mark: Mark, columns: int) -> Json:
    match mark:
        case Line():
            dash = "4px,3px" if mark.dashed else "solid"
            return _scatter(
                *thin(mark.x, mark.y, columns),
                mode="lines",
                line={"color": mark.colour, "width": LINE_SCALE * mark.width, "dash": dash},
                text=_text(mark.name),
                hoverinfo="x+y+text" if mark.name else "skip",
            )
        case Band():
            fill: Json = {"fill": "toself", "fillcolor": mark.colour, "opacity": mark.opacity}
            return _scatter(*mark.outline(), mode="none", hoverinfo="skip", **fill)
        case Dots():
            style = mark.style
            return _scatter(
                mark.x,
                mark.y,
                mode="markers",
                marker={
                    "color": style.colour,
                    "symbol": style.symbol,
                    "size": DOT_SCALE * mark.size,
                },
                opacity=0.85,
                text=[_text(name) for name in mark.names],
                hoverinfo="text" if len(mark.names) else "x+y",
            )
        case Cells():
            return _cells(mark)
        case GelImage():
            return _gel(mark)
    raise TypeError(mark)


def _heat_map(limits: tuple[float, float], scale: list[tuple[float, str]]) -> Json:
    low, high = map(float, limits)
    return {"type": "heatmap", "zmin": low, "zmax": high, "colorscale": scale, "showscale": False}


def _cells(cells: Cells) -> Json:
    stops = np.linspace(0, 1, len(cells.colours)).tolist()
    return _heat_map(cells.limits, list(zip(stops, cells.colours, strict=True))) | {
        "z": [_numbers(row, 3) for row in cells.values],
        "hovertemplate": "%{text}<br>%{z}<extra></extra>",
        "meta": {
            "rows": [_text(name) for name in cells.row_names],
            "columns": [_text(name) for name in cells.column_names],
        },
    }


def _gel(gel: GelImage) -> Json:
    peak = raster.DARKEST + 1
    scale = [(0.0, "#ffffff"), (raster.DARKEST / peak, "#000000"), (1.0, PEAK_GREEN)]
    return _heat_map((0, peak), scale) | {
        "hovertemplate": "%{text}<br>m/z %{x:.1f}<extra></extra>",
        "hoverlabel": {"bgcolor": INK},
        "meta": {"gel": True, "peak": peak if gel.show_peaks else None},
    }
