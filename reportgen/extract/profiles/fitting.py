"""Fitting a ProfileExtractor on training spectra, without their labels."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from reportgen.extract.alignment import NO_ALIGNMENT, Alignment, fit_alignment
from reportgen.extract.extractor import Fit, none_usable
from reportgen.extract.isotopes import Molecules, are_resolved
from reportgen.extract.normalisation import Normalisation, fit_normalisation
from reportgen.extract.profiles.clean import Cleaned, Preprocessing
from reportgen.extract.profiles.cliques import PUBLISHED_TOLERANCE
from reportgen.extract.profiles.definition import (
    PeakFinder,
    define_windows,
    intensity_floor,
    tolerance_of,
)
from reportgen.extract.profiles.extractor import (
    Prepared,
    ProfileExtractor,
    clean_or_exclude,
    cut_short,
)
from reportgen.extract.profiles.pictures import ProfileDetails
from reportgen.extract.profiles.range_and_width import covers, fit_preprocessing, range_of
from reportgen.extract.reading import Reading, polarity_of
from reportgen.extract.spool import Kept
from reportgen.extract.targets import Targets
from reportgen.findings import Finding
from reportgen.spectra.measurement import Exclusion, Measurement
from reportgen.spectra.spectrum import PeakList
from reportgen.study.settings import PreprocessingSettings, Settings
from reportgen.work import Work


def _peak_finder(settings: Settings) -> str:
    if settings.preprocessing.peak_finder != "auto":
        return settings.preprocessing.peak_finder
    return "camassclass" if settings.features.method == "clique" else "snr"


def _find_peaks(steps: Preprocessing, kept: Kept) -> Cleaned | Exclusion:
    return clean_or_exclude(steps, kept.load())


def _clean(
    training: Sequence[Reading],
    settings: PreprocessingSettings,
    work: Work,
    findings: list[Finding],
) -> tuple[Preprocessing, dict[Reading, Cleaned], dict[Reading, Exclusion]]:
    own_findings: list[Finding] = []
    steps = fit_preprocessing(training, settings, work, own_findings)
    low, high = steps.min_mz, steps.max_mz
    whole = [reading for reading in training if covers(reading, low, high)]
    tasks = ((steps, reading.spooled) for reading in whole)
    found = dict(zip(whole, work.map(_find_peaks, tasks, "Finding peaks"), strict=True))
    cleaned = {reading: own for reading, own in found.items() if isinstance(own, Cleaned)}
    excluded = {
        r: why
        for r in training
        if isinstance(why := found.get(r) or cut_short(r.start_mz, r.end_mz, low, high), Exclusion)
    }
    if not cleaned:
        raise none_usable(excluded)
    empty = {reading: why for reading, why in excluded.items() if reading in found}
    rest = [reading for reading in training if reading not in empty]
    if range_of(rest, settings) != (low, high):
        # A spectrum without a peak had a say in the range.
        steps, cleaned, excluded = _clean(rest, settings, work, findings)
        return steps, cleaned, excluded | empty
    findings += own_findings
    return steps, cleaned, excluded


def _pool_peaks(
    pool: Sequence[Reading], find: PeakFinder, alignment: Alignment
) -> dict[Reading, PeakList]:
    return {
        reading: find(reading, Prepared(cleaned, alignment.shift(cleaned.peaks)))
        for reading in pool
        if isinstance(cleaned := clean_or_exclude(find.steps, reading.spooled.load()), Cleaned)
    }


def _measure(
    extractor: ProfileExtractor, kept: Kept, known: Prepared | None
) -> tuple[Prepared | None, Measurement] | Exclusion:
    """What is known already is not sent back."""
    spectrum = kept.load()
    prepared = known or extractor.prepare(spectrum)
    if isinstance(prepared, Exclusion):
        return prepared
    return None if known else prepared, extractor.measure_windows(spectrum, prepared)


def _parameters(
    extractor: ProfileExtractor, settings: Settings, tolerance: float | None
) -> Mapping[str, Any]:
    steps = extractor.preprocessing
    return {
        "input": extractor.kind,
        "references": len(extractor.alignment.references_mz),
        "isotopes": extractor.molecules.have_isotopes,
        "missing_values": 0,
        "unchecked": (),
        "preprocessing.min_mz": steps.min_mz,
        "preprocessing.max_mz": steps.max_mz,
        "preprocessing.background_window": str(steps.background_window),
        "preprocessing.noise_window": str(steps.noise_window),
        "preprocessing.peak_width": str(steps.peak_width),
        "preprocessing.subtract_background": steps.subtract_background,
        "preprocessing.snr": steps.snr,
        "preprocessing.peak_finder": _peak_finder(settings),
        "preprocessing.align": bool(len(extractor.alignment.references_mz)),
        "preprocessing.table_scale": None,
        "features.method": settings.features.method,
        "features.tolerance": tolerance,
        **extractor.normalisation.parameters(settings.preprocessing),
    }


def fit_profiles(
    training: Sequence[Reading],
    others: Sequence[Reading],
    settings: Settings,
    targets: Targets,
    work: Work,
) -> Fit:
    findings: list[Finding] = []
    steps, cleaned, excluded = _clean(training, settings.preprocessing, work, findings)
    peak_lists = [own.peaks for own in cleaned.values()]
    isotopes, align = are_resolved(peak_lists), settings.preprocessing.align
    alignment, shifts = fit_alignment(peak_lists, steps.peak_width, isotopes, work, align)
    if align and not len(alignment.references_mz):
        findings.append(NO_ALIGNMENT)
    prepared = {r: Prepared(cleaned[r], shift) for r, shift in zip(cleaned, shifts, strict=True)}

    median_sum = float(np.median([own.signal_sum for own in cleaned.values()]))
    find = PeakFinder(steps, median_sum, None)
    if _peak_finder(settings) == "camassclass":
        find = replace(find, floor=intensity_floor(cleaned, steps, median_sum))
    peaks = {reading: find(reading, own) for reading, own in prepared.items()}

    shaped_by = list(training)
    wanted = settings.features.tolerance if settings.features.method == "clique" else None
    tolerance = tolerance_of(peaks) if wanted == "auto" else wanted
    if wanted and not tolerance:
        pool = [reading for reading in others if reading.row.set == "qc"]
        shaped_by += pool
        tolerance = tolerance_of(_pool_peaks(pool, find, alignment))
    if wanted and not tolerance:
        tolerance = PUBLISHED_TOLERANCE
        message = "No replicates or QC spectra give an m/z tolerance, so 0.2\u00a0% was assumed."
        findings.append(Finding("tolerance_assumed", message))

    # The windows are measured first, since isotopes and normalisation are fitted on their values.
    windows = define_windows(peaks, steps, tolerance, targets)
    molecules, polarity = Molecules.one_per_window(windows), polarity_of(training)
    mode = next((reading.mode for reading in training if reading.mode), None)
    extractor = ProfileExtractor(
        steps, median_sum, alignment, molecules, Normalisation("none"), polarity, mode
    )
    rest = [*prepared, *others]
    tasks = ((extractor, reading.spooled, prepared.get(reading)) for reading in rest)
    by_window, details = {}, ProfileDetails(steps)
    for reading, found in zip(rest, work.map(_measure, tasks, "Measuring"), strict=True):
        if isinstance(found, Exclusion):
            excluded[reading] = found
            continue
        own, measurement = found[0] or prepared[reading], found[1]
        own_peaks = peaks[reading] if reading in peaks else find(reading, own)
        by_window[reading] = replace(measurement, peaks=len(own_peaks))
        details.add(reading, own, own_peaks.mz)

    if isotopes and tolerance is None:
        molecules = Molecules.fit(windows, [by_window[reading] for reading in prepared])
    summed = [molecules.summed(by_window[reading]) for reading in prepared]
    normalisation = fit_normalisation(summed, molecules.features, settings.preprocessing, findings)
    extractor = replace(extractor, molecules=molecules, normalisation=normalisation)
    measured = excluded | {reading: extractor.finish(own) for reading, own in by_window.items()}
    return Fit(
        extractor,
        {reading.row.file: found for reading, found in measured.items()},
        shaped_by,
        _parameters(extractor, settings, tolerance),
        findings,
        details,
    )
