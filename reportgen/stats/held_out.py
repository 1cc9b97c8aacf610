"""What was predicted of samples that the model had not seen, ready to be scored."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

import numpy as np
from scipy.special import stdtrit

from reportgen.arrays import Floats, Ints, Mask
from reportgen.stats.design import Design
from reportgen.stats.intervals import (
    Z_95,
    Estimate,
    Interval,
    effective_number,
    jackknife_error,
    wilson_interval,
)
from reportgen.stats.outcome import Outcome

Source = Literal["test", "new_batch", "cross_validation"]
WORTH_IN_FOLDS = 0.5
"""Of a subject who also trains the models of the other folds. That makes a binomial interval about
1.4 times too narrow."""


@dataclass(frozen=True, eq=False)
class HeldOut:
    """One prediction for each sample. Every figure is a function of the samples' weights."""

    source: Source
    outcome: Outcome
    design: Design
    scores: Floats
    calls: Ints
    weights: Floats
    blocks: Ints
    """The new batches, within which ranks are compared; all 0 in cross-validation."""

    def on(self, rows: Ints) -> "HeldOut":
        return replace(
            self,
            outcome=self.outcome.on(rows),
            design=self.design.on(rows),
            scores=self.scores[rows],
            calls=self.calls[rows],
            weights=self.weights[rows],
            blocks=self.blocks[rows],
        )

    @cached_property
    def _counted_once(self) -> Ints:
        return self.design.counted_once(self.outcome.levels)

    @property
    def share_of_worth(self) -> float:
        return 1 if self.source == "test" else WORTH_IN_FOLDS

    def worth(self, among: Mask | slice = slice(None)) -> float:
        """Return how many independent test samples these are worth."""
        return self.share_of_worth * effective_number(
            self.weights[among], self._counted_once[among]
        )

    def estimate(
        self,
        figure: Callable[[Floats], float],
        interval_of: Callable[[float], Interval],
        least: float = 0.0,
        by_worth: bool = True,
    ) -> Estimate:
        """Widen the interval by as much as the batches disagree beyond chance.

        The next batch is one more draw from them, however many samples each holds. `by_worth` is
        false for an interval that counts every subject in full.
        """
        value = figure(self.weights)
        low, high = interval_of(value)
        if (n_blocks := len(np.unique(self.blocks))) > 1:
            by_chance = ((high - low) / (2 * Z_95)) ** 2 * (self.share_of_worth if by_worth else 1)
            # A few batches often scatter by twice the variance that chance gives on average.
            beyond = jackknife_error(figure, self.weights, self.blocks) ** 2 - 2 * by_chance
            spread = stdtrit(n_blocks, 0.975) * np.sqrt(max(beyond, 0))
            low, high = (
                value - np.hypot(value - low, spread),
                value + np.hypot(high - value, spread),
            )
        return Estimate(value, (float(max(low, min(least, value))), float(min(high, 1))))

    def share(self, figure: Callable[[Floats], float], worth: float) -> Estimate:
        return self.estimate(figure, lambda value: wilson_interval(value, worth))

    @cached_property
    def ranking(self) -> Estimate | None:
        """The AUC or the C index, which no cut-off changes; None where no pair can be compared."""

        def figure(weights: Floats) -> float:
            return self.outcome.concordance(self.scores, weights, self.blocks)

        if np.isnan(figure(self.weights)):
            return None
        return self.share(figure, self.outcome.worth_in_pairs(self))
