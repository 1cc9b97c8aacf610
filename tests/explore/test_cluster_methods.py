"""Each algorithm against hand-worked numbers or another tool."""

import json
from pathlib import Path

import numpy as np
import pytest
from scipy.cluster import hierarchy
from scipy.spatial.distance import pdist, squareform
from scipy.stats import spearmanr
from scipy.stats.contingency import association, crosstab
from sklearn.cluster import KMeans
from sklearn.metrics import adjusted_rand_score

from reportgen.explore.agreement import adjusted_rand, best_jaccard, silhouette
from reportgen.explore.divisive import divisive_tree, splits
from reportgen.explore.medoids import clara, pam
from reportgen.explore.partitions import METHODS, fuzzy_memberships, partition
from reportgen.explore.points import Points, nearest
from reportgen.explore.som import neighbour_distances, train_som
from reportgen.explore.views import dendrogram
from reportgen.stats.multivariate import (
    cramers_v2,
)

R = json.loads(Path(__file__).with_name("cluster_reference.json").read_text())
R_POINTS, R_KS = np.array(R["points"]), range(2, 7)
both_distances = pytest.mark.parametrize("distance", ["euclidean", "manhattan"])


def divisive_coefficient(links):
    left_alone_at = links[:, 2:3].repeat(2, axis=1)[links[:, :2] <= len(links)]
    return np.mean(1 - left_alone_at / links[-1, 2])


def test_diana_on_six_points():
    distances = Points(np.array([[0.0], [1], [3], [7], [12], [20]])).distances
    _, remainder, splinter = next(splits(distances))
    links = divisive_tree(distances)
    assert (remainder.tolist(), splinter.tolist()) == ([0, 1, 2, 3], [4, 5])
    assert links[:, 2].tolist() == [1, 3, 7, 8, 20]
    assert divisive_coefficient(links) == pytest.approx(0.766667, abs=1e-6)


@both_distances
def test_diana_agrees_with_r(distance):
    points, expected = Points(R_POINTS, distance), R[distance]
    links = divisive_tree(points.distances)
    assert links[:, 2] == pytest.approx(expected["diana_heights"])
    assert divisive_coefficient(links) == pytest.approx(expected["diana_coefficient"])
    cuts = partition("divisive", points, R_KS, np.random.default_rng(0))
    for k, ours, theirs in zip(R_KS, cuts, expected["diana_cuts"], strict=True):
        assert adjusted_rand_score(ours, theirs) == 1
        assert adjusted_rand_score(hierarchy.fcluster(links, k, "maxclust"), theirs) == 1


@both_distances
@pytest.mark.parametrize("k", R_KS)
def test_pam_and_its_silhouette_agree_with_r(distance, k):
    distances = Points(R_POINTS, distance).distances
    medoids = pam(distances, k)
    assert (medoids + 1).tolist() == R[distance]["pam_medoids"][k - 2]
    width = silhouette(distances, distances[medoids].argmin(axis=0))
    assert width == pytest.approx(R[distance]["pam_silhouettes"][k - 2])


def test_clara_comes_close_to_pam_on_all_the_points():
    rng = np.random.default_rng(0)
    distances = Points(rng.normal(size=(400, 2)) + 5 * rng.integers(2, size=(400, 2))).distances
    best, found = (
        distances[m].min(axis=0).sum() for m in (pam(distances, 4), clara(distances, 4, rng))
    )
    assert best <= found < 1.1 * best


def test_fuzzy_memberships_agree_with_r():
    memberships = fuzzy_memberships(R_POINTS, R_POINTS[[0, 14, 26]], tolerance=1e-8)
    assert memberships == pytest.approx(np.array(R["cmeans_memberships"]), abs=1e-4)


@pytest.mark.parametrize("method", METHODS)
def test_every_method_finds_three_clusters_among_many_features(method):
    rng = np.random.default_rng(0)
    truth = np.repeat([0, 1, 2], [30, 20, 10])
    points = Points(rng.normal(size=(60, 200)) + rng.normal(size=(3, 200))[truth])
    assert adjusted_rand_score(truth, partition(method, points, [3], rng)[0]) == 1


