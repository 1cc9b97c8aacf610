"""Fitting a ProfileExtractor on training spectra, without their labels."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from reportgen.arrays import Floats
from reportgen.errors import InputError
from reportgen.extract.extractor import Fit
from reportgen.extract.profiles.alignment import MATCH_PPM, choose_references, fit_shift
from reportgen.extract.profiles.camassclass import INTENSITY_QUANTILE, detect_peaks_by_points
from reportgen.extract.profiles.clean import Cleaned, Preprocessing
from reportgen.extract.profiles.cliques import (
    PUBLISHED_TOLERANCE,
    define_clique_features,
    estimate_tolerance,
)
from reportgen.extract.profiles.extractor import (
    Prepared,
    ProfileExtractor,
    clean_or_exclude,
    cut_short,
)
from reportgen.extract.profiles.integral import define_integral_features
from reportgen.extract.profiles.pictures import ProfileDetails
from reportgen.extract.profiles.range_and_width import covers, fit_preprocessing
from reportgen.extract.reading import Reading
from reportgen.features import Features
from reportgen.findings import Finding, listing
from reportgen.measurement import Exclusion, Measurement
from reportgen.spectrum import Spectrum
from reportgen.study.settings import Settings
from reportgen.work import Work

POINTS_FOR_QUANTILE = 10_000_000
MOSTLY_ALIGNED = 0.9


@dataclass(frozen=True, eq=False)
class _PeakFinder:
    """Gives the aligned peaks that features are made of."""

    steps: Preprocessing
    median_sum: float
    floor: float | None
    """Of the caMassClass finder; None to take the peaks that cleaning found."""

    def __call__(self, reading: Reading, prepared: Prepared) -> Floats:
        cleaned, shift = prepared.cleaned, prepared.shift
        if self.floor is None:
            return shift.aligned(cleaned.peaks.mz)
        mz, signal = self.steps.signal(reading.spooled.load(), cleaned)
        signal = signal * self.steps.norm_factor(cleaned, self.median_sum)
        return shift.aligned(detect_peaks_by_points(mz, signal, self.floor, self.steps.snr).mz)


def _peak_finder(settings: Settings) -> str:
    if settings.preprocessing.peak_finder != "auto":
        return settings.preprocessing.peak_finder
    return "camassclass" if settings.features.method == "clique" else "snr"


def _clean(
    training: Sequence[Reading], steps: Preprocessing, work: Work
) -> tuple[dict[Reading, Cleaned], dict[str, Exclusion]]:
    excluded = {
        r.row.file: cut_short(r.start_mz, r.end_mz, steps.min_mz, steps.max_mz)
        for r in training
        if not covers(r, steps.min_mz, steps.max_mz)
    }
    whole = [reading for reading in training if reading.row.file not in excluded]
    tasks = ((steps, reading.spooled.load()) for reading in whole)
    cleaned = {}
    for reading, found in zip(
        whole, work.map(clean_or_exclude, tasks, "Finding peaks", len(whole)), strict=True
    ):
        if isinstance(found, Exclusion):
            excluded[reading.row.file] = found
        else:
            cleaned[reading] = found
    if not cleaned:
        reasons = [f"{file}: {why.reason}" for file, why in sorted(excluded.items())]
        raise InputError(
            f"No training spectrum is usable ({listing(reasons, 2)}). Check the spectra, and the "
            "settings under [preprocessing]."
        )
    return cleaned, excluded


def _aligned(cleaned: Cleaned, references_mz: Floats, steps: Preprocessing) -> Prepared:
    return Prepared(cleaned, fit_shift(cleaned.peaks, references_mz, steps.peak_width))


def _intensity_floor(
    cleaned: Mapping[Reading, Cleaned], steps: Preprocessing, median_sum: float
) -> float:
    """Return the caMassClass threshold; in a large study, from every so many points."""
    stride = 1 + sum(reading.spooled.points for reading in cleaned) // POINTS_FOR_QUANTILE
    intensities = [
        steps.signal(reading.spooled.load(), own)[1][::stride] * steps.norm_factor(own, median_sum)
        for reading, own in cleaned.items()
    ]
    return float(np.quantile(np.concatenate(intensities), INTENSITY_QUANTILE))


def _tolerance_of(peaks_mz: Mapping[Reading, Floats]) -> float | None:
    """Compare the peak lists of each sample; all spectra of the QC pool are one sample."""
    sets = defaultdict(list)
    for reading, mz in peaks_mz.items():
        sets["" if reading.row.set == "qc" else reading.row.sample].append(mz)
    return estimate_tolerance(sets.values())


def _pool_peaks(
    pool: Sequence[Reading], find: _PeakFinder, references_mz: Floats
) -> dict[Reading, Floats]:
    return {
        reading: find(reading, _aligned(cleaned, references_mz, find.steps))
        for reading in pool
        if isinstance(cleaned := clean_or_exclude(find.steps, reading.spooled.load()), Cleaned)
    }


def _define_features(
    peaks_mz: Mapping[Reading, Floats], steps: Preprocessing, tolerance: float | None
) -> Features:
    """With a tolerance the features are cliques; without, integrals."""
    rows, peaks = [reading.row for reading in peaks_mz], list(peaks_mz.values())
    if tolerance is None:
        samples = np.unique([row.sample for row in rows], return_inverse=True)[1]
        features = define_integral_features(peaks, samples, steps.peak_width)
    else:
        features = define_clique_features(peaks, tolerance)
    # A feature at the very edge would fall off a spectrum that reads a little high or low.
    margin = 1 + MATCH_PPM * 1e-6
    features = features.where(
        (features.low_mz > steps.min_mz * margin) & (features.high_mz < steps.max_mz / margin)
    )
    if not len(features):
        raise InputError(
            f"The training spectra have no peak in common between m/z {steps.min_mz:.0f} and "
            f"{steps.max_mz:.0f}. Check the spectra, or lower preprocessing.snr."
        )
    return features


def _measure(
    extractor: ProfileExtractor, spectrum: Spectrum, known: Prepared | None
) -> tuple[Prepared, Measurement] | Exclusion:
    prepared = known or extractor.prepare(spectrum)
    if isinstance(prepared, Exclusion):
        return prepared
    return prepared, extractor.measure_prepared(spectrum, prepared)


def fit_profiles(
    training: Sequence[Reading], others: Sequence[Reading], settings: Settings, work: Work
) -> Fit:
    findings: list[Finding] = []
    steps = fit_preprocessing(training, settings.preprocessing, findings)
    cleaned, excluded = _clean(training, steps, work)
    references = np.empty(0)
    if settings.preprocessing.align:
        references = choose_references([c.peaks for c in cleaned.values()], steps.peak_width)
    if settings.preprocessing.align and not len(references):
        message = "The spectra share too few peaks to be aligned, so each keeps its own mass scale."
        findings.append(Finding("no_alignment", message))
    prepared = {reading: _aligned(own, references, steps) for reading, own in cleaned.items()}

    median_sum = float(np.median([own.signal_sum for own in cleaned.values()]))
    find = _PeakFinder(steps, median_sum, None)
    if _peak_finder(settings) == "camassclass":
        find = replace(find, floor=_intensity_floor(cleaned, steps, median_sum))
    peaks = {reading: find(reading, own) for reading, own in prepared.items()}

    shaped_by = list(training)
    wanted = settings.features.tolerance if settings.features.method == "clique" else None
    tolerance = _tolerance_of(peaks) if wanted == "auto" else wanted
    if wanted and not tolerance:
        pool = [reading for reading in others if reading.row.set == "qc"]
        shaped_by += pool
        tolerance = _tolerance_of(_pool_peaks(pool, find, references))
    if wanted and not tolerance:
        tolerance = PUBLISHED_TOLERANCE
        message = "No replicates or QC spectra give an m/z tolerance, so 0.2\u00a0% was assumed."
        findings.append(Finding("tolerance_assumed", message))

    aligned_share = np.mean([own.shift.matches > 0 for own in prepared.values()])
    features = _define_features(peaks, steps, tolerance)
    extractor = ProfileExtractor(
        steps, median_sum, references, bool(aligned_share >= MOSTLY_ALIGNED), features
    )

    rest = [*prepared, *others]
    tasks = ((extractor, reading.spooled.load(), prepared.get(reading)) for reading in rest)
    measured: dict[str, Measurement | Exclusion] = {**excluded}
    details = ProfileDetails(steps)
    for reading, found in zip(rest, work.map(_measure, tasks, "Measuring", len(rest)), strict=True):
        if isinstance(found, Exclusion):
            measured[reading.row.file] = found
            continue
        own, measurement = found
        peaks_mz = peaks[reading] if reading in peaks else find(reading, own)
        measured[reading.row.file] = replace(measurement, peaks=len(peaks_mz))
        details.add(reading, own, peaks_mz)
    parameters = {
        "preprocessing.min_mz": steps.min_mz,
        "preprocessing.max_mz": steps.max_mz,
        "preprocessing.peak_width": str(steps.peak_width),
        "preprocessing.peak_finder": _peak_finder(settings),
        "preprocessing.align": bool(len(references)),
        "features.tolerance": tolerance,
    }
    return Fit(extractor, measured, shaped_by, parameters, findings, details)
