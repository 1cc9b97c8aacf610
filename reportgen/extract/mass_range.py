"""The m/z range that a study is analysed on."""

import numpy as np

from reportgen.arrays import Floats
from reportgen.errors import InputError
from reportgen.study.settings import PreprocessingSettings

LOWEST_ANALYTE_MZ = 10.0
MATRIX_ENDS_MZ = 1500.0
CALIBRATION_SLACK = 1.025
"""Ends this close differ by calibration or by method file, not by damage."""


def _bulk_end(ends: Floats) -> float:
    """Return the lowest end, passing over the few (up to a fifth) that fall well short."""
    ends = np.sort(ends)
    typical = ends[min(max(1, len(ends) // 5), len(ends) - 1)]
    return float(ends[ends >= typical / CALIBRATION_SLACK][0])


def wanted_range(
    starts_mz: Floats, ends_mz: Floats, settings: PreprocessingSettings
) -> tuple[float, float]:
    """Return the range that the settings allow, for spectra with these ends."""
    low = settings.min_mz
    if low == "auto":
        # A recording from near zero starts with matrix ions and a saturated detector.
        has_matrix = np.median(starts_mz) < 500 and np.median(ends_mz) > 5000
        low = MATRIX_ENDS_MZ if has_matrix else 0.0
    return max(low, LOWEST_ANALYTE_MZ), np.inf if settings.max_mz == "auto" else settings.max_mz


def common_range(
    starts_mz: Floats, ends_mz: Floats, settings: PreprocessingSettings
) -> tuple[float, float]:
    """Return the range that the bulk of the training spectra cover, within the settings."""
    low, high = wanted_range(starts_mz, ends_mz, settings)
    starts = np.maximum(starts_mz, low)
    # The highest start is the lowest reciprocal.
    start = float(starts[np.argmin(np.abs(1 / starts - _bulk_end(1 / starts)))])
    end = _bulk_end(np.clip(ends_mz, 0, high))
    if end <= start * 1.01:
        raise InputError(
            f"No m/z range is left to analyse: the training spectra run from about "
            f"{np.median(starts_mz):.0f} to {np.median(ends_mz):.0f}, and the analysis would run "
            f"from {start:g} to {end:g}. Set preprocessing.min_mz and max_mz inside the spectra."
        )
    # A spectrum that is excluded for one of its ends has no say in the other.
    if (whole := (starts_mz <= start) & (ends_mz >= end)).any():
        return float(starts[whole].max()), float(min(ends_mz[whole].min(), high))
    return start, end


def trim(mz: Floats, low_mz: float, high_mz: float) -> slice:
    return slice(int(np.searchsorted(mz, low_mz)), int(np.searchsorted(mz, high_mz, side="right")))
