import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.metrics import roc_auc_score

from reportgen.classify.classifier import LEADING, Recipe, Selection
from reportgen.model.recipes import recipes
from reportgen.outcomes.groups import roc
from reportgen.stats.intervals import exact_interval, wilson_interval
from reportgen.study.settings import ComparisonSettings, Settings
from reportgen.validate import nested
from reportgen.validate.cohort import Aim, Candidate
from reportgen.validate.folds import subject_folds, subsample
from reportgen.validate.leave_one_out import leave_one_out
from reportgen.validate.nested import cross_validate
from reportgen.validate.performance import assess
from reportgen.validate.rival_scores import compare_classifiers
from reportgen.validate.splitters import by_unit
from reportgen.validate.tuning import cut_off_for, inner_splits, preferred, train
from reportgen.work import Work
from tests.designs import cohort_of, held_out

LABELS = np.repeat([0, 1], 15)
COHORT = cohort_of(LABELS, np.arange(30))


def table(rng, shift=0.0, labels=LABELS, features=230):
    values = rng.normal(10, 1, (len(labels), features))
    values[:, :10] += shift * labels[:, None]
    return values


def estimate(candidates, cohort, rng):
    return assess(cross_validate(candidates, cohort, rng, Work(1)).held_out(cohort)[1], 0.12)


def test_folds_are_stratified_and_keep_subjects_together():
    labels, subjects = np.repeat([0, 1], [20, 40]), np.arange(60) // 2
    folds = subject_folds(labels, subjects, 5, np.random.default_rng(0))
    assert (folds[::2] == folds[1::2]).all()
    assert np.bincount(2 * folds + labels).tolist() == [4, 8] * 5


def test_a_subsample_spares_the_small_group():
    labels = np.repeat([0, 1], [12, 500])
    kept = subsample(labels, np.arange(512), 100, np.random.default_rng(0))
    assert np.bincount(labels[kept]).tolist() == [12, 88]


@pytest.mark.parametrize("copies", [1, 2], ids=["independent", "twins of one subject"])
def test_noise_scores_at_chance_although_features_are_selected(copies):
    rng = np.random.default_rng(0)
    cohort = cohort_of(LABELS.repeat(copies), np.arange(30).repeat(copies))
    knn = Recipe("knn", LEADING, 3)
    found = [
        estimate([Candidate.of(table(rng).repeat(copies, axis=0), knn)], cohort, rng)
        for _ in range(40)
    ]
    assert np.mean([p.leading.value for p in found]) == pytest.approx(0.5, abs=0.07)
    assert np.mean([p.ranking.value for p in found]) == pytest.approx(0.5, abs=0.08)


def test_the_best_of_many_noise_tables_scores_at_chance():
    rng = np.random.default_rng(0)
    found = [
        estimate(
            [Candidate.of(table(rng, features=20), Recipe("lda")) for _ in range(8)], COHORT, rng
        )
        for _ in range(8)
    ]
    # Picking the best table afterwards reads about 0.65.
    assert np.mean([p.leading.value for p in found]) < 0.6


def test_a_planted_signal_is_found_and_accounted_for():
    rng = np.random.default_rng(0)
    candidate = Candidate.of(table(rng, shift=3), *recipes(Settings(), 230, COHORT))
    performance = estimate([candidate], COHORT, rng)
    assert performance.leading.value > 0.95 and performance.ranking.value > 0.98
    assert_allclose(performance.groups.counts.sum(axis=1), [15, 15])
    assert (np.diff(performance.groups.coverage.called) <= 0).all()


def test_the_interval_covers_the_true_accuracy():
    rng, covered = np.random.default_rng(0), []
    candidates = (Candidate.of(table(rng, 0.8, features=60), Recipe("lda")) for _ in range(20))
    for candidate in candidates:
        low, high = estimate([candidate], COHORT, rng).leading.interval
        classifier, labels = candidate.training(COHORT).fit(Recipe("lda")), LABELS.repeat(50)
        calls = classifier.predict(table(rng, 0.8, labels, 60)).argmax(axis=1)
        covered.append(low <= np.mean(calls == labels) <= high)
    assert np.mean(covered) >= 0.9


def test_auto_chooses_a_panel_for_one_marker_and_all_features_for_many():
    rng, labels = np.random.default_rng(0), LABELS.repeat(3)
    cohort, chosen = cohort_of(labels, np.arange(90)), []
    for markers, shift in ((1, 2.5), (230, 0.4)):
        values = table(rng, labels=labels)
        values[:, :markers] += shift * labels[:, None]
        trained = train(
            Candidate.of(values, *recipes(Settings(), 230, COHORT)),
            cohort,
            inner_splits(cohort, rng),
            False,
        )
        chosen.append(trained.classifier.recipe.name)
    assert chosen == ["panel", "lda"]


