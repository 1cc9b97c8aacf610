"""Taking what is allowed for out of the features and out of the groups."""

from collections.abc import Iterator
from copy import copy
from functools import cached_property

import numpy as np
from scipy.special import ndtri

from reportgen.arrays import Floats, Ints, Mask, numbered
from reportgen.stats.design import LabelledTable
from reportgen.stats.outcome import Outcome
from reportgen.stats.ranks import mid_ranks
from reportgen.stats.stretches import stretches

SUBJECTS_FOR_A_BEND = (50, 200)
"""From each of these sizes on, the effect of a number such as age may bend once more."""
LEAST_SHARE_LEFT = 0.02
"""With less of its variance left, a group cannot be told from what is allowed for."""
LEAST_FREEDOM = 2
_ROUNDING = 1e-9


def _means(x: Floats, sets: Ints) -> Floats:
    """Average the rows of each set. The sets are numbered from 0 without a gap."""
    order, sizes = np.argsort(sets, kind="stable"), np.bincount(sets)
    if len(sizes) == len(sets):
        return x[order]
    return np.asarray(np.add.reduceat(x[order], sizes.cumsum() - sizes) / sizes[:, None])


def _known_means(x: Floats, sets: Ints) -> Floats:
    with np.errstate(invalid="ignore"):
        return _means(np.nan_to_num(x), sets) / _means(1.0 - np.isnan(x), sets)


def _singletons_pooled(levels: Ints) -> Ints:
    """A level that only one subject has adds noise and no bias, so such subjects are compared."""
    levels = numbered(levels)
    return numbered(np.where(np.bincount(levels)[levels] > 1, levels, -1))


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
    """A table with one row for each subject in each of its groups, and its regressors.

    Rows are compared only within their stratum: the subject where it spans groups, and otherwise
    the batch, or a stretch of it. They are sorted by content, so no name or row order matters.
    """

    def __init__(self, table: LabelledTable) -> None:
        table = table.in_content_order()
        self._design, levels = table.design, table.outcome.levels
        self._row_of = numbered(table.design.units * (levels.max() + 1) + levels)
        first = np.unique(self._row_of, return_index=True)[1]
        self.values = _means(table.values, self._row_of)
        self.outcome = table.outcome.on(first)
        subjects = numbered(table.design.units[first])
        self.n_subjects = int(subjects.max()) + 1
        self.paired: Mask = np.bincount(subjects)[subjects] > 1

        blocks, columns = self._batches(), list(self._covariates())
        if table.design.order is not None:
            order = _known_means(table.design.order[:, None], self._row_of)[:, 0]
            blocks, place = stretches(order, blocks, self.normal_scores)
            blocks = _singletons_pooled(blocks)
            columns.append(place[:, None])
        self.strata = numbered(np.where(self.paired, -1 - subjects, blocks))
        # A subject that spans blocks is a stratum of its own, so those blocks need regressors.
        strays = self._centred(blocks[:, None].astype(float))[:, 0] != 0
        columns.append((blocks[:, None] == np.unique(blocks[strays])).astype(float))
        self.basis = orthonormal(self._centred(np.hstack(columns)))
        self.freedom = len(first) - int(self.strata.max()) - 1 - self.basis.shape[1]

    def _batches(self) -> Ints:
        """A subject whose samples lie in several batches belongs to their combination."""
        batches = self._design.batches
        if batches is None:
            return np.zeros(len(self.outcome), np.intp)
        n_batches = batches.max() + 1
        rows, own = np.divmod(np.unique(self._row_of * n_batches + batches), n_batches)
        return _singletons_pooled(numbered(np.bincount(rows, np.sin(own + 1.0))))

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
        return x - _means(x, self.strata)[self.strata]

    def residuals(self, x: Floats) -> Floats:
        x = self._centred(x)
        x -= self.basis @ (self.basis.T @ x)
        return x

    def with_outcome(self, outcome: Outcome) -> "Regression":
        """Give the rows another outcome, and share the work on the features. Not if paired."""
        pooled = copy(self)
        pooled.outcome, pooled.scores = outcome, self.scores
        vars(pooled).pop("groups", None)
        return pooled

    @property
    def is_plain(self) -> bool:
        """Nothing is allowed for but the pairing, and all subjects are paired or none is."""
        return not self.basis.size and bool(self.paired.all() or not self.strata.any())

    @cached_property
    def groups(self) -> Floats:
        """What is left of each group's indicator, at unit length; no column where nothing is."""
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
        """Van der Waerden's scores: no wild value counts for much, and little power is lost."""
        n = len(self.values)
        # Mid-ranks are whole or half numbers.
        table = ndtri((np.arange(2 * n - 1) / 2 + 1) / (n + 1))
        return np.asarray(table[(2 * mid_ranks(self.values)).astype(np.intp)])

    @cached_property
    def scores(self) -> Floats:
        """What is left of the normal scores, at unit length."""
        return self.features(self.normal_scores)

    def shuffles(self, n: int, rng: np.random.Generator) -> Ints:
        """Return n orders of the rows, in which each row stays in its stratum."""
        home = np.argsort(self.strata, kind="stable")
        moved = (rng.random((n, len(home))) + self.strata).argsort(axis=1)
        return moved.take(home.argsort(), axis=1)
