"""Nested validation: every choice is made anew without the samples that score it."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from reportgen.arrays import Floats, Ints
from reportgen.classify.classifier import Recipe
from reportgen.stats.held_out import HeldOut, Source
from reportgen.stats.overlap import overlap_weights
from reportgen.validate.cohort import Candidate, Cohort
from reportgen.validate.splitters import Split, by_unit
from reportgen.validate.tuning import inner_splits, train
from reportgen.work import Work

MOST_TRAINED = 3000
"""A fold trains on at most so many subjects. Every sample is still held out and scored."""


@dataclass(frozen=True, eq=False)
class _Fold:
    """What one candidate made of one fold."""

    recipe: Recipe
    merit: tuple[float, ...]
    leading: Ints
    scores: Floats
    cut_off: float


@dataclass(frozen=True, eq=False)
class Nested:
    source: Source
    splits: Sequence[Split]
    scores: Floats
    """By candidate, repeat and sample: the scores, then the cut-off. NaN where not held out."""
    winner: Ints
    """By repeat and sample: the candidate that led when this sample was held out, or -1."""
    recipes: list[list[Recipe]]
    """Per candidate, the recipe chosen in each fold."""
    selected_share: list[Floats]
    """Per candidate and feature, the share of folds in which it was among the leading."""
    trained_on: int | None
    """MOST_TRAINED, where a fold had more subjects to train on."""

    @property
    def repeats(self) -> int:
        return len(self.winner)

    @property
    def n_folds(self) -> int:
        return sum(split.repeat == 0 for split in self.splits)

    def _own_scores(self, candidate: int | None) -> Floats:
        """Without a `candidate` this is of the whole procedure: a sample is scored by the one that
        led most often without it. A mean of several would beat any that can be locked.
        """
        wins = [(self.winner == i).sum(axis=0) for i in range(len(self.scores))]
        chosen = np.argmax(wins, axis=0) if candidate is None else candidate
        return np.asarray(self.scores[chosen, :, np.arange(self.winner.shape[1])].mean(axis=1))

    def rows(self, cohort: Cohort, candidate: int | None = None) -> Ints:
        return np.asarray(cohort.rows[~np.isnan(self._own_scores(candidate)[cohort.rows, 0])])

    def held_out(self, cohort: Cohort, candidate: int | None = None) -> tuple[Ints, HeldOut]:
        """Return the rows that were scored, each with its mean over the repeats."""
        rows, blocks = self.rows(cohort, candidate), np.zeros(len(cohort.outcome), np.intp)
        means = self._own_scores(candidate)[rows]
        if self.source == "new_batch":
            for block, split in enumerate(self.splits):
                blocks[split.held_out] = block
        outcome, design, scores = cohort.outcome.on(rows), cohort.design.on(rows), means[:, :-1]
        calls, weights = (
            outcome.calls(scores, means[:, -1]),
            overlap_weights(outcome.strata, design),
        )
        return rows, HeldOut(self.source, outcome, design, scores, calls, weights, blocks[rows])


def _repeats(units: int) -> int:
    """The larger the study, the less one split differs from another."""
    return 5 if units < 300 else 2 if units <= 1000 else 1


def _fold(
    candidates: Sequence[Candidate],
    inner: Cohort,
    splits: Sequence[Split],
    held_out: Ints,
    is_new_batch: bool,
) -> list[_Fold]:
    found = []
    for candidate in candidates:
        trained = train(candidate, inner, splits, is_new_batch)
        classifier = trained.classifier
        scores = classifier.predict(candidate.values[candidate.among(held_out)])
        cut_off = np.nan if classifier.cut_off is None else classifier.cut_off
        found.append(_Fold(classifier.recipe, trained.merit, trained.leading, scores, cut_off))
    return found


def cross_validate(
    candidates: Sequence[Candidate],
    cohort: Cohort,
    rng: np.random.Generator,
    work: Work,
    batches: Sequence[Split] = (),
) -> Nested:
    """Hold out the `batches` or, without any, folds of units."""
    splits = batches or by_unit(cohort, _repeats(cohort.n_units), rng)
    trained_on, tasks = None, []
    # All that is random is drawn here, so that the number of cores changes nothing.
    for split in splits:
        inner = cohort.on(split.training)
        if inner.n_units > MOST_TRAINED:
            inner, trained_on = inner.subsampled(MOST_TRAINED, rng), MOST_TRAINED
        tasks.append((candidates, inner, inner_splits(inner, rng), split.held_out, bool(batches)))
    folds = list(work.map(_fold, tasks, "Holding out batches" if batches else "Cross-validating"))

    winner = np.full((splits[-1].repeat + 1, len(cohort.outcome)), -1)
    scores = np.full((len(candidates), *winner.shape, folds[0][0].scores.shape[1] + 1), np.nan)
    selected = [np.zeros(candidate.values.shape[1]) for candidate in candidates]
    for split, found in zip(splits, folds, strict=True):
        winner[split.repeat, split.held_out] = max(range(len(found)), key=lambda i: found[i].merit)
        for i, fold in enumerate(found):
            rows = candidates[i].among(split.held_out)
            scores[i, split.repeat, rows, :-1] = fold.scores
            scores[i, split.repeat, rows, -1] = fold.cut_off
            selected[i][fold.leading] += 1 / len(splits)
    recipes = [[fold.recipe for fold in own] for own in zip(*folds, strict=True)]
    source: Source = "new_batch" if batches else "cross_validation"
    return Nested(
        source, splits, scores, winner, recipes, [s.round(9) for s in selected], trained_on
    )
