"""The peak finder of the clique pipeline, after Tuszynski's caMassClass."""

import numpy as np

from reportgen.arrays import Floats
from reportgen.extract.pooling import local_maxima
from reportgen.extract.profiles.noise import MAD_TO_SD
from reportgen.spectra.spectrum import PeakList

INTENSITY_QUANTILE = 0.9
PEAK_POINTS, BASE_POINTS = 11, 81


def detect_peaks_by_points(mz: Floats, intensity: Floats, floor: float, snr: float) -> PeakList:
    """`floor` is the INTENSITY_QUANTILE of the intensities of all training spectra."""
    tops = local_maxima(intensity, PEAK_POINTS // 2, floor)

    def around(points: int) -> Floats:
        at = tops[:, None] + np.arange(points) - points // 2
        return np.asarray(intensity[np.clip(at, 0, len(mz) - 1)])

    mean, base = around(PEAK_POINTS).mean(axis=1), around(BASE_POINTS)
    median = np.median(base, axis=1)
    noise = MAD_TO_SD * np.median(np.abs(base - median[:, None]), axis=1)
    found = (mean > floor) & (mean - median > snr * noise)
    with np.errstate(divide="ignore"):
        ratio = (mean - median)[found] / noise[found]
    return PeakList(mz[tops[found]], intensity[tops[found]], ratio)
