"""What validation works on: a cohort of samples, and candidate tables to predict them from."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from reportgen.arrays import Floats, Ints, Mask
from reportgen.classify.classifier import Recipe, Training
from reportgen.outcomes.groups import Groups
from reportgen.stats.design import BATCH, Design
from reportgen.stats.outcome import Outcome
from reportgen.stats.overlap import overlap_weights
from reportgen.validate.folds import subjects_per_group, subsample

SMALL_STUDY_UNITS = 50
FEWEST_TO_TRAIN = 3
"""Units in each group."""


@dataclass(frozen=True, eq=False)
class Cohort:
    outcome: Outcome
    design: Design
    rows: Ints
    """The samples that take part."""
    weights: Floats
    """For choosing a model. They allow for batches alone, so that no covariate shapes it."""
    n_folds: int = 5

    @classmethod
    def of(
        cls, outcome: Outcome, design: Design, n_folds: int = 5, rows: Ints | None = None
    ) -> "Cohort":
        rows, weights = np.arange(len(outcome)) if rows is None else rows, np.zeros(len(outcome))
        weights[rows] = overlap_weights(outcome.strata[rows], design.on(rows).only(BATCH))
        cohort = cls(outcome, design, rows, weights, n_folds)
        # So few cages cannot be dealt into folds.
        has_groups = isinstance(outcome, Groups)
        too_few = (cohort.sizes.min() if has_groups else cohort.n_units - 1) < FEWEST_TO_TRAIN
        return replace(cohort, design=design.by_subject()) if too_few else cohort

    @cached_property
    def n_units(self) -> int:
        return len(np.unique(self.design.units[self.rows]))

    @property
    def is_small(self) -> bool:
        """In a small study one split into folds is too much a matter of luck."""
        return self.n_units <= SMALL_STUDY_UNITS

    @cached_property
    def sizes(self) -> Ints:
        """The units in each of the outcome's strata."""
        sizes = subjects_per_group(self.outcome.strata[self.rows], self.design.units[self.rows])
        return np.pad(sizes, (0, self.outcome.n_strata - len(sizes)))

    def on(self, rows: Ints) -> "Cohort":
        return replace(self, rows=rows)

    def subsampled(self, most_units: int, rng: np.random.Generator) -> "Cohort":
        if self.n_units <= most_units:
            return self
        strata, units = self.outcome.strata[self.rows], self.design.units[self.rows]
        return self.on(self.rows[subsample(strata, units, most_units, rng)])


@dataclass(frozen=True)
class Aim:
    """The share of one of two groups that is to be called correctly."""

    label: int
    """0 for a specificity, and 1 for a sensitivity."""
    share: float


@dataclass(frozen=True, eq=False)
class Candidate:
    """A feature table, and the recipes to try on it. Each condition of a study is one."""

    values: Floats
    """A row for every sample of the cohort."""
    measured: Mask
    """False for samples that this table lacks."""
    recipes: tuple[Recipe, ...]
    p_diff: float = 0.0
    aim: Aim | None = None
    cohort: Cohort | None = None
    """Where it has its own: each condition is measured in batches of its own."""

    @classmethod
    def of(cls, values: Floats, *recipes: Recipe) -> "Candidate":
        return cls(values, np.ones(len(values), dtype=bool), recipes)

    def within(self, cohort: Cohort) -> Cohort:
        return (self.cohort or cohort).on(self.among(cohort.rows))

    def among(self, rows: Ints) -> Ints:
        return rows[self.measured[rows]]

    def training(self, cohort: Cohort) -> Training:
        rows = self.among(cohort.rows)
        return Training(self.values[rows], cohort.outcome.strata[rows], cohort.outcome.n_strata)
