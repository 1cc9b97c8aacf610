"""How many subjects the next study needs."""

from dataclasses import dataclass

import numpy as np
from scipy.special import ndtr, ndtri

from reportgen.stats.design import LabelledTable
from reportgen.stats.permutation import SIGNIFICANT
from reportgen.stats.regression import Regression, unit_columns
from reportgen.stats.variation import cv
from reportgen.study.study import MIN_SUBJECTS

POWER = 0.8
MEDIUM_EFFECT_SD = 0.5
_SPLITS = 400


@dataclass(frozen=True)
class NextStudy:
    """A study in which one marker has the stated chance of standing out among all features."""

    subjects_per_group: int
    """Measured in a random order. If `paired`, each is measured in every group. Without groups,
    this is the number in all."""
    power: float
    alpha: float
    """Two-sided, shared among the features (Bonferroni)."""
    features: int
    effect_sd: float
    """The difference of means that is assumed, in standard deviations."""
    observed_effect_sd: float | None
    """The leading marker's difference here, which was flattered by being picked. None where this
    study gives nothing to go by; `effect_sd` is then a difference that it could have missed."""
    paired: bool
    typical_cv: float | None
    """Within a group, for the median feature: what one standard deviation comes to."""
    margin: float | None = None
    """Where set, the size is instead that which gives a model's figures to within this much."""


def _furthest_pair(table: LabelledTable) -> LabelledTable:
    """Of several groups, keep the two that the leading feature tells apart best."""
    groups = np.unique(table.outcome.levels)
    if len(groups) > 2 and (whole := Regression(table)).columns.size:
        leader = whole.scores[:, ((whole.columns.T @ whole.scores) ** 2).sum(axis=0).argmax()]
        means = np.array([leader[whole.outcome.levels == group].mean() for group in groups])
        groups = groups[[means.argmin(), means.argmax()]]
    return table.on(np.flatnonzero(np.isin(table.outcome.levels, groups[:2])))


def _leading_t(regression: Regression) -> tuple[float, float]:
    """Return the leading feature's t as observed, and as new samples can be expected to give it.

    Adding noise to the t values and taking the same noise away gives two independent copies, as
    splitting the subjects would. One picks the leader and the other measures it.
    """
    group, scores = regression.columns[:, :1], regression.scores
    r = (group.T @ scores)[0]
    t = r * np.sqrt((regression.freedom - 1) / np.maximum(1 - r**2, 1e-6))
    noise = np.random.default_rng(0).normal(size=(_SPLITS, len(group)))
    noise = noise @ unit_columns(scores - group * r)
    noise = np.vstack([noise, -noise])
    picking, measuring = t + noise, t - noise
    leader = np.abs(picking).argmax(axis=1, keepdims=True)
    honest = np.take_along_axis(np.sign(picking) * measuring, leader, axis=1).mean()
    return float(np.abs(t).max()), float(min(honest, np.abs(t).max()))


def _subjects(effect_sd: float, error_sd: float, z_alpha: float) -> float:
    """Return the least number a group for POWER, averaged over the effect's own error."""
    n = np.unique(np.geomspace(MIN_SUBJECTS, 1e7, 3000).round())
    # Guenther's (1981) allowance for estimating the variance.
    root = np.sqrt(np.maximum(n - z_alpha**2 / 4, 0) / 2)
    enough = ndtr((effect_sd * root - z_alpha) / np.hypot(1, error_sd * root)) >= POWER
    return float(n[enough][0]) if enough.any() else np.inf


def _typical_cv(regression: Regression) -> float | None:
    labels = regression.outcome.levels
    cvs = np.array([cv(regression.values[labels == group]) for group in np.unique(labels)])
    return float(np.median(cvs[cvs > 0])) if (cvs > 0).any() else None


def next_study(table: LabelledTable, differ: bool, linear: bool = True) -> NextStudy:
    """Size a study to find the leading marker again or, unless the groups `differ`, a weak one."""
    if table.outcome.columns.shape[1] == 1:
        # A correlation of 0.24 is what half a standard deviation between two groups comes to.
        features = table.values.shape[1]
        subjects = _subjects(MEDIUM_EFFECT_SD, 0, -float(ndtri(SIGNIFICANT / 2 / features)))
        plan = POWER, SIGNIFICANT, features, MEDIUM_EFFECT_SD, None, False, None
        return NextStudy(max(2 * int(subjects), 2 * len(table.outcome)), *plan)
    pair, features = _furthest_pair(table), table.values.shape[1]
    regression, z_alpha = Regression(pair), -float(ndtri(SIGNIFICANT / 2 / features))
    second = regression.outcome.columns[:, -1:]
    if regression.columns.size:
        error_sd = 1 / float(np.linalg.norm(regression.residuals(second)))
    else:
        error_sd, differ = 1 / float(np.sqrt(len(second) * second.var())), False

    missed_sd = min(MEDIUM_EFFECT_SD, error_sd * (z_alpha + float(ndtri(POWER))) / 2)
    subjects, effect_sd, observed_sd = _subjects(missed_sd, 0, z_alpha), missed_sd, None
    if differ:
        observed, expected = (t * error_sd for t in _leading_t(regression))
        if (needed := _subjects(expected, error_sd, z_alpha)) < subjects:
            subjects, effect_sd, observed_sd = needed, expected, observed
    paired = bool(regression.paired.mean() > 0.5)
    # The spread between subjects says nothing of the changes within one.
    typical_cv = None if paired or not linear else _typical_cv(regression)
    return NextStudy(
        int(subjects), POWER, SIGNIFICANT, features, effect_sd, observed_sd, paired, typical_cv
    )
