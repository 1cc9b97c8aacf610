"""The features of a study: where each lies on the m/z axis."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from reportgen.arrays import Floats, Mask


@dataclass(frozen=True, eq=False)
class Features:
    """Stretches of the aligned m/z axis, by rising m/z."""

    method: Literal["integral", "clique"]
    mz: Floats
    width_da: Floats

    def __len__(self) -> int:
        return len(self.mz)

    @property
    def low_mz(self) -> Floats:
        return self.mz - self.width_da / 2

    @property
    def high_mz(self) -> Floats:
        return self.mz + self.width_da / 2

    @cached_property
    def ids(self) -> tuple[str, ...]:
        """Name each feature by its m/z, to as many decimals as tell them all apart."""
        decimals = 1
        while len({f"{mz:.{decimals}f}" for mz in self.mz}) < len(self) and decimals < 12:
            decimals += 1
        return tuple(f"mz{mz:.{decimals}f}" for mz in self.mz)

    def where(self, kept: Mask) -> "Features":
        return Features(self.method, self.mz[kept], self.width_da[kept])
