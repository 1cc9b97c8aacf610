import numpy as np
from numpy.testing import assert_allclose

from reportgen.extract.alignment import choose_references, fit_shift, landmarks_of
from reportgen.spectra.spectrum import PeakList
from reportgen.spectra.windows import Window

WIDTH = Window.parse("1500 ppm")
REFERENCES = np.geomspace(2000, 12_000, 20)


def peaks(mz):
    return landmarks_of(PeakList(np.sort(mz), np.ones(len(mz)), np.ones(len(mz))), False)


def test_a_curved_drift_is_undone_despite_wrong_matches():
    x = np.log(REFERENCES / 5000)
    measured = REFERENCES * (1 + 1e-6 * (900 + 500 * x - 400 * x**2))
    spoiled = measured.copy()
    spoiled[[4, 11]] *= 0.998
    shift = fit_shift(peaks(spoiled), REFERENCES, WIDTH)
    assert shift.matches == 18
    assert_allclose(shift.aligned(measured), REFERENCES, rtol=1e-5)


def test_the_shift_is_held_beyond_the_outermost_matches():
    shift = fit_shift(peaks(REFERENCES * (1 + np.linspace(0, 1e-3, 20))), REFERENCES, WIDTH)
    assert_allclose(shift.ppm(np.array([100.0, 1e5])), [0, 1000], atol=0.01)


def test_three_matches_align_and_two_do_not():
    assert fit_shift(peaks(REFERENCES[:3] * 1.001), REFERENCES, WIDTH).matches == 3
    left = fit_shift(peaks(REFERENCES[:2] * 1.001), REFERENCES, WIDTH)
    assert left.matches == 0
    assert_allclose(left.aligned(REFERENCES), REFERENCES)


def test_strangers_are_rarely_aligned_by_chance():
    rng = np.random.default_rng(0)
    references = np.geomspace(2000, 12_000, 60)
    strangers = [peaks(np.exp(rng.uniform(7.6, 9.4, 100))) for _ in range(100)]
    assert sum(fit_shift(s, references, WIDTH).matches > 0 for s in strangers) <= 5


def test_two_batches_that_read_more_than_a_peak_width_apart_are_brought_together():
    lists = [peaks(REFERENCES * gain) for gain in [0.999] * 5 + [1.001] * 5]
    references = choose_references(lists, WIDTH)
    for own in lists:
        assert_allclose(fit_shift(own, references, WIDTH).aligned(own), REFERENCES, rtol=2e-5)


def test_unlike_organisms_have_no_references():
    lists = [peaks(REFERENCES * factor) for factor in (1.0, 1.02, 1.04, 1.06) for _ in range(3)]
    assert len(choose_references(lists, WIDTH)) == 0
