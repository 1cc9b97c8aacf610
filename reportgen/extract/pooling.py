"""Where the peaks of many spectra gather."""

import math

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from reportgen.arrays import Floats, Ints
from reportgen.spectra.windows import Window

STEPS_PER_WIDTH = 20
SMOOTHING_WIDTHS = 0.25


def samples_needed(n_samples: int, clear: bool = False) -> int:
    """Five samples make a feature, or three where the peak is clear; in a small study, half."""
    return min(3 if clear else 5, math.ceil(n_samples / 2))


def nearest(rising: Floats, wanted: Floats) -> Ints:
    """Return, for each wanted value, the index of the nearest of the rising values."""
    return np.asarray(np.searchsorted((rising[1:] + rising[:-1]) / 2, wanted))


def tallest_between(mz: Floats, height: Floats, low_mz: Floats, high_mz: Floats) -> Floats:
    """Return the greatest height in each window; NaN for one without a point."""
    first, stop = np.searchsorted(mz, low_mz), np.searchsorted(mz, high_mz, side="right")
    bounds = np.column_stack([first, stop]).ravel()
    tallest = np.maximum.reduceat(np.append(height, -np.inf), bounds)[::2]
    return np.where(stop > first, tallest, np.nan)


def local_maxima(values: Floats, half_window: int, floor: Floats | float) -> Ints:
    """Return the points above `floor` that top their window; of equal points, the first.

    SciPy's argrelmax finds no top where two points are equal.
    """
    if len(values) <= 2 * half_window:
        return np.empty(0, dtype=np.intp)
    candidates = np.flatnonzero((values > floor)[half_window:-half_window])
    windows = sliding_window_view(values, 2 * half_window + 1)[candidates]
    return np.asarray(candidates[windows.argmax(axis=1) == half_window] + half_window)


def gather(pooled_mz: Floats, width: Window) -> list[Ints]:
    """Return the peaks that belong to each mode of their density; modes are a width apart."""
    if not len(pooled_mz):
        return []
    margin = 1 + 2e-6 * max(width.knots_ppm)
    grid = width.steps(pooled_mz.min() / margin, pooled_mz.max() * margin, STEPS_PER_WIDTH)
    step = nearest(grid, pooled_mz)
    offsets = np.linspace(-1, 1, 2 * STEPS_PER_WIDTH + 1)
    kernel = np.exp(-0.5 * (offsets / SMOOTHING_WIDTHS) ** 2)
    # Rounded, so that equal modes stay equal on every machine.
    density = np.convolve(
        np.bincount(step, minlength=len(grid)).astype(float), kernel, "same"
    ).round(9)

    tops = local_maxima(density, 1, 0.0)
    free = np.ones(len(grid), dtype=bool)
    modes = []
    for top in tops[np.argsort(-density[tops], kind="stable")]:
        if free[top]:
            modes.append(top)
            free[max(top - STEPS_PER_WIDTH + 1, 0) : top + STEPS_PER_WIDTH] = False

    owner = nearest(np.sort(modes).astype(float), step.astype(float))
    order = np.argsort(owner, kind="stable")
    return np.split(order, np.flatnonzero(np.diff(owner[order])) + 1)
