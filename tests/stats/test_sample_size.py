import numpy as np
import pytest
from scipy import stats

from reportgen.stats.sample_size import next_study
from tests.designs import grouped

LABELS = np.arange(60) % 2


def power(subjects, effect_sd, features):
    freedom = 2 * subjects - 2
    critical = stats.t.isf(0.025 / features, freedom)
    return stats.nct.sf(critical, freedom, effect_sd * np.sqrt(subjects / 2))


def table(rng, effects_sd, labels=LABELS):
    values = rng.normal(size=(len(labels), len(effects_sd))) + np.outer(labels == 1, effects_sd)
    return grouped(values, labels, np.arange(len(labels)))


def test_with_nothing_found_it_is_the_textbook_size_for_half_a_standard_deviation():
    found = next_study(table(np.random.default_rng(0), [0.0], LABELS[:20]), differ=False)
    assert (found.subjects_per_group, found.effect_sd, found.observed_effect_sd) == (64, 0.5, None)


def test_a_standard_deviation_is_put_as_a_share_of_the_typical_peak():
    values = np.array([[9, 80, 1], [10, 100, 2], [11, 120, 3]] * 2, dtype=float)
    drawn = grouped(values, np.repeat([0, 1], 3), np.arange(6))
    assert next_study(drawn, differ=False).typical_cv == pytest.approx(0.2)


def test_a_large_study_that_found_nothing_is_not_told_to_shrink():
    found = next_study(table(np.random.default_rng(0), [0.0] * 20, np.arange(1000) % 2), False)
    assert found.subjects_per_group == pytest.approx(2000, rel=0.02)


def test_the_leader_gets_about_the_stated_power_although_it_was_flattered():
    rng, effects = np.random.default_rng(0), np.repeat([0.9, 0], [10, 90])
    powers, observed = [], []
    for drawn in (table(rng, effects) for _ in range(60)):
        leader = np.abs(stats.ttest_ind(drawn.values[::2], drawn.values[1::2]).statistic).argmax()
        found = next_study(drawn, differ=True)
        powers.append(power(found.subjects_per_group, effects[leader], 100))
        observed.append(found.observed_effect_sd or np.nan)
    assert np.nanmean(observed) > 1.2
    assert np.mean(powers) == pytest.approx(0.8, abs=0.1)


def test_of_several_groups_the_two_furthest_apart_count():
    drawn = table(np.random.default_rng(0), [2.0, 0, 0], np.arange(120) % 4)
    assert next_study(drawn, differ=True).observed_effect_sd == pytest.approx(2, abs=0.5)
