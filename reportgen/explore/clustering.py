"""Do the samples fall into groups on their own?"""

import math
from collections.abc import Sequence

import numpy as np

from reportgen.arrays import Floats, Ints, Mask
from reportgen.explore import views
from reportgen.explore.agreement import adjusted_rand, silhouette
from reportgen.explore.clustering_results import (
    STABLE_JACCARD,
    STRUCTURE_ALPHA,
    BatchCluster,
    Clustering,
    MethodClusters,
)
from reportgen.explore.partitions import ALWAYS_EUCLIDEAN, HIERARCHICAL, partition
from reportgen.explore.points import Points, centres, nearest
from reportgen.explore.stability import (
    RESAMPLES,
    bootstrap_stability,
    null_stability,
    stability_by_size,
)
from reportgen.explore.structure import find_outliers, one_cloud_p, parted_by_gaps
from reportgen.stats.multivariate import cramers_v2, standardised_roots
from reportgen.stats.scaling import Scaling, signed_root
from reportgen.study.settings import ClusteringSettings

MIN_SAMPLES, MAX_FITTED = 4, 300
MAX_AUTO_K, SMALLEST_CLUSTER = 25, 3
MAX_FEATURES_DRAWN, MAX_FEATURES_COMPARED = 150, 2000
AGREES = 0.5


def cluster_samples(
    values: Floats,
    samples: Sequence[str],
    feature_ids: Sequence[str],
    groups: Sequence[str | None],
    batches: Sequence[str | None],
    settings: ClusteringSettings,
    seed: int,
) -> Clustering | None:
    """Cluster a plain samples x features table by each method; None for under four samples."""
    if len(samples) < MIN_SAMPLES:
        return None
    fitting, testing, resampling, halving = np.random.default_rng(seed).spawn(4)
    by_variance = np.argsort(-signed_root(values).var(axis=0), kind="stable")
    scaled = standardised_roots(values)
    fitted = np.sort(fitting.permutation(len(samples))[:MAX_FITTED])
    points = Points(scaled[fitted], settings.distance)

    ks = _candidate_ks(len(points), settings)
    outliers = find_outliers(points.values, _min_cluster_size(len(points)))
    structure_p = _structure_p(values[fitted[~outliers]], max(ks), testing)
    found: dict[str, Ints] = {m: _best_partition(m, points, ks, seed) for m in settings.methods}
    everyone = {m: _extend(clusters, scaled, fitted) for m, clusters in found.items()}
    methods = _score(points, fitted, everyone, groups, batches, structure_p, resampling)
    best = max(methods, key=_merit)
    of_batches = batch_clusters(best.clusters, batches)

    linkage = next(m for m in (best.method, *HIERARCHICAL) if m in HIERARCHICAL)
    compared = np.sort(by_variance[:MAX_FEATURES_COMPARED])
    needed = views.needed_correlation(len(samples), len(compared))
    return Clustering(
        samples=tuple(samples),
        groups=tuple(groups),
        batches=tuple(batches),
        feature_ids=tuple(feature_ids),
        n_fitted=len(points),
        k_tried=(min(ks), max(ks)),
        k_from_settings=settings.k != "auto",
        min_cluster_size=_min_cluster_size(len(points)),
        resamples=RESAMPLES,
        methods=methods,
        best=best,
        structure_p=structure_p,
        outliers=tuple(samples[i] for i in fitted[outliers]),
        follows_groups=best.stable and (best.adjusted_rand or 0) >= AGREES,
        follows_batches=best.stable
        and (bool(of_batches) or (best.batch_adjusted_rand or 0) >= AGREES),
        batch_clusters=of_batches,
        heat_map=views.heat_map(
            scaled,
            views.dendrogram(linkage, points.distances, fitted),
            by_variance[:MAX_FEATURES_DRAWN],
        ),
        projection=views.projection(scaled, points),
        som=views.som_map(scaled, points) if "som" in found else None,
        stability_by_size=stability_by_size(points, best.method, best.k, halving),
        feature_clusters=views.feature_clusters(
            scaled[:, compared], [feature_ids[i] for i in compared], needed
        ),
        feature_correlation=needed,
        n_features_compared=len(compared),
    )