def test_a_large_study_trains_on_a_subsample_and_scores_everyone(monkeypatch):
    monkeypatch.setattr(nested, "MOST_TRAINED", 20)
    rng = np.random.default_rng(0)
    found = cross_validate([Candidate.of(table(rng, 3), Recipe("lda"))], COHORT, rng, Work())
    assert found.trained_on == 20 and len(found.rows(COHORT)) == 30


def test_leave_one_out_by_hand():
    # The fourth lies among the other group. So far from zero, the classifier's scale is straight.
    values = np.array([1, 2, 3.1, 6.4, 7, 8, 9.1, 10.3])[:, None] + 1000
    cohort = cohort_of(np.repeat([0, 1], 4), np.arange(8))
    candidate = Candidate(values, np.ones(8, dtype=bool), (), p_diff=0.12)
    found = leave_one_out(candidate, cohort, Selection())
    assert found.k == (1, 3, 5)
    assert found.errors[:2].tolist() == [[1, 1], [1, 0]]
    assert found.misses[:2].tolist() == [[0, 0], [0, 0]]
    assert found.best_k == 3


@pytest.mark.parametrize(("rival", "chosen"), [(0.9, 0), (0.92, 1)])
def test_lda_is_kept_unless_beaten_by_one_and_a_half_standard_errors(rival, chosen):
    # The standard error of 0.8 on 15 + 15 is 0.073.
    recall = np.array([[0.8, 0.8], [rival, rival]])
    rivals = [Recipe("lda"), Recipe("knn")]
    assert preferred(rivals, recall, np.array([15, 15]), [False, False]) == chosen


@pytest.mark.parametrize(("rival", "chosen"), [(0.79, 0), (0.8, 1)])
def test_a_panel_that_stands_out_needs_only_to_match_lda(rival, chosen):
    recall = np.array([[0.8, 0.8], [rival, rival]])
    rivals = [Recipe("lda"), Recipe("lda", Selection("wilcoxon", 3))]
    assert preferred(rivals, recall, np.array([15, 15]), [False, True]) == chosen


def test_only_the_panel_of_the_planted_markers_stands_out():
    values = table(np.random.default_rng(0))
    values[:, :3] += 4 * LABELS[:, None]
    training = Candidate.of(values).training(COHORT)
    standing = [
        r.selection.most for r in recipes(Settings(), 230, COHORT) if training.stands_out(r)
    ]
    assert standing == [3]


def test_intervals():
    assert_allclose(exact_interval(46, 50), [0.808, 0.978], atol=5e-4)
    assert_allclose(wilson_interval(0.8, 10), [0.4902, 0.9433], atol=1e-4)


def test_auc_equals_scikit_learns_with_ties():
    rng = np.random.default_rng(0)
    score = rng.integers(0, 5, 30) + LABELS
    assert roc(score, LABELS == 1, np.ones(30), 0 * LABELS)[1] == pytest.approx(
        roc_auc_score(LABELS, score)
    )


def test_predictive_values_by_hand():
    calls = np.repeat([0, 1, 0, 1], [12, 3, 3, 12])
    positive, negative = assess(held_out(LABELS, calls), 0.12).groups.predictive_values(0.1)
    assert_allclose([positive.value, negative.value], [0.08 / 0.26, 0.72 / 0.74])
    low = wilson_interval(0.8, 15)[0]
    assert positive.low == pytest.approx(0.1 * low / (0.1 * low + 0.9 * (1 - low)))


@pytest.mark.parametrize(("label", "cut_off"), [(0, 0.9), (1, 0.1)])
def test_a_cut_off_by_hand(label, cut_off):
    # A tenth sample lies above the highest of nine with a chance of one in ten.
    assert cut_off_for(Aim(label, 0.9), np.arange(1, 10) / 10, np.ones(9)) == pytest.approx(cut_off)


@pytest.mark.parametrize("reduction", ["none", "pca", "kernel_pca"])
def test_every_compared_method_finds_a_plain_signal(reduction):
    rng = np.random.default_rng(0)
    candidate, settings = (
        Candidate.of(table(rng, 3, features=40)),
        ComparisonSettings(reduction=reduction),
    )
    found = compare_classifiers(candidate, COHORT, by_unit(COHORT, 2, rng), settings, rng)
    assert len(found.scores) == 9
    assert min(score.balanced_accuracy for score in found.scores) >= 0.85


def test_the_comparison_tells_a_real_lead_from_noise():
    rng = np.random.default_rng(0)
    labels = np.arange(160) % 2
    # Rings, which no straight line parts.
    angle = rng.uniform(0, 2 * np.pi, 160)
    values = (10 + (1 + 2 * labels)[:, None] * np.column_stack([np.cos(angle), np.sin(angle)])) ** 2
    cohort, settings = (
        cohort_of(labels, np.arange(160)),
        ComparisonSettings(methods=("lda", "svm", "knn")),
    )
    found = compare_classifiers(
        Candidate.of(values), cohort, by_unit(cohort, 3, rng), settings, rng
    )
    close = {score.method: score.within_noise_of_best for score in found.scores}
    assert close == {"svm": True, "knn": True, "lda": False}
