"""The eight clustering methods behind one call."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import islice

import numpy as np
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.spatial.distance import squareform

from reportgen.arrays import Floats, Ints
from reportgen.explore.divisive import divisive_tree, splits
from reportgen.explore.medoids import clara
from reportgen.explore.points import Points, centres, nearest
from reportgen.explore.som import train_som
from reportgen.stats.multivariate import squared_distances

HIERARCHICAL = ("average", "complete", "divisive", "single")
ALWAYS_EUCLIDEAN = ("kmeans", "fuzzy_cmeans", "som")
FUZZY_COMPONENTS, KMEANS_PASSES = 10, 300

Method = Callable[[Points, Sequence[int], np.random.Generator], Iterator[Ints]]


def partition(
    method: str, points: Points, ks: Sequence[int], rng: np.random.Generator
) -> list[Ints]:
    """Return each point's cluster, from 0, for each k. Ties can leave fewer than k clusters."""
    found = METHODS[method](points, [min(k, len(points)) for k in ks], rng)
    return [np.unique(clusters, return_inverse=True)[1] for clusters in found]


def tree(method: str, distances: Floats) -> Floats:
    """Return the scipy linkage matrix of a hierarchical method."""
    if method == "divisive":
        return divisive_tree(distances)
    return np.asarray(linkage(squareform(distances, checks=False), method))


def _cuts(links: Floats, ks: Sequence[int]) -> Iterator[Ints]:
    return (fcluster(links, k, "maxclust") - 1 for k in ks)


def _agglomerative(
    method: str, points: Points, ks: Sequence[int], rng: np.random.Generator
) -> Iterator[Ints]:
    return _cuts(tree(method, points.distances), ks)


def _divisive(points: Points, ks: Sequence[int], rng: np.random.Generator) -> Iterator[Ints]:
    history = np.zeros((max(ks), len(points)), dtype=np.intp)
    for step, (_, _, splinter) in enumerate(islice(splits(points.distances), max(ks) - 1), 1):
        history[step:, splinter] = step
    return (history[k - 1] for k in ks)


def _kmeans(points: Points, ks: Sequence[int], rng: np.random.Generator) -> Iterator[Ints]:
    # Ward's tree lowers the same sum of squares, so one start from it does for many at random.
    # SciPy's kmeans2 cannot stop when the clusters have settled.
    for clusters in _cuts(tree("ward", points.euclidean), ks):
        for _ in range(KMEANS_PASSES):
            moved = nearest(points.scores, centres(points.scores, clusters))
            if (moved == clusters).all():
                break
            clusters = np.unique(moved, return_inverse=True)[1]
        yield clusters


def fuzzy_memberships(values: Floats, means: Floats, tolerance: float = 1e-3) -> Floats:
    """Return samples x clusters, each row summing to 1 (Bezdek 1981, with the usual m = 2)."""
    memberships = np.zeros((len(values), len(means)))
    for _ in range(200):
        closeness = 1 / np.maximum(squared_distances(values, means), 1e-12)
        previous, memberships = memberships, closeness / closeness.sum(axis=1, keepdims=True)
        if np.abs(memberships - previous).max() < tolerance:
            break
        weights = memberships**2
        means = weights.T @ values / weights.sum(axis=0)[:, None]
    return memberships


def _fuzzy_cmeans(points: Points, ks: Sequence[int], rng: np.random.Generator) -> Iterator[Ints]:
    for k, start in zip(ks, _cuts(tree("ward", points.euclidean), ks), strict=True):
        # Among many dimensions every membership sinks to 1/k.
        leading = points.scores[:, : min(k, FUZZY_COMPONENTS)]
        yield fuzzy_memberships(leading, centres(leading, start)).argmax(axis=1)


def _clara(points: Points, ks: Sequence[int], rng: np.random.Generator) -> Iterator[Ints]:
    return (points.distances[clara(points.distances, k, rng)].argmin(axis=0) for k in ks)


def _som(points: Points, ks: Sequence[int], rng: np.random.Generator) -> Iterator[Ints]:
    # The map has far more nodes than there are clusters: join them (Vesanto and Alhoniemi 2000).
    nodes = train_som(points.scores, points.scores).reshape(-1, points.scores.shape[1])
    between_winners = Points(nodes).euclidean[np.ix_(*[nearest(points.scores, nodes)] * 2)]
    return _cuts(tree("ward", between_winners), ks)


METHODS: dict[str, Method] = {
    "single": partial(_agglomerative, "single"),
    "complete": partial(_agglomerative, "complete"),
    "average": partial(_agglomerative, "average"),
    "divisive": _divisive,
    "kmeans": _kmeans,
    "fuzzy_cmeans": _fuzzy_cmeans,
    "clara": _clara,
    "som": _som,
}
