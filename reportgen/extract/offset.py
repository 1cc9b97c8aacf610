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
TABLE_TOLERANCES_PPM = (5, 15, 50, 150, 500, 1000)


def calibrate(
    peaks: Features, known_mz: Floats, is_tolerance_given: bool
) -> tuple[float | None, Floats]:
    """Return the offset in ppm, if one is clear, and each peak's tolerance: half of its width.

    A table does not say how wide its peaks were. It gets the tolerance that beats chance by the
    most or else, since its closest columns were resolved, half the gap between those.
    """
    half_widths = 1e6 * peaks.width_da / peaks.mz / 2
    if peaks.method != "table" or is_tolerance_given:
        found = _find_offset(peaks.mz, known_mz, half_widths)
        return found and found[0], half_widths
    trials = [
        (found[1], -ppm, found[0])
        for ppm in TABLE_TOLERANCES_PPM
        if (found := _find_offset(peaks.mz, known_mz, np.minimum(half_widths, ppm)))
    ]
    _, ppm, offset_ppm = max(trials, default=(0, -np.quantile(half_widths, 0.05), None))
    return offset_ppm, np.minimum(half_widths, -ppm)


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


def _find_offset(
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
