"""What is being predicted. Its kinds are in `reportgen.outcomes`."""

from abc import ABC, abstractmethod
from typing import Self

from reportgen.arrays import Floats, Ints


class Outcome(ABC):
    """One entry for each sample, and all that differs between the kinds of outcome."""

    @abstractmethod
    def on(self, rows: Ints) -> Self: ...

    @property
    @abstractmethod
    def levels(self) -> Ints:
        """Samples with the same outcome share a number."""

    @property
    @abstractmethod
    def strata(self) -> Ints:
        """A few broad classes, numbered from 0, of which each fold gets its share."""

    @property
    @abstractmethod
    def n_strata(self) -> int: ...

    @property
    @abstractmethod
    def columns(self) -> Floats:
        """What the test of difference correlates the features with."""

    def __len__(self) -> int:
        return len(self.levels)
