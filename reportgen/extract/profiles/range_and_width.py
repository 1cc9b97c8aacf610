"""Settling the range and the peak width on the training spectra."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from reportgen.arrays import Floats
from reportgen.extract.mass_range import CALIBRATION_SLACK, common_range
from reportgen.extract.pictures import evenly
from reportgen.extract.profiles.clean import MIN_POINTS, Preprocessing
from reportgen.extract.profiles.peak_width import TYPICAL_WIDTH, fit_peak_width, measure_widths
from reportgen.extract.reading import Reading
from reportgen.extract.spool import Kept
from reportgen.findings import Finding
from reportgen.spectra.windows import Window
from reportgen.study.settings import PreprocessingSettings
from reportgen.work import Work

SPECTRA_FOR_WIDTH = 24


def covers(reading: Reading, low_mz: float, high_mz: float) -> bool:
    return reading.start_mz <= low_mz and reading.end_mz >= high_mz


def _sound(training: Sequence[Reading]) -> Sequence[Reading]:
    return [reading for reading in training if not reading.is_flat] or training


def range_of(training: Sequence[Reading], settings: PreprocessingSettings) -> tuple[float, float]:
    starts, ends = np.array([(r.start_mz, r.end_mz) for r in _sound(training)]).T
    return common_range(starts, ends, settings)


def _widths(steps: Preprocessing, kept: Kept) -> Floats:
    spectrum = kept.load()
    if len(steps.trimmed(spectrum)[0]) < MIN_POINTS:
        return np.empty((0, 2))
    return measure_widths(
        spectrum, steps.min_mz, steps.max_mz, steps.background_window, steps.noise_window
    )


def fit_preprocessing(
    training: Sequence[Reading],
    settings: PreprocessingSettings,
    work: Work,
    findings: list[Finding],
) -> Preprocessing:
    sound = _sound(training)
    low, high = range_of(training, settings)
    start, end = min(r.start_mz for r in sound), max(r.end_mz for r in sound)
    widest = common_range(np.array([start]), np.array([end]), settings)
    if widest[0] * CALIBRATION_SLACK < low or widest[1] > high * CALIBRATION_SLACK:
        findings.append(
            Finding(
                "ranges_differ",
                f"The training spectra were recorded over different ranges, the widest from m/z "
                f"{widest[0]:.0f} to {widest[1]:.0f}. They were analysed on the common range, "
                f"{low:.0f} to {high:.0f}.",
            )
        )
    steps = Preprocessing(
        min_mz=low,
        max_mz=high,
        background_window=Window.parse(settings.background_window),
        noise_window=Window.parse(settings.noise_window),
        peak_width=TYPICAL_WIDTH,
        subtract_background=settings.subtract_background,
        normalization=settings.normalization,
        snr=settings.snr,
    )
    if settings.peak_width != "auto":
        return replace(steps, peak_width=Window.parse(settings.peak_width))

    chosen = evenly([reading for reading in sound if covers(reading, low, high)], SPECTRA_FOR_WIDTH)
    widths = work.map(_widths, ((steps, r.spooled) for r in chosen), "Measuring peak widths")
    if width := fit_peak_width(widths, low, high):
        return replace(steps, peak_width=width)
    message = f"No peak was strong enough to measure a width on, so {TYPICAL_WIDTH} was assumed."
    findings.append(Finding("peak_width_assumed", message, serious=True))
    return steps
