"""Measure semi-supervised methods by hiding the labels of whole subjects and calling them."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from fractions import Fraction
from typing import Self

import numpy as np
from scipy.stats import t as t_distribution

from reportgen.arrays import Floats, Ints, Mask
from reportgen.explore.graphs import UNLABELLED
from reportgen.explore.learners import Learner, multi_step_learner
from reportgen.explore.multi_step import MultiStepFeatures
from reportgen.explore.semi_supervised_results import (
    SUPERVISED,
    Ablation,
    HiddenLabelScore,
    LearningCurve,
)
from reportgen.validate.folds import subject_folds

MIN_ROUNDS, MAX_FOLDS = 15, 20
MIN_GIVEN_SUBJECTS = 2
ABLATIONS = {
    "without the t-test": "t_test",
    "without wavelets and entropy": "wavelets",
    "without PCA": "pca",
}


@dataclass(frozen=True, eq=False)
class Hits:
    """For each sample, the share of its hidings that ended in a right call, and in none."""

    correct: Floats
    undefined: Floats


@dataclass(frozen=True, eq=False)
class Trial:
    """Rounds of hiding, shared by every method. Masks are rounds x samples."""

    labels: Ints
    subjects: Ints
    given: Mask
    hidden: Mask

    @classmethod
    def plan(cls, labels: Ints, subjects: Ints, fraction: float, rng: np.random.Generator) -> Self:
        """Hide a of b folds at a time, in rotation; a fifth is plain five-fold validation."""
        bounded = np.clip(fraction, 1 / MAX_FOLDS, 1 - 1 / MAX_FOLDS)
        a, b = Fraction(bounded).limit_denominator(MAX_FOLDS).as_integer_ratio()
        known = labels != UNLABELLED
        rounds = []
        for _ in range(math.ceil(MIN_ROUNDS / b)):
            folds = _deal(labels, subjects, known, b, rng)
            for turn in range(b):
                wanted = known & ((folds + turn) % b >= a)
                rounds.append(_top_up(wanted, known, labels, subjects, rng))
        given = np.array([mask for mask in rounds if (known & ~mask).any()])
        return cls(labels, subjects, given, known & ~given)

    def thinned(self, divisor: int, rng: np.random.Generator) -> Self:
        """Call the same samples, from about 1/divisor of the labels."""
        labels, subjects = self.labels, self.subjects
        kept = [
            _top_up(_deal(labels, subjects, pool, divisor, rng) == 0, pool, labels, subjects, rng)
            for pool in self.given
        ]
        return type(self)(labels, subjects, np.array(kept), self.hidden)

    @property
    def scored(self) -> Mask:
        return np.asarray(self.hidden.any(axis=0))

    @property
    def mean_given(self) -> int:
        return round(float(self.given.sum(axis=1).mean()))

    def run(self, learner: Learner) -> Hits:
        calls = np.array([learner(np.where(g, self.labels, UNLABELLED))[0] for g in self.given])
        times = self.hidden.sum(axis=0)[self.scored]
        right, none = (
            (self.hidden & (calls == target)).sum(axis=0)[self.scored] / times
            for target in (self.labels, UNLABELLED)
        )
        return Hits(right, none)

    def by_group(self, per_sample: Floats) -> Floats:
        labels = self.labels[self.scored]
        return np.asarray(np.bincount(labels, per_sample) / np.maximum(np.bincount(labels), 1))

    def margin(self, differences: Floats, weights: Floats, n_compared: int) -> float:
        """Return the 95 % margin of a weighted mean difference, with subjects as the units."""
        subjects = np.unique(self.subjects[self.scored], return_inverse=True)[1]
        shares = np.bincount(subjects, weights * (differences - weights @ differences))
        # Rounds share their labels, so each subject is counted as half of an independent one.
        error = math.sqrt(2 * (shares**2).sum())
        margin = error * t_distribution.isf(0.025 / n_compared, max(len(shares) - 1, 1))
        return float(margin)


def _deal(labels: Ints, subjects: Ints, pool: Mask, n: int, rng: np.random.Generator) -> Ints:
    """Return a fold for each sample of the pool, and -1 for the others."""
    folds = np.full(len(labels), -1)
    folds[pool] = subject_folds(labels[pool], subjects[pool], n, rng)
    return folds


def _top_up(
    given: Mask, pool: Mask, labels: Ints, subjects: Ints, rng: np.random.Generator
) -> Mask:
    """Give back subjects from the pool until every group has enough to learn from."""
    for group in np.unique(labels[pool]):
        while len(set(subjects[given & (labels == group)])) < MIN_GIVEN_SUBJECTS:
            subject = rng.choice(subjects[pool & ~given & (labels == group)])
            given = given | (pool & (subjects == subject))
    return given


def _sensitivity(trial: Trial, hits: Hits, has_reference: bool) -> float:
    return float(trial.by_group(hits.correct)[int(has_reference) :].mean())


def performance(
    method: str, trial: Trial, hits_by_method: Mapping[str, Hits], has_reference: bool
) -> HiddenLabelScore:
    hits, labels = hits_by_method[method], trial.labels[trial.scored]
    recalls = trial.by_group(hits.correct)
    balanced = 1 / (np.bincount(labels)[labels] * len(recalls))
    differences = hits.correct - hits_by_method[SUPERVISED].correct
    gain = float(balanced @ differences)
    margin = trial.margin(differences, balanced, len(hits_by_method) - 1)
    return HiddenLabelScore(
        method=method,
        accuracy=float(hits.correct.mean()),
        balanced_accuracy=float(recalls.mean()),
        sensitivity=_sensitivity(trial, hits, has_reference),
        specificity=float(recalls[0]) if has_reference else None,
        undefined=float(hits.undefined.mean()),
        gain=gain,
        gain_margin=margin,
        helps=gain > margin,
        hurts=gain < -margin,
    )


def learning_curve(
    trial: Trial,
    learners: Mapping[str, Learner],
    hits_by_method: Mapping[str, Hits],
    rng: np.random.Generator,
) -> LearningCurve:
    """Call the hidden samples from an eighth, a quarter, a half and all of the other labels."""
    points = {trial.mean_given: hits_by_method}
    for fewer in (trial.thinned(divisor, rng) for divisor in (2, 4, 8)):
        if fewer.mean_given not in points:
            points[fewer.mean_given] = {m: fewer.run(learn) for m, learn in learners.items()}
    counts = tuple(sorted(points))
    return LearningCurve(
        counts, {m: tuple(float(points[n][m].correct.mean()) for n in counts) for m in learners}
    )


def ablations(
    trial: Trial, profiles: Floats, complete: Hits, has_reference: bool
) -> tuple[Ablation, ...]:
    hits_by_method = {"all steps": complete} | {
        steps: trial.run(multi_step_learner(profiles, MultiStepFeatures(**{left_out: False})))
        for steps, left_out in ABLATIONS.items()
    }
    equal = np.full(len(complete.correct), 1 / len(complete.correct))
    rows = []
    for steps, hits in hits_by_method.items():
        differences = hits.correct - complete.correct
        change = float(differences.mean())
        within_noise = abs(change) <= trial.margin(differences, equal, len(ABLATIONS))
        sensitivity = _sensitivity(trial, hits, has_reference)
        rows.append(Ablation(steps, float(hits.correct.mean()), sensitivity, change, within_noise))
    return tuple(rows)
