from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from reportgen.stats import permutation
from reportgen.stats.confounders import confounders, follows_groups, variance_shares
from reportgen.stats.pairs import compare_pairs, holm
from reportgen.stats.permutation import find_difference, simes
from reportgen.stats.regression import Regression
from tests.designs import allowing, grouped

HALVES = np.repeat([0, 1], 30)
MOSTLY = np.repeat([0, 1, 0, 1], [24, 6, 6, 24])
"""Follows HALVES in 80 % of the samples."""
PLATES = [f"plate {i}" for i in HALVES]
ORDER = np.arange(60.0)


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.fixture
def few_shuffles(monkeypatch):
    monkeypatch.setattr(permutation, "SHUFFLES", 199)
    monkeypatch.setattr(permutation, "MORE_WHEN_CLOSE", 1)


def table(rng, labels, effect=0.0, adjustment=None, subjects=None, affected=10):
    values = rng.normal(20, 1, (len(labels), 40))
    values[:, :affected] += np.reshape(effect, (-1, 1))
    subjects = np.arange(len(labels)) if subjects is None else subjects
    return grouped(values, labels, subjects, adjustment or allowing())


def test_what_never_varies_is_not_allowed_for():
    covariates = pd.DataFrame({"age": [50, np.nan, 60], "sex": ["F", None, "F"], "site": [*"aab"]})
    adjustment = allowing(["A", "A", "A"], np.array([1.0, 2, np.nan]), covariates)
    assert adjustment.names == ("run order", "age", "site")
    assert adjustment.without("run order", "site").names == ("age",)
    assert allowing().names == ()


def test_a_small_study_gets_its_exact_p(rng):
    labels = np.repeat([0, 1], 5)
    found = find_difference([table(rng, labels, 10 * labels, affected=40)], rng)
    assert (found.p, found.shuffles) == (2 / 252, 251)


@pytest.mark.parametrize(("pairs", "p"), [(5, 2 / 32), (6, 2 / 64)])
def test_pairs_are_shuffled_within_subjects(rng, pairs, p):
    labels, subjects = np.tile([0, 1], pairs), np.arange(pairs).repeat(2)
    found = find_difference([table(rng, labels, 5 * labels + 20 * subjects, None, subjects)], rng)
    assert (found.p, found.subjects, found.shuffled_within) == (p, pairs, ("subject",))


def test_a_few_unpaired_subjects_do_not_drown_the_pairs(rng):
    labels, subjects = np.tile([0, 1], 16), np.r_[np.arange(12).repeat(2), 12:20]
    level = rng.normal(0, 10, 20)[subjects]
    found = find_difference([table(rng, labels, 2 * labels + level, None, subjects)], rng)
    assert found.p < 0.01 and found.subjects == 20


def test_one_marker_among_many_features_is_seen(rng):
    assert find_difference([table(rng, HALVES, 1.8 * HALVES, affected=1)], rng).p < 0.01


def test_copies_of_a_subject_count_once(rng):
    once = table(rng, HALVES)
    thrice = once.on(np.arange(60).repeat(3))
    p = [find_difference([t], np.random.default_rng(1)).p for t in (once, thrice)]
    assert p[0] == p[1]


def test_row_order_and_names_change_nothing(rng):
    sites = pd.DataFrame({"site": rng.choice([*"abc"], 60)})
    first = table(rng, MOSTLY, 0, allowing(PLATES, ORDER, sites))
    rows = rng.permutation(60)
    adjustment = allowing([PLATES[i] for i in rows], ORDER[rows], sites.iloc[rows])
    second = grouped(first.values[rows], MOSTLY[rows], np.arange(60), adjustment)
    found = [find_difference([t], np.random.default_rng(1)) for t in (first, second)]
    assert found[0] == found[1]


