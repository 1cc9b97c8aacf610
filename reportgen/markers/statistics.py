"""Feature by feature, how two groups differ."""

import warnings
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd
from scipy import stats

from reportgen.arrays import Floats, Ints, Mask
from reportgen.contrasts import sides
from reportgen.variation import cv

SIGNIFICANT = 0.05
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
    """Subjects that did not fit a partly paired design."""


def _has_ties(values: Floats) -> Mask:
    return np.asarray((np.diff(np.sort(values, axis=0), axis=0) == 0).any(axis=0))


def _by_ties(test: Callable[[Mask], Floats], tied: Mask) -> Floats:
    """Test tied features apart: scipy drops its exact method for all if one has a tie."""
    p = np.ones(len(tied))
    for part in (tied, ~tied):
        if part.any():
            p[part] = test(part)
    return np.nan_to_num(p, nan=1.0)


def _wilcoxon_p(a: Floats, b: Floats, paired: bool) -> Floats:
    if not paired:
        tied = _has_ties(np.vstack([a, b]))
        return _by_ties(lambda part: stats.mannwhitneyu(a[:, part], b[:, part]).pvalue, tied)
    tied = _has_ties(np.vstack([np.abs(b - a), np.zeros(a.shape[1])]))
    return _by_ties(lambda part: stats.wilcoxon(a[:, part], b[:, part]).pvalue, tied)


def _fold_change(a: Floats, b: Floats, paired: bool) -> dict[str, Floats]:
    """Return the ratio of means, with a 95 % interval from the delta method on its logarithm."""
    mean_a, mean_b = (np.where(x.mean(axis=0) > 0, x.mean(axis=0), np.nan) for x in (a, b))
    parts = [b / mean_b - a / mean_a] if paired else [a / mean_a, b / mean_b]
    variances = np.array([x.var(axis=0, ddof=1) / len(x) for x in parts])
    freedom = np.array([[len(x) - 1] for x in parts])
    welch = variances.sum(axis=0) ** 2 / (variances**2 / freedom).sum(axis=0)
    reach = np.exp(stats.t.ppf(0.975, welch) * np.sqrt(variances.sum(axis=0)))
    reach[np.isinf(reach)] = np.nan
    ratio = mean_b / mean_a
    return {
        "fold_change": ratio,
        "fold_change_low": ratio / reach,
        "fold_change_high": ratio * reach,
    }


def _compare(a: Floats, b: Floats, paired: bool) -> dict[str, Floats]:
    # A constant feature or a group of one has no t or CV; those cells stay blank.
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):
        wilcoxon_p = _wilcoxon_p(a, b, paired)
        ranks_b = stats.rankdata(np.vstack([a, b]), axis=0)[len(a) :]
        return {
            "mean_1": a.mean(axis=0),
            "mean_2": b.mean(axis=0),
            "cv_1": cv(a),
            "cv_2": cv(b),
            "wilcoxon_p": wilcoxon_p,
            "t_p": (stats.ttest_rel if paired else stats.ttest_ind)(a, b).pvalue,
            "q": stats.false_discovery_control(wilcoxon_p),
            "auc": (ranks_b.mean(axis=0) - (len(b) + 1) / 2) / len(a),
            **_fold_change(a, b, paired),
        }


def compare_groups(
    values: Floats, labels: Ints, subjects: Ints, groups: Sequence[str]
) -> Iterator[tuple[Contrast, dict[str, Floats]]]:
    """Yield each comparison with its statistics. No subject counts twice in a test."""
    for name_1, name_2, first, second in sides(labels, groups):
        a, b = (pd.DataFrame(values[s]).groupby(subjects[s]).mean() for s in (first, second))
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
        yield contrast, _compare(a.to_numpy(), b.to_numpy(), paired)
