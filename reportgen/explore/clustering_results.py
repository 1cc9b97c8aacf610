"""What clustering found, ready to be drawn. Clusters are numbered from 1, largest first."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from reportgen.arrays import Floats, Ints

STABLE_JACCARD = 0.75
UNTRUSTWORTHY_JACCARD = 0.6
STRUCTURE_ALPHA = 0.01
CLOUDS = 299
"""Drawn for the test of one cloud, whose p is therefore at least 1 in 300."""


@dataclass(frozen=True, eq=False)
class MethodClusters:
    """One method's answer: a row of the table of methods."""

    method: str
    """Its name in the settings, such as "fuzzy_cmeans"."""
    distance: str
    """The distance it used; the methods that average samples are always Euclidean."""
    k: int
    """The number of clusters."""
    clusters: Ints
    """The cluster of every sample, in the order of `Clustering.samples`."""
    sizes: tuple[int, ...]
    """Samples in cluster 1, 2, ..."""
    silhouette: float
    """Mean silhouette width, from -1 to 1."""
    adjusted_rand: float | None
    """Agreement with the groups (0 is chance, 1 is perfect); None with fewer than two."""
    batch_adjusted_rand: float | None
    """Agreement with the batches; None with fewer than two."""
    stability: float
    """The clusters' mean best Jaccard overlap with the clusters of bootstrap resamples."""
    null_stability: float
    """The same mean, on single Gaussian clouds with the covariance of the data."""
    only_outliers: bool
    """It split off nothing but clusters smaller than `Clustering.min_cluster_size`."""
    separated: bool
    """Gaps part its clusters; if not, they are slices of a continuum."""
    stable: bool
    """The data are not one cloud, these clusters are separated and survive resampling, and so do
    those of a second method."""


@dataclass(frozen=True, eq=False)
class Dendrogram:
    order: Ints
    """The leaves from first to last, as indices into the whole study's samples or features."""
    positions: Floats
    """Links x 4. Each row, with that of `heights`, is one bracket-shaped line of four points.

    Leaf `order[i]` stands at position i.
    """
    heights: Floats
    """Links x 4: the distance at each of those points; leaves are at 0."""
    method: str
    """The method that grew it: single, complete, average or divisive."""


@dataclass(frozen=True, eq=False)
class HeatMap:
    values: Floats
    """Standardised values, samples x features, already in the order of the two dendrograms."""
    samples: Dendrogram
    """Of the samples that the methods were fitted on."""
    features: Dendrogram
    """Of the most variable features, on 1 - correlation; it may hold fewer than the study has."""


@dataclass(frozen=True, eq=False)
class Projection:
    scores: Floats
    """Every sample x the first two principal components."""
    explained: tuple[float, float]
    """The share of the variance on each."""


@dataclass(frozen=True, eq=False)
class SomMap:
    """The self-organising map. Its matrices are rows x columns of nodes."""

    neighbour_distance: Floats
    """Each node's mean distance to the adjacent nodes (the U-matrix); ridges part clusters."""
    counts: Ints
    """Samples on each node."""
    nodes: Ints
    """Every sample x (row, column) of its node."""


@dataclass(frozen=True)
class StabilityBySize:
    """How well two disjoint sets of samples agree on the leading method's clusters."""

    sizes: tuple[int, ...]
    """Samples in each of the two sets, rising."""
    agreement: tuple[float, ...]
    """Mean Cramér's v² at each size, from 0 to 1."""
    null_agreement: tuple[float, ...]
    """The same on single Gaussian clouds."""


@dataclass(frozen=True)
class FeatureCluster:
    features: tuple[str, ...]
    """The ids of two or more features that rise and fall together."""
    correlation: float
    """The mean correlation of their pairs."""


@dataclass(frozen=True)
class BatchCluster:
    """A cluster that is much the same set of samples as some batches."""

    cluster: int
    batches: tuple[str, ...]
    shared: int
    """The cluster's samples that are of those batches."""


@dataclass(frozen=True, eq=False)
class Clustering:
    samples: tuple[str, ...]
    """Every sample; none is discarded."""
    groups: tuple[str | None, ...]
    """Each sample's group, used only to score agreement."""
    batches: tuple[str | None, ...]
    """Each sample's batch, likewise."""
    feature_ids: tuple[str, ...]
    """Every feature."""
    n_fitted: int
    """Samples the methods were fitted on. If fewer than all, the rest took the nearest centre."""
    k_tried: tuple[int, int]
    """The fewest and most clusters tried; the best silhouette chose among them."""
    k_from_settings: bool
    """The user set the number of clusters."""
    min_cluster_size: int
    """A cluster with fewer fitted samples counts as outliers, not as structure."""
    resamples: int
    """Bootstrap resamples behind each stability."""
    methods: tuple[MethodClusters, ...]
    """In the order of the settings."""
    best: MethodClusters
    """The method to lead with and to colour the plots by, whether or not it is stable."""
    structure_p: float
    """The p-value of "one Gaussian cloud"; one test, which allows for every k it tries."""
    outliers: tuple[str, ...]
    """Fitted samples that lie far from all others. Clustered, but not counted in that test."""
    follows_groups: bool
    """There is stable structure and `best` agrees with the groups (adjusted Rand from 0.5)."""
    follows_batches: bool
    """Likewise with the batches, or one of the stable clusters is a batch. That is a warning."""
    batch_clusters: tuple[BatchCluster, ...]
    """Of `best`, stable or not."""
    heat_map: HeatMap
    """The values, with dendrograms of samples and features."""
    projection: Projection
    """For the PCA plot."""
    som: SomMap | None
    """None when `som` is not among the methods."""
    stability_by_size: StabilityBySize | None
    """Of `best`; None when the study is too small to halve."""
    feature_clusters: tuple[FeatureCluster, ...]
    """Largest first; may be empty."""
    feature_correlation: float
    """The mean correlation needed to join a feature cluster; higher in a small study."""
    n_features_compared: int
    """Features searched for clusters: all, or the most variable of a very wide table."""

    @property
    def stable_structure(self) -> bool:
        """The section's conclusion: the samples fall into clusters on their own."""
        return self.best.stable

    def summary(self) -> dict[str, dict[str, float | None]]:
        return {
            m.method: {"k": m.k, "adjusted_rand": m.adjusted_rand, "stability": m.stability}
            for m in self.methods
        }

    def tables(self) -> dict[str, pd.DataFrame]:
        """Return the tables by file stem."""
        about = {"sample": self.samples, "group": self.groups, "batch": self.batches}
        memberships = {m.method: m.clusters for m in self.methods}
        components = dict(zip(("pc_1", "pc_2"), np.transpose(self.projection.scores), strict=True))
        columns = (
            *("method", "distance", "k", "silhouette", "adjusted_rand", "batch_adjusted_rand"),
            *("stability", "null_stability", "only_outliers", "separated", "stable"),
        )
        features = [
            (feature, number, cluster.correlation)
            for number, cluster in enumerate(self.feature_clusters, 1)
            for feature in cluster.features
        ]
        return {
            "clusters": pd.DataFrame(about | memberships | components),
            "clustering_methods": pd.DataFrame(
                {column: [getattr(m, column) for m in self.methods] for column in columns}
            ),
            "feature_clusters": pd.DataFrame(features, columns=["id", "cluster", "correlation"]),
        }
