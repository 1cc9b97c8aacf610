"""Panels that several sections draw."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from reportgen.arrays import Floats
from reportgen.report.colours import GREY, INK, PALE, Style
from reportgen.report.figures.description import Axis, Band, Dots, Line, Mark, Note, Panel
from reportgen.report.figures.scales import Scale

NOT_GIVEN, UNGROUPED = Style(PALE), Style("#30475e")


def points_by(
    x: ArrayLike,
    y: ArrayLike,
    kinds: Sequence[str | None],
    styles: Mapping[str, Style],
    names: Sequence[str],
) -> list[Mark]:
    """Points in the style of their kind. Those of no known kind are grey, and lie beneath."""
    xs, ys = np.asarray(x, float), np.asarray(y, float)
    size = 6 if len(xs) <= 100 else 4.5 if len(xs) <= 600 else 3
    members: dict[Style, list[int]] = {NOT_GIVEN: []}
    for i, kind in enumerate(kinds):
        members.setdefault(styles.get(kind or "", NOT_GIVEN), []).append(i)
    return [
        Dots(xs[rows], ys[rows], style, [names[i] for i in rows], size)
        for style, rows in members.items()
        if rows
    ]


def level(y: float, across: Axis, colour: str = GREY) -> Line:
    """A dashed horizontal line."""
    return Line([across.start, across.end], [y, y], colour, 0.8, dashed=True)


def upright(x: float, along: Axis, colour: str = GREY) -> Line:
    """A dashed vertical line."""
    return Line([x, x], [along.start, along.end], colour, 0.8, dashed=True)


def ranking(
    names: Sequence[str],
    values: Sequence[float],
    intervals: Sequence[tuple[float, float]],
    axis: Axis,
    chance: float,
    styles: Sequence[Style] = (),
) -> Panel:
    """A dot and its interval for each name, beside a line at chance."""
    rows, places = Axis.rows(names), np.arange(len(names))
    low, high = np.array(intervals, float).reshape(-1, 2).T
    marks: list[Mark] = [upright(chance, rows), Line.segments((low, high), (places, places), GREY)]
    chosen = list(styles) or [Style(INK)] * len(names)
    for style in dict.fromkeys(chosen):
        mine = [i for i, other in enumerate(chosen) if other == style]
        labels = [f"{names[i]}: {values[i]:.1%}" for i in mine]
        marks.append(Dots([values[i] for i in mine], mine, style, labels, 7))
    return Panel(axis, rows, marks)


def height_for(rows: int) -> int:
    """The height of a panel with this many named rows."""
    return 44 + rows * (18 if rows <= 10 else 12)


def curve(x: ArrayLike, y: ArrayLike, style: Style, dashed: bool = False) -> list[Mark]:
    """A line through a few measured points."""
    return [Line(x, y, style.colour, dashed=dashed), Dots(x, y, style, size=5)]


def strips(
    values: ArrayLike,
    kinds: Sequence[str],
    styles: Mapping[str, Style],
    names: Sequence[str],
    axis: Axis,
    title: str = "",
) -> Panel:
    """A row of points for each kind, spread a little so that equal values show."""
    row = {kind: i for i, kind in enumerate(styles)}
    # Steps of the golden ratio fill the strip evenly, with no random numbers.
    spread = 0.5 * (np.arange(len(kinds)) * 0.618034 % 1 - 0.5)
    places = np.array([row[kind] for kind in kinds]) + spread
    return Panel(
        axis, Axis.rows(list(styles)), points_by(values, places, kinds, styles, names), title
    )


def dot_plot(
    values: Floats,
    kinds: Sequence[str],
    styles: Mapping[str, Style],
    names: Sequence[str],
    scale: Scale,
    title: str = "",
) -> Panel:
    """Strips of points, with a bar at each median. NaN is "not detected", and counts lowest."""
    panel = strips(scale.place(values), kinds, styles, names, scale.axis, title)
    members = {row: np.array(kinds) == kind for row, kind in enumerate(styles) if kind in kinds}
    ranked = np.where(np.isnan(values), -np.inf, values)
    medians = np.array([np.median(ranked[own]) for own in members.values()])
    at, rows = scale.place(np.where(np.isinf(medians), np.nan, medians)), np.array([*members])
    bars = Line.segments((at, at), (rows - 0.4, rows + 0.4), INK, 1.6)
    return replace(panel, marks=[*panel.marks, bars])


def scatter(
    x: ArrayLike,
    y: ArrayLike,
    names: Sequence[str],
    x_axis: Axis,
    y_axis: Axis,
    title: str = "",
    diagonal: bool = False,
) -> Panel:
    """A point for each name. `diagonal` adds the dashed line on which y equals x."""
    marks = points_by(x, y, [""] * len(names), {"": UNGROUPED}, names)
    if diagonal:
        ends = [max(x_axis.start, y_axis.start), min(x_axis.end, y_axis.end)]
        marks.insert(0, Line(ends, ends, GREY, 0.8, dashed=True))
    return Panel(x_axis, y_axis, marks, title)


def steps(
    x: ArrayLike,
    y: ArrayLike,
    style: Style,
    band: tuple[ArrayLike, ArrayLike] | None = None,
    name: str = "",
) -> list[Mark]:
    """A curve that keeps each y until the next x, as Kaplan-Meier's does, over its band."""
    across = np.repeat(x, 2)[1:]
    up, *limits = (np.repeat(values, 2)[:-1] for values in (y, *(band or ())))
    beneath = [Band(across, limits[0], limits[1], style.colour, 0.14)] if limits else []
    return [*beneath, Line(across, up, style.colour, 1.5, name=name)]


def with_counts_below(
    panel: Panel, at: Sequence[float], counts: Mapping[str, Sequence[int]], heading: str
) -> Panel:
    """Add a row of counts for each name, such as the numbers at risk, under a `percent` axis."""
    rows = {-0.14 - 0.09 * n: name for n, name in enumerate([heading, *counts])}
    notes = [
        Note(x, y, f"{n:,}")
        for y, name in list(rows.items())[1:]
        for x, n in zip(at, counts[name], strict=True)
    ]
    y_axis = replace(panel.y, start=min(rows) - 0.06, ticks={**(panel.y.ticks or {}), **rows})
    rule = Line([panel.x.start, panel.x.end], [-0.06, -0.06], PALE, 0.7)
    return replace(panel, y=y_axis, marks=[*panel.marks, rule, *notes])
