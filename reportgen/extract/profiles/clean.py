"""All that is done to one spectrum without knowledge of the others."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from reportgen.arrays import Floats
from reportgen.extract.mass_range import trim
from reportgen.extract.normalisation import Method, total_factor
from reportgen.extract.profiles.areas import Areas
from reportgen.extract.profiles.background import (
    Noise,
    background_grid,
    estimate_background,
    estimate_noise,
)
from reportgen.extract.profiles.peaks import detect_peaks, peak_grid
from reportgen.spectra.spectrum import PeakList, Spectrum
from reportgen.spectra.windows import Window

MIN_POINTS = 20
SATURATED_RUN = 4
"""So many points in a row at the very top of a spectrum are a clipped peak."""


@dataclass(frozen=True, eq=False)
class Cleaned:
    """What pre-processing found in one spectrum. Areas are before normalisation."""

    background: NDArray[np.float32]
    """On the background grid; in single precision, since a study keeps one for each spectrum."""
    peaks: PeakList
    signal_area: float
    signal_sum: float
    background_area: float
    noise_area: float
    saturated_points: int


@dataclass(frozen=True)
class Preprocessing:
    """The pre-processing settings, with every "auto" resolved."""

    min_mz: float
    max_mz: float
    background_window: Window
    noise_window: Window
    peak_width: Window
    subtract_background: bool
    normalization: Method
    snr: float

    @cached_property
    def background_mz(self) -> Floats:
        return background_grid(self.background_window, self.min_mz, self.max_mz)

    @cached_property
    def _peak_grid_mz(self) -> Floats:
        return peak_grid(self.peak_width, self.min_mz, self.max_mz)

    def trimmed(self, spectrum: Spectrum) -> tuple[Floats, Floats]:
        kept = trim(spectrum.mz, self.min_mz, self.max_mz)
        return spectrum.mz[kept], spectrum.intensity[kept]

    def signal(self, spectrum: Spectrum, cleaned: Cleaned) -> tuple[Floats, Floats]:
        """Return the m/z and intensity that features are measured on, before normalisation."""
        mz, raw = self.trimmed(spectrum)
        if not self.subtract_background:
            return mz, raw
        return mz, raw - np.interp(mz, self.background_mz, cleaned.background)

    def clean(self, spectrum: Spectrum) -> Cleaned:
        mz, raw = self.trimmed(spectrum)
        raw_areas = Areas(mz, raw)
        background = estimate_background(raw_areas, self.background_mz, self.peak_width)
        stored = background.astype(np.float32)
        residual = raw - np.interp(mz, self.background_mz, stored)
        areas = Areas(mz, residual)
        noise = estimate_noise(mz, residual, self.noise_window)
        # Rounding error on a flat line is not a peak.
        noise = Noise(noise.mz, np.maximum(noise.sd, 1e-6 * np.abs(raw).max()), noise.offset)
        return Cleaned(
            background=stored,
            peaks=detect_peaks(mz, areas, noise, self._peak_grid_mz, self.peak_width, self.snr),
            signal_area=(areas if self.subtract_background else raw_areas).total,
            signal_sum=float((residual if self.subtract_background else raw).sum()),
            background_area=raw_areas.total - areas.total,
            noise_area=float(np.trapezoid(noise.sd, noise.mz)),
            saturated_points=_saturated_points(raw),
        )

    def reason_to_exclude(self, cleaned: Cleaned) -> str | None:
        """Say why a spectrum cannot be used, if it cannot."""
        if not len(cleaned.peaks):
            return f"no peak between m/z {self.min_mz:.0f} and {self.max_mz:.0f}"
        if self.normalization != "none" and min(cleaned.signal_area, cleaned.signal_sum) <= 0:
            return "its total signal is not positive, so it cannot be normalised"
        return None

    def norm_factor(self, cleaned: Cleaned, median_sum: float) -> float:
        """`median_sum` is the median `signal_sum` of the training spectra."""
        return total_factor(self.normalization, cleaned.signal_area, cleaned.signal_sum, median_sum)


def _saturated_points(raw: Floats) -> int:
    top = np.flatnonzero(raw == raw.max())
    in_a_row = top[SATURATED_RUN - 1 :] - top[: 1 - SATURATED_RUN] == SATURATED_RUN - 1
    return len(top) if len(top) >= SATURATED_RUN and in_a_row.any() else 0
