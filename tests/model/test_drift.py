import numpy as np
import pytest

from reportgen.model.drift import measure_drift
from reportgen.model.novelty import NoveltyCheck
from tests.tables import noise

LABELS = np.repeat([0, 1], 20)


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def samples(rng, labels):
    values = noise(rng, len(labels), 100)
    values[:, :10] *= 1 + 2 * np.array(labels)[:, None]
    return values


@pytest.fixture
def novelty(rng):
    return NoveltyCheck.fit(samples(rng, LABELS), LABELS, np.arange(40))


@pytest.mark.parametrize("labels", [[0, 1] * 10, [1] * 20, [0] * 3])
def test_another_mix_of_the_groups_is_no_drift(rng, novelty, labels):
    drift = measure_drift(novelty, samples(rng, labels), [None] * len(labels))
    assert not drift.drifted and drift.distance == pytest.approx(1, abs=0.1)


def test_a_shift_that_a_batch_shares_is_drift_though_no_sample_is_far(rng, novelty):
    plate = rng.lognormal(0, 0.2, 100)
    drift = measure_drift(novelty, samples(rng, [0, 1] * 10) * plate, [None] * 20)
    assert drift.drifted and drift.distance < 1.3
    assert drift.shift_sd == pytest.approx(0.2 / 0.3, abs=0.2)


def test_the_batch_that_drifted_is_named(rng, novelty):
    values = samples(rng, [0, 1] * 15)
    values[24:] *= rng.lognormal(0, 0.5, 100)
    drift = measure_drift(novelty, values, ["May"] * 24 + ["June"] * 6)
    assert drift.drifted and drift.sentence().startswith("The new spectra of June have drifted")


def test_two_samples_are_too_few_to_tell(rng, novelty):
    assert measure_drift(novelty, samples(rng, [0, 1]), [None, None]) is None
