"""Other classifiers, untuned, on the same folds."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from threadpoolctl import threadpool_limits

from reportgen.study.settings import ComparisonSettings
from reportgen.validate import metrics
from reportgen.validate.cohort import Candidate, Cohort
from reportgen.validate.margins import within_noise
from reportgen.validate.splitters import Split

MOST_SUBJECTS = 400
CALLS_WANTED = 150
"""The folds are repeated until each method has called so many subjects."""


@dataclass(frozen=True)
class MethodScore:
    method: str
    balanced_accuracy: float
    interval: metrics.Interval
    within_noise_of_best: bool
    inputs: str
    """What it was given, in words."""


@dataclass(frozen=True)
class Comparison:
    scores: tuple[MethodScore, ...]
    """Best first."""
    subjects: int
    """How many took part; a large study is subsampled."""


def compare_classifiers(
    candidate: Candidate,
    cohort: Cohort,
    splits: Sequence[Split],
    settings: ComparisonSettings,
    rng: np.random.Generator,
) -> Comparison:
    from reportgen.classify import rivals

    cohort = candidate.within(cohort).subsampled(MOST_SUBJECTS, rng)
    repeats = min(splits[-1].repeat + 1, -(-CALLS_WANTED // cohort.n_subjects))
    splits = [
        Split(s.repeat, *(np.intersect1d(rows, cohort.rows) for rows in (s.training, s.held_out)))
        for s in splits
        if s.repeat < repeats and np.isin(s.held_out, cohort.rows).any()
    ]
    seed = int(rng.integers(2**31))
    scores = np.full((len(settings.methods), repeats, len(cohort.labels), cohort.n_groups), np.nan)
    # As in the rest of the analysis, one thread keeps the order of every sum.
    with threadpool_limits(1):
        for split in splits:
            training = candidate.training(cohort.on(split.training))
            calls = rivals.calls(training, candidate.values[split.held_out], settings, seed)
            scores[:, split.repeat, split.held_out] = np.eye(cohort.n_groups)[calls]

    accuracy = metrics.balanced_accuracy(scores, cohort.labels, cohort.weights).mean(axis=1)
    order = np.argsort(-accuracy, kind="stable")
    close = within_noise(scores, cohort, splits, int(order[0]))
    ranked = tuple(
        MethodScore(
            settings.methods[i],
            float(accuracy[i]),
            metrics.cross_validation_interval(accuracy[i], cohort.effective_sizes),
            bool(close[i]),
            rivals.inputs(settings.methods[i], settings.reduction, candidate.values.shape[1]),
        )
        for i in order
    )
    return Comparison(ranked, cohort.n_subjects)
