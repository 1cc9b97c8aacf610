"""Measures of how good calls are, and their intervals."""

import numpy as np
from scipy.special import betaincinv

from reportgen.arrays import Floats, Ints, Mask

Z_95 = 1.959964
ROC_GRID = np.linspace(0, 1, 201)
Interval = tuple[float, float]
WORTH_IN_FOLDS = 0.5
"""Of a subject who also trains the models of the other folds. That makes a binomial interval about
1.4 times too narrow."""


def recalls(scores: Floats, labels: Ints, weights: Floats | None = None) -> Floats:
    """Return each group's share of right forced calls; NaN scores are samples that took no part.

    `scores` is samples by groups, behind any leading axes, which are kept.
    """
    member = (labels[:, None] == np.arange(scores.shape[-1])).astype(float)
    if weights is not None:
        member *= weights[:, None]
    scored = ~np.isnan(scores[..., 0])
    right = scored & (scores.argmax(axis=-1) == labels)
    with np.errstate(invalid="ignore"):
        return np.asarray((right @ member) / (scored @ member))


def balanced_accuracy(scores: Floats, labels: Ints, weights: Floats | None = None) -> Floats:
    return np.asarray(np.nanmean(recalls(scores, labels, weights), axis=-1))


def wilson_interval(proportion: float, n: float) -> Interval:
    pull = Z_95**2 / n
    half = np.sqrt(pull * proportion * (1 - proportion) + pull**2 / 4)
    low, high = np.clip((proportion + pull / 2 + np.array([-half, half])) / (1 + pull), 0, 1)
    # Rounding must not leave a perfect score outside its own interval.
    return float(min(low, proportion)), float(max(high, proportion))


def cross_validation_interval(accuracy: float, group_sizes: Floats | Ints) -> Interval:
    """Return a 95 % interval for a cross-validated balanced accuracy."""
    return wilson_interval(accuracy, WORTH_IN_FOLDS * effective_number(group_sizes))


def effective_number(group_sizes: Floats | Ints) -> float:
    """Return how many subjects in equal groups would give as precise a balanced accuracy."""
    return float(len(group_sizes) ** 2 / (1 / group_sizes).sum())


def exact_interval(hits: int, n: int) -> Interval:
    """Return the 95 % interval of Clopper and Pearson."""
    low = betaincinv(hits, n - hits + 1, 0.025) if hits else 0.0
    high = betaincinv(hits + 1, n - hits, 0.975) if hits < n else 1.0
    return float(low), float(high)


def roc(score: Floats, positive: Mask, weights: Floats) -> tuple[Floats, float]:
    """Return the sensitivity at each false-positive rate of ROC_GRID, and the area under it."""
    place = np.unique(-score, return_inverse=True)[1]
    false, true = (
        np.append(0, np.bincount(place, weights * side).cumsum() / weights[side].sum())
        for side in (~positive, positive)
    )
    return np.interp(ROC_GRID + 1e-12, false, true), float(np.trapezoid(true, false))
