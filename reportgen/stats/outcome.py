"""What is being predicted. Its kinds are in `reportgen.outcomes`."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import TYPE_CHECKING, ClassVar, Self

from reportgen.arrays import Floats, Ints
from reportgen.feature_table import Sample
from reportgen.stats.intervals import Estimate

if TYPE_CHECKING:
    from reportgen.stats.held_out import HeldOut


class Outcome(ABC):
    """One entry for each sample, and all that differs between the kinds of outcome.

    Its `scores` are what a model predicts: a row of probabilities for each sample, or one number.
    """

    leading_figure: ClassVar[str]
    """The name in results.json of the figure that page 1 leads with."""
    ranking_figure: ClassVar[str] = "c_index"
    gain_figure: ClassVar[str] = "c_index"
    """In which the spectra are compared with the clinic's own values."""

    @abstractmethod
    def of(self, samples: Sequence[Sample]) -> Self:
        """Return the same kind of outcome for these samples."""

    @abstractmethod
    def on(self, rows: Ints) -> Self: ...

    def __len__(self) -> int:
        return len(self.levels)

    # For the test and the folds.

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

    @abstractmethod
    def of_units(self, units: Ints) -> "Outcome | None":
        """Give all samples of a unit one outcome; None if the units are all alike in that."""

    @abstractmethod
    def too_few(self, subjects: Ints) -> str | None:
        """Say what a model needs that these subjects lack."""

    # For validation.

    @property
    @abstractmethod
    def chance(self) -> float:
        """The leading figure of a guess."""

    @abstractmethod
    def calls(self, scores: Floats, cut_offs: Floats) -> Ints:
        """Return the group, stage or risk group of each row. A cut-off may be NaN."""

    @abstractmethod
    def leading(self, held: "HeldOut") -> Estimate: ...

    @abstractmethod
    def concordance(self, scores: Floats, weights: Floats, blocks: Ints) -> float:
        """Return the share of pairs within a block that are put in the right order."""

    @abstractmethod
    def worth_in_pairs(self, held: "HeldOut") -> float:
        """Return the number of coin tosses that would be as precise as the concordance."""

    def is_shifted(self, held: "HeldOut") -> bool:
        """Do whole batches come out too high or too low, by more than their samples scatter?

        A leading figure that rests on ranks cannot show that.
        """
        return False

    def usefulness(self, scores: Floats, weights: Floats, blocks: Ints) -> float:
        """Return the `gain_figure`."""
        return self.concordance(scores, weights, blocks)

    @abstractmethod
    def as_terms(self, scores: Floats) -> Floats:
        """Put scores on the scale on which they add to other evidence."""

    @abstractmethod
    def fit_terms(self, terms: Floats) -> Floats:
        """Fit a small linear rule: the constant and then each term's weight, by score."""

    @abstractmethod
    def from_sums(self, sums: Floats) -> Floats:
        """Turn the sums of such a rule into scores."""
