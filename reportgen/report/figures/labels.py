"""Finds a place beside each labelled point, where its words cover nothing else."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from reportgen.arrays import Floats
from reportgen.report.lettering import width_em

Box = tuple[float, float, float, float]
"""Left, top, right and bottom, in pixels."""

_DOT_RADIUS_PX = 3.5
_GAPS_PX = (4.5, 12, 22, 34)
_DIRECTIONS = ((1, 0), (-1, 0), (0, -1), (1, -1), (-1, -1), (0, 1), (1, 1), (-1, 1))


@dataclass(frozen=True)
class PlacedLabel:
    index: int
    """Among the labels that were asked for."""
    point: tuple[float, float]
    box: Box

    @property
    def centre(self) -> tuple[float, float]:
        left, top, right, bottom = self.box
        return (left + right) / 2, (top + bottom) / 2

    @property
    def nearest(self) -> tuple[float, float]:
        """Where a line from the point meets the words."""
        (x, y), (left, top, right, bottom) = self.point, self.box
        return min(max(x, left), right), min(max(y, top), bottom)


def place_labels(
    points: Floats, texts: Sequence[str], dots: Floats, area: Box, font_px: float
) -> list[PlacedLabel]:
    """Give each label in turn the nearest free place. One that finds none is left out.

    `points` and `dots` hold rows of x and y: what is labelled, and all that must stay in view.
    """
    taken = np.hstack([dots - _DOT_RADIUS_PX, dots + _DOT_RADIUS_PX])
    placed: list[PlacedLabel] = []
    for index, ((x, y), text) in enumerate(zip(points.tolist(), texts, strict=True)):
        half_width, half_height = font_px * width_em(text) / 2, 0.6 * font_px
        for gap, (across, down) in ((gap, way) for gap in _GAPS_PX for way in _DIRECTIONS):
            middle_x, middle_y = x + across * (gap + half_width), y + down * (gap + half_height)
            box = (
                *(middle_x - half_width, middle_y - half_height),
                *(middle_x + half_width, middle_y + half_height),
            )
            label = PlacedLabel(index, (x, y), box)
            if not _inside(box, area) or _overlaps(box, taken):
                continue
            # The line to the words may pass dots, but no other words.
            line = _around(label.point, label.nearest)
            if not _overlaps(line, np.reshape([other.box for other in placed], (-1, 4))):
                placed.append(label)
                taken = np.vstack([taken, box, line])
                break
    return placed


def _around(one: tuple[float, float], other: tuple[float, float]) -> Box:
    (left, right), (top, bottom) = sorted((one[0], other[0])), sorted((one[1], other[1]))
    return left, top, right, bottom


def _inside(box: Box, area: Box) -> bool:
    return box[0] >= area[0] and box[1] >= area[1] and box[2] <= area[2] and box[3] <= area[3]


def _overlaps(box: Box, others: Floats) -> bool:
    starts_before, ends_after = others[:, :2] < box[2:], others[:, 2:] > box[:2]
    return bool((starts_before & ends_after).all(axis=1).any())
