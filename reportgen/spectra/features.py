"""The features of a study: each has a place on the m/z axis, a name, or both."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

import numpy as np

from reportgen.arrays import Floats, Ints, Mask

FeatureMethod = Literal["integral", "clique", "height", "table"]
"""A value is the area across the feature, its highest point, a listed peak, or a table's cell."""


@dataclass(frozen=True, eq=False)
class Features:
    """Stretches of the aligned m/z axis, by rising m/z. Without an axis, m/z and width are NaN."""

    method: FeatureMethod
    mz: Floats
    width_da: Floats
    targets: tuple[str, ...] = ()
    """Each feature's name under `[features] targets`, or ""."""
    linear: bool = True
    """False for logged or centred values, whose ratios mean nothing."""
    names: tuple[str, ...] = ()
    """Each feature's name as a table gave it, or ""."""

    def __post_init__(self) -> None:
        for field in ("targets", "names"):
            object.__setattr__(self, field, getattr(self, field) or ("",) * len(self.mz))
        if not len(self.mz) == len(self.width_da) == len(self.targets) == len(self.names):
            raise ValueError("each feature needs an m/z, a width and a name")

    def __len__(self) -> int:
        return len(self.mz)

    @cached_property
    def has_mz(self) -> bool:
        return not np.isnan(self.mz).any()

    def label(self, i: int) -> str:
        """Return the words for a feature in a sentence."""
        if not self.has_mz:
            return self.names[i]
        return (
            f"{self.names[i]} (m/z {self.mz[i]:.1f})" if self.names[i] else f"m/z {self.mz[i]:.1f}"
        )

    @cached_property
    def low_mz(self) -> Floats:
        return self.mz - self.width_da / 2

    @cached_property
    def high_mz(self) -> Floats:
        return self.mz + self.width_da / 2

    @cached_property
    def ids(self) -> tuple[str, ...]:
        """Name each feature by its m/z, to as many decimals as tell them all apart."""
        if not self.has_mz:
            return self.names
        decimals = 1
        while len({f"{mz:.{decimals}f}" for mz in self.mz}) < len(self) and decimals < 12:
            decimals += 1
        return tuple(f"mz{mz:.{decimals}f}" for mz in self.mz)

    def where(self, kept: Mask | Ints) -> "Features":
        at = np.arange(len(self))[kept]
        targets, names = (tuple(own[i] for i in at) for own in (self.targets, self.names))
        return replace(
            self, mz=self.mz[at], width_da=self.width_da[at], targets=targets, names=names
        )

    def have_peak(self, peaks_mz: Floats) -> Mask:
        """Return the features in which one of these rising m/z values lies."""
        first = np.searchsorted(peaks_mz, self.low_mz)
        return np.asarray(np.searchsorted(peaks_mz, self.high_mz, side="right") > first)
