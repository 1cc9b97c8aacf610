"""Taking what is allowed for out of the features and out of the groups."""

from collections.abc import Iterator
from copy import copy
from functools import cached_property

import numpy as np

from reportgen.arrays import (
    Floats,
    Ints,
    Mask,
    combinations_of,
    means_by,
    numbered,
    singletons_pooled,
)
from reportgen.stats.design import BATCH, RUN_ORDER, LabelledTable, spans
from reportgen.stats.outcome import Outcome
from reportgen.stats.ranks import normal_scores
from reportgen.stats.stretches import stretches

SUBJECTS_FOR_A_BEND = (50, 200)
"""From each of these sizes on, the effect of a number such as age may bend once more."""
LEAST_SHARE_LEFT = 0.02
"""With less of its variance left, a group cannot be told from what is allowed for."""
LEAST_FREEDOM = 2
_ROUNDING = 1e-9


def _known_means(x: Floats, sets: Ints) -> Floats:
    with np.errstate(invalid="ignore"):
        return means_by(np.nan_to_num(x), sets) / means_by(1.0 - np.isnan(x), sets)


def orthonormal(columns: Floats) -> Floats:
    """Return a basis of the space that columns of about unit scale span."""
    if not columns.size:
        return columns
    u, lengths, _ = np.linalg.svd(columns, full_matrices=False)
    return u[:, lengths > 1e-7]


def unit_columns(x: Floats) -> Floats:
    """Scale each column; one that holds only rounding error becomes zero."""
    lengths = np.sqrt(np.einsum("ij,ij->j", x, x))
    return np.asarray(x / np.where(lengths > _ROUNDING, lengths, np.inf))


