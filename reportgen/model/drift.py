"""Has a batch of new samples moved away from the training samples?"""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.spatial.distance import cdist

from reportgen.arrays import Floats
from reportgen.findings import Finding, listing
from reportgen.model.novelty import MOST_POINTS, NoveltyCheck
from reportgen.stats.scaling import signed_root

MIN_SAMPLES = 3
FARTHER, FARTHER_FOR_ONE = 0.3, 1.2
"""How much farther than usual counts as drift; more for a few samples, which vary by chance."""
SHIFT_SD, SHIFT_OVER_CHANCE = 0.3, 3.0
NEIGHBOURS = 3
_MEDIAN_OF_CHI_SQUARED = 0.455


@dataclass(frozen=True)
class Drift:
    distance: float
    """From the median new sample to the training samples, where 1 is usual."""
    shift_sd: float
    """How far the new samples have moved together, in the typical feature."""
    drifted: bool
    batches: tuple[str, ...] = ()
    """Those that drifted, where only some did. The figures are then of the farthest."""

    def sentence(self, spectra: str = "The new spectra") -> str:
        which = f"{spectra} of {listing(self.batches)}" if self.batches else spectra
        if not self.drifted:
            return f"{which} have not drifted from the training spectra."
        how = f"a typical peak has moved by {self.shift_sd:.1f} standard deviations"
        if self.distance > 1 + FARTHER:
            how = f"they lie {self.distance:.1f} times as far from them as is usual"
        return (
            f"{which} have drifted from the training spectra: {how}. The accuracy measured on the "
            "training samples may not hold for them."
        )


def _beside_neighbours(x: Floats, points: Floats, skipped: int) -> Floats:
    """Compare each sample with its like, so that another mix of groups is no shift."""
    nearest = cdist(x, points, "cityblock").argsort(axis=1)[:, skipped : skipped + NEIGHBOURS]
    return np.asarray(x - points[nearest].mean(axis=1))


def _drift(novelty: NoveltyCheck, values: Floats) -> Drift:
    values = values[:: 1 + len(values) // MOST_POINTS]
    distance = np.median([novelty.distance(row) for row in values]) / max(novelty.typical, 1e-12)
    new = _beside_neighbours(novelty.scaling.apply(signed_root(values)), novelty.points, 0)
    usual = _beside_neighbours(novelty.points, novelty.points, 1)
    shifts = (new.mean(axis=0) - usual.mean(axis=0)) / np.maximum(usual.std(axis=0), 1e-12)
    # The median ignores the few markers. With few features it is itself a matter of chance.
    squared, by_chance = (
        np.median(shifts**2) / _MEDIAN_OF_CHI_SQUARED,
        1 / len(new) + 1 / len(usual),
    )
    shift_sd = float(np.sqrt(max(squared - by_chance, 0)))
    beyond_chance = squared > by_chance * max(SHIFT_OVER_CHANCE, 1 + 12 / np.sqrt(len(shifts)))
    is_far = distance > 1 + max(FARTHER, FARTHER_FOR_ONE / np.sqrt(len(new)))
    return Drift(float(distance), shift_sd, bool(is_far or (beyond_chance and shift_sd > SHIFT_SD)))


def measure_drift(
    novelty: NoveltyCheck, values: Floats, batches: Sequence[str | None]
) -> Drift | None:
    """`values` has a row per new sample. None where they are too few to tell."""
    if len(values) < MIN_SAMPLES:
        return None
    whole, sizes = _drift(novelty, values), Counter(batches)
    each = {
        batch: _drift(novelty, values[np.array(batches, dtype=object) == batch])
        for batch, n in sizes.items()
        if batch and MIN_SAMPLES <= n < len(values)
    }
    drifted = sorted(batch for batch, own in each.items() if own.drifted)
    if not drifted or (whole.drifted and len(drifted) == len(sizes)):
        return whole
    farthest = max((each[batch] for batch in drifted), key=lambda own: own.distance)
    return replace(farthest, batches=tuple(drifted))


def drift_findings(drift: Drift | None) -> Iterator[Finding]:
    if drift and drift.drifted:
        yield Finding("test_drift", drift.sentence("The test spectra"), serious=True)
