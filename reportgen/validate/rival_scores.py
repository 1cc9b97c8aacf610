"""Other classifiers, untuned, on the same folds."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from threadpoolctl import threadpool_limits

from reportgen.stats.held_out import HeldOut
from reportgen.stats.intervals import Interval
from reportgen.stats.overlap import overlap_weights
from reportgen.study.settings import ComparisonSettings
from reportgen.validate.cohort import Candidate, Cohort
from reportgen.validate.splitters import Split

MOST_SUBJECTS = 400
CALLS_WANTED = 150
"""The folds are repeated until each method has called so many subjects."""


@dataclass(frozen=True)
class MethodScore:
    method: str
    balanced_accuracy: float
    interval: Interval
    within_noise_of_best: bool
    """It lies within the best one's interval."""
    inputs: str
    """What it was given, in words."""


@dataclass(frozen=True)
class Rivals:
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
) -> Rivals:
    from reportgen.classify import rivals

    cohort = candidate.within(cohort).subsampled(MOST_SUBJECTS, rng)
    repeats = min(splits[-1].repeat + 1, -(-CALLS_WANTED // cohort.n_units))
    splits = [
        Split(s.repeat, *(np.intersect1d(rows, cohort.rows) for rows in (s.training, s.held_out)))
        for s in splits
        if s.repeat < repeats and np.isin(s.held_out, cohort.rows).any()
    ]
    seed = int(rng.integers(2**31))
    calls = np.zeros((len(settings.methods), repeats, len(cohort.outcome)), np.intp)
    # As in the rest of the analysis, one thread keeps the order of every sum.
    with threadpool_limits(1):
        for split in splits:
            training = candidate.training(cohort.on(split.training))
            found = rivals.calls(training, candidate.values[split.held_out], settings, seed)
            calls[:, split.repeat, split.held_out] = found
    # The repeats stand one after another, and a subject still counts once.
    rows = np.tile(cohort.rows, repeats)
    outcome, design = cohort.outcome.on(rows), cohort.design.on(rows)
    once = overlap_weights(cohort.outcome.strata[cohort.rows], cohort.design.on(cohort.rows))
    weights, no_scores = np.tile(once, repeats), np.empty((len(rows), 0))
    accuracy = {
        method: outcome.leading(
            HeldOut("cross_validation", outcome, design, no_scores, own.ravel(), weights, 0 * rows)
        )
        for method, own in zip(settings.methods, calls[..., cohort.rows], strict=True)
    }
    ranked = sorted(accuracy.items(), key=lambda pair: -pair[1].value)
    scores = (
        MethodScore(
            method,
            own.value,
            own.interval,
            own.value >= ranked[0][1].low,
            rivals.inputs(method, settings.reduction, candidate.values.shape[1]),
        )
        for method, own in ranked
    )
    return Rivals(tuple(scores), cohort.n_units)
