import numpy as np
import pytest

from reportgen.extract.profiles.pictures import outline, outline_mz


def test_a_spectrum_that_has_room_is_kept_point_for_point():
    mz, intensity = np.geomspace(1000, 2000, 8), np.array([3.0, 1, 4, 1, 5, 9, 2, 6])
    at = outline_mz(mz, 100)
    assert at == pytest.approx(mz)
    assert outline(mz, intensity, at).tolist() == intensity.tolist()


def test_a_peak_one_point_wide_keeps_its_height_and_place():
    mz, intensity = np.arange(100_003.0), np.zeros(100_003)
    intensity[31_337], intensity[-1] = 5, -2
    at = outline_mz(mz, 1000)
    kept = outline(mz, intensity, at)
    assert len(kept) == len(at) <= 1000
    assert (kept.max(), kept.min()) == (5, -2)
    assert at[kept.argmax()] == pytest.approx(31_337, abs=200)


def test_a_coarser_spectrum_is_drawn_as_the_line_through_its_points():
    at = outline_mz(np.arange(0.0, 100), 100)
    kept = outline(np.array([0.0, 50, 99]), np.array([0.0, 50, 99]), at)
    assert kept == pytest.approx(at, abs=1)
