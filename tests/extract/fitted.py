"""Fitting an extractor on spectra in memory, and spectra whose truth is known."""

from math import exp, factorial
from pathlib import Path

import numpy as np

from reportgen.extract.extraction import extract_condition
from reportgen.extract.reading import Reading, axis_hash, content_hash
from reportgen.extract.spool import Held
from reportgen.spectra.spectrum import Spectrum
from reportgen.study.settings import Settings
from reportgen.study.study import Row
from reportgen.work import Work

KINDS = ("profile", "peak_list", "peak_table")
PEAKS_MZ = np.geomspace(2200, 9200, 16).round()
HEIGHTS = np.tile([300.0, 900, 500, 1500], 4)
GRID = np.linspace(np.sqrt(2000), np.sqrt(10_000), 5000) ** 2


def fitted(spectra, library=None, **settings):
    """Return the extraction of these training spectra, a sample each, in their order."""
    readings = []
    for i, spectrum in enumerate(spectra):
        name = f"S{i:03d}"
        row = Row(i + 2, name, Path(name), name, name, "train", sample_name=name, name=name)
        ends = spectrum.mz[[0, -1]] if len(spectrum.mz) else (np.nan, np.nan)
        hashes = axis_hash(spectrum), content_hash(spectrum)
        flat, kind, polarity = not len(spectrum.mz), spectrum.kind, spectrum.polarity
        readings.append(Reading(row, Held(spectrum), *ends, flat, *hashes, (), kind, polarity))
    return extract_condition("", readings, Settings.model_validate(settings), library, Work(1))


def measured(kind, rng, heights, mz=PEAKS_MZ, grid=GRID, resolution=500, error_ppm=300):
    """Measure peaks with a gain and a mass error of their own; one of height 0 is not there."""
    order = np.argsort(mz)
    mz, heights = mz[order], heights[order] * rng.lognormal(0, 0.3)
    if kind == "peak_table":
        return Spectrum(mz, heights, kind=kind)
    mz = mz * (1 + 1e-6 * rng.normal(0, error_ppm)) * rng.normal(1, 0.02 / resolution, len(mz))
    if kind == "peak_list":
        return Spectrum(mz[heights > 10], heights[heights > 10], kind=kind)
    signal = 50 + rng.normal(0, 2, len(grid))
    for centre, height in zip(mz, heights, strict=True):
        sd = centre / resolution / 2.355
        near = slice(*np.searchsorted(grid, [centre - 6 * sd, centre + 6 * sd]))
        signal[near] += height * np.exp(-0.5 * ((grid[near] - centre) / sd) ** 2)
    return Spectrum(grid, signal)


def two_groups(kind, fold=1.0, n=6, spread=0.05):
    """Return n controls and n cases, in which the peaks are `fold` times as tall."""
    rng = np.random.default_rng(0)
    return [
        measured(kind, rng, HEIGHTS * own * rng.lognormal(0, spread, len(HEIGHTS)))
        for own in [1.0] * n + [fold] * n
    ]


def envelopes(mz, amounts):
    """Return the m/z and heights of the isotope peaks of peptides."""
    peaks = [
        (m + k * 1.00335, amount * exp(-m / 1800) * (m / 1800) ** k / factorial(k))
        for m, amount in zip(mz, amounts, strict=True)
        for k in range(7)
    ]
    return np.array(peaks).T


def folds(extraction):
    """Return each feature's mean in the second half of the samples over that in the first."""
    first, second = np.split(extraction.table.values, 2)
    return second.mean(axis=0) / first.mean(axis=0)
