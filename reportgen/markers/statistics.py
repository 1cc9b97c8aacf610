"""Feature by feature, how two groups differ."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache, partial
from typing import Literal

import numpy as np
import pandas as pd
from scipy.special import stdtr, stdtrit

from reportgen.arrays import Floats, Mask
from reportgen.markers.adjusted import adjusted_fold_change, adjusted_p, checked_by_shuffles
from reportgen.markers.rank_tests import rank_sum, signed_rank
from reportgen.outcomes.groups import Groups
from reportgen.stats.design import LabelledTable
from reportgen.stats.regression import Regression
from reportgen.stats.variation import cv
from reportgen.study.contrasts import THE_REST, sides

SIGNIFICANT = 0.05
"""A feature with a smaller q is a marker."""
MIN_PAIRS = 3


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
        pd.DataFrame(table.values[s]).groupby(table.design.units[s]).mean() for s in (first, second)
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


def _adjusted(regression: Regression, plain: dict[str, Floats] | None) -> dict[str, Floats]:
    """`plain` stands in where the regression allows for nothing that the plain tests ignore."""
    ends = ("fold_change", "fold_change_low", "fold_change_high")
    p = np.full(regression.values.shape[1], np.nan)
    folds: Sequence[Floats] = [p] * 3
    if plain:
        p, folds = plain["wilcoxon_p"], [plain[name] for name in ends]
    elif regression.groups.size:
        p, folds = adjusted_p(regression), adjusted_fold_change(regression)
    if regression.groups.size:
        p = checked_by_shuffles(p, regression)
    named = {f"adjusted_{name}": fold for name, fold in zip(ends, folds, strict=True)}
    return {"adjusted_p": p, "q": benjamini_hochberg(p), **named}


def compare_features(
    values: Floats,
    compared: LabelledTable,
    groups: Sequence[str],
    reference: str | None = None,
) -> list[tuple[Contrast, dict[str, Floats]]]:
    """Return each comparison with its statistics. No subject counts twice in a test.

    The plain figures are of `values`, as a client would work them out. The adjusted ones are of
    `compared`, which has the same rows.
    """
    as_given, same = replace(compared, values=values), np.array_equal(values, compared.values)
    found, whole = [], cache(partial(Regression, compared))
    for side in sides(compared.outcome.levels, groups, reference):
        contrast, plain = _compare_plainly(as_given, *side)
        first, second = side[2:]
        if contrast.group_1 == THE_REST and not whole().paired.any():
            member = whole().outcome.levels == groups.index(contrast.group_2)
            regression = whole().with_outcome(Groups(member.astype(np.intp), side[:2]))
        else:
            pair = replace(compared, outcome=Groups(second.astype(np.intp), side[:2]))
            regression = Regression(pair.on(np.flatnonzero(first | second)))
        stand_in = None
        if regression.is_plain:
            stand_in = plain if same else _compare_plainly(compared, *side)[1]
        testable = bool(stand_in or regression.groups.size)
        found.append(
            (replace(contrast, testable=testable), plain | _adjusted(regression, stand_in))
        )

    # Each comparison is one more chance of a false marker, so its best q must stand among theirs.
    floors = benjamini_hochberg(np.array([columns["q"].min() for _, columns in found]))
    for (_, columns), floor in zip(found, floors, strict=True):
        columns["q"] = np.maximum(columns["q"], floor)
    return found
