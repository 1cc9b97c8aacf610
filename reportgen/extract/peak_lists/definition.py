"""How far one peak strays from list to list, and which peaks become features. No label is used."""

from collections.abc import Sequence

import numpy as np

from reportgen.arrays import Floats, Ints, Mask
from reportgen.extract.alignment import MATCH_PPM
from reportgen.extract.pooling import gather, samples_needed
from reportgen.features import Features
from reportgen.spectrum import PeakList
from reportgen.windows import MIN_PPM, Window

TOLERANCE_SDS = 5
UPPER_QUARTILE_TO_SD = 0.87
"""Of the absolute deviations of a normal distribution."""
MIN_SHARE, MIN_RARE_SHARE = 0.5, 0.01
CLEAR_RATIO = 5
"""A peak this many times its list's weakest does not come and go with the detection limit."""
RARE_PER_COMMON, LEAST_RARE = 0.1, 10


def peak_width(tolerance_ppm: float) -> Window:
    """Lists do not say how wide a peak is; to alignment and pooling, it is as wide as it strays."""
    return Window((0.0,), (max(2 * tolerance_ppm, MIN_PPM),))


def estimate_tolerance_ppm(landmarks: Sequence[Floats]) -> float | None:
    """Return five SDs of the position of the peaks that stand alone; None if no list shares one."""
    pooled = np.concatenate(landmarks)
    modes = gather(pooled, peak_width(MATCH_PPM / 2))
    # The most widely shared, since a mode of few peaks may be chance.
    enough = max(2, max(map(len, modes), default=0) / 4)
    spreads = [
        np.quantile(np.abs(mz / np.median(mz) - 1), 0.75) * np.sqrt(len(mz) / (len(mz) - 1))
        for mode in modes
        if len(mz := pooled[mode]) >= enough
    ]
    if not spreads:
        return None
    sd_ppm = 1e6 * UPPER_QUARTILE_TO_SD * np.median(spreads)
    return float(f"{np.clip(TOLERANCE_SDS * sd_ppm, MIN_PPM, MATCH_PPM):.2g}")


def _worth_keeping(samples: Ints, strength: Floats, n_samples: int) -> Mask:
    """Keep what half of the samples have, and of the rarer modes the clear and the likeliest.

    Most rare modes are weak peaks that flicker at the detection limit, and cost accuracy. The peak
    of one small group is among them too, so the best few stay even if they are weak.
    """
    common = samples >= MIN_SHARE * n_samples
    needed = max(samples_needed(n_samples, clear=True), MIN_RARE_SHARE * n_samples)
    rare = ~common & (samples >= needed)
    kept = common | (rare & (strength >= CLEAR_RATIO))
    weak = np.flatnonzero(rare & ~kept)
    evidence = np.sqrt(samples[weak]) * np.log(strength[weak])
    room = max(LEAST_RARE, round(RARE_PER_COMMON * common.sum()))
    kept[weak[np.argsort(-evidence, kind="stable")[:room]]] = True
    return kept


def define_windows(lists: Sequence[PeakList], sample_of_list: Ints, width: Window) -> Features:
    """`lists` holds the aligned peaks of each training list."""
    pooled = np.concatenate([peaks.mz for peaks in lists])
    above_weakest = np.concatenate([peaks.snr for peaks in lists])
    sample = np.repeat(sample_of_list, [len(peaks) for peaks in lists])
    centres, samples, strength = [], [], []
    for mode in gather(pooled, width):
        centre = np.sort(pooled[mode])[len(mode) // 2]
        within = mode[np.abs(pooled[mode] - centre) <= width.daltons(centre) / 2]
        centres.append(np.median(pooled[within]))
        samples.append(len(np.unique(sample[within])))
        strength.append(np.median(above_weakest[within]))
    n_samples = len(np.unique(sample_of_list))
    mz = np.array(centres)[_worth_keeping(np.array(samples), np.array(strength), n_samples)]
    return Features("height", mz, width.daltons(mz))
