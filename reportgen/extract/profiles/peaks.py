"""Peaks that stand above the noise."""

import numpy as np

from reportgen.arrays import Floats, Ints
from reportgen.extract.pooling import local_maxima
from reportgen.extract.profiles.areas import Areas
from reportgen.extract.profiles.background import Noise
from reportgen.spectra.spectrum import PeakList
from reportgen.spectra.windows import Window

STEPS_PER_WIDTH = 8
POINTS_TO_AVERAGE = 4
"""Smoothing over fewer points than this leaves enough noise to pass for peaks."""


def peak_grid(peak_width: Window, low_mz: float, high_mz: float) -> Floats:
    return peak_width.steps(low_mz, high_mz, STEPS_PER_WIDTH)


def _centroids(grid_mz: Floats, height: Floats, tops: Ints) -> Floats:
    """Return the centre of mass above half height, going no further than the next valley."""
    moment, weight = grid_mz[tops] * height[tops] / 2, height[tops] / 2
    for side in (-1, 1):
        at = np.clip(tops[:, None] + side * np.arange(STEPS_PER_WIDTH + 1), 0, len(height) - 1)
        falling = np.logical_and.accumulate(np.diff(height[at], axis=1) <= 0, axis=1)
        above = np.maximum(height[at[:, 1:]] - height[tops, None] / 2, 0) * falling
        moment += (above * grid_mz[at[:, 1:]]).sum(axis=1)
        weight += above.sum(axis=1)
    return np.asarray(moment / weight)


def detect_peaks(
    mz: Floats, residual: Areas, noise: Noise, grid_mz: Floats, peak_width: Window, snr: float
) -> PeakList:
    smoothed = residual.mean_around(grid_mz, peak_width.daltons(grid_mz) / 2)
    height = smoothed - np.interp(grid_mz, noise.mz, noise.offset)

    at = np.clip(np.searchsorted(mz, noise.mz), 1, len(mz) - 1)
    points = np.maximum(peak_width.daltons(noise.mz) / 2 / (mz[at] - mz[at - 1]), 1)
    coarseness = np.maximum(np.sqrt(POINTS_TO_AVERAGE / points), 1)
    threshold = snr * np.interp(grid_mz, noise.mz, noise.sd * coarseness)

    tops = local_maxima(height, STEPS_PER_WIDTH // 2, threshold)
    position = _centroids(grid_mz, height, tops)
    order = np.argsort(position)
    tops = tops[order]
    return PeakList(
        position[order], height[tops], height[tops] / np.interp(grid_mz[tops], noise.mz, noise.sd)
    )