class Regression:
    """A table with one row for each independent observation, and its regressors.

    A unit that holds one outcome is one row. Rows are compared only within their stratum: the
    subject or unit that holds several outcomes, or else the site and the batch or a stretch of it.
    They are sorted by content, so no name or row order matters.
    """

    def __init__(self, table: LabelledTable) -> None:
        self._by_content = table.content_order()
        table = table.on(self._by_content).renumbered()
        self._design, levels = table.design, table.outcome.levels
        once = table.design.counted_once(levels)
        self._row_of = combinations_of(once, levels)
        first = np.unique(self._row_of, return_index=True)[1]
        self.first_sample: Ints = self._by_content[first]
        """Of each row, in the table as it was given."""
        self.values = self._by_subject = means_by(table.values, self._row_of)
        self._subject_row_of = self._row_of
        if table.design.shared_units is not None:
            self._subject_row_of = combinations_of(table.design.subjects, levels)
            self._by_subject = means_by(table.values, self._subject_row_of)
        self.outcome = table.outcome.on(first)
        subjects, units = table.design.subjects[first], table.design.units[first]
        self.n_subjects = len(np.unique(once))
        self.paired: Mask = spans(units, self.outcome.levels)
        """Rows that are compared within their own subject or unit."""
        own = np.where(spans(subjects, self.outcome.levels), subjects, units + len(levels))

        columns, factors = list(self._covariates()), dict(table.design.strata)
        places = {name: self._of_rows(factor) for name, factor in factors.items()}
        if table.design.order is not None:
            order = _known_means(table.design.order[:, None], self._row_of)[:, 0]
            batches = places.get(BATCH, np.zeros_like(first))
            places[RUN_ORDER], along = stretches(order, batches, self.normal_scores)
            factors[RUN_ORDER] = places[RUN_ORDER][self._row_of]
            columns.append(along[:, None])
        blocks = singletons_pooled(combinations_of(np.zeros_like(first), *places.values()))
        self.strata = numbered(np.where(self.paired, -1 - own, blocks))
        columns += [np.empty((len(first), 0)), *map(self._within_strata, factors.values())]
        self.basis = orthonormal(self._centred(np.hstack(columns)))
        self.freedom = len(first) - int(self.strata.max()) - 1 - self.basis.shape[1]

    def rows_of(self, x: Floats) -> Floats:
        """Average other values of the same samples into these rows."""
        return means_by(x[self._by_content], self._row_of)

    def _of_rows(self, factor: Ints) -> Ints:
        """Rows whose samples lie in several batches are one more batch, with regressors."""
        levels = np.zeros(len(self.values), np.intp)
        levels[self._row_of] = np.where(spans(self._row_of, factor), -1, factor)
        return singletons_pooled(levels)

    def _within_strata(self, factor: Ints) -> Floats:
        """Return regressors for the batches or sites that a stratum mixes, as a subject's may."""
        mixed = spans(self.strata[self._row_of], factor) & spans(factor, self._row_of)
        return means_by((factor[:, None] == np.unique(factor[mixed])).astype(float), self._row_of)

    def _filled(self, columns: Floats) -> Floats:
        """Give a missing value its group's mean, which leaves the groups' comparison unbiased."""
        columns, groups = _known_means(columns, self._row_of), numbered(self.outcome.strata)
        for sets in (groups, np.zeros_like(groups)):
            columns = np.where(np.isnan(columns), _known_means(columns, sets)[sets], columns)
        return np.nan_to_num(columns)

    def _covariates(self) -> Iterator[Floats]:
        pieces = 1 + sum(self.n_subjects >= n for n in SUBJECTS_FOR_A_BEND)
        for number in self._design.numbers.values():
            known = number[~np.isnan(number)]
            if len(known) and np.ptp(known):
                bends = np.quantile(known, np.arange(pieces) / pieces)
                yield self._filled(np.maximum(number[:, None] - bends, 0) / np.ptp(known))
        for levels in self._design.categories.values():
            shared = np.flatnonzero(np.bincount(levels + 1)[1:] > 1)
            yield self._filled(np.where(levels[:, None] < 0, np.nan, levels[:, None] == shared))

    def _centred(self, x: Floats) -> Floats:
        return x - means_by(x, self.strata)[self.strata]

    def residuals(self, x: Floats) -> Floats:
        x = self._centred(x)
        x -= self.basis @ (self.basis.T @ x)
        return x

    def with_outcome(self, outcome: Outcome) -> "Regression":
        """Give the rows another outcome, and share the work on the features. Not if paired."""
        pooled = copy(self)
        pooled.outcome, pooled.scores = outcome, self.scores
        vars(pooled).pop("columns", None)
        return pooled

    @property
    def is_plain(self) -> bool:
        """Nothing is allowed for but the pairing, and all subjects are paired or none is."""
        if self.basis.size or self._design.shared_units is not None:
            return False
        return bool(self.paired.all() or not self.strata.any())

    @cached_property
    def columns(self) -> Floats:
        """What is left of the outcome's columns, at unit length; none where nothing is."""
        member = self.outcome.columns
        left = self.residuals(member)
        enough = (left**2).sum(axis=0) > LEAST_SHARE_LEFT * len(member) * member.var(axis=0)
        left = unit_columns(left[:, enough])
        if self.freedom - orthonormal(left).shape[1] < LEAST_FREEDOM:
            return left[:, :0]
        # Of two groups, one says all.
        return left[:, 1:] if enough.all() and len(enough) == 2 else left

    def features(self, x: Floats) -> Floats:
        """Return what is left of each column, at unit length."""
        left = self.residuals(x)
        if self.paired.any() and not self.paired.all():
            # The spread between subjects would drown the much smaller one within them.
            for part in (self.paired, ~self.paired):
                freedom = part.sum() - len(np.unique(self.strata[part]))
                left[part] = unit_columns(left[part]) * np.sqrt(freedom)
            left = self.residuals(left)
        return unit_columns(left)

    @cached_property
    def normal_scores(self) -> Floats:
        """Subjects are ranked, and not their cages: a few ranks could show no large difference."""
        first = np.unique(self._subject_row_of, return_index=True)[1]
        return means_by(normal_scores(self._by_subject), self._row_of[first])

    @cached_property
    def scores(self) -> Floats:
        """What is left of the normal scores, at unit length."""
        return self.features(self.normal_scores)

    def shuffles(self, n: int, rng: np.random.Generator) -> Ints:
        """Return n orders of the rows, in which each row stays in its stratum."""
        home = np.argsort(self.strata, kind="stable")
        moved = (rng.random((n, len(home))) + self.strata).argsort(axis=1)
        return moved.take(home.argsort(), axis=1)
