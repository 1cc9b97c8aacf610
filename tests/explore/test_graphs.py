"""The graph estimators and the multi-step features."""

import numpy as np
import pytest
from scipy.stats import f_oneway, ttest_ind
from sklearn.base import clone
from sklearn.datasets import make_moons
from sklearn.pipeline import make_pipeline

from reportgen.explore.graphs import LLGC, BarebonesLLGC, SparseGraph, neighbour_graph, sparse_codes
from reportgen.explore.multi_step import MultiStepFeatures, differing_points, relative_entropy

every_method = pytest.mark.parametrize("method", [LLGC(), BarebonesLLGC(), SparseGraph()], ids=repr)


def blobs(n_groups=3):
    rng = np.random.default_rng(0)
    truth = np.arange(60) % n_groups
    return 10 + rng.normal(size=(60, 80)) + rng.normal(size=(n_groups, 80))[truth], truth


def test_neighbour_graph_by_hand():
    # Points 0, 1 and 3: the scales are 1, 1 and 2, and the ends are not joined.
    a, b = np.exp(-1), np.exp(-2)
    left, right = np.sqrt(a / (a + b)), np.sqrt(b / (a + b))
    expected = np.array([[0, left, 0], [left, 0, right], [0, right, 0]])
    assert neighbour_graph(np.array([[0.0], [1], [3]]), 1) == pytest.approx(expected)


@pytest.mark.parametrize("method", [LLGC(alpha=0.8), BarebonesLLGC()], ids=repr)
def test_the_closed_forms_are_where_propagation_ends(method):
    x, y = np.random.default_rng(0).normal(size=(30, 2)), np.r_[0, 0, 0, 1, [-1] * 26]
    graph, known, spread = neighbour_graph(x, 7), y[:, None] == [0, 1], np.zeros((30, 2))
    for _ in range(2000):
        if isinstance(method, LLGC):
            spread = 0.8 * graph @ spread + known / [3, 1]
        else:
            spread = np.where(y[:, None] >= 0, known, graph @ spread)
    expected = spread / spread.sum(axis=1, keepdims=True)
    assert method.fit(x, y).label_distributions_[4:] == pytest.approx(expected[4:])


@pytest.mark.parametrize("method", [LLGC(), BarebonesLLGC()], ids=repr)
def test_two_labels_spread_along_two_moons(method):
    x, truth = make_moons(200, noise=0.04, shuffle=False, random_state=0)
    y = np.r_[0, [-1] * 198, 1]
    assert method.fit(x, y).transduction_.tolist() == truth.tolist()


@pytest.mark.parametrize("method", [LLGC(), BarebonesLLGC()], ids=repr)
def test_an_island_without_labels_stays_uncalled(method):
    x = np.random.default_rng(0).normal(size=(30, 2)) + 100 * (np.arange(30) // 10)[:, None]
    y = np.full(30, -1)
    y[[0, 10]] = 4, 7
    assert method.fit(x, y).transduction_.tolist() == [4] * 10 + [7] * 10 + [-1] * 10


@every_method
def test_groups_may_be_named(method):
    x, truth = blobs()
    names = np.array(["a", "b", "c"], dtype=object)[truth]
    fitted = clone(method).fit(x, np.where(np.arange(60) < 30, names, -1))
    assert fitted.transduction_.tolist() == names.tolist()
    assert fitted.label_distributions_.sum(axis=1) == pytest.approx(1)


@every_method
def test_fitting_without_any_label_is_refused(method):
    with pytest.raises(ValueError, match="needs a label"):
        method.fit(blobs()[0], [-1] * 60)


def test_sparse_codes_keep_their_sign_and_leave_the_sample_out():
    codes = sparse_codes(np.array([[0.6, 0.8], [-0.6, -0.8], [0.8, -0.6]]))
    assert codes == pytest.approx(np.array([[0, -1, 0], [-1, 0, 0], [0, 0, 0]]), abs=1e-9)


@pytest.mark.parametrize(("n_groups", "test"), [(2, ttest_ind), (3, f_oneway)])
def test_the_points_kept_are_those_scipy_finds_significant(n_groups, test):
    x, labels = np.random.default_rng(0).normal(size=(30, 3000)), np.arange(30) % n_groups
    p = test(*(x[labels == group] for group in range(n_groups))).pvalue
    assert differing_points(x, labels).tolist() == np.flatnonzero(p < 0.05).tolist()
    assert differing_points(x[:, :200], labels).tolist() == sorted(p[:200].argsort()[:64])


def test_relative_entropy_by_hand():
    # Means 1 and 5, variances 2 and 8: 1/4 + 4 - 2 + 16 (1/2 + 1/8).
    entropy = relative_entropy(np.array([[0.0], [2], [3], [7]]), np.array([0, 0, 1, 1]))
    assert entropy == pytest.approx([12.25])


def test_multi_step_features_lead_a_pipeline():
    x, truth = blobs(2)
    pipeline = make_pipeline(MultiStepFeatures(), BarebonesLLGC())
    pipeline.fit(x, np.where(np.arange(60) < 30, truth, -1))
    assert pipeline[0].transform(x).shape == (60, 20)
    assert pipeline[-1].transduction_.tolist() == truth.tolist()
