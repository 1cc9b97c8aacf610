import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import stats

from reportgen.markers.rank_tests import rank_sum, signed_rank
from reportgen.markers.statistics import Compared, benjamini_hochberg, compare_features
from reportgen.stats.variation import cv
from reportgen.study.contrasts import THE_REST
from tests.designs import allowing, grouped

TWO = np.repeat([0, 1], 15)
PLATES = np.repeat([0, 1], 30)
MOSTLY = np.repeat([0, 1, 0, 1], [24, 6, 6, 24])


def compare_all(values, labels, subjects=None, adjustment=None, reference=None):
    subjects = np.arange(len(labels)) if subjects is None else np.array(subjects)
    table = grouped(values, np.array(labels), subjects, adjustment or allowing())
    compared = Compared(table, np.zeros(values.shape, bool))
    return compare_features(values, compared, [*"abcde"][: max(labels) + 1], reference)


def compare(*arguments):
    return compare_all(*arguments)[0]


def test_worked_t_test():
    z = stats.zscore(np.arange(15), ddof=1)
    values = np.concatenate([0.67 * (1 + 0.488 * z), 0.326 * (1 + 0.192 * z)])[:, None]
    _, found = compare(values, TWO)
    assert found["t_p"][0] == pytest.approx(4.18e-4, rel=0.01)
    assert_allclose(
        [found[c][0] for c in ("cv_1", "cv_2", "fold_change")], [0.488, 0.192, 0.326 / 0.67]
    )


def test_auc_counts_the_pairs_in_which_the_second_group_is_higher():
    _, found = compare(np.array([[1.0], [3], [5], [3], [6]]), [0, 0, 0, 1, 1])
    assert found["auc"][0] == pytest.approx(4.5 / 6)


def test_a_small_study_gets_exact_p_values_ties_or_none():
    values = np.column_stack([np.arange(8.0), [1, 1, 2, 3, 4, 5, 6, 7], np.ones(8)])
    _, found = compare(values, np.repeat([0, 1], 4))
    assert_allclose(found["wilcoxon_p"], [2 / 70, 2 / 70, 1])


def test_cv_is_blank_where_the_mean_is_not_positive():
    assert_allclose(cv(np.array([[1.0, -1], [3, 0]])), [np.sqrt(2) / 2, np.nan])


def test_subjects_in_both_groups_are_paired():
    rng = np.random.default_rng(0)
    before = rng.uniform(5, 50, (15, 1))
    after = before + rng.normal(1, 0.5, (15, 1))
    contrast, found = compare(
        np.vstack([before, after[::-1]]), TWO, [*range(15), *range(14, -1, -1)]
    )
    assert (contrast.unit, contrast.n_1) == ("pair", 15)
    assert_allclose(found["wilcoxon_p"], stats.wilcoxon(before, after).pvalue)
    assert_allclose(found["t_p"], stats.ttest_rel(before, after).pvalue)


