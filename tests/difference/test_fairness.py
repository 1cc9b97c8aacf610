import numpy as np
import pytest

from reportgen.difference.equal_counts import fair_count, with_equal_replicates
from reportgen.difference.fairness import (
    fairness_findings,
    make_fair,
)
from reportgen.difference.labelled import with_equal_samples
from reportgen.difference.twins import find_twins, twins_by_likeness, twins_by_name
from reportgen.stats.permutation import find_difference
from tests.designs import allowing, grouped
from tests.tables import feature_table, noise


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def spotted(rng, subjects, times):
    """Return each subject's values so many times, with a third of the spread between subjects."""
    values = noise(rng, subjects).repeat(times, axis=0)
    return values * rng.lognormal(0, 0.1, values.shape)


def labelled(table):
    return grouped(table.values, table.labels("ab"), table.subjects)


def names(twins):
    return sorted(sorted(sample.name for sample in own) for own in twins)


@pytest.mark.parametrize(
    ("first", "second", "most"),
    [
        ([1] * 10, [3] * 10, 1),
        ([2] * 9 + [1], [4] * 10, 2),
        ([2] * 10, [2] * 9 + [1], None),
        ([1, 3] * 5, [3, 1] * 5, None),
        ([3] * 300, [3] * 200 + [2] * 100, 2),
    ],
)
def test_counts_are_limited_only_where_they_follow_the_groups(first, second, most):
    assert fair_count(first + second, "a" * len(first) + "b" * len(second)) == most


def test_a_group_spotted_more_often_keeps_the_same_noise(rng):
    spectra = [noise(rng, n) for n in [1] * 20 + [3] * 20 + [3]]
    table = feature_table(spectra, [*"a" * 20, *"b" * 20, None], set=["train"] * 40 + ["test"])
    equal, most = with_equal_replicates(table)
    assert most == 1
    assert table.values[20:40].std() / table.values[:20].std() == pytest.approx(3**-0.5, abs=0.05)
    np.testing.assert_array_equal(equal.values[:40], [own[0] for own in spectra[:40]])
    np.testing.assert_array_equal(equal.values[40], table.values[40])


def test_a_group_with_more_samples_per_subject_keeps_the_same_noise(rng):
    subjects = [f"P{i}" for i in [*range(20), *np.repeat(range(20, 40), 3)]]
    table = feature_table(noise(rng, 80), "a" * 20 + "b" * 60, subject=subjects)
    values = with_equal_samples(labelled(table)).values
    means = values[20:].reshape(20, 3, -1).mean(axis=1)
    assert means.std() / values[:20].std() == pytest.approx(1, abs=0.1)


@pytest.mark.parametrize("times", [2, 3, 5])
def test_undeclared_replicates_are_found_by_their_likeness(rng, times):
    table = feature_table(spotted(rng, 12, times), np.repeat([*"ab"], 6 * times))
    assert names(twins_by_likeness(table)) == np.reshape(table.names, (12, times)).tolist()


def test_replicates_in_one_group_only_are_found(rng):
    table = feature_table([*noise(rng, 20), *spotted(rng, 10, 2)], "a" * 20 + "b" * 20)
    assert all(
        own in names(find_twins(table)) for own in np.reshape(table.names[20:], (10, 2)).tolist()
    )


@pytest.mark.parametrize(("groups", "size"), [(2, 6), (2, 30), (2, 250), (6, 4), (20, 5)])
def test_independent_samples_are_no_twins_however_unlike_their_groups(rng, groups, size):
    values = noise(rng, groups * size) * noise(rng, groups).repeat(size, axis=0) ** 3
    assert find_twins(feature_table(values, np.arange(groups).repeat(size).astype(str))) == []


def test_names_tell_replicates_unless_they_number_a_whole_group(rng):
    spots = [f"P{i}_rep{k}" for i in range(4) for k in (1, 2)]
    found = twins_by_name(feature_table(noise(rng, 8), "aaaabbbb", name=spots))
    assert names(found) == np.reshape(spots, (4, 2)).tolist()
    mice = [f"{group}_rep{k}" for group in ("WT", "KO") for k in range(1, 5)]
    assert twins_by_name(feature_table(noise(rng, 8), "aaaabbbb", name=mice)) == []


def test_twins_share_a_subject_and_then_make_no_difference(rng):
    table = feature_table(spotted(rng, 30, 3), "a" * 45 + "b" * 45)
    fair = make_fair({"": table}, subjects_named=False)
    assert fair.tables[""].subjects_by_group("ab") == {"a": 15, "b": 15}
    assert find_difference([labelled(table)], rng).p < 0.001
    assert not find_difference([labelled(fair.tables[""])], rng).differ
    assert make_fair({"": table}, subjects_named=True).twins == []


def test_test_samples_that_repeat_training_samples_are_a_serious_finding(rng):
    values = spotted(rng, 12, 2)
    table = feature_table(
        [*values[::2], *values[1::2]], [*"ab" * 6, *[None] * 12], set=["train"] * 12 + ["test"] * 12
    )
    (found,) = fairness_findings(make_fair({"": table}, False), "", ())
    assert (found.code, found.serious, len(found.files)) == ("test_repeats_training", True, 24)


def test_missing_ages_are_counted_and_drop_nobody(rng):
    ages = [np.nan, np.nan, *range(40, 58)]
    table = feature_table(noise(rng, 20), "ab" * 10, {"age": ages})
    (found,) = fairness_findings(make_fair({"": table}, False), "", ["age"])
    assert "age for 2" in found.message
    assert (
        find_difference(
            [
                grouped(
                    table.values, table.labels("ab"), None, allowing(covariates=table.covariates)
                )
            ],
            rng,
        ).subjects
        == 20
    )
