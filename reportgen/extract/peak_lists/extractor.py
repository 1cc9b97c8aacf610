"""From a peak list to feature values, with all that was learned from the training lists."""

from dataclasses import dataclass, replace
from typing import ClassVar

import numpy as np

from reportgen.arrays import Floats, Mask
from reportgen.extract.alignment import Alignment, Shift
from reportgen.extract.extractor import unlike_training
from reportgen.extract.isotopes import Molecules
from reportgen.extract.normalisation import Normalisation, total_factor
from reportgen.extract.pooling import tallest_between
from reportgen.spectra.features import Features
from reportgen.spectra.measurement import Exclusion, Measurement
from reportgen.spectra.spectrum import Kind, PeakList, Polarity, Spectrum

NEIGHBOURS = 10
NOTHING_IN_COMMON = Exclusion("no_feature", "it has no peak in common with the training lists")


def listed_peaks(spectrum: Spectrum, low_mz: float, high_mz: float | None) -> PeakList | Exclusion:
    """Return the peaks in range. Lists need not give the noise: the weakest neighbour stands in."""
    from scipy.ndimage import minimum_filter1d

    mz, height = spectrum.mz, spectrum.intensity
    kept = (height > 0) & (mz >= low_mz) & (mz <= (high_mz or np.inf))
    if not kept.any():
        where = " in the analysed range" if (height > 0).any() else ""
        return Exclusion("no_signal", f"the list has no peak{where}")
    mz, height = mz[kept], height[kept]
    return PeakList(
        mz, height, height / minimum_filter1d(height, 2 * NEIGHBOURS + 1, mode="nearest")
    )


@dataclass(frozen=True, eq=False)
class PeakListExtractor:
    kind: ClassVar[Kind] = "peak_list"
    min_mz: float
    max_mz: float | None
    median_sum: float
    """Of the training lists' intensities; `median_tic` scales to it."""
    alignment: Alignment
    molecules: Molecules
    normalisation: Normalisation
    is_rare: Mask
    """By feature: most training samples lack it."""
    usual_weakest: float
    """The median of the training lists' smallest intensities, normalised."""
    polarity: Polarity | None

    @property
    def features(self) -> Features:
        return self.molecules.features

    def measure_windows(self, peaks: PeakList, shift: Shift) -> Measurement:
        """Measure on the scale of the whole signal, with NaN for a missing peak."""
        total, windows = float(peaks.height.sum()), self.molecules.windows
        factor = total_factor(self.normalisation.method, total, total, self.median_sum)
        mz = shift.aligned(peaks.mz)
        values = factor * tallest_between(mz, peaks.height, windows.low_mz, windows.high_mz)
        measured = Measurement(values, factor, mz, len(peaks), detected=~np.isnan(values))
        return self.alignment.recorded(measured, shift)

    def normalised(self, by_window: Measurement) -> Measurement | Exclusion:
        return self.normalisation.apply(self.molecules.summed(by_window), self.features)

    def filled(self, measured: Measurement, peaks: PeakList) -> Measurement:
        """Give a missing peak half of the list's smallest intensity: plates differ in what they
        detect. A rare one gets the same value in every list, or it would measure only that limit.
        """
        own_weakest = peaks.height.min() * measured.norm_factor
        weakest: Floats = np.where(self.is_rare, self.usual_weakest, own_weakest)
        missing = np.isnan(measured.values)
        return replace(
            measured,
            values=np.where(missing, weakest / 2, measured.values),
            filled_in=missing,
            no_call=NOTHING_IN_COMMON if missing.all() else measured.no_call,
        )

    def measure(self, spectrum: Spectrum) -> Measurement | Exclusion:
        unlike = unlike_training(spectrum, self.kind, self.polarity)
        peaks = unlike or listed_peaks(spectrum, self.min_mz, self.max_mz)
        if isinstance(peaks, Exclusion):
            return peaks
        measured = self.normalised(self.measure_windows(peaks, self.alignment.shift(peaks)))
        return self.filled(measured, peaks) if isinstance(measured, Measurement) else measured
