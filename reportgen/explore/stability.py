"""Whether clusters come back in other samples, beside what one Gaussian cloud would score."""

from collections.abc import Mapping

import numpy as np

from reportgen.arrays import Floats, Ints
from reportgen.explore.agreement import best_jaccard
from reportgen.explore.clustering_results import StabilityBySize
from reportgen.explore.partitions import partition
from reportgen.explore.points import Points, centres, nearest
from reportgen.stats.multivariate import cramers_v2

RESAMPLES = 25
NULL_CLOUDS, NULL_RESAMPLES = 10, 2
SIZES, PAIRS_PER_SIZE = 4, 8


def bootstrap_stability(
    points: Points, found: Mapping[str, Ints], rng: np.random.Generator, resamples: int = RESAMPLES
) -> dict[str, Floats]:
    """Return each method's clusters' mean best Jaccard overlap over resamples (Hennig 2007)."""
    overlaps: dict[str, list[Floats]] = {method: [] for method in found}
    for _ in range(resamples):
        rows = _resample(len(points), rng)
        resample, seed = points.take(rows), rng.integers(2**32)
        for method, clusters in found.items():
            k = int(clusters.max()) + 1
            again = _clusters(method, resample, k, np.random.default_rng(seed))
            overlaps[method].append(best_jaccard(clusters[rows], again, k))
    return {
        method: np.ma.masked_invalid(rounds).mean(axis=0).filled(0)
        for method, rounds in overlaps.items()
    }


def null_stability(
    points: Points, ks: Mapping[str, int], rng: np.random.Generator
) -> dict[str, float]:
    """Return each method's mean stability on Gaussian clouds with the points' covariance."""
    means: dict[str, list[float]] = {method: [] for method in ks}
    for _ in range(NULL_CLOUDS):
        cloud, seed = points.gaussian_twin(rng), rng.integers(2**32)
        found = {m: _clusters(m, cloud, k, np.random.default_rng(seed)) for m, k in ks.items()}
        for method, overlaps in bootstrap_stability(cloud, found, rng, NULL_RESAMPLES).items():
            means[method].append(overlaps.mean())
    return {method: float(np.mean(values)) for method, values in means.items()}


def stability_by_size(
    points: Points, method: str, k: int, rng: np.random.Generator
) -> StabilityBySize | None:
    """Cluster two disjoint sets of rising size and compare them (Garge et al. 2005)."""
    smallest, largest = max(2 * k, 5), len(points) // 2
    if largest <= smallest:
        return None
    sizes = np.unique(np.geomspace(smallest, largest, SIZES).round().astype(int)).tolist()

    def curve(clouds: list[Points]) -> tuple[float, ...]:
        rounds = [[_halves_agree(c, method, k, size, rng) for size in sizes] for c in clouds]
        return tuple(np.mean(rounds, axis=0).tolist())

    twins = [points.gaussian_twin(rng) for _ in range(PAIRS_PER_SIZE)]
    return StabilityBySize(tuple(sizes), curve([points] * PAIRS_PER_SIZE), curve(twins))


def _halves_agree(
    points: Points, method: str, k: int, size: int, rng: np.random.Generator
) -> float:
    first, second = map(points.take, rng.choice(len(points), (2, size), replace=False))
    carried_over = nearest(second.values, centres(first.values, _clusters(method, first, k, rng)))
    return float(cramers_v2(carried_over, _clusters(method, second, k, rng)))


def _clusters(method: str, points: Points, k: int, rng: np.random.Generator) -> Ints:
    return partition(method, points, [k], rng)[0]


def _resample(n: int, rng: np.random.Generator) -> Ints:
    """Draw with replacement, but keep a point once, or its copies would cluster together."""
    while len(rows := np.unique(rng.integers(n, size=n))) < 3:
        pass
    return rows
