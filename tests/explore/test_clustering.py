"""The whole clustering stage, on simulated tables whose truth is known."""

import json

import numpy as np
import pytest

from reportgen.explore.clustering import batch_clusters, cluster_samples
from reportgen.explore.clustering_results import BatchCluster
from reportgen.explore.structure import one_cloud_p
from reportgen.study.settings import ClusteringSettings


def cluster(values, groups=None, batches=None, seed=1, **settings):
    n, n_features = values.shape
    groups, batches = ([None] * n if x is None else list(map(str, x)) for x in (groups, batches))
    samples, ids = [f"s{i}" for i in range(n)], [f"f{i}" for i in range(n_features)]
    return cluster_samples(
        values, samples, ids, groups, batches, ClusteringSettings(**settings), seed
    )


def planted(sizes, n_features=40):
    rng = np.random.default_rng(0)
    truth = rng.permutation(np.repeat(np.arange(len(sizes)), sizes))
    centres = 1.5 * rng.normal(size=(len(sizes), n_features))
    return 30 + centres[truth] + rng.normal(size=(len(truth), n_features)), truth


def long_cloud(rng, n=40, n_features=60):
    along = 3 * np.outer(rng.normal(size=n), rng.normal(size=n_features))
    return along + rng.normal(size=(n, n_features))


@pytest.fixture(scope="module")
def three():
    values, truth = planted([24, 16, 8])
    return cluster(values, truth, batches=np.arange(48) % 2), truth


def test_planted_clusters_are_found_and_numbered_by_size(three):
    result, truth = three
    assert result.stable_structure
    assert (result.follows_groups, result.follows_batches) == (True, False)
    assert {(m.k, m.adjusted_rand, m.sizes) for m in result.methods} == {(3, 1, (24, 16, 8))}
    assert result.best.stability > max(0.95, result.best.null_stability)
    assert result.tables()["clusters"]["som"].tolist() == (truth + 1).tolist()


def test_the_figures_show_the_planted_clusters(three):
    result, truth = three
    assert np.count_nonzero(np.diff(truth[result.heat_map.samples.order])) == 2
    assert result.heat_map.values.shape == (48, 40)
    assert sum(result.projection.explained) > 0.5
    assert result.som.counts.sum() == 48
    assert len(np.unique(np.column_stack([result.som.nodes, truth]), axis=0)) == np.count_nonzero(
        result.som.counts
    )
    by_size = result.stability_by_size
    assert by_size.sizes[-1] == 24
    assert by_size.agreement[-1] > 0.9 > by_size.null_agreement[-1]


def test_clusters_that_are_batches_are_told_from_groups():
    values, truth = planted([15, 15])
    result = cluster(values, np.arange(30) % 2, batches=truth, methods=["kmeans"])
    assert (result.follows_groups, result.follows_batches) == (False, True)


CLOUDS = {
    "round": lambda rng: 30 + rng.normal(size=(40, 60)),
    "long": lambda rng: 60 + long_cloud(rng),
    "long, about zero": long_cloud,
    "long, with an outlier": lambda rng: 60 + long_cloud(rng) + 30 * (np.arange(40) == 0)[:, None],
    "long, log-normal": lambda rng: np.exp(0.2 * long_cloud(rng)),
}


@pytest.mark.parametrize("shape", CLOUDS)
def test_one_cloud_has_no_stable_structure(shape):
    rng = np.random.default_rng(0)
    assert not any(cluster(CLOUDS[shape](rng)).stable_structure for _ in range(2))


def test_the_one_cloud_test_holds_its_level():
    rng = np.random.default_rng(0)
    p = np.array([one_cloud_p(long_cloud(rng, 15, 20), 5, rng) for _ in range(60)])
    assert (p <= 0.05).sum() <= 7
    assert 0.38 < p.mean() < 0.62