def test_several_samples_of_a_subject_count_as_one():
    values = np.random.default_rng(0).uniform(1, 2, (30, 1))
    contrast, found = compare(values, TWO, np.arange(30) // 3)
    means = values.reshape(10, 3).mean(axis=1)
    assert (contrast.unit, contrast.n_1) == ("subject", 5)
    assert_allclose(found["t_p"], stats.ttest_ind(means[:5], means[5:]).pvalue)


def test_fold_change_intervals_cover_the_truth():
    values = np.random.default_rng(0).lognormal(0, 0.3, (30, 2000)) * np.where(TWO, 1.5, 1)[:, None]
    _, found = compare(values, TWO)
    covered = (found["fold_change_low"] < 1.5) & (found["fold_change_high"] > 1.5)
    assert covered.mean() == pytest.approx(0.95, abs=0.02)


@pytest.mark.parametrize(
    ("n_groups", "reference", "contrasts", "first"),
    [(4, None, 6, "a"), (5, None, 5, THE_REST), (5, "c", 4, "c")],
)
def test_pairs_up_to_four_groups_and_then_each_against_one(n_groups, reference, contrasts, first):
    values = np.random.default_rng(0).random((40, 2))
    found = [c for c, _ in compare_all(values, np.arange(40) % n_groups, reference=reference)]
    assert (len(found), found[0].group_1) == (contrasts, first)


@pytest.mark.parametrize(("n", "method"), [(9, "exact"), (25, "exact"), (60, "asymptotic")])
def test_rank_tests_equal_scipys(n, method):
    a, b = np.random.default_rng(0).normal([[[0]], [[0.5]]], 1, (2, n, 4))
    if method == "asymptotic":
        a, b = a.round(), b.round()
    assert_allclose(rank_sum(a, b[2:])[0], stats.mannwhitneyu(a, b[2:], method=method).pvalue)
    assert_allclose(signed_rank(b - a), stats.wilcoxon(a, b, method=method).pvalue)


def test_tied_pairs_by_hand():
    # Ranks 1.5, 1.5, 3, 4: of 16 sets of signs, 3 give a negative sum of at most 1.5.
    assert signed_rank(np.array([[0.0], [-1], [1], [2], [3]])) == pytest.approx(6 / 16)


def test_q_by_hand():
    q = benjamini_hochberg(np.array([0.01, np.nan, 0.04, 0.03]))
    assert_allclose(q, [0.03, np.nan, 0.04, 0.04])


def test_a_perfect_marker_of_nine_and_nine_is_significant():
    values, labels = np.random.default_rng(0).random((18, 200)), np.repeat([0, 1], 9)
    values[:, 0] += labels
    _, found = compare(values, labels)
    assert found["q"][0] == pytest.approx(200 * 2 / 48620)
    assert_allclose(found["adjusted_p"], found["wilcoxon_p"])


def test_adjusted_p_is_the_t_test_of_a_regression():
    rng = np.random.default_rng(0)
    values, age = rng.random((30, 1)), rng.normal(50 + 5 * TWO, 8)
    _, found = compare(values, TWO, None, allowing(covariates=pd.DataFrame({"age": age})))
    x, y = np.c_[TWO, age, np.ones(30)], stats.norm.ppf(stats.rankdata(values) / 31)
    slopes, (squares,), *_ = np.linalg.lstsq(x, y)
    t = slopes[0] / np.sqrt(squares / 27 * np.linalg.inv(x.T @ x)[0, 0])
    assert found["adjusted_p"][0] == pytest.approx(2 * stats.t.sf(abs(t), 27))


@pytest.mark.parametrize("fold", [1, 1.5])
def test_a_plate_makes_no_marker_and_leaves_the_fold_change(fold):
    values = np.random.default_rng(0).lognormal(0, 0.3, (60, 1000))
    values *= (2.0**PLATES * fold**MOSTLY)[:, None]
    _, found = compare(values, MOSTLY, None, allowing([*map(str, PLATES)]))
    assert np.median(found["fold_change"]) == pytest.approx(1.5 * fold, rel=0.02)
    assert np.median(found["adjusted_fold_change"]) == pytest.approx(fold, rel=0.02)
    low, high = found["adjusted_fold_change_low"], found["adjusted_fold_change_high"]
    assert np.mean((low < fold) & (fold < high)) == pytest.approx(0.95, abs=0.025)
    assert np.mean(found["q"] < 0.05) == pytest.approx(
        float(fold > 1), abs=0.1 if fold > 1 else 0.002
    )


def test_groups_that_are_their_plates_have_no_adjusted_figures():
    values = np.random.default_rng(0).random((60, 3)) + PLATES[:, None]
    contrast, found = compare(values, PLATES, None, allowing([*map(str, PLATES)]))
    assert not contrast.testable and np.isnan(found["q"]).all() and found["wilcoxon_p"].max() < 1e-9


def test_a_peak_in_two_samples_is_no_marker_but_one_in_a_whole_small_group_is():
    values, labels = np.zeros((90, 3)), np.repeat([1, 0], [10, 80])
    values[:2, 0], values[:10, 1] = 1, 1
    _, found = compare(values, labels)
    assert found["wilcoxon_p"][0] < 1e-4
    assert found["adjusted_p"][0] == pytest.approx(10 * 9 / (90 * 89), rel=0.3)
    assert found["q"][1] < 1e-6 and found["q"][2] == 1


def test_the_rest_is_pooled_as_if_it_were_one_group():
    rng, labels = np.random.default_rng(0), np.arange(60) % 5
    values, adjustment = rng.random((60, 4)), allowing([*map(str, PLATES)])
    _, of_five = compare_all(values, labels, None, adjustment)[2]
    _, of_two = compare(values, (labels == 2).astype(int), None, adjustment)
    for column in ("adjusted_p", "adjusted_fold_change_low", "wilcoxon_p"):
        assert_allclose(of_five[column], of_two[column])


def test_more_comparisons_make_no_more_false_markers():
    rng = np.random.default_rng(0)
    draws = (compare_all(rng.random((60, 20)), np.arange(60) % 4) for _ in range(50))
    assert np.mean([any(s["q"].min() < 0.05 for _, s in draw) for draw in draws]) <= 0.1
