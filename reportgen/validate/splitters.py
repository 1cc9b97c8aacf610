"""Ways to split a cohort into training and held-out samples. No subject is ever on both sides."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from reportgen.arrays import Floats, Ints
from reportgen.validate.cohort import Candidate, Cohort
from reportgen.validate.folds import subject_folds

MOST_BATCH_FOLDS = 10
FEWEST_TO_TRAIN = 3
"""Subjects in each group."""


@dataclass(frozen=True, eq=False)
class Split:
    repeat: int
    """A sample is held out at most once in a repeat."""
    training: Ints
    held_out: Ints


class Splitter(Protocol):
    def split(self, cohort: Cohort, rng: np.random.Generator) -> Iterator[Split]: ...


def by_fold(rows: Ints, folds: Ints, repeat: int = 0) -> Iterator[Split]:
    """Hold out the rows of each fold in turn."""
    for fold in np.unique(folds):
        if len(training := rows[folds != fold]) > 1:
            yield Split(repeat, training, rows[folds == fold])


@dataclass(frozen=True)
class BySubject:
    """Each fold holds its share of every group and, within that, of every batch."""

    repeats: int = 1

    def split(self, cohort: Cohort, rng: np.random.Generator) -> Iterator[Split]:
        rows, n_folds = cohort.rows, max(min(cohort.n_folds, int(cohort.group_sizes.min())), 2)
        for repeat in range(self.repeats):
            folds = subject_folds(
                cohort.labels[rows], cohort.subjects[rows], n_folds, rng, cohort.batches[rows]
            )
            yield from by_fold(rows, folds, repeat)


@dataclass(frozen=True)
class ByBatch:
    """Whole batches are held out, wherever the other subjects can train a model."""

    def split(self, cohort: Cohort, rng: np.random.Generator) -> Iterator[Split]:
        _, first, batches = np.unique(
            cohort.batches[cohort.rows], return_index=True, return_inverse=True
        )
        # Largest first, and equal ones as they come, so that no name matters.
        place = np.lexsort((first, -np.bincount(batches))).argsort()
        for split in by_fold(cohort.rows, place[batches] % MOST_BATCH_FOLDS):
            seen = np.isin(cohort.subjects[split.training], cohort.subjects[split.held_out])
            rest = split.training[~seen]
            if len(rest) and cohort.on(rest).group_sizes.min() >= FEWEST_TO_TRAIN:
                yield Split(0, rest, split.held_out)


def held_out_scores(candidate: Candidate, cohort: Cohort, splits: Sequence[Split]) -> Floats:
    """Return recipes by repeats by samples by groups; NaN for samples that were not held out."""
    repeats = 1 + max((split.repeat for split in splits), default=0)
    scores = np.full((len(candidate.recipes), repeats, len(cohort.labels), cohort.n_groups), np.nan)
    for split in splits:
        held_out = candidate.among(split.held_out)
        if len(held_out) and len(candidate.among(split.training)) > 1:
            training = candidate.training(cohort.on(split.training))
            found = training.scores(candidate.recipes, candidate.values[held_out])
            scores[:, split.repeat, held_out] = found
    return scores
