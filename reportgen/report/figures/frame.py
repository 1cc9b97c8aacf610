"""Where a panel's axes, ticks and point labels lie, at a given size."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from reportgen.arrays import Floats
from reportgen.report.figures.description import Dots, Panel, PointLabels
from reportgen.report.figures.geometry import ticks
from reportgen.report.figures.labels import PlacedLabel, place_labels
from reportgen.report.lettering import width_em

TEXT_WIDTH_PX = 657
"""Of a printed page, which the panels of a figure share."""
FONT_PX = 9
LINE_PX = 12


@dataclass(frozen=True)
class Frame:
    """The area inside the axes, in pixels from the panel's top left corner."""

    panel: Panel
    left: float
    top: float
    right: float
    bottom: float
    x_ticks: Mapping[float, str]
    y_ticks: Mapping[float, str]

    @classmethod
    def of(cls, panel: Panel, width: int, height: int) -> Self:
        y_ticks = ticks(panel.y, max(3, height // 40))
        widest = max(map(width_em, y_ticks.values()), default=0)
        # A floor on the margin lines up the axes of panels that stand one above another.
        left = FONT_PX * max(widest, 3 if width > 300 else 2) + (21 if panel.y.title else 7)
        bottom = height - (19 if panel.x.ticks != {} else 5) - (LINE_PX if panel.x.title else 0)
        right = width - 14
        x_ticks = ticks(panel.x, max(3, int(right - left) // 65))
        return cls(panel, left, 19 if panel.title else 6, right, bottom, x_ticks, y_ticks)

    def x(self, values: ArrayLike) -> Floats:
        axis = self.panel.x
        share: Floats = (np.asarray(values, float) - axis.start) / (axis.end - axis.start)
        return self.left + np.minimum(np.maximum(share, 0), 1) * (self.right - self.left)

    def y(self, values: ArrayLike) -> Floats:
        axis = self.panel.y
        share: Floats = (np.asarray(values, float) - axis.start) / (axis.end - axis.start)
        return self.bottom - np.minimum(np.maximum(share, 0), 1) * (self.bottom - self.top)

    def pixels(self, mark: Dots | PointLabels) -> Floats:
        return np.column_stack([self.x(mark.x), self.y(mark.y)])

    @cached_property
    def point_labels(self) -> list[tuple[float, float, str, PlacedLabel]]:
        """The x, y, text and place of each label that has room."""
        marks = [mark for mark in self.panel.marks if isinstance(mark, PointLabels)]
        if not marks:
            return []
        x, y = (np.concatenate([np.ravel(getattr(m, axis)) for m in marks]) for axis in "xy")
        texts = [text for mark in marks for text in mark.texts]
        points = self.pixels(PointLabels(x, y, texts))
        dots = [self.pixels(mark) for mark in self.panel.marks if isinstance(mark, Dots)]
        area = (self.left + 1, self.top - 2, self.right + 8, self.bottom - 1)
        placed = place_labels(points, texts, np.vstack([points, *dots]), area, FONT_PX)
        return [(x[each.index], y[each.index], texts[each.index], each) for each in placed]
