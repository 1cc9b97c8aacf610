import numpy as np
import pytest
from numpy.testing import assert_allclose

from reportgen.spectra.spectrum import Spectrum
from tests.extract.fitted import HEIGHTS, PEAKS_MZ, fitted, measured, two_groups

PLAIN = {"preprocessing": {"normalization": "none"}}


def peak_list(mz, heights):
    order = np.argsort(mz)
    return Spectrum(np.array(mz, float)[order], np.array(heights, float)[order], kind="peak_list")


def test_a_missing_peak_gets_half_of_its_lists_smallest_intensity():
    lists = [peak_list([1000, 2000, 3000], [10 + i, 20, 30]) for i in range(3)]
    found = fitted([*lists, peak_list([1000, 2500, 3000], [8, 6, 40])], **PLAIN)
    assert found.table.values[[0, 3]].tolist() == [[10, 20, 30], [8, 3, 40]]
    assert found.fit.parameters["missing_values"] == 1


def test_a_rare_peak_does_not_measure_the_detection_limit():
    lists = [peak_list([1000, 2000, 3000], [10 * i, 200, 300]) for i in range(1, 9)]
    lists += [peak_list([1000, 2000, 2500, 3000], [45, 200, 90, 300 + i]) for i in range(3)]
    assert fitted(lists, **PLAIN).table.values[:, 2].tolist() == [22.5] * 8 + [90] * 3


@pytest.mark.parametrize(("resolution", "scatter_ppm"), [(1000, 20), (100, 200)])
def test_the_tolerance_is_what_is_left_of_the_scatter_after_alignment(resolution, scatter_ppm):
    rng = np.random.default_rng(0)
    lists = [measured("peak_list", rng, HEIGHTS, resolution=resolution) for _ in range(40)]
    found = fitted(lists).fit.parameters
    assert found["features.tolerance"] == pytest.approx(6e-6 * scatter_ppm, rel=0.3)
    assert found["missing_values"] == 0


def test_of_weak_peaks_that_come_and_go_only_a_few_are_kept():
    rng = np.random.default_rng(0)
    weak_mz = np.geomspace(2230, 9000, 150)
    weak_mz = weak_mz[np.abs(weak_mz[:, None] - PEAKS_MZ).min(axis=1) > 10]
    mz = np.concatenate([[2150], PEAKS_MZ, weak_mz])
    lists = []
    for i in range(60):
        weak = rng.uniform(30, 50, len(weak_mz)) * (rng.random(len(weak_mz)) < 0.3)
        lists.append(
            measured("peak_list", rng, np.concatenate([[90 * (i < 5)], HEIGHTS, weak]), mz)
        )
    features = fitted(lists).table.features
    assert len(features) == 16 + 20 and features.mz[0] == pytest.approx(2150, abs=1)


def test_unlike_organisms_keep_all_but_their_weakest_peaks():
    rng = np.random.default_rng(0)
    species = [PEAKS_MZ * factor for factor in (1, 1.02, 1.04, 1.06)]
    found = fitted([measured("peak_list", rng, HEIGHTS, mz) for mz in species for _ in range(5)])
    assert_allclose(
        found.table.features.mz, np.sort(np.array(species)[:, HEIGHTS > 300].ravel()), rtol=5e-4
    )
    assert found.fit.parameters["preprocessing.normalization"] == "tic"


def test_an_empty_list_is_excluded_and_a_strange_one_gets_no_call():
    found = fitted([*two_groups("peak_list", n=3), peak_list([], [])])
    assert len(found.table) == 6 and found.fit.measured["S006"].code == "no_signal"
    assert found.fit.extractor.measure(peak_list([2500, 2600], [1, 2])).no_call


@pytest.mark.parametrize("are_two_molecules", [False, True])
def test_peaks_a_dalton_apart_are_one_if_they_never_share_a_list(are_two_molecules):
    rng, mz = np.random.default_rng(0), np.append(PEAKS_MZ, [2500, 2501.003])
    there = [(i % 3 == 0, i % 2 == 0 if are_two_molecules else i % 3 > 0) for i in range(30)]
    spectra = [
        measured(
            "peak_list",
            rng,
            np.append(HEIGHTS, np.multiply(own, 700)),
            mz,
            resolution=5000,
            error_ppm=5,
        )
        for own in there
    ]
    found = fitted(spectra)
    near = np.abs(found.table.features.mz - 2500.5) < 1
    assert found.table.features.mz[near].round().tolist() == [2500, 2501][not are_two_molecules :]
    if not are_two_molecules:
        assert np.ptp(np.log(found.table.values[:, near])) < 0.01
        assert "m/z 2501.0" in found.fit.findings[0].message
