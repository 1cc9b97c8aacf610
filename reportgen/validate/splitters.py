"""Ways to split a cohort into training and held-out samples. No unit is ever on both sides."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from reportgen.arrays import Floats, Ints, numbered
from reportgen.validate.cohort import FEWEST_TO_TRAIN, Candidate, Cohort
from reportgen.validate.folds import subject_folds

MOST_BATCH_FOLDS = 10


@dataclass(frozen=True, eq=False)
class Split:
    repeat: int
    """A sample is held out at most once in a repeat."""
    training: Ints
    held_out: Ints


def by_fold(rows: Ints, folds: Ints, repeat: int = 0) -> Iterator[Split]:
    """Hold out the rows of each fold in turn."""
    for fold in np.unique(folds):
        if len(training := rows[folds != fold]) > 1:
            yield Split(repeat, training, rows[folds == fold])


def by_unit(cohort: Cohort, repeats: int, rng: np.random.Generator) -> list[Split]:
    """Each fold holds its share of every group and, within that, of every batch."""
    rows, n_folds = cohort.rows, max(min(cohort.n_folds, int(cohort.sizes.min())), 2)
    strata, design = cohort.outcome.strata[rows], cohort.design.on(rows)
    dealt = (
        subject_folds(strata, design.units, n_folds, rng, design.batches) for _ in range(repeats)
    )
    return [split for repeat, folds in enumerate(dealt) for split in by_fold(rows, folds, repeat)]


def batch_folds(batches: Ints) -> Ints:
    """Deal the batches into folds: largest first, and equal ones as they come, not by name."""
    batches = numbered(batches)
    place = np.argsort(-np.bincount(batches), kind="stable").argsort()
    return np.asarray(place[batches] % MOST_BATCH_FOLDS)


def by_batch(cohort: Cohort) -> list[Split]:
    """Hold out whole batches, wherever the other units can train a model.

    There are no splits unless every group is then held out somewhere.
    """
    splits, units = [], cohort.design.units
    for split in by_fold(cohort.rows, batch_folds(cohort.design.batches[cohort.rows])):
        rest = split.training[~np.isin(units[split.training], units[split.held_out])]
        if len(rest) and cohort.on(rest).sizes.min() >= FEWEST_TO_TRAIN:
            splits.append(Split(0, rest, split.held_out))
    held_out = [split.held_out for split in splits]
    return splits if splits and cohort.on(np.concatenate(held_out)).sizes.all() else []


def held_out_scores(candidate: Candidate, cohort: Cohort, splits: Sequence[Split]) -> Floats:
    """Return recipes by repeats by samples by groups; NaN for samples that were not held out."""
    repeats = 1 + max((split.repeat for split in splits), default=0)
    scores = np.full(
        (len(candidate.recipes), repeats, len(cohort.outcome), cohort.outcome.n_strata), np.nan
    )
    for split in splits:
        held_out = candidate.among(split.held_out)
        if len(held_out) and len(candidate.among(split.training)) > 1:
            training = candidate.training(cohort.on(split.training))
            found = training.scores(candidate.recipes, candidate.values[held_out])
            scores[:, split.repeat, held_out] = found
    return scores