def test_som_lays_a_sheet_out_in_order():
    sheet = np.random.default_rng(0).random((400, 2)) * [4, 3]
    points = Points(np.column_stack([sheet, np.sin(sheet[:, 0])]))
    nodes = train_som(points.values, points.scores)
    flat = nodes.reshape(-1, 3)
    winners = nearest(points.values, flat)
    on_map = np.column_stack(divmod(winners, nodes.shape[1]))
    assert nodes.shape == (9, 11, 3)
    assert spearmanr(pdist(on_map), pdist(sheet)).statistic > 0.95
    assert np.linalg.norm(points.values - flat[winners], axis=1).mean() < 0.25


def test_u_matrix_of_four_nodes():
    nodes = np.array([[[0.0], [1]], [[3], [7]]])
    assert neighbour_distances(nodes).tolist() == [[2, 3.5], [3.5, 5]]


def test_the_dendrogram_of_three_points_on_a_line():
    drawn = dendrogram("average", Points(np.array([[0.0], [10], [2]])).distances, np.arange(3) + 7)
    assert drawn.order.tolist() == [8, 7, 9]
    assert drawn.positions.tolist() == [[1, 1, 2, 2], [0, 0, 1.5, 1.5]]
    assert drawn.heights.tolist() == [[0, 2, 2, 0], [0, 9, 9, 2]]


def test_correlation_distance_is_scipys():
    expected = squareform(pdist(R_POINTS, "correlation"))
    assert Points(R_POINTS, "correlation").distances == pytest.approx(expected, abs=1e-12)


@pytest.mark.parametrize("shape", [(30, 4), (10, 50)])
def test_a_gaussian_twin_has_the_same_mean_and_covariance(shape):
    rng = np.random.default_rng(0)
    values = rng.exponential(size=shape)
    twin = Points(values).gaussian_twin(rng).values
    assert twin.mean(axis=0) == pytest.approx(values.mean(axis=0))
    assert np.cov(twin.T) == pytest.approx(np.cov(values.T))
    assert np.abs(twin - values).mean() > 0.5


def test_jaccard_by_hand():
    overlaps = best_jaccard(np.array([0, 0, 0, 2, 2]), np.array([1, 1, 0, 0, 0]), 3)
    assert overlaps == pytest.approx([2 / 3, np.nan, 2 / 3], nan_ok=True)


def test_cramers_v2_is_scipys():
    first, second = np.random.default_rng(0).integers([[3], [4]], size=(2, 30))
    expected = association(crosstab(first, second).count) ** 2
    assert cramers_v2(first, second) == pytest.approx(expected)


def test_agreement_is_scored_on_the_samples_with_a_group():
    clusters = np.array([0, 0, 1, 1, 1])
    assert adjusted_rand(clusters, ["a", "a", "b", "b", None]) == 1
    assert adjusted_rand(clusters, ["a", "a", "a", None, None]) is None


def test_adjusted_rand_is_scikit_learns():
    clusters, groups = np.random.default_rng(0).integers(4, size=(2, 50))
    groups[:25] = clusters[:25]
    expected = adjusted_rand_score(groups, clusters)
    assert adjusted_rand(clusters, [f"g{g}" for g in groups]) == pytest.approx(expected)


def test_kmeans_ends_where_scikit_learns_does_from_the_same_start():
    values = np.random.default_rng(0).normal(size=(120, 4))
    start = hierarchy.fcluster(hierarchy.ward(values), 5, "maxclust")
    means = np.array([values[start == k].mean(axis=0) for k in range(1, 6)])
    theirs = KMeans(5, init=means, n_init=1, tol=0).fit(values).labels_
    (ours,) = partition("kmeans", Points(values), [5], np.random.default_rng(0))
    assert adjusted_rand_score(theirs, ours) == 1 > adjusted_rand_score(start, ours)
