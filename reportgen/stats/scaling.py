"""The scale on which classifiers and clustering see feature values."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from reportgen.arrays import Floats

SKEWED = 1.0
KNEE_SHARE = 0.25
"""Of a feature's mean size."""


def signed_root(values: Floats) -> Floats:
    """Even out the spread of weak and strong signals; unlike a logarithm, this takes zeros."""
    return np.asarray(np.sign(values) * np.sqrt(np.abs(values)))


def knees_of(values: Floats) -> Floats:
    """Return, for each feature, the size below which its values are taken to be mostly noise."""
    knees = KNEE_SHARE * np.abs(values).mean(axis=0)
    return np.where(knees > 0, knees, 1.0)


def soft_log(values: Floats, knees: Floats) -> Floats:
    """Like a logarithm above the knee, where errors grow with the signal, and straight below it,
    where they do not (Huber et al. 2002)."""
    return np.asarray(np.arcsinh(values / knees))


def skew(values: Floats) -> float:
    centred = values - values.mean()
    return float((centred**3).mean() / max(centred.std() ** 3, 1e-300))


def log_shift(values: Floats) -> float | None:
    """For a skewed number, return what to add before taking logarithms; None for any other."""
    if not (values.min() >= 0 and np.ptp(values)):
        return None
    shift = 0.0 if values.all() else float(values[values > 0].min() / 2)
    return shift if skew(values) > max(SKEWED, abs(skew(np.log(values + shift)))) else None


def shifted_log(values: Floats, shift: float | None) -> Floats:
    """A new value at or below zero, where none was before, counts as the least of the others."""
    if shift is None:
        return values
    shifted = values + shift
    return np.log(np.maximum(shifted, min(shifted.min(where=shifted > 0, initial=np.inf), 1e12)))


def unlogged(values: Floats, shift: float | None) -> Floats:
    return values if shift is None else np.maximum(np.exp(values) - shift, 1e-12 - shift)


@dataclass(frozen=True, eq=False)
class Scaling:
    mean: Floats
    sd: Floats

    @classmethod
    def fit(cls, x: Floats) -> Self:
        mean = x.mean(axis=0)
        sd = np.sqrt(((x - mean) ** 2).sum(axis=0) / max(len(x) - 1, 1))
        # The spread of a constant column is rounding error, which must not be magnified.
        return cls(mean, np.where(sd > 1e-12 * np.abs(mean), sd, 1.0))

    def apply(self, x: Floats) -> Floats:
        return (x - self.mean) / self.sd
