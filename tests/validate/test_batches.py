"""Scoring under the design, and what held-out batches are taken to show."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy.special import expit

from reportgen.stats.agreement import batch_agreement
from reportgen.stats.intervals import wilson_interval
from reportgen.stats.overlap import overlap_weights
from reportgen.validate.accuracy import Accuracy
from reportgen.validate.performance import assess
from reportgen.validate.quick import covariates_alone
from reportgen.validate.splitters import by_batch, by_unit
from tests.designs import allowing, cohort_of, grouped, held_out

PLATES = np.repeat([0, 1], 30)
MOSTLY = np.repeat([0, 1, 0, 1], [24, 6, 6, 24])
EVERYONE = np.arange(60)


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def test_calling_the_plate_scores_at_chance_under_the_design():
    designs = None, allowing(list(map(str, PLATES)))
    plain, weighted = (assess(held_out(MOSTLY, PLATES, design=d), 0) for d in designs)
    assert_allclose([plain.leading.value, weighted.leading.value], [0.8, 0.5], atol=0.01)
    assert (plain.weighted_for, weighted.weighted_for) == ((), ("batch",))
    # Each group is the mean of a recall on 24 and one on 6.
    assert weighted.worth == pytest.approx(2 * 4 / (1 / 24 + 1 / 6), rel=0.02)
    assert weighted.groups.counts.tolist() == [[24, 6, 0], [6, 24, 0]]


def test_the_weights_make_the_groups_alike_in_age_and_run_order(rng):
    labels = np.arange(400) % 2
    age, order = rng.normal(50 + 10 * labels, 10), rng.normal(labels).argsort().argsort()
    design = allowing(None, order, pd.DataFrame({"age": age}))
    weights = overlap_weights(labels, grouped(age, labels, None, design).design)
    for column in (age, order):
        first, second = (np.average(column, weights=weights * (labels == i)) for i in (0, 1))
        assert abs(first - second) < 0.01 * column.std()


@pytest.mark.parametrize("batches", [PLATES, EVERYONE], ids=["the groups", "one sample each"])
def test_batches_that_compare_nothing_weigh_nobody_down(batches):
    assert_allclose(cohort_of(PLATES, EVERYONE, batches).weights, 1)


def test_batches_that_disagree_widen_the_interval():
    labels, blocks = np.arange(160) % 2, np.arange(160) // 40

    def specificity(wrong):
        calls = np.where(np.arange(160) % 40 < 2 * np.array(wrong)[blocks], 1, labels)
        return assess(held_out(labels, calls, "new_batch", blocks), 0).groups.recall[0]

    alike, unlike = specificity([8, 8, 8, 8]), specificity([0, 18, 14, 0])
    assert alike.value == unlike.value == pytest.approx(0.6)
    assert alike.interval == pytest.approx(wilson_interval(0.6, 40))
    assert unlike.low < 0.1 and unlike.high == 1


def test_no_subject_is_on_both_sides(rng):
    subjects = EVERYONE // 2
    cohort = cohort_of(subjects % 2, subjects, batches=rng.integers(14, size=60))
    for splits in (by_unit(cohort, 2, rng), by_batch(cohort)):
        assert len(splits) == 10
        assert all(not set(subjects[s.training]) & set(subjects[s.held_out]) for s in splits)
        assert sorted(row for s in splits if not s.repeat for row in s.held_out) == [*EVERYONE]


@pytest.mark.parametrize("batches", [PLATES, PLATES * 0], ids=["the groups", "one batch"])
def test_no_batch_is_held_out_where_the_rest_cannot_train(batches):
    assert by_batch(cohort_of(PLATES, EVERYONE, batches)) == []


def scored(rng, source, n, gap, shift=0):
    labels, blocks = np.arange(n) % 2, np.arange(n) // (n // 2) * (source == "new_batch")
    chance = expit(rng.normal(gap * (labels - 0.5) + shift * (2 * blocks - 1)))
    scores = np.column_stack([1 - chance, chance])
    return assess(held_out(labels, scores.argmax(axis=1), source, blocks, scores), 0)


@pytest.mark.parametrize(
    ("source", "n", "gap", "shift", "lost", "carry_over"),
    [
        ("new_batch", 200, 2, 0, False, "holds"),
        ("new_batch", 200, 2, 3, False, "cut_off_moves"),
        ("new_batch", 200, 0, 0, True, "not_shown"),
        ("test", 100, 0, 0, True, "not_shown"),
        ("test", 100, 2, 3, False, "cut_off_moves"),
    ],
)
def test_a_moved_cut_off_is_told_from_lost_markers(rng, source, n, gap, shift, lost, carry_over):
    held = scored(rng, source, n, gap, shift)
    found = Accuracy(scored(rng, "cross_validation", 200, 2), **{source: held})
    assert (found.headline, found.lost_in(held), found.carry_over) == (held, lost, carry_over)


@pytest.mark.parametrize(
    ("plates", "fails"), [([0], True), ([0, 1, 2, 3], False), ([0, 1, 2], False), ([], False)]
)
def test_a_difference_on_one_plate_of_four_does_not_carry(rng, plates, fails):
    labels, batches = np.arange(120) % 2, np.arange(120) // 30

    def draw():
        values = rng.normal(size=(120, 60))
        values[:, :10] += 2 * (labels * np.isin(batches, plates))[:, None]
        table = grouped(values, labels, None, allowing(list(map(str, batches))))
        return batch_agreement(table, batches, rng).fails

    assert np.mean([draw() == fails for _ in range(10)]) >= 0.8


def test_age_and_sex_alone(rng):
    def alone(**columns):
        design = allowing(covariates=pd.DataFrame(columns))
        return covariates_alone(grouped(rng.random((60, 2)), PLATES, EVERYONE, design), rng)

    assert alone() is None
    assert alone(sex=np.array([*"FM"])[MOSTLY]).balanced_accuracy == pytest.approx(0.8)
    age = np.where(EVERYONE % 10, rng.normal(40 + 30 * PLATES, 3), np.nan)
    assert alone(age=age).balanced_accuracy == pytest.approx(0.95, abs=0.04)
