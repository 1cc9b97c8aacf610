"""Wilcoxon's two tests, exact in small studies, where the normal approximation hides markers."""

from functools import lru_cache

import numpy as np
from scipy.special import ndtr

from reportgen.arrays import Floats
from reportgen.stats.ranks import mid_ranks

MOST_EXACT = 50
"""In each group, or pairs."""
MOST_EXACT_WITH_TIES = 40
"""In both groups together: each pattern of ties has a distribution of its own."""


@lru_cache(maxsize=256)
def _distribution(ranks: tuple[int, ...], size: int | None) -> Floats:
    """Return P(sum <= s) of so many ranks drawn at random; with None, each is drawn by a coin."""
    ways = np.zeros((1 + (size or 0), sum(ranks) + 1))
    ways[0, 0], reach = 1, 1
    for rank in ranks:
        if size is None:
            ways[0, rank : rank + reach] += ways[0, :reach].copy()
        else:
            ways[1:, rank : rank + reach] += ways[:-1, :reach].copy()
        reach += rank
    return np.asarray(ways[-1].cumsum() / ways[-1].sum())


def _exact_p(ranks: Floats, total: float, size: int | None) -> float:
    """Double the smaller tail. Ranks are doubled too, as mid-ranks may be halves."""
    whole, observed = np.sort(2 * ranks).astype(int), round(2 * total)
    below = _distribution(tuple(whole.tolist()), size)[observed]
    # The upper tail as the lower one of the ranks that were not drawn, which keeps it precise.
    rest = None if size is None else len(whole) - size
    above = _distribution(tuple(whole.tolist()), rest)[whole.sum() - observed]
    return min(2 * float(min(below, above)), 1.0)


def _normal_p(distance: Floats, variance: Floats) -> Floats:
    z = np.maximum(distance, 0) / np.sqrt(np.maximum(variance, 1e-12))
    return np.asarray(2 * ndtr(-z))


def rank_sum(a: Floats, b: Floats) -> tuple[Floats, Floats]:
    """Return each column's two-sided p, and the chance that a value of b exceeds one of a."""
    ranks, n = mid_ranks(np.vstack([a, b])) + 1, len(a) + len(b)
    totals, spread = ranks[len(a) :].sum(axis=0), ranks.var(axis=0, ddof=1)
    lead = totals - len(b) * (n + 1) / 2
    p = _normal_p(np.abs(lead) - 0.5, spread * len(a) * len(b) / n)
    if max(len(a), len(b)) <= MOST_EXACT:
        untied = spread > n * (n + 1) / 12 - 1e-6
        for i in np.flatnonzero(untied | (n <= MOST_EXACT_WITH_TIES)):
            p[i] = _exact_p(ranks[:, i], totals[i], len(b))
    return p, 0.5 + lead / (len(a) * len(b))


def signed_rank(differences: Floats) -> Floats:
    """Return each column's two-sided p. Differences of zero do not count."""
    zeros = (differences == 0).sum(axis=0)
    ranks = np.where(differences == 0, 0, mid_ranks(np.abs(differences)) + 1 - zeros)
    totals = (ranks * (differences > 0)).sum(axis=0)
    if len(differences) <= MOST_EXACT:
        return np.array([_exact_p(r, t, None) for r, t in zip(ranks.T, totals, strict=True)])
    return _normal_p(np.abs(totals - ranks.sum(axis=0) / 2), (ranks**2).sum(axis=0) / 4)
