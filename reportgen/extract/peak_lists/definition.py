"""How far one peak strays from list to list, and which peaks become features. No label is used."""

from collections.abc import Sequence
from itertools import compress
from statistics import median

import numpy as np

from reportgen.arrays import Floats, Ints, Mask
from reportgen.extract.alignment import MATCH_PPM
from reportgen.extract.pooling import gather, samples_needed
from reportgen.spectra.features import Features
from reportgen.spectra.spectrum import PeakList
from reportgen.spectra.windows import MIN_PPM, Window

TOLERANCE_SDS = 6
LEAST_TOLERANCE_PPM = 50
"""A reflector resolves nothing closer, and weak peaks stray further than those measured here."""
UPPER_QUARTILE_TO_SD = 0.87
"""Of the absolute deviations of a normal distribution."""
MIN_SHARE, MIN_RARE_SHARE = 0.5, 0.01
CLEAR_SNR = 4
"""A peak this many times the weakest near it does not come and go with the detection limit."""
VARIED_SIGNAL_SHARE, VARIED_CLEAR_SNR = 0.75, 1.5
"""Where the common peaks hold less of the signal, as among unlike organisms, the rest matter."""
LEAST_RARE = 20


def peak_width(tolerance_ppm: float) -> Window:
    """Lists do not say how wide a peak is; to alignment and pooling, it is as wide as it strays."""
    return Window((0.0,), (max(2 * tolerance_ppm, MIN_PPM),))


def estimate_tolerance_ppm(landmarks: Sequence[Floats]) -> float | None:
    """Return six SDs of the position of the peaks that stand alone; None if no list shares one."""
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
    return float(f"{np.clip(TOLERANCE_SDS * sd_ppm, LEAST_TOLERANCE_PPM, MATCH_PPM):.2g}")


def _worth_keeping(samples: Ints, snr: Floats, signal: Floats, n_samples: int) -> Mask:
    """Keep the modes that half of the samples have, and of the rarer ones the clearest.

    Most rare modes are weak peaks that flicker at the detection limit, and cost accuracy. The peak
    of one small group is among them too, so the clearest few stay even if they are weak.
    """
    common = samples >= MIN_SHARE * n_samples
    needed = max(samples_needed(n_samples, clear=True), MIN_RARE_SHARE * n_samples)
    rare = np.flatnonzero(~common & (samples >= needed))
    is_varied = signal[common].sum() < VARIED_SIGNAL_SHARE * signal.sum()
    clear = int((snr[rare] >= (VARIED_CLEAR_SNR if is_varied else CLEAR_SNR)).sum())
    rare = rare[np.argsort(-snr[rare], kind="stable")[: max(LEAST_RARE, clear)]]
    return np.asarray(common | np.isin(np.arange(len(samples)), rare))


def define_windows(lists: Sequence[PeakList], sample_of_list: Ints, width: Window) -> Features:
    """`lists` holds the aligned peaks of each training list."""
    pooled = np.concatenate([peaks.mz for peaks in lists])
    snr = np.concatenate([peaks.snr for peaks in lists])
    share = np.concatenate([peaks.height / peaks.height.sum() for peaks in lists])
    sample = np.repeat(sample_of_list, [len(peaks) for peaks in lists])
    modes = []
    for mode in gather(pooled, width):
        middle = np.sort(pooled[mode])[len(mode) // 2]
        modes.append(mode[np.abs(pooled[mode] - middle) <= width.daltons(middle) / 2])
    kept = _worth_keeping(
        np.array([len(set(sample[mode].tolist())) for mode in modes]),
        np.array([median(snr[mode].tolist()) for mode in modes]),
        np.array([share[mode].sum() for mode in modes]),
        len(np.unique(sample_of_list)),
    )
    mz = np.array([np.median(pooled[mode]) for mode in compress(modes, kept)])
    return Features("height", mz, width.daltons(mz))
