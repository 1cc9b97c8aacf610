"""Panels that several sections draw."""

from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import ArrayLike

from reportgen.report.colours import GREY, INK, PALE, Style
from reportgen.report.figures.description import Axis, Dots, Line, Mark, Panel

NOT_GIVEN = Style(PALE)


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
