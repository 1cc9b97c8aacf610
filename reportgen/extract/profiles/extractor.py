"""From a raw spectrum to feature values, with all that was learned from training spectra."""

from dataclasses import dataclass

import numpy as np

from reportgen.arrays import Floats
from reportgen.extract.profiles.alignment import Shift, fit_shift
from reportgen.extract.profiles.areas import Areas
from reportgen.extract.profiles.clean import MIN_POINTS, Cleaned, Preprocessing
from reportgen.extract.profiles.pooling import nearest
from reportgen.features import Features
from reportgen.measurement import Exclusion, Measurement
from reportgen.spectrum import Spectrum

MIN_SHARE_OF_RANGE = 0.97
"""Of the range in log m/z. A new spectrum may lack a little at its ends, but no feature."""


NOT_ALIGNED = Exclusion("not_aligned", "alignment failed: too few reference peaks match")


@dataclass(frozen=True, eq=False)
class Prepared:
    """A spectrum's background, peaks and mass shift."""

    cleaned: Cleaned
    shift: Shift


def feature_values(features: Features, mz: Floats, intensity: Floats, shift: Shift) -> Floats:
    """Measure every feature, peak or no peak. The windows move; the spectrum stays as read."""
    low, high = shift.measured(features.low_mz), shift.measured(features.high_mz)
    if features.method == "integral":
        return Areas(mz, intensity).between(low, high)
    first, stop = np.searchsorted(mz, low), np.searchsorted(mz, high, side="right")
    bounds = np.column_stack([first, stop]).ravel()
    tallest = np.maximum.reduceat(np.append(intensity, -np.inf), bounds)[::2]
    return np.where(stop > first, tallest, intensity[nearest(mz, (low + high) / 2)])


def cut_short(start_mz: float, end_mz: float, low_mz: float, high_mz: float) -> Exclusion:
    return Exclusion(
        "short_range",
        f"range too short: it covers m/z {start_mz:.0f} to {end_mz:.0f}, "
        f"and the analysis needs {low_mz:.0f} to {high_mz:.0f}",
    )


def clean_or_exclude(preprocessing: Preprocessing, spectrum: Spectrum) -> Cleaned | Exclusion:
    if not np.ptp(spectrum.intensity):
        return Exclusion("no_signal", f"no signal: every intensity is {spectrum.intensity[0]:g}")
    if (points := len(preprocessing.trimmed(spectrum)[0])) < MIN_POINTS:
        return Exclusion("short_range", f"only {points} points in the analysed range")
    cleaned = preprocessing.clean(spectrum)
    reason = preprocessing.flaw(cleaned)
    return Exclusion("no_signal", reason) if reason else cleaned


@dataclass(frozen=True, eq=False)
class ProfileExtractor:
    preprocessing: Preprocessing
    median_sum: float
    """Of the training spectra's intensities; `median_tic` scales to it."""
    references_mz: Floats
    """Empty when spectra are not aligned."""
    needs_alignment: bool
    """Nearly all training spectra could be aligned, so one that cannot is unlike them."""
    features: Features

    def prepare(self, spectrum: Spectrum) -> Prepared | Exclusion:
        """Clean and align a spectrum that had no part in training."""
        steps, start, end = self.preprocessing, spectrum.mz[0], spectrum.mz[-1]
        covered = np.log(np.clip([start, end], steps.min_mz, steps.max_mz))
        if (
            start > self.features.low_mz.min()
            or end < self.features.high_mz.max()
            or np.ptp(covered) < MIN_SHARE_OF_RANGE * np.log(steps.max_mz / steps.min_mz)
        ):
            return cut_short(start, end, steps.min_mz, steps.max_mz)
        cleaned = clean_or_exclude(steps, spectrum)
        if isinstance(cleaned, Exclusion):
            return cleaned
        shift = fit_shift(cleaned.peaks, self.references_mz, steps.peak_width)
        return Prepared(cleaned, shift)

    def measure(self, spectrum: Spectrum) -> Measurement | Exclusion:
        prepared = self.prepare(spectrum)
        return (
            self.measure_prepared(spectrum, prepared)
            if isinstance(prepared, Prepared)
            else prepared
        )

    def measure_prepared(self, spectrum: Spectrum, prepared: Prepared) -> Measurement:
        cleaned, shift = prepared.cleaned, prepared.shift
        factor = self.preprocessing.norm_factor(cleaned, self.median_sum)
        values = feature_values(self.features, *self.preprocessing.signal(spectrum, cleaned), shift)
        return Measurement(
            values=factor * values,
            norm_factor=factor,
            peaks_mz=shift.aligned(cleaned.peaks.mz),
            peaks=len(cleaned.peaks),
            background=factor * cleaned.background_area,
            noise=factor * cleaned.noise_area,
            shift_ppm=float(np.median(shift.ppm(self.references_mz))) if shift.matches else np.nan,
            matches=shift.matches,
            saturated_points=cleaned.saturated_points,
            not_aligned=bool(len(self.references_mz)) and not shift.matches,
            no_call=NOT_ALIGNED if self.needs_alignment and not shift.matches else None,
        )
