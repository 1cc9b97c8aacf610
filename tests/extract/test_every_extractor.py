"""What holds for profiles, peak lists and peak tables alike."""

import json
from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from reportgen.errors import InputError
from reportgen.model.stored import StoredModel
from tests.extract.fitted import HEIGHTS, KINDS, PEAKS_MZ, fitted, folds, measured, two_groups

pytestmark = pytest.mark.parametrize("kind", KINDS)
TALL = np.where(np.arange(16) == 7, 8.0, 1.0)


def test_one_tall_marker_moves_no_other_peak_as_it_does_under_tic(kind):
    spectra = two_groups(kind, TALL)
    by_default = fitted(spectra)
    assert_allclose(by_default.table.features.mz, PEAKS_MZ, rtol=3e-4)
    assert_allclose(folds(by_default), TALL, rtol=0.1)
    assert np.median(folds(fitted(spectra, preprocessing={"normalization": "tic"}))) < 0.7


def test_an_internal_standard_shows_that_all_other_peaks_doubled(kind):
    doubled = np.where(np.arange(16) == 3, 1.0, 2.0)
    settings = {"normalization": "standard", "standard_mz": PEAKS_MZ[3] + 1}
    found = fitted(two_groups(kind, doubled), preprocessing=settings)
    assert_allclose(folds(found), doubled, rtol=0.12)
    assert np.ptp(found.table.values[:, 3]) == 0
    without = measured(kind, np.random.default_rng(1), HEIGHTS * (doubled - 1))
    assert found.fit.extractor.measure(without).code == "no_standard"


def test_a_measurement_says_which_values_were_detected_and_which_filled_in(kind):
    extractor = fitted(two_groups(kind)).fit.extractor
    there = np.arange(16) != 5
    found = extractor.measure(measured(kind, np.random.default_rng(1), HEIGHTS * there))
    assert_array_equal(found.detected, there)
    assert_array_equal(found.filled_in, None if kind == "profile" else ~there)


def test_a_standard_that_is_not_there_is_refused(kind):
    with pytest.raises(InputError, match=r"standard_mz: .* no peak at m/z 2300.* is at 2(199|200)"):
        fitted(two_groups(kind), preprocessing={"normalization": "standard", "standard_mz": 2300})


@pytest.mark.parametrize("normalization", ["pqn", "tic", "median_tic", "none"])
def test_a_stored_extractor_measures_one_spectrum_as_the_fit_did(kind, normalization):
    spectra = two_groups(kind, np.arange(16) != 5, n=3)
    found = fitted(spectra, preprocessing={"normalization": normalization})
    stored = StoredModel.model_fields["extractor"].annotation
    (part,) = (p for p in stored.__args__ if p.stores is type(found.fit.extractor))
    text = part.model_validate(found.fit.extractor).model_dump_json()
    extractor = part.model_validate(json.loads(text)).restored()
    assert_array_equal([extractor.measure(s).values for s in spectra], found.table.values)


def test_a_spectrum_of_another_kind_is_excluded(kind):
    extractor = fitted(two_groups(kind, n=3)).fit.extractor
    for other in set(KINDS) - {kind}:
        assert extractor.measure(two_groups(other, n=1)[0]).code == "other_kind"
    if kind != "peak_table":
        spectra = [replace(s, polarity="positive") for s in two_groups(kind, n=3)]
        negative = replace(spectra[0], polarity="negative")
        assert fitted(spectra).fit.extractor.measure(negative).code == "other_polarity"


def test_the_peak_of_three_samples_in_forty_is_a_feature(kind):
    rng = np.random.default_rng(0)
    mz = np.append(PEAKS_MZ, 2300.0)
    found = fitted([measured(kind, rng, np.append(HEIGHTS, 200 * (i < 3)), mz) for i in range(40)])
    assert found.table.features.mz[1] == pytest.approx(2300, abs=1)
    assert found.table.values[:3, 1].min() > 1.2 * found.table.values[3:, 1].max()


def test_a_target_names_its_peak_and_is_measured_where_training_had_none(kind):
    rng, mz = np.random.default_rng(0), np.append(PEAKS_MZ, 2300.0)
    spectra = [measured(kind, rng, np.append(HEIGHTS, 0), mz) for _ in range(6)]
    found = fitted(spectra, features={"targets": {"present": 2200.2, "absent": 2300}})
    assert found.table.features.targets == ("present", "absent", *[""] * 15)
    values = found.fit.extractor.measure(measured(kind, rng, np.append(HEIGHTS, 600), mz)).values
    assert values[1] / values[0] == pytest.approx(2, rel=0.2)
    with pytest.raises(InputError, match=r"features\.targets: .*SAA \(m/z 11683\).*range"):
        fitted(spectra, features={"targets": {"SAA": 11683}})


def test_the_pictures_show_a_marker_where_it_is(kind):
    found = fitted(two_groups(kind, TALL))
    samples = [replace(s, group="ab"[i >= 6]) for i, s in enumerate(found.table.samples)]
    table = replace(found.table, samples=tuple(samples))
    gel, profiles = found.fit.details.gel(table, "ab"), found.fit.details.profiles(table, "ab")
    assert gel.lanes == tuple("aaaaaabbbbbb")
    assert gel.mz[gel.intensity[-1].argmax()] == pytest.approx(PEAKS_MZ[7], rel=2e-3)
    assert profiles.mz[profiles.differences["a", "b"].argmax()] == pytest.approx(PEAKS_MZ[7], abs=2)
