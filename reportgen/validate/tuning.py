"""Choosing a recipe, and calibrating it, by cross-validation within the training samples."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.special import softmax

from reportgen.arrays import Floats
from reportgen.classify.classifier import Recipe, Training
from reportgen.classify.linear import calibrate
from reportgen.validate.cohort import Candidate, Cohort
from reportgen.validate.leave_one_out import leave_one_out
from reportgen.validate.metrics import recalls
from reportgen.validate.splitters import BySubject, Split, held_out_scores

LEAD_IN_ERRORS = 1.5
"""The best of nine rivals is often one standard error ahead by luck alone."""
SUBJECTS_FOR_ONE_FOLD = 2000
"""With more, one held-out fold is enough to choose by."""


@dataclass(frozen=True)
class Tuned:
    recipe: Recipe
    sharpness: float
    merit: tuple[float, float]
    """Balanced accuracy, and for ties the mean probability given to the true group."""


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


def tune_on(
    candidate: Candidate, cohort: Cohort, splits: Sequence[Split], training: Training
) -> Tuned:
    """`training` is the candidate's, on the whole cohort."""
    first = candidate.recipes[0]
    if first.method == "knn" and len(candidate.recipes) > 1:
        k = leave_one_out(candidate, cohort, first.selection).best_k
        candidate = replace(candidate, recipes=(replace(first, k=k),))

    scores = held_out_scores(candidate, cohort, splits)
    scored = ~np.isnan(scores[0, ..., 0])
    if not scored.any():
        return Tuned(candidate.recipes[0], 1.0, (0.0, 0.0))
    rows = np.nonzero(scored)[1]
    own = candidate.within(cohort).on(np.unique(rows))
    scores, labels = scores[:, scored], cohort.labels[rows]
    recall = recalls(scores, labels, own.weights[rows])
    stand_out = [training.stands_out(recipe) for recipe in candidate.recipes]
    choice = preferred(candidate.recipes, recall, own.effective_sizes, stand_out)

    recipe, probabilities, sharpness = candidate.recipes[choice], scores[choice], 1.0
    if recipe.is_linear:
        sharpness = calibrate(scores[choice], labels, own.group_sizes)
        probabilities = softmax(sharpness * scores[choice], axis=1)
    confidence = probabilities[np.arange(len(labels)), labels].mean()
    return Tuned(recipe, sharpness, (float(np.nanmean(recall[choice])), float(confidence)))


def inner_splits(cohort: Cohort, rng: np.random.Generator) -> list[Split]:
    splits = list(BySubject(3 if cohort.is_small else 1).split(cohort, rng))
    return splits[:1] if cohort.n_subjects > SUBJECTS_FOR_ONE_FOLD else splits


def tune(candidates: Sequence[Candidate], cohort: Cohort, rng: np.random.Generator) -> list[Tuned]:
    """Tune each candidate, all on the same folds."""
    splits = inner_splits(cohort, rng)
    return [tune_on(each, cohort, splits, each.training(cohort)) for each in candidates]
