"""Choosing a recipe, its calibration and its cut-off, from held-out training samples alone."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.special import log_softmax, softmax

from reportgen.arrays import Floats, Ints, combinations_of, means_by
from reportgen.classify.classifier import LEADING_FEATURES, Classifier, Recipe, fit_quantity
from reportgen.classify.linear import calibrate
from reportgen.classify.ridge import Ridge
from reportgen.outcomes.groups import Groups
from reportgen.outcomes.quantities import Quantity
from reportgen.outcomes.survival import Survival
from reportgen.stats.intervals import effective_number
from reportgen.validate.cohort import Aim, Candidate, Cohort
from reportgen.validate.leave_one_out import leave_one_out
from reportgen.validate.splitters import Split, by_batch, by_unit, held_out_scores

LEAD_IN_ERRORS = 1.5
"""The best of nine rivals is often one standard error ahead by luck alone."""
FOREST_LEAD = 0.01
"""In AUC, which from a few hundred subjects on is steady enough to choose by."""
UNITS_FOR_ONE_FOLD = 2000
"""With more, one held-out fold is enough to choose by."""


@dataclass(frozen=True, eq=False)
class Trained:
    classifier: Classifier
    merit: tuple[float, ...]
    """For choosing among candidates."""
    leading: Ints
    """The features used or, where all are, the leading ones."""


def preferred(
    recipes: Sequence[Recipe], recall: Floats, group_sizes: Floats, stand_out: Sequence[bool]
) -> int:
    """Return the best recipe, but keep LDA unless it is beaten by more than chance explains.

    A panel that stands out from the other features needs only to match LDA.
    """
    accuracy = np.nanmean(recall, axis=1)
    if recipes[0].method != "lda":
        return int(accuracy.argmax())
    variance = np.nansum(recall[0] * (1 - recall[0]) / np.maximum(group_sizes, 1))
    error = np.sqrt(variance) / len(group_sizes)
    lead = accuracy - accuracy[0]
    wins = np.where(stand_out, lead > -1e-9, lead > LEAD_IN_ERRORS * error)
    return int(np.where(wins, accuracy, -1).argmax()) if wins.any() else 0


def cut_off_for(aim: Aim, chances: Floats, weights: Floats) -> float:
    """Return the probability that leaves the wanted share of one group's samples on their side."""
    order = np.argsort(chances)
    # A new sample falls below the kth of n with a chance of k / (n + 1).
    below = (weights[order].cumsum() + (weights.mean() - weights[order]) / 2) / (
        weights.sum() + weights.mean()
    )
    return float(np.interp(1 - aim.share if aim.label else aim.share, below, chances[order]))


def _held_out(candidate: Candidate, cohort: Cohort, splits: Sequence[Split]) -> tuple[Floats, Ints]:
    """Return the scores by recipe, sample and group, and each of those samples' rows."""
    scores = held_out_scores(candidate, cohort, splits)
    scored = ~np.isnan(scores[0, ..., 0])
    return scores[:, scored], np.nonzero(scored)[1]


def _probabilities(recipe: Recipe, scores: Floats, sharpness: float) -> Floats:
    return scores if recipe.has_neighbours else np.asarray(softmax(sharpness * scores, axis=1))


def _train_groups(
    candidate: Candidate, cohort: Cohort, groups: Groups, splits: Sequence[Split], anew: bool
) -> Trained:
    training, first = candidate.training(cohort), candidate.recipes[0]
    if first.method == "knn" and len(candidate.recipes) > 1:
        k = leave_one_out(candidate, cohort, first.selection).best_k
        candidate = replace(candidate, recipes=(replace(first, k=k),))
    recipes, (scores, rows) = candidate.recipes, _held_out(candidate, cohort, splits)
    if not len(rows):
        return Trained(training.fit(first), (0, 0), training.leading_columns(first.selection))
    own, weights, units = groups.on(rows), cohort.weights[rows], cohort.design.units[rows]
    recall = np.array([own.recalls(each.argmax(axis=1), weights) for each in scores])
    sizes = [effective_number(weights * (own.labels == i), units) for i in range(own.n_strata)]
    choice = preferred(recipes, recall, np.array(sizes), [*map(training.stands_out, recipes)])
    if recipes[-1].method == "forest":
        chosen, forest = (
            own.concordance(log_softmax(scores[i], axis=1), weights, 0 * rows) for i in (choice, -1)
        )
        choice = -1 if forest > chosen + FOREST_LEAD else choice
    recipe, held, accuracy = recipes[choice], scores[choice], float(np.nanmean(recall[choice]))

    # A model that will meet new batches is calibrated on batches that it has not seen.
    if anew and (apart := by_batch(cohort)):
        (held,), rows = _held_out(replace(candidate, recipes=(recipe,)), cohort, apart)
    labels, weights = groups.labels[rows], cohort.weights[rows]
    sharpness = 1.0
    if not recipe.has_neighbours:
        sharpness = calibrate(held, labels, cohort.on(np.unique(rows)).sizes)
    chances, cut_off = _probabilities(recipe, held, sharpness), None
    if (aim := candidate.aim) and (members := labels == aim.label).any():
        cut_off = cut_off_for(aim, chances[members, 1], weights[members])
    return Trained(
        training.fit(recipe, sharpness, cut_off),
        (accuracy, float(chances[np.arange(len(rows)), labels].mean())),
        training.leading_columns(recipe.selection),
    )


def _train_quantity(candidate: Candidate, cohort: Cohort, quantity: Quantity) -> Trained:
    """Ridge regression tunes itself. A subject's like samples are one row, or each would be
    predicted from its twin."""
    same = combinations_of(cohort.design.subjects[cohort.rows], quantity.levels[cohort.rows])
    once = quantity.on(cohort.rows[np.unique(same, return_index=True)[1]])
    values, target = means_by(candidate.values[cohort.rows], same), once.target
    classifier, left_out = fit_quantity(values, target, once.log_shift)
    if isinstance(once, Survival):
        classifier = replace(classifier, cut_off=float(np.median(left_out)))
    assert isinstance(classifier.rule, Ridge)
    leading = np.argsort(-np.abs(classifier.rule.weights), kind="stable")[:LEADING_FEATURES]
    return Trained(classifier, (-float(np.mean((left_out - target) ** 2)),), leading)


def inner_splits(cohort: Cohort, rng: np.random.Generator) -> list[Split]:
    splits = by_unit(cohort, 3 if cohort.is_small else 1, rng)
    return splits[:1] if cohort.n_units > UNITS_FOR_ONE_FOLD else splits


def train(
    candidate: Candidate, cohort: Cohort, splits: Sequence[Split], for_new_batches: bool
) -> Trained:
    """Make every choice on the `splits` of this cohort, and then fit on all of it."""
    cohort = candidate.within(cohort)
    if isinstance(outcome := cohort.outcome, Groups):
        return _train_groups(candidate, cohort, outcome, splits, for_new_batches)
    assert isinstance(outcome, Quantity)
    return _train_quantity(candidate, cohort, outcome)
