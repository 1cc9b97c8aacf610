"""Whether the samples are anything more than a single cloud.

Stability cannot tell: a long cloud is cut in the same place every time. Given its covariance, a
Gaussian sample's principal scores are a random orthonormal frame, scaled. So the null can be drawn
exactly, however many features there are. The statistic is the sum of squares within clusters.
"""

import numpy as np
from scipy.cluster.hierarchy import linkage
from scipy.special import betainccinv

from reportgen.arrays import Floats, Ints, Mask
from reportgen.explore.clustering_results import CLOUDS
from reportgen.explore.points import centres, random_frame
from reportgen.stats.multivariate import principal_scores, squared_distances

COMPONENTS = 10
OUTLIER_ALPHA = 0.05


def one_cloud_p(values: Floats, max_k: int, rng: np.random.Generator) -> float:
    """Return the p-value of one cloud against 2 to `max_k` clusters, allowing for every k."""
    scores = _leading_scores(values)
    spread = np.linalg.norm(scores, axis=0)
    if len(scores) < 4 or not spread.any():
        return 1.0
    clouds = [
        scores,
        *(random_frame(len(scores), len(spread), rng) * spread for _ in range(CLOUDS)),
    ]
    within = np.array([_log_within(cloud)[1:max_k] for cloud in clouds])
    tightness = ((within.mean(axis=0) - within) / within.std(axis=0)).max(axis=1)
    return float((tightness >= tightness[0]).mean())


def _leading_scores(values: Floats) -> Floats:
    return principal_scores(values)[:, : min(COMPONENTS, max(1, len(values) // 3))]


def _log_within(scores: Floats) -> Floats:
    """Return the log sum of squares within Ward's 1, 2, ... clusters."""
    within = np.cumsum(linkage(scores, "ward")[:, 2] ** 2)[::-1]
    return np.asarray(np.log(within / within[0] + 1e-12))


def parted_by_gaps(values: Floats, clusters: Ints, proper: Mask) -> bool:
    """Say whether most samples are in a cluster with a gap between it and the nearest other.

    A curved or long-tailed continuum is no Gaussian either, and its slices can be stable. Only
    the clusters marked `proper` are looked at.
    """
    numbers, sizes = np.flatnonzero(proper), np.bincount(clusters)[proper]
    if len(numbers) < 2:
        return False
    means = centres(values, clusters)[proper]
    apart = squared_distances(means, means) + np.diag(np.full(len(means), np.inf))
    gaps = [
        _has_gap(values[clusters == numbers[own]], values[clusters == numbers[other]])
        for own, other in enumerate(apart.argmin(axis=1))
    ]
    return bool(sizes[gaps].sum() > sizes.sum() / 2)


def _has_gap(first: Floats, second: Floats) -> bool:
    """Along the line between two centres, are samples half as dense midway as at either end?"""
    near, far = _progress(first, second), 1 - _progress(second, first)
    low, high, along = near.mean(), far.mean(), np.append(near, far)
    start, midway, end = (
        np.sum(np.abs(along - at) < (high - low) / 6) for at in (low, (low + high) / 2, high)
    )
    return bool(midway < min(start, end) / 2)


def _progress(own: Floats, other: Floats) -> Floats:
    """Return how far each sample lies from its cluster's centre (0) toward the other's (1)."""
    # A sample is left out of its own centre, or among many features any split would show a gap.
    centre = (own.sum(axis=0) - own) / (len(own) - 1)
    axis = other.mean(axis=0) - centre
    lengths = np.maximum((axis**2).sum(axis=1), np.finfo(float).tiny)
    return np.asarray(((own - centre) * axis).sum(axis=1) / lengths)


def find_outliers(values: Floats, min_cluster_size: int) -> Mask:
    """Mark samples that, alone or too few to be a cluster, make up a principal component.

    They would fail the test above without there being any clusters.
    """
    outliers = np.zeros(len(values), dtype=bool)
    while outliers.mean() < 0.2:
        kept = np.flatnonzero(~outliers)
        far = _far_out(_leading_scores(values[kept]), min_cluster_size)
        if not far.any():
            break
        outliers[kept[far]] = True
    return outliers


def _far_out(scores: Floats, min_cluster_size: int) -> Mask:
    n = len(scores)
    # Grubbs's bound on one sample's share of a component's sum of squares.
    bound = betainccinv(0.5, (n - 2) / 2, OUTLIER_ALPHA / scores.size) * (n - 1) / n
    extreme = scores**2 > bound * (scores**2).sum(axis=0)
    far = np.zeros(n, dtype=bool)
    for row, component in np.argwhere(extreme):
        company = (scores[:, component] / scores[row, component] > 2 / 3).sum()
        far[row] |= company < min_cluster_size
    return far
