from pathlib import Path

import numpy as np
import pytest
from scipy.ndimage import median_filter

from reportgen import load_model, read_spectra
from reportgen.readers import read_file, with_dropped_zeros
from reportgen.spectra.spectrum import Spectrum
from tests.readers.spectrum_files import lines, write

GRIDS = {
    "time of flight": np.linspace(40, 100, 6000) ** 2,
    "even": np.linspace(2000, 9001, 6000),
    "logarithmic": np.geomspace(2000, 9000, 6000),
}
MZ = GRIDS["time of flight"]
NOISE = np.random.default_rng(0).normal(size=6000)
PEAKS = sum(900 * np.exp(-(((np.arange(6000) - at) / 8) ** 2)) for at in range(200, 6000, 400))


def for_analysis(tmp_path, mz, intensity, pattern="{0},{1}"):
    return read_file(
        write(tmp_path / "a.csv", lines(pattern, mz, intensity)), [None], "a.csv"
    ).spectra[0]


@pytest.mark.parametrize("grid", GRIDS)
@pytest.mark.parametrize("noise", [0, 2])
def test_dropped_zeros_come_back_as_zeros(tmp_path, grid, noise):
    mz, whole = GRIDS[grid], np.round(np.maximum(PEAKS + noise * NOISE, 0))
    kept = np.flatnonzero(whole)
    spectrum = for_analysis(tmp_path, mz[kept], whole[kept])
    inner = slice(kept[0], kept[-1] + 1)
    assert np.interp(mz, spectrum.mz, spectrum.intensity)[inner] == pytest.approx(
        whole[inner], abs=1
    )
    assert spectrum.repairs[0].endswith("dropped zero points restored")
    assert len(read_spectra(tmp_path / "a.csv")[0].mz) == len(kept)


@pytest.mark.parametrize("pattern", ["{0:.0f},{1}", "{0:.1f},{1}", "{0:.5g},{1}"])
def test_rounded_mz_is_no_gap(tmp_path, pattern):
    mz = np.linspace(95, 103, 6000) ** 2 if "0f" not in pattern else MZ
    spectrum = for_analysis(tmp_path, mz, PEAKS + NOISE, pattern)
    assert (spectrum.intensity != 0).all()


def test_a_grid_that_changes_its_spacing_is_no_gap(tmp_path):
    mz = 2000.01 + np.cumsum(np.repeat([0.5, 2], 3000))
    assert for_analysis(tmp_path, mz, PEAKS + NOISE).mz == pytest.approx(mz)


def test_a_few_lost_lines_on_a_background_are_bridged_not_zeroed(tmp_path):
    kept = np.r_[:1100, 1110:6000]
    spectrum = for_analysis(tmp_path, MZ[kept], (3000 + PEAKS + NOISE)[kept])
    assert spectrum.intensity.min() > 2990
    assert spectrum.repairs == ("no points from m/z 2600.2 to 2611.4, bridged by a straight line",)


def test_many_lost_lines_are_refused(tmp_path):
    kept = np.r_[:1100, 2100:6000]
    problem = for_analysis(tmp_path, MZ[kept], (3000 + PEAKS + NOISE)[kept])
    assert "a.csv: has no points from m/z 2600.2 to 3721.4" in str(problem)


def test_each_gap_is_judged_and_not_only_the_one_of_most_points(tmp_path):
    mz = GRIDS["even"]
    kept = np.r_[:30, 75:5700, 5760:6000]
    problem = for_analysis(tmp_path, mz[kept], (3000 + PEAKS + NOISE)[kept])
    assert "has no points from m/z 2033.8 to 2087.5" in str(problem)


def test_lines_lost_from_a_peak_are_not_zeros_even_where_zeros_were_dropped(tmp_path):
    whole = np.round(PEAKS + 800 * np.exp(-(((np.arange(6000) - 3200) / 60) ** 2)))
    kept = np.setdiff1d(np.flatnonzero(whole), np.r_[3195:3205])
    spectrum = for_analysis(tmp_path, MZ[kept], whole[kept])
    assert np.interp(MZ[3200], spectrum.mz, spectrum.intensity) == pytest.approx(800, rel=0.02)
    assert "dropped zero points restored" in spectrum.repairs[0]
    assert spectrum.repairs[1] == "no points from m/z 5176.1 to 5192.0, bridged by a straight line"
    again = with_dropped_zeros(spectrum)
    assert (again.mz.tolist(), again.repairs) == (spectrum.mz.tolist(), spectrum.repairs)


@pytest.mark.parametrize(("background", "threshold"), [(100, 170), (100, 102), (0, 60)])
def test_points_above_a_threshold_are_no_dropped_zeros(tmp_path, background, threshold):
    heights = np.repeat(np.random.default_rng(1).uniform(0.3, 1, 15), 400)
    whole = np.round(background + heights * PEAKS + 2 * NOISE, 2)
    problem = for_analysis(tmp_path, MZ[whole > threshold], whole[whole > threshold])
    assert "a.csv: holds only the points above a threshold" in str(problem)


@pytest.mark.parametrize("peaks", [1, 2, 3, 12, 60, 400, 3000])
@pytest.mark.parametrize("pattern", ["{0:.2f},{1}", "{0},{1},0,{1},0"])
def test_peaks_that_fall_anywhere_are_a_list_and_get_no_zeros(tmp_path, peaks, pattern):
    mz = np.sort(np.random.default_rng(peaks).choice(np.arange(2000.25, 20_000), peaks, False))
    spectrum = for_analysis(tmp_path, mz, 9 + NOISE[:peaks], pattern)
    assert (spectrum.kind, spectrum.mz.tolist()) == ("peak_list", mz.tolist())
    assert spectrum.intensity == pytest.approx(9 + NOISE[:peaks])


def test_a_list_with_its_isotopes_is_no_profile_with_gaps(tmp_path):
    molecules = np.sort(np.random.default_rng(0).choice(np.arange(900.4, 4000, 7), 150, False))
    mz = (molecules[:, None] + 1.003 * np.arange(4)).ravel()
    assert for_analysis(tmp_path, mz, 9 + NOISE[:600]).kind == "peak_list"


def test_a_model_calls_a_file_without_its_zeros_as_it_calls_the_whole_one(tmp_path):
    stored = Path(__file__).parents[1] / "stored/format_1"
    model = load_model(stored / "reports/001/model.json")
    (raw,) = read_spectra(stored / "spectra/S013.txt.gz")
    whole = np.round(np.maximum(raw.intensity - median_filter(raw.intensity, 101), 0))
    whole[[0, -1]] = 1
    for_predict = for_analysis(tmp_path, raw.mz[whole > 0], whole[whole > 0])
    calls = [model.call(s) for s in (read_spectra(tmp_path / "a.csv")[0], for_predict)]
    assert calls[0] == calls[1]
    assert calls[0].distance == pytest.approx(
        model.call(Spectrum(raw.mz, whole)).distance, rel=0.01
    )
