"""Features as peaks that several samples have in common."""

from collections.abc import Sequence

import numpy as np

from reportgen.arrays import Ints
from reportgen.extract.pooling import gather, samples_needed
from reportgen.extract.profiles.noise import MAD_TO_SD
from reportgen.spectra.features import Features
from reportgen.spectra.spectrum import PeakList
from reportgen.spectra.windows import Window

CLEAR_SNR = 5
"""Noise does not reach this, so the peak of one small group needs fewer samples."""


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