def batch_clusters(clusters: Ints, batches: Sequence[str | None]) -> tuple[BatchCluster, ...]:
    """Hold each cluster against the batches that lie mostly in it.

    Overall agreement misses one plate that stands apart from many.
    """
    known = np.array([batch is not None for batch in batches])
    names, codes, sizes = np.unique(
        np.array(batches, str)[known], return_inverse=True, return_counts=True
    )
    found = []
    for cluster in np.unique(clusters[known]).tolist():
        inside = clusters[known] == cluster
        own = (np.bincount(codes, inside) > sizes / 2) & (sizes >= SMALLEST_CLUSTER)
        if cramers_v2(inside.astype(np.intp), own[codes].astype(np.intp)) >= AGREES:
            shared = int((inside & own[codes]).sum())
            found.append(BatchCluster(cluster, tuple(names[own].tolist()), shared))
    return tuple(found)


def _min_cluster_size(n: int) -> int:
    return max(SMALLEST_CLUSTER, math.ceil(0.02 * n))


def _candidate_ks(n: int, settings: ClusteringSettings) -> range:
    if settings.k == "auto":
        return range(2, max(2, min(MAX_AUTO_K, n // 3)) + 1)
    k = min(settings.k, n)
    return range(k, k + 1)


def _structure_p(values: Floats, max_k: int, rng: np.random.Generator) -> float:
    """Test on both scales: the root alone tears a cloud that straddles zero in two."""
    scales = signed_root(values), values
    return max(one_cloud_p(Scaling.fit(x).apply(x), max_k, rng) for x in scales)


def _distances(method: str, points: Points) -> Floats:
    return points.euclidean if method in ALWAYS_EUCLIDEAN else points.distances


def _proper(clusters: Ints) -> Mask:
    """Mark the clusters that are large enough to be more than outliers."""
    return np.bincount(clusters) >= _min_cluster_size(len(clusters))


def _only_outliers(clusters: Ints) -> bool:
    return bool(_proper(clusters).sum() < 2)


def _best_partition(method: str, points: Points, ks: range, seed: int) -> Ints:
    """Choose k by silhouette. Splitting off an outlier scores well, so that comes last."""
    return max(
        partition(method, points, ks, np.random.default_rng(seed)),
        key=lambda c: (not _only_outliers(c), silhouette(_distances(method, points), c)),
    )


def _extend(clusters: Ints, scaled: Floats, fitted: Ints) -> Ints:
    """Give the samples not fitted the nearest centre, and number the clusters by falling size."""
    everyone = nearest(scaled, centres(scaled[fitted], clusters))
    everyone[fitted] = clusters
    _, first, sizes = np.unique(everyone, return_index=True, return_counts=True)
    return np.asarray(np.lexsort((first, -sizes)).argsort()[everyone])


def _score(
    points: Points,
    fitted: Ints,
    everyone: dict[str, Ints],
    groups: Sequence[str | None],
    batches: Sequence[str | None],
    structure_p: float,
    rng: np.random.Generator,
) -> tuple[MethodClusters, ...]:
    found = {method: clusters[fitted] for method, clusters in everyone.items()}
    ks = {method: int(clusters.max()) + 1 for method, clusters in found.items()}
    overlaps, null = bootstrap_stability(points, found, rng), null_stability(points, ks, rng)
    separated = {m: parted_by_gaps(points.values, c, _proper(c)) for m, c in found.items()}
    passed = {m for m, c in found.items() if separated[m] and _survives(c, overlaps[m])}
    # Among many methods, one alone can pass by luck.
    is_real = structure_p <= STRUCTURE_ALPHA and (len(passed) > 1 or len(found) <= 2)
    return tuple(
        MethodClusters(
            method=method,
            distance="euclidean" if method in ALWAYS_EUCLIDEAN else points.distance,
            k=ks[method],
            clusters=everyone[method] + 1,
            sizes=tuple(np.bincount(everyone[method]).tolist()),
            silhouette=silhouette(_distances(method, points), clusters),
            adjusted_rand=adjusted_rand(everyone[method], groups),
            batch_adjusted_rand=adjusted_rand(everyone[method], batches),
            stability=float(overlaps[method].mean()),
            null_stability=null[method],
            only_outliers=_only_outliers(clusters),
            separated=separated[method],
            stable=is_real and method in passed,
        )
        for method, clusters in found.items()
    )


def _survives(clusters: Ints, overlaps: Floats) -> bool:
    """An outlier comes back as itself every time, so the clusters proper must pass without it."""
    proper = overlaps[_proper(clusters)]
    return len(proper) > 1 and bool(min(proper.mean(), overlaps.mean()) >= STABLE_JACCARD)


def _merit(method: MethodClusters) -> tuple[bool, bool, float, float]:
    """Rank the methods without looking at the groups, or their agreement would be flattered."""
    return method.stable, not method.only_outliers, round(method.silhouette, 6), method.stability