def test_a_lone_outlier_is_kept_and_is_no_structure():
    values, _ = planted([30])
    values[7] += 20
    result = cluster(values, methods=["single"])
    assert (result.best.sizes, result.outliers) == ((29, 1), ("s7",))
    assert result.best.only_outliers
    assert not result.stable_structure


def test_an_outlier_does_not_hide_real_clusters():
    values, truth = planted([20, 20])
    values[7] += 20
    result = cluster(values, truth, methods=["average"])
    assert result.best.sizes == (20, 19, 1)
    assert result.stable_structure


@pytest.mark.parametrize("distance", ["euclidean", "manhattan", "correlation"])
def test_the_user_sets_k_and_the_distance(distance):
    result = cluster(planted([15, 15])[0], k=4, distance=distance, methods=["clara", "kmeans"])
    assert [(m.k, m.distance) for m in result.methods] == [(4, distance), (4, "euclidean")]
    assert result.som is None


def test_a_large_study_is_fitted_on_a_subsample_and_everyone_is_assigned():
    values, truth = planted([700, 300])
    result = cluster(values, truth, methods=["average"])
    assert (result.n_fitted, result.best.sizes, result.best.adjusted_rand) == (300, (700, 300), 1)
    assert len(result.projection.scores) == 1000


def test_features_that_move_together_are_listed():
    rng = np.random.default_rng(0)
    values = 30 + rng.normal(size=(40, 30))
    values[:, [2, 5, 9]] += 4 * rng.normal(size=(40, 1))
    values[:, [0, 20]] += 4 * rng.normal(size=(40, 1))
    found = cluster(values, methods=["average"]).feature_clusters
    assert [c.features for c in found] == [("f2", "f5", "f9"), ("f0", "f20")]
    assert found[1].correlation == pytest.approx(np.corrcoef(np.sqrt(values.T[[0, 20]]))[0, 1])


def test_chance_correlation_in_a_small_study_is_no_feature_cluster():
    assert cluster(planted([8], n_features=200)[0], methods=["average"]).feature_clusters == ()


def test_a_methods_clusters_follow_from_the_seed_alone():
    values, _ = planted([60])
    together, alone = cluster(values), cluster(values, methods=["clara"])
    assert together.summary()["clara"] == alone.summary()["clara"]


AWKWARD = {
    "four samples": planted([4])[0],
    "one feature": planted([12], n_features=1)[0],
    "no feature": np.empty((6, 0)),
    "identical samples": np.full((8, 5), 0.1),
    "one sample differs": np.vstack([np.ones((9, 3)), [[2, 5, 9]]]),
    "copies": planted([3])[0].repeat(3, axis=0),
}


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("k", ["auto", 50])
@pytest.mark.parametrize("case", AWKWARD)
def test_awkward_tables_give_finite_results(case, k):
    result = cluster(AWKWARD[case], k=k)
    assert json.loads(json.dumps(result.summary(), allow_nan=False)) == result.summary()
    assert {sum(m.sizes) for m in result.methods} == {len(AWKWARD[case])}
    assert np.isfinite(result.projection.scores).all()
    assert np.isfinite(result.som.neighbour_distance).all()


def test_three_samples_are_too_few():
    assert cluster(planted([3])[0]) is None


def test_one_plate_of_five_that_stands_apart_is_named_and_a_chance_cluster_is_not():
    plates = [f"plate {n % 5}" for n in range(100)]
    apart = np.array([2 if plate == "plate 3" else 1 for plate in plates])
    apart[:2] = 2
    assert batch_clusters(apart, plates)[-1] == BatchCluster(2, ("plate 3",), 20)
    rng = np.random.default_rng(0)
    for batches in (plates, [f"chip {n // 3}" for n in range(100)], list(map(str, range(100)))):
        assert not any(batch_clusters(rng.integers(1, 3, 100), batches) for _ in range(20))
    assert batch_clusters(apart, [None] * 100) == batch_clusters(apart, ["one"] * 100) == ()
