"""The width of the peaks, measured on the spectra themselves."""

from collections.abc import Iterable

import numpy as np

from reportgen.arrays import Floats
from reportgen.extract.mass_range import trim
from reportgen.extract.pooling import local_maxima
from reportgen.extract.profiles.areas import Areas
from reportgen.extract.profiles.background import (
    background_grid,
    estimate_background,
    estimate_noise,
)
from reportgen.spectra.spectrum import Spectrum
from reportgen.spectra.windows import MIN_PPM, Window

TYPICAL_WIDTH = Window.parse("2000 ppm")
"""Of a linear time-of-flight instrument."""
MIN_SNR = 10
MIN_SHARE_OF_TALLEST = 0.02
"""Without this, spikes of count noise pass for very narrow peaks."""
MOST_PEAKS = 400
BANDS = 3


def _half_height_mz(mz: Floats, flank: Floats) -> float:
    """Follow a flank outward from its top; NaN where a taller peak comes before half height."""
    half = flank[0] / 2
    end = int(np.argmax((flank < half) | (flank > flank[0])))
    if flank[end] >= half:
        return np.nan
    return float(np.interp(half, flank[[end, end - 1]], mz[[end, end - 1]]))


def measure_widths(
    spectrum: Spectrum, low_mz: float, high_mz: float, background: Window, noise: Window
) -> Floats:
    """Return a row of m/z and full width at half maximum in ppm for each strong peak."""
    kept = trim(spectrum.mz, low_mz, high_mz)
    mz, raw = spectrum.mz[kept], spectrum.intensity[kept]
    grid = background_grid(background, low_mz, high_mz)
    y = raw - np.interp(mz, grid, estimate_background(Areas(mz, raw), grid, TYPICAL_WIDTH))
    level = estimate_noise(mz, y, noise)
    floor = np.maximum(MIN_SNR * np.interp(mz, level.mz, level.sd), MIN_SHARE_OF_TALLEST * y.max())
    tops = local_maxima(y, 2, floor)
    rows = []
    for top in tops[np.argsort(-y[tops], kind="stable")[:MOST_PEAKS]]:
        reach = trim(mz, mz[top] / 1.03, mz[top] * 1.03)
        right, left = slice(top, reach.stop), slice(top, max(reach.start - 1, 0), -1)
        width_da = _half_height_mz(mz[right], y[right]) - _half_height_mz(mz[left], y[left])
        if np.isfinite(width_da):
            rows.append((mz[top], width_da / mz[top] * 1e6))
    return np.array(rows).reshape(-1, 2)


def fit_peak_width(measured: Iterable[Floats], low_mz: float, high_mz: float) -> Window | None:
    """Return the median width in up to three m/z bands, or None without any strong peak."""
    mz, ppm = np.concatenate([np.empty((0, 2)), *measured]).T
    if not len(mz):
        return None
    band = np.digitize(mz, np.geomspace(low_mz, high_mz, BANDS + 1)[1:-1])
    bands = [band == b for b in range(BANDS) if (band == b).sum() >= 10] or [band >= 0]
    knots = {
        round(float(np.median(mz[b]))): max(float(f"{np.median(ppm[b]):.3g}"), MIN_PPM)
        for b in bands
    }
    return Window.parse(str(Window(tuple(knots), tuple(knots.values()))))
