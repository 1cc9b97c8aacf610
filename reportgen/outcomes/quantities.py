"""Outcomes that have an order, which one score predicts: a number, or stages."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Self

import numpy as np

from reportgen.arrays import Floats, Ints, means_by, numbered
from reportgen.feature_table import Sample
from reportgen.stats.held_out import HeldOut
from reportgen.stats.intervals import Z_95, Estimate, Interval, correlation_ends
from reportgen.stats.outcome import Outcome
from reportgen.stats.ranks import mid_ranks, normal_scores
from reportgen.stats.scaling import shifted_log, unlogged
from reportgen.study.study import MIN_SUBJECTS

THIRDS = 3
MOST_COMPARED = 1000
"""Each sample is paired with at most so many others, which keeps the work linear."""


@dataclass(frozen=True, eq=False)
class Quantity(Outcome):
    values: Floats
    log_shift: float | None = None
    """Set for a skewed number, which is learned and scored as log(value + shift)."""

    def of(self, samples: Sequence[Sample]) -> Self:
        known = [sample.observed.value if sample.observed else np.nan for sample in samples]
        return replace(self, values=np.array(known))

    def on(self, rows: Ints) -> Self:
        return replace(self, values=self.values[rows])

    @property
    def target(self) -> Floats:
        """What the learner is fitted to."""
        return shifted_log(self.values, self.log_shift)

    @cached_property
    def levels(self) -> Ints:
        return np.asarray(np.unique(self.values, return_inverse=True)[1])

    @cached_property
    def strata(self) -> Ints:
        """The lowest, middle and highest third, as far as ties allow."""
        places = (mid_ranks(self.columns)[:, 0] + 0.5) / len(self)
        return np.asarray(np.unique((THIRDS * places).astype(np.intp), return_inverse=True)[1])

    @property
    def n_strata(self) -> int:
        return int(self.strata.max()) + 1

    @cached_property
    def columns(self) -> Floats:
        return normal_scores(self.values[:, None])

    def of_units(self, units: Ints) -> Outcome | None:
        units = numbered(units)
        means = means_by(self.columns, units)[units, 0].round(9)
        return Numbers(means) if np.ptp(means) else None

    def too_few(self, subjects: Ints) -> str | None:
        if (n := len(np.unique(subjects))) < 2 * MIN_SUBJECTS:
            return f"needs at least {2 * MIN_SUBJECTS} subjects, and has {n}"
        unusual = self.levels != np.bincount(self.levels).argmax()
        if (n := len(np.unique(subjects[unusual]))) < MIN_SUBJECTS:
            return f"needs at least {MIN_SUBJECTS} subjects apart from the usual value, and has {n}"
        return None

    @property
    def chance(self) -> float:
        return 0.0

    def calls(self, scores: Floats, cut_offs: Floats) -> Ints:
        return np.zeros(len(scores), np.intp)

    def _above(self, others: Ints) -> Floats:
        """Samples by `others`: 1 where the sample should have the higher score."""
        return np.asarray(self.values[:, None] > self.values[others], dtype=float)

    def concordance(self, scores: Floats, weights: Floats, blocks: Ints) -> float:
        right, total, score = 0.0, 0.0, scores[:, 0]
        for rows in (np.flatnonzero(blocks == block) for block in np.unique(blocks)):
            own, mass = score[rows], weights[rows]
            others = np.argsort(own)[:: 1 + (len(rows) - 1) // MOST_COMPARED]
            if mass[others].any():
                pairs = self.on(rows)._above(others)
                agree = pairs * (1 + np.sign(own[:, None] - own[others])) / 2
                # A block counts by its samples, and not by their square.
                shares = mass[others] / mass[others].sum()
                right, total = right + mass @ agree @ shares, total + mass @ pairs @ shares
        return float(right / total) if total else np.nan

    def worth_in_pairs(self, held: HeldOut) -> float:
        return 1.5 * held.worth()

    def errors(self, scores: Floats) -> Floats:
        return self.as_terms(scores)[:, 0] - self.target

    def is_shifted(self, held: HeldOut) -> bool:
        errors, blocks = self.errors(held.scores)[:, None], numbered(held.blocks)
        offsets = means_by(errors, blocks)[blocks]
        by_chance = 9 * (blocks.max() + 1) / len(errors)
        return bool((offsets**2).mean() > max(by_chance, 1) * ((errors - offsets) ** 2).mean())

    def as_terms(self, scores: Floats) -> Floats:
        return shifted_log(scores, self.log_shift)

    def fit_terms(self, terms: Floats) -> Floats:
        x = np.column_stack([np.ones(len(terms)), terms])
        ridge = np.diag([0, *[0.5] * terms.shape[1]])
        return np.asarray(np.linalg.solve(x.T @ x + ridge, x.T @ self.target[:, None]), dtype=float)

    def from_sums(self, sums: Floats) -> Floats:
        return unlogged(sums, self.log_shift)


@dataclass(frozen=True, eq=False)
class Numbers(Quantity):
    """Such as a dose or a liver score."""

    leading_figure, gain_figure = "r2", "r2"

    def usefulness(self, scores: Floats, weights: Floats, blocks: Ints) -> float:
        """R²: the share of the variance that the predictions take away."""
        if not weights.any() or not np.ptp(self.target[weights > 0]):
            return np.nan
        spread = self.target - np.average(self.target, weights=weights)
        return float(1 - (weights @ self.errors(scores) ** 2) / (weights @ spread**2))

    def leading(self, held: HeldOut) -> Estimate:
        def interval(r2: float) -> Interval:
            # log(1 - R²) has a variance of about 4 R² / n.
            n = held.worth()
            reach = np.exp(Z_95 * 2 * np.sqrt((min(abs(r2), 1) + 1 / n) / n))
            return float(1 - (1 - r2) * reach), float(1 - (1 - r2) / reach)

        figure = partial(self.usefulness, held.scores, blocks=held.blocks)
        return held.estimate(figure, interval, least=-np.inf)


@dataclass(frozen=True, eq=False)
class Stages(Quantity):
    """A sample's value is its stage's place among the names."""

    names: tuple[str, ...] = ()

    leading_figure = "spearman"

    def calls(self, scores: Floats, cut_offs: Floats) -> Ints:
        return np.asarray(scores[:, 0].round().clip(0, len(self.names) - 1), dtype=np.intp)

    def leading(self, held: HeldOut) -> Estimate:
        ranks = mid_ranks(np.column_stack([self.values, held.scores]))

        def spearman(weights: Floats) -> float:
            if not weights.any() or not np.ptp(self.values[weights > 0]):
                return np.nan
            centred = ranks - np.average(ranks, axis=0, weights=weights)
            (first, both), (_, second) = (weights * centred.T) @ centred
            return float(both / np.sqrt(first * second)) if first * second > 1e-12 else 0.0

        def interval(r: float) -> Interval:
            low, high = correlation_ends(np.array(r), held.worth())
            return float(low), float(high)

        return held.estimate(spearman, interval, least=-1)
