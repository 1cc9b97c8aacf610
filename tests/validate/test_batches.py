from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from reportgen.classify.classifier import Recipe
from reportgen.validate.cohort import Candidate
from reportgen.validate.performance import assess
from reportgen.validate.quick import covariates_alone
from reportgen.validate.reproduction import NewBatch, hold_out_batches, not_reproduced
from reportgen.validate.splitters import ByBatch, BySubject
from reportgen.work import Work
from tests.designs import allowing, cohort_of, grouped

PLATES = np.repeat([0, 1], 30)
MOSTLY = np.repeat([0, 1, 0, 1], [24, 6, 6, 24])
EVERYONE = np.arange(60)


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def test_calling_the_plate_scores_at_chance_within_batches(rng):
    calls = np.eye(2)[PLATES][None]
    found = []
    for batches in (None, PLATES):
        cohort = cohort_of(MOSTLY, EVERYONE, batches=batches)
        found.append(assess(calls, cohort, list(BySubject().split(cohort, rng)), 0.1))
    assert_allclose([p.balanced_accuracy for p in found], [0.8, 0.5])
    assert found[1].auc == pytest.approx(0.5, abs=0.03) and found[1].within_batches
    # The mean of a recall on 24 and one on 6.
    assert_allclose(found[1].subjects, 4 / (1 / 24 + 1 / 6))


@pytest.mark.parametrize("batches", [PLATES, EVERYONE], ids=["the groups", "one sample each"])
def test_batches_that_compare_nothing_are_scored_together(batches):
    assert cohort_of(PLATES, EVERYONE, batches=batches).batch_weights is None


@pytest.mark.parametrize("splitter", [BySubject(2), ByBatch()])
def test_no_subject_is_on_both_sides(rng, splitter):
    subjects = EVERYONE // 2
    cohort = cohort_of(subjects % 2, subjects, batches=rng.integers(14, size=60))
    splits = list(splitter.split(cohort, rng))
    assert len(splits) == 10
    assert all(not set(subjects[s.training]) & set(subjects[s.held_out]) for s in splits)
    assert sorted(row for s in splits if not s.repeat for row in s.held_out) == [*EVERYONE]


def held_out(values, labels, batches, rng, least_folds=1):
    cohort = cohort_of(labels, EVERYONE, batches=batches)
    names = [f"plate {batch}" for batch in batches]
    candidate = Candidate.of(values, Recipe("lda"))
    return hold_out_batches(candidate, cohort, names, rng, Work(), least_folds)


def test_batches_that_are_held_out_again_count_once(rng):
    labels, values = EVERYONE % 2, rng.normal(20, 1, (60, 10))
    values[:, 0] += labels
    once, often = (held_out(values, labels, PLATES, rng, folds) for folds in (1, 5))
    assert (once.performance.repeats, often.performance.repeats) == (1, 3)
    # With one method to choose from, every repeat makes the same calls.
    for plate, found in once.by_batch.items():
        assert often.by_batch[plate] == pytest.approx(found)
    assert often.performance.interval == pytest.approx(once.performance.interval)


def test_a_marker_of_one_plate_fails_on_the_other(rng):
    labels, values = EVERYONE % 2, rng.normal(20, 1, (60, 10))
    shared = held_out(values + 4 * labels[:, None], labels, PLATES, rng)
    assert shared.by_batch == {"plate 0": (30, 1), "plate 1": (30, 1)}
    values[EVERYONE, PLATES] += 6 * labels
    assert held_out(values, labels, PLATES, rng).performance.balanced_accuracy < 0.7


@pytest.mark.parametrize("batches", [PLATES, PLATES * 0], ids=["the groups", "one batch"])
def test_no_batch_is_held_out_where_the_rest_cannot_train(rng, batches):
    assert held_out(rng.random((60, 3)), PLATES, batches, rng) is None


@pytest.mark.parametrize(
    ("recall", "subjects", "failed"),
    [
        ([0.5, 0.5], [20, 20], True),
        ([1.0, 0.1], [20, 20], True),
        ([0.75, 0.75], [500, 500], False),
        ([0.5, 0.5], [1, 1], False),
        ([np.nan, 0.3], [0, 20], True),
        ([np.nan, np.nan], [0, 0], False),
    ],
)
def test_not_reproduced_takes_half_of_the_lead_and_more_than_noise(recall, subjects, failed):
    promised = SimpleNamespace(recall=np.full(2, 0.85), subjects=np.full(2, 30), chance=0.5)
    assert not_reproduced(promised, np.array(recall), np.array(subjects)) == failed


@pytest.mark.parametrize(
    ("accuracy", "auc", "failed"), [(0.65, 0.6, True), (0.65, 0.9, False), (0.5, 0.9, True)]
)
def test_a_moved_cut_off_takes_more_evidence_than_lost_markers(accuracy, auc, failed):
    promised = SimpleNamespace(recall=np.full(2, 0.9), subjects=np.full(2, 20), chance=0.5, auc=1)
    found = SimpleNamespace(recall=np.full(2, accuracy), subjects=np.full(2, 20), auc=auc)
    assert NewBatch(found, {}).falls_short_of(promised) == failed


@pytest.mark.parametrize(
    ("accuracy", "lower_end", "close"),
    [(0.7, 0.7, True), (0.9, 0.7, False), (0.3, 0.7, False), (0.7, 0.4, False)],
)
def test_only_a_useful_classifier_near_the_line_is_a_close_call(accuracy, lower_end, close):
    sizes = np.full(2, 20)
    promised = SimpleNamespace(
        recall=np.full(2, 0.9), subjects=sizes, chance=0.5, auc=1, interval=(lower_end, 1)
    )
    found = SimpleNamespace(recall=np.full(2, accuracy), subjects=sizes, auc=0.6)
    assert NewBatch(found, {}).is_a_close_call(promised) == close


def test_age_and_sex_alone(rng):
    def alone(**columns):
        adjustment = allowing(covariates=pd.DataFrame(columns))
        return covariates_alone(grouped(rng.random((60, 2)), PLATES, EVERYONE, adjustment), rng)

    assert alone() is None
    assert alone(sex=np.array([*"FM"])[MOSTLY]).balanced_accuracy == pytest.approx(0.8)
    age = np.where(EVERYONE % 10, rng.normal(40 + 30 * PLATES, 3), np.nan)
    assert alone(age=age).balanced_accuracy == pytest.approx(0.95, abs=0.04)
