"""Resolved isotopes, as in reflector spectra: many peaks of one molecule."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from reportgen.arrays import Floats, Ints, Mask
from reportgen.extract.pooling import nearest
from reportgen.extract.targets import joined_names
from reportgen.spectra.features import Features
from reportgen.spectra.measurement import Measurement
from reportgen.spectra.spectrum import PeakList

SPACING_DA = 1.00335
"""Carbon-13 less carbon-12. MALDI ions nearly all carry one charge."""
SPACING_SLACK_DA = 0.12
DALTONS_PER_HEAVY_ATOM = 1300
"""A peptide has one in about 1,800 Da; this leaves room for what is richer in carbon."""
RATIO_SLACK = 0.25
LEAST_BY_CHANCE = 2.5
"""Two peaks must be expected together in so many lists for their absence to mean anything."""
TALLEST_PEAKS, MOST_SPECTRA = 20, 48


def _highest_ratio(mz: Floats | float, step: int) -> Floats:
    """How tall isotope number `step` can be beside the one before it, by Poisson's law."""
    return np.asarray(mz / DALTONS_PER_HEAVY_ATOM / step + RATIO_SLACK)


def _partners(mz: Floats, apart_da: float, slack_da: Floats | float) -> tuple[Ints, Mask]:
    """Return for each m/z the one nearest to `apart_da` away, and whether it is really there."""
    partner = nearest(mz, mz + apart_da)
    return partner, np.abs(mz[partner] - mz - apart_da) <= slack_da


def are_resolved(peak_lists: Sequence[PeakList]) -> bool:
    """Do most of the tall peaks have a neighbour one dalton away?"""
    paired = []
    for peaks in peak_lists[:: 1 + len(peak_lists) // MOST_SPECTRA]:
        heavier, lighter = (
            _partners(peaks.mz, side * SPACING_DA, SPACING_SLACK_DA)[1] for side in (1, -1)
        )
        paired.append((heavier | lighter)[peaks.height >= _tall(peaks.height)])
    return bool(np.concatenate(paired).mean() > 0.5)


def _tall(heights: Floats) -> float:
    """In a short list, the isotopes of all but the upper third may be below its threshold."""
    return float(np.sort(heights)[-min(TALLEST_PEAKS, 1 + len(heights) // 3)])


def lightest_only(peaks: PeakList) -> PeakList:
    """Keep the first peak of each molecule."""
    before, follows = _partners(peaks.mz, -SPACING_DA, SPACING_SLACK_DA)
    kept = ~(follows & (peaks.height <= _highest_ratio(peaks.mz, 1) * peaks.height[before]))
    return PeakList(peaks.mz[kept], peaks.height[kept], peaks.snr[kept])


def _a_dalton_apart(windows: Features) -> Iterator[tuple[int, int]]:
    """Yield each window that has one a dalton below it, with that one."""
    before, follows = _partners(windows.mz, -SPACING_DA, np.clip(windows.width_da / 3, 0.03, 0.25))
    return zip(np.flatnonzero(follows).tolist(), before[follows].tolist(), strict=True)


@dataclass(frozen=True, eq=False)
class Molecules:
    """The windows that are measured, and which of them are summed into one feature."""

    windows: Features
    owners: Ints
    """For each window, the number of its feature."""
    anchors: Ints | None = None
    """For each feature, the window that gives its m/z. Without them, the lightest does."""

    @classmethod
    def one_per_window(cls, windows: Features) -> "Molecules":
        return cls(windows, np.arange(len(windows)))

    @classmethod
    def fit(cls, windows: Features, training: Sequence[Measurement]) -> "Molecules":
        """Join a window to the one a dalton below, unless it is too tall to be its isotope."""
        mean_values = np.nan_to_num([measured.values for measured in training]).mean(axis=0)
        first, step = np.arange(len(windows)), np.zeros(len(windows), dtype=int)
        for i, j in _a_dalton_apart(windows):
            if mean_values[i] <= _highest_ratio(windows.mz[i], step[j] + 1) * mean_values[j]:
                first[i], step[i] = first[j], step[j] + 1
        return cls(windows, np.unique(first, return_inverse=True)[1])

    @classmethod
    def of_one_peak_each(cls, windows: Features, training: Sequence[Measurement]) -> "Molecules":
        """Software that lists one peak for a molecule sometimes picks the next isotope.

        The two then hardly ever occur in one list, and are joined under the commoner.
        """
        found = np.array([measured.detected for measured in training])
        lists, first = found.sum(axis=0), np.arange(len(windows))
        for i, j in _a_dalton_apart(windows):
            by_chance = lists[i] * lists[j] / len(found)
            if by_chance >= LEAST_BY_CHANCE and (found[:, i] & found[:, j]).sum() < by_chance / 4:
                first[i] = first[j]
        commonest = {first[i]: i for i in np.argsort(lists, kind="stable")}
        anchors, owners = np.unique([commonest[own] for own in first], return_inverse=True)
        return cls(windows, owners, anchors if len(anchors) < len(windows) else None)

    @cached_property
    def features(self) -> Features:
        lightest = np.unique(self.owners, return_index=True)[1]
        features = self.windows.where(lightest if self.anchors is None else self.anchors)
        names = [""] * len(features)
        for owner, name in zip(self.owners, self.windows.targets, strict=True):
            names[owner] = joined_names(names[owner], name)
        return replace(features, targets=tuple(names))

    @property
    def have_isotopes(self) -> bool:
        return len(self.features) < len(self.windows)

    def summed(self, by_window: Measurement) -> Measurement:
        """A feature is missing, as NaN, only where all its windows are."""
        if not self.have_isotopes:
            return by_window
        known = np.bincount(self.owners, ~np.isnan(by_window.values))
        sums = np.bincount(self.owners, np.nan_to_num(by_window.values))
        detected = np.bincount(self.owners, by_window.detected) > 0
        return replace(by_window, values=np.where(known > 0, sums, np.nan), detected=detected)
