"""Areas under a spectrum. They do not depend on its grid, so unlike grids can be compared."""

import numpy as np

from reportgen.arrays import Floats


class Areas:
    """Exact integrals of the line through the points, which is taken as zero beyond its ends."""

    def __init__(self, mz: Floats, intensity: Floats) -> None:
        self._mz, self._intensity = mz, intensity
        self._running = np.zeros(len(mz))
        # SciPy's cumulative_trapezoid is this line, and takes 0.1 s to import.
        np.cumsum(np.diff(mz) * (intensity[1:] + intensity[:-1]), out=self._running[1:])

    @property
    def total(self) -> float:
        return float(self._running[-1] / 2)

    def up_to(self, mz: Floats) -> Floats:
        x, y = self._mz, self._intensity
        mz = np.clip(mz, x[0], x[-1])
        left = np.searchsorted(x[1:-1], mz, side="right")
        left_x, left_y = x[left], y[left]
        past = mz - left_x
        rise = (y[1:][left] - left_y) * past / (x[1:][left] - left_x)
        return np.asarray((self._running[left] + past * (2 * left_y + rise)) * 0.5)

    def between(self, low_mz: Floats, high_mz: Floats) -> Floats:
        low, high = self.up_to(np.array([low_mz, high_mz]))
        return np.asarray(high - low)

    def mean_around(self, mz: Floats, width_da: Floats) -> Floats:
        """Return the moving average; at the ends, over the part of the window that exists."""
        first, last = self._mz[0], self._mz[-1]
        mz = np.clip(mz, first, last)
        low, high = np.maximum(mz - width_da / 2, first), np.minimum(mz + width_da / 2, last)
        return np.asarray(self.between(low, high) / (high - low))
