"""What validation works on: a cohort of labelled samples, and candidate tables to classify them."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from reportgen.arrays import Floats, Ints, Mask
from reportgen.classify.classifier import Recipe, Training
from reportgen.stats.design import Design
from reportgen.stats.outcome import Outcome
from reportgen.validate.folds import subjects_per_group, subsample

SMALL_STUDY_SUBJECTS = 50
FEWEST_TO_SCORE_WITHIN_BATCHES = 3


@dataclass(frozen=True, eq=False)
class Cohort:
    outcome: Outcome
    design: Design
    rows: Ints
    """The samples that take part."""
    n_folds: int = 5

    @classmethod
    def of(cls, outcome: Outcome, design: Design, n_folds: int = 5) -> "Cohort":
        return cls(outcome, design, np.arange(len(outcome)), n_folds)

    @property
    def labels(self) -> Ints:
        return self.outcome.strata

    @property
    def n_groups(self) -> int:
        return self.outcome.n_strata

    @property
    def subjects(self) -> Ints:
        return self.design.units

    @property
    def batches(self) -> Ints:
        return np.zeros_like(self.labels) if self.design.batches is None else self.design.batches

    @cached_property
    def n_subjects(self) -> int:
        return len(np.unique(self.subjects[self.rows]))

    @property
    def is_small(self) -> bool:
        """In a small study one split into folds is too much a matter of luck."""
        return self.n_subjects <= SMALL_STUDY_SUBJECTS

    @cached_property
    def group_sizes(self) -> Ints:
        """In subjects."""
        sizes = subjects_per_group(self.labels[self.rows], self.subjects[self.rows])
        return np.pad(sizes, (0, self.n_groups - len(sizes)))

    def on(self, rows: Ints) -> "Cohort":
        return replace(self, rows=rows)

    def subsampled(self, most_subjects: int, rng: np.random.Generator) -> "Cohort":
        if self.n_subjects <= most_subjects:
            return self
        kept = subsample(self.labels[self.rows], self.subjects[self.rows], most_subjects, rng)
        return self.on(self.rows[kept])

    @cached_property
    def batch_weights(self) -> Floats | None:
        """What each sample counts for when every batch is scored on its own, and then averaged.

        Each group then weighs the same within a batch, so knowing the batch earns nothing. A batch
        counts by how precisely it compares its groups, and not at all if it holds only one. None
        where there is one batch, or too few batches hold several groups.
        """
        batches = np.unique(self.batches[self.rows], return_inverse=True)[1]
        # Batches of one sample are taken together: they cannot be learned.
        batches = np.where(np.bincount(batches)[batches] > 1, batches + 1, 0)
        if not np.ptp(batches):
            return None
        labels = self.labels[self.rows]
        counts = np.zeros((batches.max() + 1, self.n_groups))
        np.add.at(counts, (batches, labels), 1)
        shares = np.divide(1, counts, out=np.zeros_like(counts), where=counts > 0)
        groups = (counts > 0).sum(axis=1)
        harmonic_mean = np.where(groups > 1, groups / np.maximum(shares.sum(axis=1), 1e-12), 0)
        weights = np.zeros(len(self.labels))
        weights[self.rows] = harmonic_mean[batches] * shares[batches, labels]
        counted = np.flatnonzero(weights)
        if not len(counted):
            return None
        enough = np.minimum(self.group_sizes, FEWEST_TO_SCORE_WITHIN_BATCHES)
        return weights if (self.on(counted).group_sizes >= enough).all() else None

    @property
    def weights(self) -> Floats:
        """What each sample counts for in its group's recall."""
        return np.ones(len(self.labels)) if self.batch_weights is None else self.batch_weights

    @property
    def effective_sizes(self) -> Floats:
        """Per group, the number of subjects that its weighted recall is worth (Kish 1965)."""
        labels, weights = self.labels[self.rows], self.weights[self.rows]
        total, squares, n = (np.bincount(labels, weights**i, self.n_groups) for i in (1, 2, 0))
        return np.asarray(self.group_sizes * total**2 / np.maximum(squares * n, 1e-12))


@dataclass(frozen=True, eq=False)
class Candidate:
    """A feature table, and the recipes to try on it. Each condition of a study is one."""

    values: Floats
    """A row for every sample of the cohort."""
    measured: Mask
    """False for samples that this table lacks."""
    recipes: tuple[Recipe, ...]
    p_diff: float = 0.0
    design: Design | None = None
    """Where it is not the cohort's: each condition is measured in batches of its own."""

    @classmethod
    def of(cls, values: Floats, *recipes: Recipe) -> "Candidate":
        return cls(values, np.ones(len(values), dtype=bool), recipes)

    def within(self, cohort: Cohort) -> Cohort:
        return replace(cohort, rows=self.among(cohort.rows), design=self.design or cohort.design)

    def among(self, rows: Ints) -> Ints:
        return rows[self.measured[rows]]

    def training(self, cohort: Cohort) -> Training:
        rows = self.among(cohort.rows)
        return Training(self.values[rows], cohort.labels[rows], cohort.n_groups)
