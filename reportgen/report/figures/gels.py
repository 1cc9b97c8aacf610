"""The gel plots: every spectrum as a row of grey, in lanes by group."""

from collections.abc import Sequence
from itertools import groupby

import numpy as np

from reportgen.extract.pictures import Gel
from reportgen.report.colours import DIVIDER_RED
from reportgen.report.figures.description import Axis, Figure, GelImage, Line, Panel
from reportgen.report.figures.raster import encode_gel
from reportgen.report.vocabulary import set_name

_LANE_PX = 12
"""The height that a lane's name needs."""
_LOWEST_PX, _HIGHEST_PX = 270, 400
_MOST_LINES = 30
"""More lines than this, right across the gel, would hide the spectra."""


def gel_figures(gel: Gel, peaks_vary: bool) -> list[Figure]:
    """Return the plain gel and, unless every row has the same peaks, the one that marks them."""
    white, black = np.quantile(gel.intensity[:, ::7], [0.3, 0.998])
    darkness = np.sqrt(np.clip((gel.intensity - white) / (black - white or 1), 0, 1))
    pixels = encode_gel(gel.mz, darkness, gel.peaks_mz)
    sizes = [(set_name(name), len(list(rows))) for name, rows in groupby(gel.lanes)]
    height = min(max(_LOWEST_PX, 50 + (_LANE_PX + 2) * len(sizes)), _HIGHEST_PX)
    labels = _lane_labels(sizes, (height - 40) // _LANE_PX)
    borders = np.cumsum([size for _, size in sizes[:-1]]) - 0.5
    x, y = Axis("m/z", gel.mz[0], gel.mz[-1]), Axis("", len(pixels) - 0.5, -0.5, labels)

    caption = "Each row is one processed spectrum, and darker is more (on a square-root scale)."
    line_end = x.end
    if len(borders) > _MOST_LINES:
        # The marks stand in a margin of their own, and so cover nothing.
        x, line_end = Axis("m/z", x.start - 0.012 * (x.end - x.start), x.end), x.start
        caption += " Red marks at the left edge separate the groups."
    elif "train" in gel.lanes and len(borders):
        caption += " Red lines separate the sets."
    elif len(borders):
        caption += " Red lines separate the groups. A marker is a band that changes at a line."
    if len(labels) < len(sizes):
        caption += f" There is room to name {len(labels):,} of the {len(sizes):,} groups."
    if gel.of_spectra > len(pixels):
        caption += f" {len(pixels):,} of the {gel.of_spectra:,} spectra are shown."
    lines = Line.segments(
        (x.start, line_end), (borders, borders), DIVIDER_RED, 0.9 if len(borders) < 8 else 0.4
    )
    plain, marked = (
        [Panel(x, y, [GelImage(gel.mz, pixels, gel.files, show_peaks), lines])]
        for show_peaks in (False, True)
    )
    with_peaks = "The same, with peaks in green. Well-aligned peaks form straight vertical lines."
    figures = [
        Figure("gel", "Gel plot", caption, plain, height=height),
        Figure("gel-peaks", "Gel plot with detected peaks", with_peaks, marked, height=height),
    ]
    return figures if peaks_vary else figures[:1]


def _lane_labels(sizes: Sequence[tuple[str, int]], most: int) -> dict[float, str]:
    """Return the names that have room, by the row at the middle of their lane."""
    labels: dict[float, str] = {}
    start, least_gap = 0, sum(size for _, size in sizes) / most
    for name, size in sizes:
        middle = start + (size - 1) / 2
        if not labels or middle - max(labels) >= least_gap:
            labels[middle] = name
        start += size
    return labels
