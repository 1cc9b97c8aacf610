"""Nested cross-validation: every choice is made anew without the samples that score it."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from reportgen.arrays import Floats, Ints
from reportgen.classify.classifier import Recipe
from reportgen.validate.cohort import Candidate, Cohort
from reportgen.validate.splitters import BySubject, Split
from reportgen.validate.tuning import Tuned, inner_splits, tune_on
from reportgen.work import Work

MOST_TRAINED = 3000
"""A fold trains on at most so many subjects. Every sample is still held out and scored."""


@dataclass(frozen=True, eq=False)
class CrossValidation:
    splits: Sequence[Split]
    probabilities: Floats
    """Candidates by repeats by samples by groups; NaN where a candidate lacks the sample."""
    winner: Ints
    """Repeats by samples: the candidate that led when this sample was held out."""
    recipes: list[list[Recipe]]
    """Per candidate, the recipe chosen in each fold."""
    selected_share: list[Floats]
    """Per candidate and feature, the share of folds in which it was among the leading."""
    trained_on: int | None
    """MOST_TRAINED, where a fold had more subjects to train on."""

    @property
    def overall(self) -> Floats:
        """The probabilities of the whole procedure, the choice of candidate included."""
        return np.asarray(
            np.take_along_axis(self.probabilities, self.winner[None, :, :, None], axis=0)[0]
        )


def _repeats(subjects: int) -> int:
    """The larger the study, the less one split differs from another."""
    return 5 if subjects <= 400 else 2 if subjects <= 2000 else 1


def _fold(
    candidates: Sequence[Candidate], inner: Cohort, splits: Sequence[Split], held_out: Ints
) -> list[tuple[Tuned, Floats, Ints]]:
    """Return each candidate's choice, calls of the held-out samples, and leading features."""
    found = []
    for candidate in candidates:
        training = candidate.training(inner)
        choice = tune_on(candidate, inner, splits, training)
        classifier = training.fit(choice.recipe, choice.sharpness)
        calls = classifier.probabilities(candidate.values[candidate.among(held_out)])
        found.append((choice, calls, training.leading_columns(choice.recipe.selection)))
    return found


def cross_validate(
    candidates: Sequence[Candidate],
    cohort: Cohort,
    rng: np.random.Generator,
    work: Work,
    splits: Sequence[Split] = (),
) -> CrossValidation:
    """Without `splits`, the cohort is split by subject."""
    splits = splits or list(BySubject(_repeats(cohort.n_subjects)).split(cohort, rng))
    winner = np.zeros((splits[-1].repeat + 1, len(cohort.labels)), dtype=np.intp)
    probabilities = np.full((len(candidates), *winner.shape, cohort.n_groups), np.nan)
    recipes: list[list[Recipe]] = [[] for _ in candidates]
    selected = [np.zeros(candidate.values.shape[1]) for candidate in candidates]
    trained_on, folds = None, []
    # All that is random is drawn here, so that the number of cores changes nothing.
    for split in splits:
        inner = cohort.on(split.training)
        if inner.n_subjects > MOST_TRAINED:
            inner, trained_on = inner.subsampled(MOST_TRAINED, rng), MOST_TRAINED
        folds.append((candidates, inner, inner_splits(inner, rng), split.held_out))

    for split, found in zip(splits, work.map(_fold, folds, "Cross-validating"), strict=True):
        winner[split.repeat, split.held_out] = max(
            range(len(found)), key=lambda i: found[i][0].merit
        )
        for i, (choice, calls, leading) in enumerate(found):
            probabilities[i, split.repeat, candidates[i].among(split.held_out)] = calls
            recipes[i].append(choice.recipe)
            selected[i][leading] += 1
    shares = [n / len(splits) for n in selected]
    return CrossValidation(splits, probabilities, winner, recipes, shares, trained_on)