AGE = 50 + 12 * MOSTLY + 8 * np.sin(ORDER * 7)
SMALL_BATCHES = 6 * HALVES + ORDER % 6
NUISANCES = {
    "batch": (3 * HALVES, allowing(PLATES)),
    "many small batches": (SMALL_BATCHES / 3, allowing([*map(str, SMALL_BATCHES)])),
    "curved drift": (4 * np.exp(-ORDER / 20), allowing(order=ORDER)),
    "a jump": (3.0 * (ORDER >= 35), allowing(order=ORDER)),
    "age": (AGE / 6, allowing(covariates=pd.DataFrame({"age": AGE}))),
    "age, a third unknown": (
        AGE / 6,
        allowing(covariates=pd.DataFrame({"age": np.where(ORDER % 3, AGE, np.nan)})),
    ),
    "sex": (3 * HALVES, allowing(covariates=pd.DataFrame({"sex": PLATES}))),
}


@pytest.mark.parametrize("nuisance", NUISANCES)
def test_what_follows_the_groups_makes_no_difference_once_allowed_for(rng, few_shuffles, nuisance):
    effect, adjustment = NUISANCES[nuisance]

    def rate(adjustment, shift=0):
        draws = (table(rng, MOSTLY, effect + shift * MOSTLY, adjustment) for _ in range(40))
        return np.mean([find_difference([draw], rng).differ for draw in draws])

    assert rate(None) > 0.7 and rate(adjustment) <= 0.15 and rate(adjustment, 3) > 0.8


def test_groups_that_are_their_batches_leave_nothing_to_test(rng):
    confounded = table(rng, HALVES, 3 * HALVES, allowing(PLATES, ORDER))
    found = find_difference([confounded], rng)
    assert not found.testable and not found.differ
    assert confounders([confounded], rng) == ("batch",)
    assert variance_shares(confounded) is None


def test_the_confounder_is_named_and_a_bystander_is_not(rng):
    covariates = pd.DataFrame({"sex": ORDER % 2})
    drawn = table(rng, MOSTLY, 3 * HALVES, allowing(PLATES, None, covariates))
    assert not follows_groups(drawn, "sex")
    assert confounders([drawn], rng) == ("batch",)
    assert confounders([replace(drawn, values=np.ones((60, 3)))], rng) == ()


def test_batches_of_one_and_a_column_of_one_group_drop_nobody(rng):
    covariates = pd.DataFrame({"age": np.where(HALVES, rng.normal(60, 8, 60), np.nan)})
    drawn = table(rng, HALVES, 2 * HALVES, allowing([*map(str, ORDER)], None, covariates))
    assert Regression(drawn).freedom == 57
    assert find_difference([drawn], rng).differ


def test_the_batch_effect_is_its_share_of_the_variance(rng):
    # A step of 2 between halves has a variance of 1, as the noise has.
    shares = variance_shares(
        table(rng, np.arange(60) % 2, 2 * HALVES, allowing(PLATES), affected=40)
    )
    assert_allclose([shares.batch, shares.groups], [0.5, 0], atol=0.05)


def test_the_choice_among_tables_is_allowed_for(rng, few_shuffles):
    found = [find_difference([table(rng, HALVES) for _ in range(8)], rng) for _ in range(20)]
    assert np.mean([test.differ for test in found]) <= 0.15
    labels = np.repeat([0, 1], 5)
    tables = [table(rng, labels, 8 * labels * (i == 3), affected=40) for i in range(12)]
    assert find_difference(tables, rng).differ


def test_corrections_by_hand():
    assert_allclose(holm(np.array([0.04, 0.01, 0.03])), [0.06, 0.03, 0.06])
    assert simes(np.array([0.04, 0.02, 0.03])) == pytest.approx(0.04)


@pytest.mark.parametrize(("n_groups", "size"), [(3, 15), (6, 5), (20, 5)])
def test_only_the_pairs_that_differ_are_said_to(rng, n_groups, size):
    labels = np.arange(n_groups).repeat(size)
    pairs = compare_pairs(table(rng, labels, 10 * (labels == 2), affected=20), 0.001, rng)
    assert len(pairs) == n_groups * (n_groups - 1) / 2
    assert all(pair.differ == (2 in pair.groups) for pair in pairs)
