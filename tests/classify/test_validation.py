import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.metrics import roc_auc_score

from reportgen.classify import metrics
from reportgen.classify.classifier import LEADING, Recipe, Selection
from reportgen.classify.comparison import compare_classifiers
from reportgen.classify.design import Candidate, Design
from reportgen.classify.folds import shuffle_labels, subject_folds, subsample
from reportgen.classify.leave_one_out import leave_one_out
from reportgen.classify.nested import cross_validate
from reportgen.classify.performance import assess
from reportgen.classify.permutation import permutation_test
from reportgen.classify.tuning import preferred
from reportgen.model.recipes import recipes
from reportgen.study.settings import ComparisonSettings, Settings
from reportgen.work import Work
from validation.simulations import covers

LABELS = np.repeat([0, 1], 15)
DESIGN = Design.of(LABELS, np.arange(30))


def table(rng, shift=0.0, labels=LABELS, features=230):
    values = rng.normal(10, 1, (len(labels), features))
    values[:, :10] += shift * labels[:, None]
    return values


def estimate(candidates, design, rng):
    nested = cross_validate(candidates, design, rng, Work())
    return assess(nested.overall, design, nested.folds, 0.12)


def test_folds_are_stratified_and_keep_subjects_together():
    labels, subjects = np.repeat([0, 1], [20, 40]), np.arange(60) // 2
    folds = subject_folds(labels, subjects, 5, np.random.default_rng(0))
    assert (folds[::2] == folds[1::2]).all()
    assert np.bincount(2 * folds + labels).tolist() == [4, 8] * 5


