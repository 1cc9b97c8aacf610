import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import stats
from scipy.special import softmax
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.utils.estimator_checks import check_estimator

from reportgen.classify import estimators
from reportgen.classify.classifier import NO_CALL, assign
from reportgen.classify.linear import calibrate, fit_lda, fit_weighted_lda
from reportgen.classify.neighbours import kernel_weights, knn_probabilities
from reportgen.stats.ranks import by_wilcoxon, t_test_p
from reportgen.stats.scaling import knees_of, soft_log

ESTIMATORS = [
    estimators.ProbabilisticKNN(),
    estimators.KernelKNN(),
    estimators.ShrinkageLDA(),
    estimators.SparseRepresentation(),
]


@pytest.mark.parametrize("estimator", ESTIMATORS, ids=str)
def test_scikit_learns_estimator_checks(estimator):
    outcomes = check_estimator(estimator, on_skip=None, on_fail=None)
    # The array API check runs only in a process that has switched scipy to that API.
    assert {o["check_name"] for o in outcomes if o["status"] != "passed"} <= {
        "check_array_api_input"
    }
    assert len(outcomes) > 50


@pytest.mark.parametrize(
    ("sizes", "expected"), [((15, 15), 0.571429), ((15, 14), 0.559524), ((30, 10), 0.380952)]
)
def test_knn_probability(sizes, expected):
    found = knn_probabilities(np.array([3.0, 2.0]), np.array(sizes))
    assert_allclose(found, [expected, 1 - expected], atol=1e-6)


def test_kernel_knn():
    x = np.array([[1, 10], [2, 30], [3, 20], [6, 50], [7, 40], [9, 80]])
    query = np.array([[4, 35]])
    distances = np.sort(np.linalg.norm((x - query) / x.std(axis=0, ddof=1), axis=1))
    assert_allclose(
        kernel_weights(distances[None, :4])[0], [0.292688, 0.288597, 0.233659], atol=1e-6
    )
    fitted = estimators.KernelKNN(k=3).fit(x, list("AABBAB"))
    assert fitted.predict_proba(query)[0, 0] == pytest.approx(0.359151, abs=1e-6)


def test_a_narrow_lead_is_no_call():
    probabilities = np.array([[0.55, 0.45, 0], [0.3, 0.6, 0.1], [0.4, 0.35, 0.25]])
    assert assign(probabilities, 0.12).tolist() == [NO_CALL, 1, NO_CALL]


@pytest.mark.parametrize(("n", "features", "groups"), [(24, 60, 2), (90, 8, 3), (31, 40, 4)])
def test_lda_equals_scikit_learns(n, features, groups):
    rng = np.random.default_rng(0)
    labels = np.arange(n) % groups
    x = rng.normal(size=(n, features)) + rng.normal(size=(n, 1)) + 0.3 * labels[:, None]
    priors = np.full(groups, 1 / groups)
    theirs = LinearDiscriminantAnalysis("lsqr", "auto", priors).fit(x, labels)
    new = rng.normal(size=(10, features))
    assert_allclose(fit_lda(x, labels, groups).predict(new), theirs.predict_proba(new), atol=1e-8)


def test_weighting_keeps_a_few_markers_from_drowning_among_other_peaks():
    rng, labels, right = np.random.default_rng(0), np.arange(2050) % 2, []
    for _ in range(5):
        x = rng.normal(size=(len(labels), 200))
        x[:, :3] += 1.5 * labels[:, None]
        rules = [fit(x[:50], labels[:50], 2) for fit in (fit_lda, fit_weighted_lda)]
        right.append([np.mean(r.scores(x[50:]).argmax(axis=1) == labels[50:]) for r in rules])
    plain, weighted = np.mean(right, axis=0)
    # The best possible is 90 %: the groups lie 1.5 times the root of 3 SD apart.
    assert plain + 0.05 < weighted < 0.91


def test_the_classifiers_scale_is_a_logarithm_for_large_values_and_straight_through_zero():
    knees = knees_of(np.array([[2.0, 0], [-6, 0]]))
    assert knees.tolist() == [1, 1]
    assert np.diff(soft_log(np.array([100.0, 200]), knees)) == pytest.approx(np.log(2), 1e-4)
    assert soft_log(np.array([-0.01, 0]), knees) == pytest.approx([-0.01, 0], 1e-4)


@pytest.mark.parametrize("groups", [2, 3])
def test_selection_orders_features_as_scipys_tests_do(groups):
    rng = np.random.default_rng(0)
    labels = np.arange(31) % groups
    values = rng.normal(size=(31, 50))
    values[:, ::2] = values[:, ::2].round()
    parts = [values[labels == g] for g in range(groups)]
    assert (np.diff(stats.kruskal(*parts).pvalue[by_wilcoxon(values, labels)]) > -1e-9).all()
    assert_allclose(t_test_p(values, labels), stats.f_oneway(*parts).pvalue)


@pytest.mark.parametrize("wild", [0, 1e4])
def test_calibration_undoes_overconfidence_whatever_one_wild_sample_says(wild):
    rng = np.random.default_rng(0)
    honest = rng.normal(0, 2, (3000, 3))
    labels = (softmax(honest, axis=1).cumsum(axis=1) < rng.random((3000, 1))).sum(axis=1)
    scores = 40 * honest
    scores[0, labels[0]] -= wild * 40
    assert calibrate(scores, labels, np.bincount(labels)) == pytest.approx(1 / 40, rel=0.15)
