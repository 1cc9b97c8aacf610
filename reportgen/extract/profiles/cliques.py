"""The clique pipeline: peaks after Tuszynski's caMassClass, and features as maximal cliques of
their overlapping intervals (Gentleman and Vandal 2001).
"""

from collections.abc import Iterable, Sequence
from itertools import pairwise

import numpy as np

from reportgen.arrays import Floats
from reportgen.extract.pooling import local_maxima, nearest
from reportgen.extract.profiles.background import MAD_TO_SD
from reportgen.spectra.features import Features
from reportgen.spectra.spectrum import PeakList

PUBLISHED_TOLERANCE = 0.002
MIN_SHARE_OF_SPECTRA = 0.1
SEARCH_TOLERANCE = 0.005
MIN_PAIRS = 20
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


def define_clique_features(peaks_mz: Sequence[Floats], tolerance: float) -> Features:
    pooled = np.concatenate(peaks_mz)
    ends = np.concatenate([pooled * (1 + tolerance), pooled * (1 - tolerance)])
    # A stable sort puts right ends first on ties, as the intervals are open on the left.
    order = np.argsort(ends, kind="stable")
    is_left = order >= len(pooled)
    opening = np.flatnonzero(is_left[:-1] & ~is_left[1:])
    centres = (ends[order[opening]] + ends[order[opening + 1]]) / 2

    spectra = np.zeros(len(centres))
    for mz in map(np.sort, peaks_mz):
        first = np.searchsorted(mz, centres / (1 + tolerance))
        spectra += np.searchsorted(mz, centres / (1 - tolerance), side="right") > first
    centres = centres[spectra / len(peaks_mz) >= MIN_SHARE_OF_SPECTRA]
    return Features("clique", centres, 2 * tolerance * centres)


def estimate_tolerance(replicate_sets: Iterable[Sequence[Floats]]) -> float | None:
    """Return how far apart one peak reads in repeated measurements: its 95th percentile.

    A peak then lies within the tolerance of its twin 19 times in 20, and two intervals overlap
    at twice that distance. None when too few peaks could be paired.
    """
    apart = [np.empty(0)]
    for replicates in replicate_sets:
        for first, second in pairwise(mz for mz in replicates if len(mz)):
            partner = nearest(second, first)
            mutual = nearest(first, second)[partner] == np.arange(len(first))
            apart.append(np.abs(second[partner] / first - 1)[mutual])
    distances = np.concatenate(apart)
    distances = distances[distances <= SEARCH_TOLERANCE]
    if len(distances) < MIN_PAIRS or not (spread := np.quantile(distances, 0.95)):
        return None
    return float(f"{spread:.2g}")
