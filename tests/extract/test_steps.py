import numpy as np
import pytest
from numpy.testing import assert_allclose

from reportgen.errors import InputError
from reportgen.extract.mass_range import common_range
from reportgen.extract.profiles.areas import Areas
from reportgen.extract.profiles.background import estimate_noise, snip
from reportgen.extract.profiles.clean import Preprocessing
from reportgen.extract.profiles.cliques import detect_peaks_by_points
from reportgen.extract.profiles.peak_width import fit_peak_width, measure_widths
from reportgen.spectra.spectrum import Spectrum
from reportgen.spectra.windows import Window
from reportgen.study.settings import PreprocessingSettings
from tests.extract.fitted import fitted, two_groups

DEFAULTS = PreprocessingSettings()
BACKGROUND, NOISE = map(Window.parse, (DEFAULTS.background_window, DEFAULTS.noise_window))
PEAKS_MZ = np.array([2500.0, 4000.0, 6500.0, 9000.0])


def steps(normalization="tic"):
    return Preprocessing(
        2000, 10000, BACKGROUND, NOISE, Window.parse("2000 ppm"), True, normalization, 2
    )


def spectrum(height=0.0, points=20_000, width_ppm=2000, noise=1.0):
    mz = np.linspace(np.sqrt(2000), np.sqrt(10000), points) ** 2
    z = (mz[:, None] / PEAKS_MZ - 1) / (width_ppm * 1e-6 / 2.3548)
    peaks = height * np.exp(-0.5 * z**2).sum(axis=1)
    return Spectrum(
        mz, 300 * np.exp(-mz / 3000) + peaks + np.random.default_rng(0).normal(0, noise, points)
    )


def test_window_is_linear_between_knots_and_constant_beyond():
    assert_allclose(BACKGROUND.daltons(np.array([10_000, 32_000, 50_000])), [500, 3200, 7500])


def test_areas_are_exact_between_and_beyond_the_points():
    areas = Areas(np.array([0.0, 2, 3]), np.array([0.0, 4, 0]))
    assert_allclose(
        areas.between(np.array([0, 1, -5, 2.5]), np.array([1, 2.5, 9, 3])), [1, 4.5, 6, 0.5]
    )


def test_snip_clips_with_a_shrinking_window():
    # k = 2 takes the 9 to (1 + 2) / 2; k = 1 then takes the 3 to 1.25 and the 4 to 1.75.
    assert_allclose(snip(np.array([1.0, 3, 9, 4, 2]), 2), [1, 1.25, 1.5, 1.75, 2])


def test_noise_is_not_raised_by_dense_peaks():
    mz = np.linspace(2000, 10000, 40_000)
    peaks = 50 * (np.sin(mz / 10) > 0.98)
    noise = estimate_noise(mz, peaks + np.random.default_rng(0).normal(0, 3, len(mz)), NOISE)
    assert np.median(noise.sd) == pytest.approx(3, rel=0.15)


def test_sparse_counts_have_noise_although_their_mad_is_zero():
    counts = np.random.default_rng(0).poisson(0.1, 20_000).astype(float)
    noise = estimate_noise(np.linspace(2000, 10000, 20_000), counts, NOISE)
    assert noise.sd.min() > 0
    assert np.median(noise.sd) == pytest.approx(0.512 * np.abs(np.diff(counts, 2)).mean(), rel=0.05)


def test_planted_peaks_are_found_where_they_are_and_no_others():
    found = steps().clean(spectrum(height=20)).peaks
    assert_allclose(found.mz, PEAKS_MZ, rtol=1e-4)


@pytest.mark.parametrize("points", [1500, 5000, 40_000])
def test_noise_alone_gives_next_to_no_peak_on_any_grid(points):
    assert len(steps().clean(spectrum(points=points)).peaks) <= 1


def test_background_leaves_the_area_of_the_peaks():
    cleaned = steps().clean(spectrum(height=1000, noise=0.01))
    true_area = 1000 * (PEAKS_MZ * 2000e-6 / 2.3548).sum() * np.sqrt(2 * np.pi)
    assert cleaned.signal_area == pytest.approx(true_area, rel=0.01)


def test_normalisations():
    raw = spectrum(height=50)
    cleaned = steps().clean(raw)
    mz, signal = steps().signal(raw, cleaned)
    assert np.trapezoid(signal * steps().norm_factor(cleaned, 0), mz) == pytest.approx(100)
    assert (signal * steps("median_tic").norm_factor(cleaned, 7)).sum() == pytest.approx(7)
    assert steps("none").norm_factor(cleaned, 7) == 1


def test_a_clipped_peak_is_saturation_and_a_whole_one_is_not():
    raw = spectrum(height=1000)
    assert steps().clean(raw).saturated_points == 0
    clipped = np.minimum(raw.intensity, 700)
    assert steps().clean(Spectrum(raw.mz, clipped)).saturated_points == (clipped == 700).sum()


@pytest.mark.parametrize("width_ppm", [600, 2000, 6000])
def test_peak_width_is_measured(width_ppm):
    widths = measure_widths(spectrum(200, width_ppm=width_ppm), 2000, 10000, BACKGROUND, NOISE)
    assert_allclose(fit_peak_width([widths], 2000, 10000).knots_ppm, width_ppm, rtol=0.06)


@pytest.mark.parametrize(
    ("starts", "ends", "expected"),
    [
        ([0] * 4, [20_000] * 4, (1500, 20_000)),
        ([200] * 4, [4000] * 4, (200, 4000)),
        ([1000, 1001, 1002, 1000], [9990, 9999, 10_000, 9995], (1002, 9990)),
        ([1000, 1000, 1000, 3000], [6000, 10_000, 10_000, 10_000], (1000, 10_000)),
        ([1000, 1000, 2000, 2000], [10_000, 10_000, 20_000, 20_000], (2000, 10_000)),
        ([2000] * 5 + [2060], [10_000] * 5 + [9800], (2000, 10_000)),
    ],
    ids=[
        "matrix region",
        "small molecules",
        "calibration",
        "damaged files",
        "two methods",
        "excluded",
    ],
)
def test_common_range(starts, ends, expected):
    assert common_range(np.array(starts, float), np.array(ends, float), DEFAULTS) == expected


def test_a_range_outside_the_spectra_is_refused():
    with pytest.raises(InputError, match="min_mz"):
        common_range(np.array([1000.0]), np.array([9000.0]), PreprocessingSettings(min_mz=12_000))


def test_camassclass_wants_a_peak_that_is_wide_tall_and_clear_of_the_noise():
    intensity = np.tile([0.0, 1.0, 2.0], 200)
    intensity[95:106] += 20 - np.abs(np.arange(-5, 6)) * 3  # Mean 12.9: a peak.
    intensity[300] = 20  # Mean 2.9: within two MADs of the median.
    intensity[495:506] += 10 - np.abs(np.arange(-5, 6)) * 1.5  # Mean 6.8: a peak above floor 2.
    mz = np.arange(600.0)
    assert detect_peaks_by_points(mz, intensity, floor=2, snr=2).mz.tolist() == [100, 500]
    assert detect_peaks_by_points(mz, intensity, floor=8, snr=2).mz.tolist() == [100]


def test_a_spectrum_without_a_peak_does_not_narrow_the_range():
    sound = two_groups("profile", n=2)
    mz = sound[0].mz[:-60]
    found = fitted([*sound, Spectrum(mz, 50 + np.arange(len(mz)) % 2.0)]).fit
    assert found.measured["S004"].code == "no_signal"
    assert found.parameters["preprocessing.max_mz"] == sound[0].mz[-1]
