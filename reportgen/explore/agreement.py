"""Scores of a partition, and of two partitions of the same samples. Clusters count from 0."""

from collections.abc import Sequence

import numpy as np
from sklearn.metrics import adjusted_rand_score

from reportgen.arrays import Floats, Ints
from reportgen.explore.points import indicators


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
    """Score the samples that have a name; None unless names both differ and recur."""
    named = [i for i, name in enumerate(names) if name is not None]
    if not 1 < len({names[i] for i in named}) < len(named):
        return None
    return float(adjusted_rand_score([names[i] for i in named], clusters[named]))


def best_jaccard(clusters: Ints, others: Ints, k: int) -> Floats:
    """Return each of the k clusters' best overlap with one of the others; NaN for one absent."""
    shared = np.eye(k)[clusters].T @ indicators(others)
    sizes = shared.sum(axis=1)
    overlap = shared / (sizes[:, None] + shared.sum(axis=0) - shared)
    return np.where(sizes > 0, overlap.max(axis=1), np.nan)
