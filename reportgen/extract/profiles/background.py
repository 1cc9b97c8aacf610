"""The background under a spectrum, by SNIP (Ryan et al. 1988)."""

import numpy as np

from reportgen.arrays import Floats
from reportgen.extract.profiles.areas import Areas
from reportgen.spectra.windows import Window

STEPS_PER_WINDOW = 100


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
