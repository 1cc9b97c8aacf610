"""An axis for measured values, which is logarithmic where they are skewed."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from reportgen.arrays import Floats
from reportgen.report.figures.description import Axis
from reportgen.report.figures.geometry import ticks
from reportgen.stats.scaling import SKEWED, skew

_LEAST_RATIO = 3
"""Over a shorter range, a logarithmic axis looks like a straight one."""
_LETTER = 0.042
"""The room that a tick needs for each of its letters, as a share of a short axis."""
_MISSING_STRIP = 0.17


@dataclass(frozen=True)
class Scale:
    axis: Axis
    knee: float | None = None
    """None for a straight axis. A logarithmic one is straight below its knee, and so holds zero."""
    missing_at: float = np.nan
    """Where the values that were not detected are drawn."""

    @classmethod
    def of(cls, title: str, values: ArrayLike, unit: str = "") -> Self:
        """A NaN stands for "not detected", which gets a place of its own below all values."""
        numbers = np.asarray(values, float)
        known = numbers[~np.isnan(numbers)]
        knee = log_knee(known)
        remarks = ", ".join(filter(None, [unit, "log scale" if knee else ""]))
        title = f"{title} ({remarks})" if remarks else title
        axis = Axis.around(title, _bent(known, knee), margin=0.06)
        if knee:
            axis = replace(axis, ticks=_log_ticks(axis, knee))
        if len(known) == len(numbers):
            return cls(axis, knee)
        strip = _MISSING_STRIP * (axis.end - axis.start)
        at = axis.start - 0.75 * strip
        marked = ticks(axis, 4) if len(known) else {}
        named = {at: "n.d."} | {x: text for x, text in marked.items() if x - at > strip}
        return cls(Axis(title, at - 0.35 * strip, axis.end, named), knee, at)

    def place(self, values: ArrayLike) -> Floats:
        numbers = np.asarray(values, float)
        return np.where(np.isnan(numbers), self.missing_at, _bent(numbers, self.knee))


def log_knee(values: Floats) -> float | None:
    """Return None unless the values trail off to the right, and their logarithms do so less."""
    positive = values[values > 0]
    if len(positive) < 5 or positive.max() < _LEAST_RATIO * positive.min():
        return None
    knee = positive.min() / 100 if len(positive) == len(values) else np.quantile(positive, 0.25)
    return float(knee) if skew(values) > max(SKEWED, abs(skew(_bent(values, knee)))) else None


def _bent(values: Floats, knee: float | None) -> Floats:
    return np.arcsinh(values / knee) if knee else values


def _log_ticks(axis: Axis, knee: float) -> dict[float, str]:
    """Zero and the powers of ten come first, and lesser round numbers fill what room is left."""
    largest = knee * np.sinh(max(axis.end, -axis.start))
    decades = 10.0 ** np.arange(np.floor(np.log10(largest)), np.floor(np.log10(knee)) - 1, -1)
    chosen: dict[float, str] = {}
    for value in np.r_[0, np.outer([1, -1, 2, 5], decades).ravel()]:
        at, text = float(np.arcsinh(value / knee)), f"{value:.7g}".replace("-", "−")
        room = _LETTER * max(len(text), 4) * (axis.end - axis.start)
        if axis.start <= at <= axis.end and all(abs(at - other) >= room for other in chosen):
            chosen[at] = text
    return dict(sorted(chosen.items()))
