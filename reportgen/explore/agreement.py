"""Scores of a partition, and of two partitions of the same samples. Clusters count from 0."""

from collections.abc import Sequence

import numpy as np

from reportgen.arrays import Floats, Ints
from reportgen.explore.points import indicators
from reportgen.stats.multivariate import cross_table


def silhouette(distances: Floats, clusters: Ints) -> float:
    """Return the mean silhouette width. Hundreds are needed, and scikit-learn's takes 1 ms each."""
    members = indicators(clusters)
    sizes, totals = members.sum(axis=0), distances @ members
    if len(sizes) == 1:
        return 0.0
    own = (totals * members).sum(axis=1) / np.maximum(sizes[clusters] - 1, 1)
    other = np.where(members, np.inf, totals / sizes).min(axis=1)
    widths = (other - own) / np.maximum(np.maximum(own, other), np.finfo(float).tiny)
    return float(np.where(sizes[clusters] > 1, widths, 0).mean())


def adjusted_rand(clusters: Ints, names: Sequence[str | None]) -> float | None:
    """Score the samples that have a name; None unless names both differ and recur.

    scikit-learn has this too, but its metrics take longer to import than clustering takes.
    """
    named = [i for i, name in enumerate(names) if name is not None]
    if not 1 < len({names[i] for i in named}) < len(named):
        return None
    table = cross_table(
        np.unique([str(names[i]) for i in named], return_inverse=True)[1], clusters[named]
    )
    both, first, second, every = (
        float((n * (n - 1)).sum())
        for n in (table, table.sum(axis=1), table.sum(axis=0), table.sum())
    )
    by_chance = first * second / every
    return (both - by_chance) / ((first + second) / 2 - by_chance)


def best_jaccard(clusters: Ints, others: Ints, k: int) -> Floats:
    """Return each of the k clusters' best overlap with one of the others; NaN for one absent."""
    shared = np.eye(k)[clusters].T @ indicators(others)
    sizes = shared.sum(axis=1)
    overlap = shared / (sizes[:, None] + shared.sum(axis=0) - shared)
    return np.where(sizes > 0, overlap.max(axis=1), np.nan)
