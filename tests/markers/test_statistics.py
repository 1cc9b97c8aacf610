import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import stats

from reportgen.contrasts import THE_REST
from reportgen.markers.statistics import compare_groups
from reportgen.variation import cv

TWO = np.repeat([0, 1], 15)


def compare(values, labels, subjects=None):
    subjects = np.arange(len(labels)) if subjects is None else np.array(subjects)
    return next(compare_groups(values, np.array(labels), subjects, ["a", "b"]))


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


def test_a_tie_in_one_feature_leaves_the_exact_p_of_another():
    values = np.column_stack([np.arange(8.0), [1, 1, 2, 3, 4, 5, 6, 7], np.ones(8)])
    _, found = compare(values, np.repeat([0, 1], 4))
    tied = stats.mannwhitneyu(values[:4, 1], values[4:, 1]).pvalue
    assert_allclose(found["wilcoxon_p"], [2 / 70, tied, 1])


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


@pytest.mark.parametrize(("n_groups", "contrasts", "first"), [(4, 6, "a"), (5, 5, THE_REST)])
def test_pairs_up_to_four_groups_and_then_each_against_the_rest(n_groups, contrasts, first):
    labels = np.arange(40) % n_groups
    values = np.random.default_rng(0).random((40, 2))
    found = [c for c, _ in compare_groups(values, labels, np.arange(40), "abcde"[:n_groups])]
    assert (len(found), found[0].group_1) == (contrasts, first)
