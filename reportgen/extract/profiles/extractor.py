"""From a raw spectrum to feature values, with all that was learned from training spectra."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from reportgen.arrays import Floats
from reportgen.extract.alignment import Alignment, Shift
from reportgen.extract.extractor import unlike_training
from reportgen.extract.isotopes import Molecules
from reportgen.extract.normalisation import Normalisation
from reportgen.extract.pooling import nearest, tallest_between
from reportgen.extract.profiles.areas import Areas
from reportgen.extract.profiles.clean import MIN_POINTS, Cleaned, Preprocessing
from reportgen.spectra.features import Features
from reportgen.spectra.measurement import Exclusion, Measurement
from reportgen.spectra.spectrum import Kind, Mode, Polarity, Spectrum

MIN_SHARE_OF_RANGE = 0.97
"""Of the range in log m/z. A new spectrum may lack a little at its ends, but no feature."""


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
    tallest = tallest_between(mz, intensity, low, high)
    return np.where(np.isnan(tallest), intensity[nearest(mz, (low + high) / 2)], tallest)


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
    reason = preprocessing.reason_to_exclude(cleaned)
    return Exclusion("no_signal", reason) if reason else cleaned


@dataclass(frozen=True, eq=False)
class ProfileExtractor:
    kind: ClassVar[Kind] = "profile"
    preprocessing: Preprocessing
    median_sum: float
    """Of the training spectra's intensities; `median_tic` scales to it."""
    alignment: Alignment
    molecules: Molecules
    normalisation: Normalisation
    polarity: Polarity | None
    mode: Mode | None = None

    @property
    def features(self) -> Features:
        return self.molecules.features

    def prepare(self, spectrum: Spectrum) -> Prepared | Exclusion:
        """Clean and align a spectrum that had no part in training."""
        steps, start, end = self.preprocessing, spectrum.mz[0], spectrum.mz[-1]
        covered = np.log(np.clip([start, end], steps.min_mz, steps.max_mz))
        if (
            start > self.molecules.windows.low_mz.min()
            or end < self.molecules.windows.high_mz.max()
            or np.ptp(covered) < MIN_SHARE_OF_RANGE * np.log(steps.max_mz / steps.min_mz)
        ):
            return cut_short(start, end, steps.min_mz, steps.max_mz)
        cleaned = clean_or_exclude(steps, spectrum)
        if isinstance(cleaned, Exclusion):
            return cleaned
        return Prepared(cleaned, self.alignment.shift(cleaned.peaks))

    def measure_windows(self, spectrum: Spectrum, prepared: Prepared) -> Measurement:
        """Measure on the scale of the whole signal, with a value for each isotope."""
        cleaned, shift = prepared.cleaned, prepared.shift
        factor = self.preprocessing.norm_factor(cleaned, self.median_sum)
        mz, signal = self.preprocessing.signal(spectrum, cleaned)
        peaks_mz = shift.aligned(cleaned.peaks.mz)
        measured = Measurement(
            values=factor * feature_values(self.molecules.windows, mz, signal, shift),
            norm_factor=factor,
            peaks_mz=peaks_mz,
            detected=self.molecules.windows.have_peak(peaks_mz),
            peaks=len(cleaned.peaks),
            background=factor * cleaned.background_area,
            noise=factor * cleaned.noise_area,
            saturated_points=cleaned.saturated_points,
        )
        return self.alignment.recorded(measured, shift)

    def finish(self, by_window: Measurement) -> Measurement | Exclusion:
        return self.normalisation.apply(self.molecules.summed(by_window), self.features)

    def measure(self, spectrum: Spectrum) -> Measurement | Exclusion:
        prepared = unlike_training(spectrum, self.kind, self.polarity, self.mode) or self.prepare(
            spectrum
        )
        if isinstance(prepared, Exclusion):
            return prepared
        return self.finish(self.measure_windows(spectrum, prepared))
