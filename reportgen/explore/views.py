"""The numbers behind the clustering figures, and the clusters of features."""

import numpy as np
from scipy.cluster import hierarchy
from scipy.spatial.distance import squareform
from scipy.special import betainccinv

from reportgen.arrays import Floats, Ints
from reportgen.explore.clustering_results import (
    Dendrogram,
    FeatureCluster,
    HeatMap,
    Projection,
    SomMap,
)
from reportgen.explore.partitions import tree
from reportgen.explore.points import Points, correlation_distances, nearest
from reportgen.explore.som import neighbour_distances, train_som
from reportgen.stats.multivariate import principal_axes

MIN_CORRELATION = 0.7


def dendrogram(method: str, distances: Floats, leaves: Ints) -> Dendrogram:
    """Lay out the tree of `leaves`, whose distances are given."""
    if len(leaves) < 2:
        return Dendrogram(leaves, np.empty((0, 4)), np.empty((0, 4)), method)
    laid_out = hierarchy.dendrogram(tree(method, distances), no_plot=True)
    # SciPy sets the leaves at 5, 15, 25 and so on.
    positions = (np.array(laid_out["icoord"]) - 5) / 10
    return Dendrogram(leaves[laid_out["leaves"]], positions, np.array(laid_out["dcoord"]), method)


def heat_map(values: Floats, samples: Dendrogram, features: Ints) -> HeatMap:
    distances = squareform(correlation_distances(values[:, features].T))
    columns = dendrogram("average", distances, features)
    return HeatMap(values[np.ix_(samples.order, columns.order)], samples, columns)


def projection(values: Floats, fitted: Points) -> Projection:
    """Project every sample on the first two principal components of the fitted ones."""
    mean = fitted.values.mean(axis=0)
    axes = principal_axes(fitted.values, 2)
    scores = values @ axes.T - mean @ axes.T
    first, second = scores.var(axis=0) / (values.var(axis=0).sum() or 1)
    return Projection(scores, (float(first), float(second)))


def som_map(values: Floats, fitted: Points) -> SomMap:
    nodes = train_som(fitted.values, fitted.scores)
    rows, columns, n_features = nodes.shape
    winners = nearest(values, nodes.reshape(rows * columns, n_features))
    counts = np.bincount(winners, minlength=rows * columns).reshape(rows, columns)
    return SomMap(neighbour_distances(nodes), counts, np.column_stack(divmod(winners, columns)))


def needed_correlation(n_samples: int, n_features: int) -> float:
    """Return 0.7, or more where chance alone would give some pair of features that much."""
    pairs = max(1, n_features * (n_features - 1) // 2)
    half = n_samples / 2 - 1
    return max(MIN_CORRELATION, float(2 * betainccinv(half, half, 0.05 / pairs) - 1))


def feature_clusters(values: Floats, ids: list[str], needed: float) -> tuple[FeatureCluster, ...]:
    """Join features by average linkage, for as long as they correlate as well as `needed`."""
    if len(ids) < 2:
        return ()
    distances = squareform(correlation_distances(values.T))
    numbers = hierarchy.fcluster(tree("average", distances), 1 - needed, "distance")
    members = [np.flatnonzero(numbers == number) for number in np.unique(numbers)]
    return tuple(
        FeatureCluster(
            tuple(ids[i] for i in columns),
            float(1 - squareform(distances[np.ix_(columns, columns)]).mean()),
        )
        for columns in sorted(members, key=lambda columns: (-len(columns), columns[0]))
        if len(columns) > 1
    )
