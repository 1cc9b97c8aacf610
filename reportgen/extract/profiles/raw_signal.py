"""What a raw spectrum holds that cannot be biology, or need not be.

These come from raw, untrimmed values: after normalisation a true marker leaks into every region.
"""

from dataclasses import dataclass

import numpy as np

from reportgen.arrays import Floats
from reportgen.extract.mass_range import LOWEST_ANALYTE_MZ
from reportgen.extract.profiles.areas import Areas
from reportgen.extract.profiles.background import SECOND_DIFFERENCE_TO_SD
from reportgen.spectra.spectrum import Spectrum

LOW_MASS_BINS = 100
MIN_LOW_MASS_POINTS = 20
BLOCKS = 100


@dataclass(frozen=True, eq=False)
class RawSignal:
    low_mass: Floats | None
    """The signal below m/z 10, where no analyte flies; None where it was not recorded."""
    totals: Floats
    """The areas under the spectrum, its background and its noise."""


def raw_signal(spectrum: Spectrum) -> RawSignal:
    mz, intensity = spectrum.mz, spectrum.intensity
    low_mass = None
    low = int(np.searchsorted(mz, LOWEST_ANALYTE_MZ))
    if low - np.searchsorted(mz, 0) >= MIN_LOW_MASS_POINTS:
        # Even steps in flight time.
        edges = LOWEST_ANALYTE_MZ * np.linspace(0, 1, LOW_MASS_BINS + 1) ** 2
        areas = Areas(mz[:low], intensity[:low])
        low_mass = areas.mean_around((edges[1:] + edges[:-1]) / 2, np.diff(edges))

    length = max(len(mz) // BLOCKS, min(len(mz), 3))
    used = len(mz) // length * length
    blocks, block_mz = intensity[:used].reshape(-1, length), mz[:used].reshape(-1, length)
    span_da = block_mz[:, -1] - block_mz[:, 0]
    floor = np.partition(blocks, length // 10, axis=1)[:, length // 10]
    noise = SECOND_DIFFERENCE_TO_SD * np.abs(np.diff(blocks, 2)).sum(axis=1) / max(length - 2, 1)
    return RawSignal(low_mass, np.array([blocks.mean(axis=1), floor, noise]) @ span_da)
