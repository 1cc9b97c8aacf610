import numpy as np
import pytest
from numpy.testing import assert_allclose

from reportgen.errors import InputError
from reportgen.extract.alignment import Shift
from reportgen.extract.profiles.cliques import define_clique_features, estimate_tolerance
from reportgen.extract.profiles.definition import define_integral_features
from reportgen.extract.profiles.extractor import feature_values
from reportgen.markers.relatives import note_relatives, overlapping_runs
from reportgen.model.requirements import panel_columns
from reportgen.spectra.features import Features
from reportgen.spectra.spectrum import PeakList
from reportgen.spectra.windows import Window

WIDTH = Window.parse("1000 ppm")


def windows(mz, width_da, method="integral"):
    return Features(method, np.array(mz, float), np.full(len(mz), float(width_da)))


def define(lists, samples, snr=3.0):
    peaks = [PeakList(mz, np.ones(len(mz)), np.full(len(mz), snr)) for mz in lists]
    return define_integral_features(peaks, samples, WIDTH)


def test_a_clear_peak_of_three_samples_is_a_feature_and_one_of_two_is_not():
    lists = [np.array([2000.0, 5000])] * 3 + [np.array([2000.0, 8000])] * 2
    lists += [np.array([2000.0])] * 40
    assert_allclose(define(lists, np.arange(45), snr=6).mz, [2000, 5000])


def test_a_feature_needs_five_samples_and_is_widened_by_misalignment():
    lists = [np.array([2000.0, 5000 + d]) for d in (-1, -0.5, 0, 0.5, 1)] + [np.array([2000.0])] * 7
    lists[-4:] = [np.array([2000.0, 8000])] * 4
    features = define(lists, np.arange(12))
    assert_allclose(features.mz, [2000, 5000])
    assert_allclose(features.width_da, [2, 5 + 2 * 1.4826 * 0.5])


def test_replicates_of_one_sample_count_once():
    lists = [np.array([2000.0, 5000])] * 6 + [np.array([2000.0])] * 10
    features = define(lists, np.array([0] * 6 + [*range(1, 11)]))
    assert_allclose(features.mz, [2000])


def test_maximal_cliques():
    lists = [np.array([mz]) for mz in (1000.0, 1001, 1003, 1006, 1020)]
    assert_allclose(define_clique_features(lists, 0.002).mz, [1001.497, 1004.497, 1020], atol=5e-4)


def test_a_clique_in_under_a_tenth_of_the_spectra_is_dropped():
    lists = [np.array([1000.0])] * 17 + [np.array([2000.0])] * 2 + [np.array([3000.0])]
    assert_allclose(define_clique_features(lists, 0.002).mz, [1000, 2000])


@pytest.mark.parametrize("scatter", [1e-4, 8e-4])
def test_tolerance_follows_the_scatter_between_replicates(scatter):
    rng = np.random.default_rng(0)
    true_mz = np.geomspace(2000, 10_000, 40)
    sets = [[true_mz * rng.normal(1, scatter, 40) for _ in range(2)] for _ in range(20)]
    assert estimate_tolerance(sets) == pytest.approx(1.96 * np.sqrt(2) * scatter, rel=0.1)
    assert estimate_tolerance([[true_mz]]) is None


def test_values_are_integrals_or_maxima_in_the_shifted_window():
    mz, intensity = np.arange(995.0, 1006), np.array([0.0, 0, 0, 0, 1, 2, 5, 3, 0, 0, 9])
    assert_allclose(feature_values(windows([1000], 2), mz, intensity, Shift()), [5])
    assert_allclose(
        feature_values(windows([1000], 2), mz, intensity, Shift((1000.0,))), [7.5], atol=0.01
    )
    assert_allclose(
        feature_values(windows([1000, 1002], 2, "clique"), mz, intensity, Shift()), [5, 5]
    )
    assert_allclose(feature_values(windows([1001.7], 0.2, "clique"), mz, intensity, Shift()), [3])


def test_ids_tell_close_features_apart():
    assert windows([1000.11, 1000.14], 1).ids == ("mz1000.11", "mz1000.14")


def test_a_named_mz_must_match_a_feature():
    assert panel_columns(windows([2000, 3000, 4000], 6), [4002, 2000]).tolist() == [0, 2]
    with pytest.raises(InputError, match=r"m/z 3050; the nearest is at 3000\.0"):
        panel_columns(windows([2000, 3000, 4000], 6), [3050])


def test_relatives_need_both_the_mass_and_the_correlation():
    rng = np.random.default_rng(0)
    parent = rng.uniform(50, 100, 30)
    values = np.column_stack(
        [parent / 4, parent, parent / 3, parent / 5, rng.uniform(5, 10, 30), parent / 2]
    )
    features = windows([3000.5, 6000, 6008, 6022, 6038, 7000], 8)
    assert note_relatives(features, values, np.arange(30) % 2) == [
        "2+ ion of m/z 6000.0",
        "",
        "shoulder of m/z 6000.0",
        "sodium adduct of m/z 6000.0",
        "",
        "",
    ]


def test_overlapping_features_form_runs():
    runs = overlapping_runs(windows([100, 103, 106, 120], 4), np.array([3, 0, 1, 2]))
    assert [run.tolist() for run in runs] == [[0, 1, 2], [3]]
