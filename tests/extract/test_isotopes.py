import numpy as np
import pytest
from numpy.testing import assert_allclose

from tests.extract.fitted import envelopes, fitted, folds, measured

REFLECTOR = np.linspace(np.sqrt(850), np.sqrt(3300), 60_000) ** 2
SPARSE = np.geomspace(900, 3200, 14).round(2)


def reflector_study(kind, mz, fold, n=4, **instrument):
    rng = np.random.default_rng(0)
    usual = rng.uniform(1500, 6000, len(mz))
    instrument = {"grid": REFLECTOR, "resolution": 12_000, "error_ppm": 60} | instrument
    spectra = []
    for own in [1.0] * n + [fold] * n:
        peaks_mz, heights = envelopes(mz, usual * own * rng.lognormal(0, 0.05, len(mz)))
        spectra.append(measured(kind, rng, heights, peaks_mz, **instrument))
    return fitted(spectra)


@pytest.mark.parametrize("kind", ["profile", "peak_list"])
@pytest.mark.parametrize(
    ("mz", "instrument"),
    [
        (SPARSE, {}),
        (SPARSE, {"error_ppm": 500}),
        (SPARSE, {"resolution": 5000}),
        (np.sort([*SPARSE, SPARSE[5] + 2.5]), {}),
        (np.arange(900, 3200, 11.37), {}),
    ],
    ids=["usual", "off by a dalton", "barely resolved", "interleaved", "dense"],
)
def test_reflector_spectra_align_and_one_molecule_is_one_feature(kind, mz, instrument):
    fold = np.where(np.arange(len(mz)) == 5, 3.0, 1.0)
    found = reflector_study(kind, mz, fold, **instrument)
    assert not any(r.measurement.not_aligned for r in found.table.replicates)
    assert found.fit.parameters["references"] >= 10 and found.fit.parameters["isotopes"]
    assert_allclose(found.table.features.mz, mz, rtol=5e-6 + instrument.get("error_ppm", 60) * 1e-6)
    assert_allclose(folds(found), fold, rtol=0.15)


def test_a_peptide_two_daltons_above_another_is_no_isotope_of_it():
    mz = np.sort([*SPARSE, SPARSE[2] + 2.0067])
    assert_allclose(reflector_study("profile", mz, 1.0).table.features.mz, mz, rtol=1e-4)


def test_lists_without_isotopes_keep_two_peaks_that_are_a_dalton_apart():
    rng, mz = np.random.default_rng(0), np.sort([*SPARSE, SPARSE[7] + 1.0034])
    heights = np.linspace(900, 300, len(mz))
    lists = [measured("peak_list", rng, heights, mz, resolution=12_000) for _ in range(8)]
    assert len(fitted(lists).table.features) == len(mz)
