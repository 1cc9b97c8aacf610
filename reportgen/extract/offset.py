"""How far a study's mass scale is off, by known masses. An offset must beat decoys."""

from collections.abc import Iterator

import numpy as np

from reportgen.arrays import Floats, Ints
from reportgen.spectra.features import Features

MOST_OFFSET_PPM = 1000
DECOYS = 100
DECOY_STEP_DA = 1.0005
"""Molecules gather near multiples of this, so a list that is shifted by them stays plausible."""
LEAST_MATCHES, MOST_PEAKS = 3, 500


def widths_ppm(features: Features) -> Floats:
    return 1e6 * features.width_da / features.mz


def pairs_within(
    peaks_mz: Floats, known_mz: Floats, reach_ppm: Floats
) -> tuple[Ints, Ints, Floats]:
    """Return each peak and known mass within reach of it, and how far the peak reads too high."""
    first = np.searchsorted(known_mz, peaks_mz / (1 + 1e-6 * reach_ppm))
    sizes = np.searchsorted(known_mz, peaks_mz / (1 - 1e-6 * reach_ppm), side="right") - first
    peaks = np.repeat(np.arange(len(peaks_mz)), sizes)
    known = np.arange(len(peaks)) + np.repeat(first - np.cumsum(sizes) + sizes, sizes)
    return peaks, known, 1e6 * (peaks_mz[peaks] / known_mz[known] - 1)


def decoys(known_mz: Floats, peaks_mz: Floats, tolerance_ppm: Floats) -> Iterator[Floats]:
    """Yield the list shifted by some daltons: further than any offset could bring it back."""
    step = max(1, round(1e-6 * np.median(tolerance_ppm * peaks_mz)))
    least = np.ceil(1e-6 * np.median((MOST_OFFSET_PPM + 2 * tolerance_ppm) * peaks_mz))
    for daltons in least + step * np.arange(1, DECOYS // 2 + 1):
        yield known_mz + DECOY_STEP_DA * daltons
        yield (known_mz - DECOY_STEP_DA * daltons)[known_mz > DECOY_STEP_DA * daltons]


def _best_offset(peaks_mz: Floats, known_mz: Floats, tolerance_ppm: Floats) -> tuple[int, float]:
    """Return the most matches that one offset gives, and their median error."""
    peaks, known, errors = pairs_within(peaks_mz, known_mz, MOST_OFFSET_PPM + tolerance_ppm)
    if not len(peaks):
        return 0, 0.0
    reach = tolerance_ppm[peaks]
    starts, ends = np.sort(errors - reach), np.sort(errors + reach)
    best = starts[(np.arange(len(starts)) - np.searchsorted(ends, starts)).argmax()]
    agree = (errors - reach <= best) & (best <= errors + reach)
    return min(len(set(peaks[agree])), len(set(known[agree]))), float(np.median(errors[agree]))


def find_offset(
    peaks_mz: Floats, known_mz: Floats, tolerance_ppm: Floats
) -> tuple[float, float] | None:
    """Return the offset in ppm and its matches beyond chance, if it clearly beats the decoys."""
    some = slice(None, None, 1 + len(peaks_mz) // MOST_PEAKS)
    peaks_mz, tolerance_ppm, known_mz = peaks_mz[some], tolerance_ppm[some], np.unique(known_mz)
    matches, offset_ppm = _best_offset(peaks_mz, known_mz, tolerance_ppm)
    if matches < LEAST_MATCHES:
        return None
    shifted = decoys(known_mz, peaks_mz, tolerance_ppm)
    usual, high = np.quantile(
        [_best_offset(peaks_mz, d, tolerance_ppm)[0] for d in shifted], [0.5, 0.95]
    )
    is_clear = matches > high and matches >= usual + 3 * np.sqrt(usual)
    return (offset_ppm, float(matches - usual)) if is_clear else None
