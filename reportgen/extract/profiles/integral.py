"""Features as peaks that several samples have in common."""

import math
from collections.abc import Sequence

import numpy as np

from reportgen.arrays import Floats, Ints
from reportgen.extract.profiles.noise import MAD_TO_SD
from reportgen.extract.profiles.pooling import gather
from reportgen.features import Features
from reportgen.windows import Window


def samples_needed(n_samples: int) -> int:
    """More than four; in a smaller study than ten, half."""
    return min(5, math.ceil(n_samples / 2))


def define_integral_features(
    peaks_mz: Sequence[Floats], sample_of_spectrum: Ints, peak_width: Window
) -> Features:
    """`peaks_mz` holds the aligned peaks of each training spectrum."""
    pooled = np.concatenate(peaks_mz)
    sample = np.repeat(sample_of_spectrum, [len(mz) for mz in peaks_mz])
    needed = samples_needed(len(np.unique(sample_of_spectrum)))
    common = [pooled[g] for g in gather(pooled, peak_width) if len(np.unique(sample[g])) >= needed]
    mz = np.array([np.median(members) for members in common])
    mad = np.array([np.median(np.abs(m - centre)) for m, centre in zip(common, mz, strict=True)])
    return Features("integral", mz, peak_width.daltons(mz) + 2 * MAD_TO_SD * mad)
