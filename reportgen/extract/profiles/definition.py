"""Where the features of profile spectra lie: from the training peaks, without their labels."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from reportgen.arrays import Floats, Ints
from reportgen.errors import InputError
from reportgen.extract.alignment import MATCH_PPM
from reportgen.extract.pooling import gather, samples_needed
from reportgen.extract.profiles.background import MAD_TO_SD
from reportgen.extract.profiles.clean import Cleaned, Preprocessing
from reportgen.extract.profiles.cliques import (
    INTENSITY_QUANTILE,
    define_clique_features,
    detect_peaks_by_points,
    estimate_tolerance,
)
from reportgen.extract.profiles.extractor import Prepared
from reportgen.extract.reading import Reading
from reportgen.extract.targets import Targets, check_targets, with_targets
from reportgen.spectra.features import Features
from reportgen.spectra.spectrum import PeakList
from reportgen.spectra.windows import Window

POINTS_FOR_QUANTILE = 10_000_000
CLEAR_SNR = 5
"""Noise does not reach this, so the peak of one small group needs fewer samples."""


@dataclass(frozen=True, eq=False)
class PeakFinder:
    """Gives the aligned peaks that features are made of."""

    steps: Preprocessing
    median_sum: float
    floor: float | None
    """Of the caMassClass finder; None to take the peaks that cleaning found."""

    def __call__(self, reading: Reading, prepared: Prepared) -> PeakList:
        cleaned, peaks = prepared.cleaned, prepared.cleaned.peaks
        if self.floor is not None:
            mz, signal = self.steps.signal(reading.spooled.load(), cleaned)
            signal = signal * self.steps.norm_factor(cleaned, self.median_sum)
            peaks = detect_peaks_by_points(mz, signal, self.floor, self.steps.snr)
        return replace(peaks, mz=prepared.shift.aligned(peaks.mz))


def define_integral_features(
    peaks: Sequence[PeakList], sample_of_spectrum: Ints, peak_width: Window
) -> Features:
    """`peaks` holds the aligned peaks of each training spectrum."""
    pooled = np.concatenate([own.mz for own in peaks])
    is_clear = np.concatenate([own.snr for own in peaks]) >= CLEAR_SNR
    sample = np.repeat(sample_of_spectrum, [len(own) for own in peaks])
    n_samples = len(np.unique(sample_of_spectrum))
    common = [
        pooled[mode]
        for mode in gather(pooled, peak_width)
        if len(np.unique(sample[mode])) >= samples_needed(n_samples)
        or len(np.unique(sample[mode[is_clear[mode]]])) >= samples_needed(n_samples, clear=True)
    ]
    mz = np.array([np.median(members) for members in common])
    mad = np.array([np.median(np.abs(m - centre)) for m, centre in zip(common, mz, strict=True)])
    return Features("integral", mz, peak_width.daltons(mz) + 2 * MAD_TO_SD * mad)


def intensity_floor(
    cleaned: Mapping[Reading, Cleaned], steps: Preprocessing, median_sum: float
) -> float:
    """Return the caMassClass threshold; in a large study, from every so many points."""
    stride = 1 + sum(reading.spooled.points for reading in cleaned) // POINTS_FOR_QUANTILE
    intensities = [
        steps.signal(reading.spooled.load(), own)[1][::stride] * steps.norm_factor(own, median_sum)
        for reading, own in cleaned.items()
    ]
    return float(np.quantile(np.concatenate(intensities), INTENSITY_QUANTILE))


def tolerance_of(peaks: Mapping[Reading, PeakList]) -> float | None:
    """Compare the peak lists of each sample; all spectra of the QC pool are one sample."""
    sets = defaultdict(list)
    for reading, own in peaks.items():
        sets["" if reading.row.set == "qc" else reading.row.sample].append(own.mz)
    return estimate_tolerance(sets.values())


def define_windows(
    peaks: Mapping[Reading, PeakList],
    steps: Preprocessing,
    tolerance: float | None,
    targets: Targets,
) -> Features:
    """With a tolerance the windows are cliques; without, integrals."""

    def width_da(mz: Floats) -> Floats:
        return steps.peak_width.daltons(mz) if tolerance is None else 2 * tolerance * mz

    if tolerance is None:
        samples = np.unique([reading.row.sample for reading in peaks], return_inverse=True)[1]
        windows = define_integral_features(list(peaks.values()), samples, steps.peak_width)
    else:
        windows = define_clique_features([own.mz for own in peaks.values()], tolerance)
    # A feature at the very edge would fall off a spectrum that reads a little high or low.
    margin = 1 + MATCH_PPM * 1e-6
    windows = windows.where(
        (windows.low_mz > steps.min_mz * margin) & (windows.high_mz < steps.max_mz / margin)
    )
    half_da = width_da(np.array([steps.min_mz, steps.max_mz])) / 2
    check_targets(targets.mz, steps.min_mz + half_da[0], steps.max_mz - half_da[1])
    windows = with_targets(windows, targets, width_da)
    if not len(windows):
        raise InputError(
            f"The training spectra have no peak in common between m/z {steps.min_mz:.0f} and "
            f"{steps.max_mz:.0f}. Check the spectra, or lower preprocessing.snr."
        )
    return windows
