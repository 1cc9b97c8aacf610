"""Groups, such as cases and controls."""

from dataclasses import dataclass, replace
from typing import Self

from reportgen.arrays import Floats, Ints, indicators
from reportgen.stats.outcome import Outcome


@dataclass(frozen=True, eq=False)
class Groups(Outcome):
    labels: Ints
    """Each sample's place among the names."""
    names: tuple[str, ...]

    @classmethod
    def numbered(cls, labels: Ints) -> Self:
        return cls(labels, tuple(map(str, range(labels.max() + 1))))

    def on(self, rows: Ints) -> Self:
        return replace(self, labels=self.labels[rows])

    @property
    def levels(self) -> Ints:
        return self.labels

    @property
    def strata(self) -> Ints:
        return self.labels

    @property
    def n_strata(self) -> int:
        return len(self.names)

    @property
    def columns(self) -> Floats:
        return indicators(self.labels)
