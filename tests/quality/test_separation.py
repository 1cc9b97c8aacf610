import numpy as np
import pytest

from reportgen.quality.separation import in_batches, in_time


def labels_of(letters):
    groups = sorted(set(letters))
    return np.array([groups.index(letter) for letter in letters]), groups


def by_time(order, seconds=None, seed=0):
    seconds = np.arange(len(order), dtype=float) if seconds is None else seconds
    return in_time(seconds, *labels_of(order), np.random.default_rng(seed))


def by_batch(plates, seed=0):
    batches = [f"plate {i}" for i, plate in enumerate(plates) for _ in plate]
    return in_batches(batches, *labels_of("".join(plates)), np.random.default_rng(seed))


@pytest.mark.parametrize(
    "order",
    [
        "a" * 10 + "b" * 10,
        "a" * 30 + "b" * 7,
        "a" * 30 + "bbbabbbb",
        "a" * 6 + "b" * 10 + "a" * 6,
        "b" + "a" * 120 + "b" * 24,
    ],
)
def test_groups_with_their_own_stretch_of_time_are_apart(order):
    assert by_time(order).apart


@pytest.mark.parametrize("order", ["ab" * 10, "aaaaabbbbb" * 4, "aaabaabab" + "babbabbba"])
def test_interleaved_groups_are_not(order):
    assert not by_time(order).apart


def test_order_within_one_time_stamp_counts_for_nothing():
    days = np.repeat([0.0, 86400.0], [12, 12])
    assert not by_time("aaaaaabbbbbb" + "bbbbbbaaaaaa", days).apart


def test_random_run_orders_are_seldom_apart():
    rng = np.random.default_rng(0)
    assert sum(by_time(rng.permutation(list("ab" * 10)).tolist()).apart for _ in range(200)) <= 2


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize("plates", [["aaaaa", "bbbbb"], ["aa"] * 3 + ["bb"] * 3])
def test_plates_of_one_group_each_are_apart_whatever_the_seed(plates, seed):
    found = by_batch(plates, seed)
    assert found.apart and found.strength == pytest.approx(1)


def test_the_one_group_on_its_own_plate_is_named():
    found = by_batch(["aabbcc"] * 4 + ["dddddddd"])
    assert (found.apart, found.group) == (True, "d")


@pytest.mark.parametrize("plates", [list("ab" * 8), ["aaaaaabb", "aabbbbbb"]])
def test_a_batch_for_each_sample_or_uneven_plates_are_not_apart(plates):
    assert not by_batch(plates).apart
