"""Feature by feature, how two groups differ, or how it follows an outcome."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import Literal

import numpy as np
import pandas as pd
from scipy.special import stdtr, stdtrit

from reportgen.arrays import Floats, Ints, Mask
from reportgen.markers.adjusted import (
    adjusted_fold_change,
    adjusted_p,
    change_p,
    checked_by_shuffles,
)
from reportgen.markers.rank_tests import rank_sum, signed_rank
from reportgen.markers.steady import on_steady_features
from reportgen.outcomes.groups import Groups
from reportgen.outcomes.quantity_figures import hazard_ratios
from reportgen.outcomes.survival import Survival
from reportgen.stats.design import LabelledTable
from reportgen.stats.intervals import correlation_ends
from reportgen.stats.regression import Regression
from reportgen.stats.scaling import Scaling, knees_of, soft_log
from reportgen.stats.variation import cv
from reportgen.study.contrasts import THE_REST, sides

SIGNIFICANT = 0.05
"""A feature with a smaller q is a marker."""
MIN_PAIRS = 3
ENDS = ("", "_low", "_high")


@dataclass(frozen=True)
class Contrast:
    """One comparison. Fold change and AUC are of `group_2` over `group_1`."""

    group_1: str
    group_2: str
    unit: Literal["sample", "subject", "pair"]
    """What the tests count: samples, means of subjects, or subjects measured in both groups."""
    n_1: int
    n_2: int
    left_out: int
    """Subjects of a partly paired design that did not fit the plain tests."""
    testable: bool = True
    """False where what is allowed for determines the two groups: adjusted figures are blank."""


@dataclass(frozen=True, eq=False)
class Compared:
    """Samples as the tests of each feature see them."""

    table: LabelledTable
    filled_in: Mask
    """By sample and feature."""
    linear: bool = True
    by_other_peaks: bool = False
    """Was each sample normalised by all its peaks, and not by a standard or left alone?"""

    def on(self, rows: Ints) -> "Compared":
        return replace(self, table=self.table.on(rows), filled_in=self.filled_in[rows])

    def pair(self, name_1: str, name_2: str, first: Mask, second: Mask) -> "Compared":
        table = replace(self.table, outcome=Groups(second.astype(np.intp), (name_1, name_2)))
        return replace(self, table=table).on(np.flatnonzero(first | second))

    def steadied(self) -> LabelledTable:
        if self.linear and self.by_other_peaks:
            return on_steady_features(self.table, self.filled_in)
        return self.table


def benjamini_hochberg(p: Floats) -> Floats:
    """Return the q values. Unlike SciPy's, this takes NaN for a test that was not made."""
    q, order = np.full(len(p), np.nan), np.argsort(p)[: (~np.isnan(p)).sum()]
    scaled = p[order] * len(order) / np.arange(1, len(order) + 1)
    q[order] = np.minimum.accumulate(scaled[::-1])[::-1]
    return q


def _t_test(a: Floats, b: Floats, paired: bool) -> Floats:
    if paired:
        freedom, variance = len(a) - 1, (b - a).var(axis=0, ddof=1) / len(a)
    else:
        freedom = len(a) + len(b) - 2
        pooled = (len(a) * a.var(axis=0) + len(b) * b.var(axis=0)) / freedom
        variance = pooled * (1 / len(a) + 1 / len(b))
    t = (b.mean(axis=0) - a.mean(axis=0)) / np.sqrt(variance)
    return np.asarray(2 * stdtr(freedom, -np.abs(t)))


def _fold_change(a: Floats, b: Floats, paired: bool) -> dict[str, Floats]:
    """Return the ratio of means, with a 95 % interval from the delta method on its logarithm."""
    mean_a, mean_b = (np.where(x.mean(axis=0) > 0, x.mean(axis=0), np.nan) for x in (a, b))
    parts = [b / mean_b - a / mean_a] if paired else [a / mean_a, b / mean_b]
    variances = np.array([x.var(axis=0, ddof=1) / len(x) for x in parts])
    freedom = np.array([[len(x) - 1] for x in parts])
    welch = variances.sum(axis=0) ** 2 / (variances**2 / freedom).sum(axis=0)
    reach = np.exp(stdtrit(welch, 0.975) * np.sqrt(variances.sum(axis=0)))
    reach[np.isinf(reach)] = np.nan
    ratio = mean_b / mean_a
    return {
        "fold_change": ratio,
        "fold_change_low": ratio / reach,
        "fold_change_high": ratio * reach,
    }


def _plain(a: Floats, b: Floats, paired: bool) -> dict[str, Floats]:
    # A constant feature or a group of one has no t or CV; those cells stay blank.
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):
        rank_sum_p, auc = rank_sum(a, b)
        return {
            "mean_1": a.mean(axis=0),
            "mean_2": b.mean(axis=0),
            "cv_1": cv(a),
            "cv_2": cv(b),
            "wilcoxon_p": signed_rank(b - a) if paired else rank_sum_p,
            "t_p": _t_test(a, b, paired),
            "auc": auc,
            **_fold_change(a, b, paired),
        }


