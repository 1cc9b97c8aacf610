"""The background under a spectrum, by SNIP (Ryan et al. 1988), and the noise above it."""

from dataclasses import dataclass

import numpy as np

from reportgen.arrays import Floats
from reportgen.extract.profiles.areas import Areas
from reportgen.spectra.windows import Window

STEPS_PER_WINDOW = 100
MAD_TO_SD = 1.4826
SECOND_DIFFERENCE_TO_SD = 0.512
"""For white noise, 1 / (sqrt(6) * sqrt(2 / pi))."""
POINTS_PER_WINDOW = 512


@dataclass(frozen=True, eq=False)
class Noise:
    """Values at anchors a quarter window apart."""

    mz: Floats
    sd: Floats
    offset: Floats
    """How far the noise sits above zero, since SNIP follows its troughs."""


def estimate_noise(mz: Floats, residual: Floats, window: Window) -> Noise:
    anchors = window.steps(mz[0], mz[-1], 4)
    half_da = window.daltons(anchors) / 2
    first = np.clip(np.searchsorted(mz, anchors - half_da), 0, len(mz) - 3)
    stop = np.clip(np.searchsorted(mz, anchors + half_da), first + 3, len(mz))

    spread = (np.arange(POINTS_PER_WINDOW) + 0.5) / POINTS_PER_WINDOW
    taken = first[:, None] + (spread * (stop - first)[:, None]).astype(np.intp)
    ranked = np.sort(residual[taken], axis=1)
    median = ranked[:, POINTS_PER_WINDOW // 2]
    # Only the half below the median is used: peaks fill the upper half.
    sd = MAD_TO_SD * (median - ranked[:, POINTS_PER_WINDOW // 4])

    # Low integer counts and clipped data have a MAD of zero.
    roughness = np.append(np.abs(np.diff(residual, 2)), 0)
    bounds = np.column_stack([first, stop - 2]).ravel()
    mean_roughness = np.add.reduceat(roughness, bounds)[::2] / (stop - 2 - first)
    sd = np.maximum(sd, SECOND_DIFFERENCE_TO_SD * mean_roughness)
    return Noise(anchors, sd, np.clip(median, 0, sd))


def background_grid(window: Window, low_mz: float, high_mz: float) -> Floats:
    """Return a grid on which the window is the same number of steps everywhere."""
    return window.steps(low_mz, high_mz, STEPS_PER_WINDOW)


def snip(values: Floats, half_window: int) -> Floats:
    background = values.copy()
    for k in range(min(half_window, (len(values) - 1) // 2), 0, -1):
        middle = background[k:-k]
        np.minimum(middle, (background[: -2 * k] + background[2 * k :]) * 0.5, out=middle)
    return background


def estimate_background(raw: Areas, grid_mz: Floats, peak_width: Window) -> Floats:
    """Return the background at the points of `background_grid`.

    A running median would do worse: a true marker lifts it, and so makes false ones beside it.
    """
    smoothing_da = np.maximum(peak_width.daltons(grid_mz), np.gradient(grid_mz))
    return snip(raw.mean_around(grid_mz, smoothing_da), STEPS_PER_WINDOW // 2)
