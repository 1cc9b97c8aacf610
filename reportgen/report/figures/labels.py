"""Finds a place beside each labelled point, where its words cover nothing else."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from reportgen.arrays import Floats, Mask
from reportgen.report.lettering import width_em

Box = tuple[float, float, float, float]
"""Left, top, right and bottom, in pixels."""

_DOT_RADIUS_PX = 3.5
_GAPS_PX = (4.5, 12, 22, 34, 48, 66, 90)
_TURNS = np.array([0, 8, 12, 14, 10, 4, 2, 6, 15, 9, 13, 11, 1, 7, 3, 5]) * np.pi / 8
"""The ways to look for a place, the best first: right, left, above."""
_COVERED_DOT_PX, _CROSSED_WORDS_PX = 100, 60
"""How much farther a label would rather go than cover a dot, or draw its line through words."""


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
    """Give each label in turn its best place. It is left out only where words fill every place.

    `points` and `dots` hold rows of x and y: what is labelled, and all that should stay in view.
    """
    in_view = np.hstack([dots - _DOT_RADIUS_PX, dots + _DOT_RADIUS_PX])
    ways = np.tile(np.column_stack([np.cos(_TURNS), np.sin(_TURNS)]).round(6), (len(_GAPS_PX), 1))
    gaps = np.repeat(_GAPS_PX, len(_TURNS))
    words, lines = np.empty((0, 4)), np.empty((0, 4))
    placed: list[PlacedLabel] = []
    for index, (point, text) in enumerate(zip(points, texts, strict=True)):
        half = font_px * np.array([width_em(text) / 2, 0.6])
        middles = point + ways * gaps[:, None] + ways / np.abs(ways).max(axis=1)[:, None] * half
        boxes = np.hstack([middles - half, middles + half])
        free = (boxes[:, :2] >= area[:2]).all(axis=1) & (boxes[:, 2:] <= area[2:]).all(axis=1)
        free &= ~_overlaps(boxes, words)
        if not free.any():
            continue
        # Each line to the words, as a row of points.
        reach = np.clip(point, boxes[:, :2], boxes[:, 2:]) - point
        along = np.tile(point + np.linspace(0, 1, 20)[:, None, None] * reach, 2)
        crossed = _overlaps(along, words).any(axis=0) | _overlaps(boxes, lines)
        cost = gaps + _COVERED_DOT_PX * _overlaps(boxes, in_view) + _CROSSED_WORDS_PX * crossed
        best = np.where(free, cost, np.inf).argmin()
        placed.append(PlacedLabel(index, tuple(point.tolist()), tuple(boxes[best].tolist())))
        words, lines = np.vstack([words, boxes[best]]), np.vstack([lines, along[:, best]])
    return placed


def _overlaps(boxes: Floats, others: Floats) -> Mask:
    """Mark the boxes that meet any of the others."""
    starts, ends = boxes[..., None, :2], boxes[..., None, 2:]
    return np.asarray(((others[:, :2] < ends) & (others[:, 2:] > starts)).all(axis=-1).any(axis=-1))
