"""How well each feature tells the groups apart. Run anew in every fold, so it has to be quick."""

import numpy as np
from scipy.special import fdtrc, ndtri

from reportgen.arrays import Floats, Ints


def mid_ranks(x: Floats) -> Floats:
    """Rank within each column from 0, as `scipy.stats.rankdata` would, which is slow to import."""
    columns = np.ascontiguousarray(x.T)
    n = columns.shape[1]
    order = columns.argsort(axis=1) + n * np.arange(len(columns))[:, None]
    rises = np.diff(columns.take(order), axis=1) > 0
    position = np.broadcast_to(np.arange(n, dtype=float), columns.shape)
    if not rises.all():
        edge = np.ones((len(columns), 1), dtype=bool)
        first = np.maximum.accumulate(np.where(np.hstack([edge, rises]), position, 0), axis=1)
        ends = np.where(np.hstack([rises, edge]), position, n)
        position = (first + np.minimum.accumulate(ends[:, ::-1], axis=1)[:, ::-1]) / 2
    ranks = np.empty(columns.size)
    ranks[order] = position
    return ranks.reshape(columns.shape).T


def normal_scores(x: Floats) -> Floats:
    """Van der Waerden's scores: no wild value counts for much, and little power is lost."""
    # Mid-ranks are whole or half numbers.
    table = ndtri((np.arange(2 * len(x) - 1) / 2 + 1) / (len(x) + 1))
    return np.asarray(table[(2 * mid_ranks(x)).astype(np.intp)])


def explained_share(x: Floats, labels: Ints) -> Floats:
    """Return the share of each column's variance that lies between the groups."""
    sizes = np.bincount(labels)
    member = np.eye(len(sizes))[:, labels]
    centred = x - x.mean(axis=0)
    between = (1 / np.maximum(sizes, 1)) @ (member @ centred) ** 2
    total = np.einsum("ij,ij->j", centred, centred)
    return np.asarray(np.divide(between, total, out=np.zeros_like(total), where=total > 0))


def by_wilcoxon(values: Floats, labels: Ints) -> Ints:
    """Order features by Wilcoxon p (Kruskal-Wallis beyond two groups), and ties by t or F.

    Both statistics rise with the explained share: of the ranks, and of the values.
    """
    of_ranks = explained_share(mid_ranks(values), labels).round(12)
    return np.lexsort((-explained_share(values, labels), -of_ranks))


def f_ratios(values: Floats, labels: Ints) -> tuple[Floats, int, int]:
    """Return each feature's F, and the degrees of freedom between and within the groups."""
    share = np.minimum(explained_share(values, labels), 1 - 1e-15)
    between = max(len(np.unique(labels)) - 1, 1)
    within = max(len(labels) - between - 1, 1)
    return share / (1 - share) * within / between, between, within


def t_test_p(values: Floats, labels: Ints) -> Floats:
    """Return the p of the pooled t-test, or of the F-test beyond two groups."""
    ratios, between, within = f_ratios(values, labels)
    return np.asarray(fdtrc(between, within, ratios))