def _compare_plainly(
    table: LabelledTable, name_1: str, name_2: str, first: Mask, second: Mask
) -> tuple[Contrast, dict[str, Floats]]:
    a, b = (
        pd.DataFrame(table.values[s]).groupby(table.design.subjects[s]).mean()
        for s in (first, second)
    )
    both, everyone = a.index.intersection(b.index), a.index.union(b.index)
    apart = min(len(a), len(b)) - len(both)
    # A partly paired design is tested on whichever part is larger.
    paired = (len(both) >= MIN_PAIRS and len(both) >= apart) or not apart
    unit: Literal["sample", "subject", "pair"]
    if paired:
        a, b, unit, left_out = a.loc[both], b.loc[both], "pair", len(everyone) - len(both)
    else:
        unit = "sample" if len(everyone) == (first | second).sum() else "subject"
        a, b, left_out = a.drop(both), b.drop(both), len(both)
    contrast = Contrast(name_1, name_2, unit, len(a), len(b), left_out)
    return contrast, _plain(a.to_numpy(), b.to_numpy(), paired)


def _with_q(p: Floats, regression: Regression) -> dict[str, Floats]:
    direction = np.zeros(len(p))
    if regression.columns.size:
        p = checked_by_shuffles(p, regression)
        direction = np.sign(regression.columns[:, 0] @ regression.scores)
    return {"adjusted_p": p, "q": benjamini_hochberg(p), "direction": direction}


def _with_ends(name: str, figures: Sequence[Floats]) -> dict[str, Floats]:
    return {name + end: own for end, own in zip(ENDS, figures, strict=True)}


def adjusted_pair(table: LabelledTable, regression: Regression) -> dict[str, Floats]:
    """The plain tests stand in where the regression allows for nothing that they ignore."""
    p = np.full(table.values.shape[1], np.nan)
    folds: Sequence[Floats] = [p] * 3
    if regression.is_plain:
        second = table.outcome.levels == 1
        plain = _compare_plainly(table, "", "", ~second, second)[1]
        p, folds = plain["wilcoxon_p"], [plain[f"fold_change{end}"] for end in ENDS]
    elif regression.columns.size:
        p, folds = adjusted_p(regression), adjusted_fold_change(regression)
    return _with_q(p, regression) | _with_ends("adjusted_fold_change", folds)


def with_change(figures: dict[str, Floats], change: Compared) -> dict[str, Floats]:
    """Two arms that part late, or cross, hardly differ in their means. So both tests count."""
    regression = Regression(change.steadied())
    if not regression.columns.size:
        return figures
    over_time = change_p(regression)
    p = np.minimum(2 * np.fmin(figures["adjusted_p"], over_time), 1)
    return figures | {"adjusted_p": p, "q": benjamini_hochberg(p), "change_p": over_time}


def follow_outcome(compared: Compared) -> dict[str, Floats]:
    """Return each feature's partial rank correlation or, for survival, its hazard ratio."""
    regression = Regression(compared.steadied())
    name = "hazard_ratio" if isinstance(regression.outcome, Survival) else "correlation"
    if not regression.columns.size:
        unknown = np.full(regression.values.shape[1], np.nan)
        return _with_q(unknown, regression) | _with_ends(name, [unknown] * 3)
    if name == "correlation":
        r = regression.columns[:, 0] @ regression.scores
        figures = (r, *correlation_ends(r, regression.freedom + 1))
    else:
        x = regression.values
        if compared.linear:
            positive = (x > 0).all(axis=0)
            x = np.where(positive, np.log(np.where(positive, x, 1)), soft_log(x, knees_of(x)))
        figures = hazard_ratios(Scaling.fit(x).apply(x), regression)
    return _with_q(adjusted_p(regression), regression) | _with_ends(name, figures)


def compare_features(
    values: Floats, compared: Compared, groups: Sequence[str], reference: str | None = None
) -> list[tuple[Contrast, dict[str, Floats]]]:
    """Return each comparison with its statistics. No subject counts twice in a test.

    The plain figures are of `values`, as a client would work them out. The adjusted ones are of
    `compared`, which has the same rows.
    """
    found, as_given = [], replace(compared.table, values=values)
    everyone = cache(compared.steadied)
    whole = cache(lambda: Regression(everyone()))
    for side in sides(as_given.outcome.levels, groups, reference):
        contrast, plain = _compare_plainly(as_given, *side)
        if contrast.group_1 == THE_REST and not whole().paired.any():
            # Each of many groups against the rest: these share the work on the features.
            table = replace(compared, table=everyone()).pair(*side).table
            regression = whole().with_outcome(table.outcome.on(whole().first_sample))
        else:
            regression = Regression(table := compared.pair(*side).steadied())
        testable = bool(regression.is_plain or regression.columns.size)
        found.append(
            (replace(contrast, testable=testable), plain | adjusted_pair(table, regression))
        )

    # Each comparison is one more chance of a false marker, so its best q must stand among theirs.
    floors = benjamini_hochberg(np.array([columns["q"].min() for _, columns in found]))
    for (_, columns), floor in zip(found, floors, strict=True):
        columns["q"] = np.maximum(columns["q"], floor)
    return found
