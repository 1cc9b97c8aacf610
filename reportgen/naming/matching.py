"""Holding a study's peaks against known masses."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from reportgen.extract.offset import calibrate, decoys, pairs_within
from reportgen.feature_table import FeatureTable
from reportgen.spectra.features import Features
from reportgen.study.library import Library
from reportgen.study.settings import FeatureSettings


class Candidate(NamedTuple):
    name: str
    mz: float
    error_ppm: float
    """The peak less the known mass, after the offset."""


@dataclass(frozen=True, eq=False)
class Naming:
    library: str
    """The list's file name; "" where there are only targets."""
    entries: int
    offset_ppm: float | None
    """Measured less true. None where no offset beat chance, and none was applied."""
    tolerance_ppm: float
    """The median over the peaks."""
    candidates: Mapping[str, tuple[Candidate, ...]]
    """By feature id, nearest first."""
    by_chance: float
    """How many peaks a list of wrong masses would match."""
    target_errors_ppm: Mapping[str, float]
    """After the offset. A target that was measured where no peak is has none."""

    @property
    def matched(self) -> int:
        return len(self.candidates)


def name_columns(features: Features, naming: Naming | None) -> pd.DataFrame:
    """Return `name`, `candidates` and `ppm_error` by feature id, as features.csv has them."""
    found = [naming.candidates.get(feature, ()) if naming else () for feature in features.ids]
    columns = {
        "name": features.names,
        "candidates": ["; ".join(c.name for c in own) for own in found],
        "ppm_error": ["; ".join(str(round(c.error_ppm)) for c in own) for own in found],
    }
    return pd.DataFrame(columns, features.ids)


def name_peaks(
    table: FeatureTable, library: Library | None, settings: FeatureSettings
) -> Naming | None:
    """Return None where there is nothing to hold the peaks against."""
    features = table.features
    if not features.has_mz or not (library or settings.targets):
        return None
    # A target without a peak got a feature all the same, which says nothing of the scale.
    has_peak = np.array([r.measurement.detected for r in table.training.replicates]).any(axis=0)
    is_added = np.array([bool(name) for name in features.targets]) & ~has_peak
    peaks = features.where(~is_added) if not is_added.all() else features
    known_mz = library.mz if library else np.sort([*settings.targets.values()])
    offset_ppm, tolerance_ppm = calibrate(peaks, known_mz, settings.tolerance != "auto")
    true_mz = peaks.mz / (1 + 1e-6 * (offset_ppm or 0))
    ids = dict(zip(features.mz, features.ids, strict=True))
    candidates, by_chance = defaultdict(list), 0.0
    if library:
        for peak, entry, error in zip(*pairs_within(true_mz, known_mz, tolerance_ppm), strict=True):
            found = Candidate(library.names[entry], float(known_mz[entry]), float(error))
            candidates[ids[peaks.mz[peak]]].append(found)
        shifted = decoys(known_mz, true_mz, tolerance_ppm)
        by_chance = float(
            np.mean([len(set(pairs_within(true_mz, d, tolerance_ppm)[0])) for d in shifted])
        )
    errors = {
        name: float(1e6 * (true_mz[i] / mz - 1))
        for name, mz in settings.targets.items()
        for i, names in enumerate(peaks.targets)
        if f", {name}, " in f", {names}, " and not is_added.all()
    }
    return Naming(
        library=library.file if library else "",
        entries=len(library.mz) if library else 0,
        offset_ppm=offset_ppm,
        tolerance_ppm=float(np.median(tolerance_ppm)),
        candidates={
            at: tuple(sorted(own, key=lambda c: abs(c.error_ppm))) for at, own in candidates.items()
        },
        by_chance=by_chance,
        target_errors_ppm=errors,
    )