def test_shuffles_move_whole_subjects_or_stay_within_them():
    rng = np.random.default_rng(0)
    apart = shuffle_labels(np.repeat([0, 1], 20), np.arange(40) // 2, rng)
    assert (apart[::2] == apart[1::2]).all() and apart.sum() == 20 and apart[:20].any()
    paired = shuffle_labels(np.tile([0, 1], 20), np.arange(40) // 2, rng)
    assert (paired[::2] != paired[1::2]).all() and paired[::2].any()


def test_a_subsample_spares_the_small_group():
    labels = np.repeat([0, 1], [12, 500])
    kept = subsample(labels, np.arange(512), 100, np.random.default_rng(0))
    assert np.bincount(labels[kept]).tolist() == [12, 88]


@pytest.mark.parametrize("copies", [1, 2], ids=["independent", "twins of one subject"])
def test_noise_scores_at_chance_although_features_are_selected(copies):
    rng = np.random.default_rng(0)
    design = Design.of(LABELS.repeat(copies), np.arange(30).repeat(copies))
    knn = Recipe("knn", LEADING, 3)
    found = [
        estimate([Candidate.of(table(rng).repeat(copies, axis=0), knn)], design, rng)
        for _ in range(15)
    ]
    assert np.mean([p.balanced_accuracy for p in found]) == pytest.approx(0.5, abs=0.07)
    assert np.mean([p.auc for p in found]) == pytest.approx(0.5, abs=0.08)


def test_the_best_of_many_noise_tables_scores_at_chance():
    rng = np.random.default_rng(0)
    found = [
        estimate(
            [Candidate.of(table(rng, features=20), Recipe("lda")) for _ in range(8)], DESIGN, rng
        )
        for _ in range(8)
    ]
    # Picking the best table afterwards reads about 0.65.
    assert np.mean([p.balanced_accuracy for p in found]) < 0.6


def test_a_planted_signal_is_found_and_accounted_for():
    rng = np.random.default_rng(0)
    candidate = Candidate.of(table(rng, shift=3), *recipes(Settings()))
    performance = estimate([candidate], DESIGN, rng)
    assert performance.balanced_accuracy > 0.95 and performance.auc > 0.98
    assert_allclose(performance.confusion.sum(axis=1), [15, 15])
    assert (np.diff(performance.coverage.called) <= 0).all()
    assert permutation_test([candidate], DESIGN, 19, rng, Work()).p == 1 / 20


def test_permutation_p_is_not_too_small_under_the_null():
    rng = np.random.default_rng(0)
    design = Design.of(np.repeat([0, 1], 30), np.arange(60))
    p = [
        permutation_test(
            [Candidate.of(rng.random((60, 5)), Recipe("lda"))], design, 19, rng, Work()
        ).p
        for _ in range(60)
    ]
    assert np.mean(np.array(p) <= 0.05) <= 0.12
    assert np.mean(p) == pytest.approx(0.55, abs=0.1)


def test_the_interval_covers_the_true_accuracy():
    assert np.mean([covers((15, 15), 0.8, seed)[0] for seed in range(20)]) >= 0.9


def test_leave_one_out_by_hand():
    # Square roots 1, 2, 3.1, 6.4 and 7, 8, 9.1, 10.3: the fourth lies among the other group.
    values = np.array([1, 2, 3.1, 6.4, 7, 8, 9.1, 10.3])[:, None] ** 2
    design = Design.of(np.repeat([0, 1], 4), np.arange(8))
    candidate = Candidate(values, np.ones(8, dtype=bool), (), p_diff=0.12)
    found = leave_one_out(candidate, design, Selection())
    assert found.k == (1, 3, 5)
    assert found.errors[:2].tolist() == [[1, 1], [1, 0]]
    assert found.misses[:2].tolist() == [[0, 0], [0, 0]]
    assert found.best_k == 3


@pytest.mark.parametrize(("rival", "chosen"), [(0.85, 0), (0.9, 1)])
def test_lda_is_kept_unless_beaten_by_a_standard_error(rival, chosen):
    # The standard error of 0.8 on 15 + 15 is 0.073.
    recall = np.array([[0.8, 0.8], [rival, rival]])
    assert preferred([Recipe("lda"), Recipe("knn")], recall, np.array([15, 15])) == chosen


def test_intervals():
    assert_allclose(metrics.exact_interval(46, 50), [0.808, 0.978], atol=5e-4)
    assert_allclose(metrics.wilson_interval(0.8, 10), [0.4902, 0.9433], atol=1e-4)
    assert metrics.cross_validation_interval(0.8, np.array([10, 10])) == metrics.wilson_interval(
        0.8, 10
    )


def test_auc_equals_scikit_learns_with_ties():
    rng = np.random.default_rng(0)
    score = rng.integers(0, 5, 30) + LABELS
    assert metrics.roc(score, LABELS == 1)[1] == pytest.approx(roc_auc_score(LABELS, score))


def test_predictive_values_by_hand():
    probabilities = np.eye(2)[np.repeat([0, 1, 0, 1], [12, 3, 3, 12])][None]
    performance = assess(probabilities, DESIGN, (np.arange(30) % 5)[None], 0.12)
    assert_allclose(performance.predictive_values(0.1), [0.08 / 0.26, 0.72 / 0.74])


@pytest.mark.parametrize("reduction", ["none", "pca", "kernel_pca"])
def test_every_compared_method_finds_a_plain_signal(reduction):
    rng = np.random.default_rng(0)
    candidate, settings = (
        Candidate.of(table(rng, 3, features=40)),
        ComparisonSettings(reduction=reduction),
    )
    found = compare_classifiers(candidate, DESIGN, DESIGN.folds(2, rng), settings, rng, Work())
    assert len(found.scores) == 8
    assert min(score.balanced_accuracy for score in found.scores) >= 0.85


def test_the_comparison_tells_a_real_lead_from_noise():
    rng = np.random.default_rng(0)
    labels = np.arange(160) % 2
    # Rings, which no straight line parts.
    angle = rng.uniform(0, 2 * np.pi, 160)
    values = (10 + (1 + 2 * labels)[:, None] * np.column_stack([np.cos(angle), np.sin(angle)])) ** 2
    design, settings = (
        Design.of(labels, np.arange(160)),
        ComparisonSettings(methods=("lda", "svm", "knn")),
    )
    found = compare_classifiers(
        Candidate.of(values), design, design.folds(3, rng), settings, rng, Work()
    )
    close = {score.method: score.within_noise_of_best for score in found.scores}
    assert close == {"svm": True, "knn": True, "lda": False}
