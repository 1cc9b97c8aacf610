"""Figures with their 95 % intervals. SciPy's need whole counts, and these are of weighted ones."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.special import betaincinv

from reportgen.arrays import Floats, Ints

Z_95, Z_ONE_SIDED = 1.959964, 1.644854
Interval = tuple[float, float]


@dataclass(frozen=True)
class Estimate:
    value: float
    interval: Interval

    @property
    def low(self) -> float:
        return self.interval[0]

    @property
    def high(self) -> float:
        return self.interval[1]


def wilson_interval(proportion: float, n: float) -> Interval:
    pull = Z_95**2 / n
    half = np.sqrt(pull * max(proportion * (1 - proportion), 0) + pull**2 / 4)
    low, high = np.clip((proportion + pull / 2 + np.array([-half, half])) / (1 + pull), 0, 1)
    # Rounding must not leave a perfect score outside its own interval.
    return float(min(low, proportion)), float(max(high, proportion))


def exact_interval(hits: int, n: int) -> Interval:
    """Return the interval of Clopper and Pearson."""
    low = betaincinv(hits, n - hits + 1, 0.025) if hits else 0.0
    high = betaincinv(hits + 1, n - hits, 0.975) if hits < n else 1.0
    return float(low), float(high)


def correlation_ends(r: Floats, n: float) -> tuple[Floats, Floats]:
    """Fisher's interval, with the variance of a rank correlation."""
    z, reach = np.arctanh(np.clip(r, -0.9999, 0.9999)), Z_95 * np.sqrt(1.06 / max(n - 3, 0.1))
    return np.minimum(np.tanh(z - reach), r), np.maximum(np.tanh(z + reach), r)


def effective_number(weights: Floats, sets: Ints) -> float:
    """Return how many equal, independent sets these weighted ones are worth (Kish 1965)."""
    totals = np.bincount(sets, weights)
    return float(totals.sum() ** 2 / (totals @ totals)) if totals.any() else 0.0


def jackknife_error(figure: Callable[[Floats], float], weights: Floats, parts: Ints) -> float:
    """Return the standard error of a figure, from leaving out each part of the samples in turn."""
    found = np.array([figure(weights * (parts != part)) for part in np.unique(parts)])
    found = found[np.isfinite(found)]
    return float(np.sqrt((len(found) - 1) * found.var())) if len(found) > 1 else 0.0
