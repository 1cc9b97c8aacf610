"""Groups, such as cases and controls, scored by balanced accuracy and AUC."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Self

import numpy as np
from scipy.special import log_expit, logit, softmax

from reportgen.arrays import Floats, Ints, Mask, indicators, joined_by
from reportgen.feature_table import Sample, number_groups
from reportgen.findings import listing
from reportgen.stats.design import spans
from reportgen.stats.held_out import HeldOut
from reportgen.stats.intervals import Estimate
from reportgen.stats.logistic import fit_log_odds
from reportgen.stats.outcome import Outcome
from reportgen.study.study import MIN_SUBJECTS

MIN_PAIRS = 6
"""Five pairs can be shuffled in 16 ways, so p could never reach 0.05."""
ROC_GRID = np.linspace(0, 1, 201)
_SUREST = 1e-4


def roc(score: Floats, positive: Mask, weights: Floats, blocks: Ints) -> tuple[Floats, float]:
    """Return the sensitivity at each false-positive rate of ROC_GRID, and the area under it.

    Each block has a curve of its own, and counts by how precisely it compares the two sides.
    """
    curve, area, total = np.zeros(len(ROC_GRID)), 0.0, 0.0
    for own in (blocks == block for block in np.unique(blocks)):
        # Rounded, so that the nudge which breaks ties of forced calls leaves ties here.
        place = np.unique(-score[own].round(10), return_inverse=True)[1]
        false, true = (
            np.append(0, np.bincount(place, (weights * side)[own]).cumsum())
            for side in (~positive, positive)
        )
        if false[-1] > 0 and true[-1] > 0:
            mass = 1 / (1 / false[-1] + 1 / true[-1])
            false, true = false / false[-1], true / true[-1]
            curve += mass * np.interp(ROC_GRID + 1e-12, false, true)
            area, total = area + mass * float(np.trapezoid(true, false)), total + mass
    return (curve / total, min(area / total, 1.0)) if total else (ROC_GRID, np.nan)


def mean_of_known(figures: Sequence[float] | Floats) -> float:
    known = [figure for figure in figures if not np.isnan(figure)]
    return float(np.mean(known)) if known else np.nan


@dataclass(frozen=True, eq=False)
class Groups(Outcome):
    labels: Ints
    """Each sample's place among the names."""
    names: tuple[str, ...]

    leading_figure, ranking_figure, gain_figure = "balanced_accuracy", "auc", "auc"

    @classmethod
    def numbered(cls, labels: Ints) -> Self:
        return cls(labels, tuple(map(str, range(labels.max() + 1))))

    def of(self, samples: Sequence[Sample]) -> Self:
        return replace(self, labels=number_groups(samples, self.names))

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

    def of_units(self, units: Ints) -> "Groups | None":
        """Groups that share units are taken together, as an arm's before and after are."""
        arms = joined_by(self.labels, units)
        return Groups.numbered(arms) if arms.any() else None

    def sizes(self, subjects: Ints) -> Ints:
        labels = np.unique(np.column_stack([self.labels, subjects]), axis=0)[:, 0]
        return np.bincount(labels[labels >= 0], minlength=len(self.names))

    def too_few(self, subjects: Ints) -> str | None:
        sizes = dict(zip(self.names, self.sizes(subjects).tolist(), strict=True))
        if small := [f"{group} has {n}" for group, n in sizes.items() if n < MIN_SUBJECTS]:
            return f"needs at least {MIN_SUBJECTS} subjects in each group, and {listing(small)}"
        pairs = min(sizes.values(), default=0)
        if len(sizes) == 2 and pairs < MIN_PAIRS and spans(subjects, self.labels).all():
            both = "where each is in both groups"
            return f"needs at least {MIN_PAIRS} subjects {both}, and has {pairs}"
        return None

    @property
    def chance(self) -> float:
        return 1 / len(self.names)

    def calls(self, scores: Floats, cut_offs: Floats) -> Ints:
        """A cut-off is on the probability of the second of two groups."""
        return np.where(np.isnan(cut_offs), scores.argmax(axis=1), scores[:, -1] > cut_offs)

    def recalls(self, calls: Ints, weights: Floats) -> Floats:
        """Return each group's share of right calls; NaN for one that has no weight."""
        right, total = (
            np.bincount(self.labels, counted, len(self.names))
            for counted in (weights * (calls == self.labels), weights)
        )
        return np.asarray(right / np.where(total > 0, total, np.nan))

    def balanced_accuracy(self, calls: Ints, weights: Floats) -> float:
        return mean_of_known(self.recalls(calls, weights))

    def worth(self, held: HeldOut) -> float:
        """Return how many subjects in equal groups would give as precise a balanced accuracy."""
        each = np.array([held.worth(self.labels == label) for label in np.unique(self.labels)])
        return float(len(each) ** 2 / (1 / each).sum())

    def leading(self, held: HeldOut) -> Estimate:
        return held.share(partial(self.balanced_accuracy, held.calls), self.worth(held))

    def concordance(self, scores: Floats, weights: Floats, blocks: Ints) -> float:
        """Beyond two groups, the mean AUC of each group against the rest."""
        labels = range(len(self.names)) if len(self.names) > 2 else [1]
        return mean_of_known(
            [roc(scores[:, i], self.labels == i, weights, blocks)[1] for i in labels]
        )

    def worth_in_pairs(self, held: HeldOut) -> float:
        # The AUC of a guess has a variance of (1/m + 1/n) / 12.
        return 0.75 * self.worth(held)

    def as_terms(self, scores: Floats) -> Floats:
        odds = logit(np.clip(scores, _SUREST, 1 - _SUREST))
        return np.asarray(odds[:, 1:] if len(self.names) == 2 else odds)

    def fit_terms(self, terms: Floats) -> Floats:
        """Logistic regression of each group on the rest, with the groups weighted equally."""
        sizes = np.bincount(self.labels, minlength=len(self.names))
        weights, ridge = sizes.mean() / sizes[self.labels], np.full(terms.shape[1], 0.5)
        labels = range(len(self.names)) if len(self.names) > 2 else [1]
        return np.column_stack(
            [fit_log_odds(terms, self.labels == i, weights, ridge) for i in labels]
        )

    def from_sums(self, sums: Floats) -> Floats:
        sums = np.hstack([-sums, sums]) if len(self.names) == 2 else sums
        return np.asarray(softmax(log_expit(sums), axis=1))
