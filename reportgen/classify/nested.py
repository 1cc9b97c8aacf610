"""Nested cross-validation: every choice is made anew without the samples that score it."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from reportgen.arrays import Floats, Ints
from reportgen.classify.classifier import Recipe
from reportgen.classify.cohort import Candidate, Cohort
from reportgen.classify.splitters import BySubject, Split
from reportgen.classify.tuning import tune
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
    trained_on = None

    for split in work.track(splits, "Cross-validating", len(splits)):
        inner = cohort.on(split.training)
        if inner.n_subjects > MOST_TRAINED:
            inner, trained_on = inner.subsampled(MOST_TRAINED, rng), MOST_TRAINED
        tuned = tune(candidates, inner, rng)
        winner[split.repeat, split.held_out] = max(range(len(tuned)), key=lambda i: tuned[i].merit)
        for i, (candidate, choice) in enumerate(zip(candidates, tuned, strict=True)):
            training = candidate.training(inner)
            classifier = training.fit(choice.recipe, choice.sharpness)
            own = candidate.among(split.held_out)
            probabilities[i, split.repeat, own] = classifier.probabilities(candidate.values[own])
            recipes[i].append(choice.recipe)
            selected[i][training.leading_columns(choice.recipe.selection)] += 1
    shares = [n / len(splits) for n in selected]
    return CrossValidation(splits, probabilities, winner, recipes, shares, trained_on)
