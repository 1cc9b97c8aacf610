"""What an extractor makes of one spectrum: its feature values, or a reason to exclude it."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from reportgen.arrays import Floats, Mask


@dataclass(frozen=True)
class Exclusion:
    """Why a spectrum cannot be used."""

    code: str
    reason: str


@dataclass(frozen=True, eq=False)
class Measurement:
    """An extractor leaves at its default what its kind of input cannot tell."""

    values: Floats
    """Normalised."""
    norm_factor: float = 1.0
    peaks_mz: Floats = field(default_factory=lambda: np.empty(0))
    """Aligned."""
    peaks: int | None = None
    background: float = np.nan
    """An area after normalisation, as is the noise."""
    noise: float = np.nan
    shift_ppm: float = np.nan
    matches: int | None = None
    """Reference peaks that agreed on the shift."""
    saturated_points: int | None = None
    not_aligned: bool = False
    """There were reference peaks, and too few of them matched."""
    no_call: Exclusion | None = None
    """Why it can be described but not called."""
    detected: Mask | None = None
    """By feature: a peak was found there."""
    filled_in: Mask | None = None
    """By feature: the value is a stand-in. A profile is measured with or without a peak."""


def for_call(measured: Measurement | Exclusion) -> Measurement | Exclusion:
    return (isinstance(measured, Measurement) and measured.no_call) or measured


def average(replicates: Sequence[Measurement]) -> Floats:
    if len(replicates) == 1:
        return replicates[0].values
    # Sorted, so that not even the last bit depends on the order of the replicates.
    return np.asarray(np.sort([m.values for m in replicates], axis=0).mean(axis=0))
