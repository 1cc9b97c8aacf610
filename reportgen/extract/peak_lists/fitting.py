"""Fitting a PeakListExtractor on training lists, without their labels."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from reportgen.errors import InputError
from reportgen.extract.alignment import NO_ALIGNMENT, Alignment, Shift, fit_alignment, landmarks_of
from reportgen.extract.extractor import WITHOUT_RAW_SPECTRA, Fit, none_usable
from reportgen.extract.isotopes import Molecules, are_resolved
from reportgen.extract.mass_range import CALIBRATION_SLACK, wanted_range
from reportgen.extract.normalisation import Normalisation, fit_normalisation
from reportgen.extract.peak_lists.definition import (
    MIN_SHARE,
    define_windows,
    estimate_tolerance_ppm,
    peak_width,
)
from reportgen.extract.peak_lists.extractor import PeakListExtractor, listed_peaks
from reportgen.extract.peak_pictures import PeakDetails
from reportgen.extract.profiles.cliques import PUBLISHED_TOLERANCE
from reportgen.extract.reading import Reading, polarity_of
from reportgen.extract.targets import Targets, check_targets, with_targets
from reportgen.findings import Finding, listing
from reportgen.spectra.measurement import Exclusion, Measurement
from reportgen.spectra.spectrum import PeakList
from reportgen.study.settings import Settings
from reportgen.work import Work


def _aligned(
    lists: Sequence[PeakList],
    isotopes: bool,
    settings: Settings,
    work: Work,
    findings: list[Finding],
) -> tuple[Alignment, list[Shift]]:
    """Align within the spread of the lists as they are, and again within what is left of it."""
    given, align = settings.features.tolerance, settings.preprocessing.align
    if given != "auto":
        return fit_alignment(lists, peak_width(given * 1e6), isotopes, work, align)
    landmarks = [landmarks_of(peaks, isotopes) for peaks in lists]
    if not (before_ppm := estimate_tolerance_ppm(landmarks)):
        message = "The lists share no peak that gives an m/z tolerance, so 0.2\u00a0% was assumed."
        findings.append(Finding("tolerance_assumed", message))
        return fit_alignment(lists, peak_width(PUBLISHED_TOLERANCE * 1e6), isotopes, work, align)
    alignment, shifts = fit_alignment(lists, peak_width(before_ppm), isotopes, work, align)
    if not alignment.required:
        return alignment, shifts
    corrected = [shift.aligned(mz) for shift, mz in zip(shifts, landmarks, strict=True)]
    after_ppm = min(estimate_tolerance_ppm(corrected) or before_ppm, before_ppm)
    alignment = replace(alignment, peak_width=peak_width(after_ppm))
    return alignment, alignment.shifts(lists, work)


def _range(training: Sequence[Reading], settings: Settings) -> tuple[float, float | None]:
    ends = [(r.start_mz, r.end_mz) for r in training if not r.is_flat] or [(0.0, 0.0)]
    starts_mz, ends_mz = np.array(ends).T
    low, high = wanted_range(starts_mz, ends_mz, settings.preprocessing)
    # A list does not say where its recording ends, so its outermost peaks must do.
    reach = starts_mz.min() / CALIBRATION_SLACK, ends_mz.max() * CALIBRATION_SLACK
    check_targets(settings.features.targets, max(low, reach[0]), min(high, reach[1]))
    return low, high if np.isfinite(high) else None


def _joined(molecules: Molecules) -> Finding:
    joined = np.flatnonzero(np.bincount(molecules.owners) > 1).tolist()
    return Finding(
        "isotope_picks_joined",
        "Two peaks that lie 1\u00a0Da apart, and hardly ever occur in the same list, seem to be "
        "isotopes of one molecule. Such pairs were joined at "
        f"{listing([*map(molecules.features.label, joined)], 8)}.",
    )


def fit_peak_lists(
    training: Sequence[Reading],
    others: Sequence[Reading],
    settings: Settings,
    targets: Targets,
    work: Work,
) -> Fit:
    findings: list[Finding] = []
    low, high = _range(training, settings)
    listed = {r: listed_peaks(r.spooled.load(), low, high) for r in (*training, *others)}
    usable = {r: peaks for r in training if isinstance(peaks := listed[r], PeakList)}
    if not usable:
        raise none_usable({r: why for r in training if isinstance(why := listed[r], Exclusion)})
    lists = list(usable.values())
    samples = np.unique([reading.row.sample for reading in usable], return_inverse=True)[1]

    isotopes = are_resolved(lists)
    alignment, shifts = _aligned(lists, isotopes, settings, work, findings)
    if settings.preprocessing.align and not len(alignment.references_mz):
        findings.append(NO_ALIGNMENT)
    width = alignment.peak_width
    aligned = [replace(own, mz=s.aligned(own.mz)) for own, s in zip(lists, shifts, strict=True)]
    windows = define_windows(aligned, samples, width)
    windows = with_targets(windows, targets, width.daltons)
    if not len(windows):
        raise InputError(
            "The training lists have no peak in common. Check the lists, or raise "
            "features.tolerance."
        )

    # Each of the steps that follow is fitted on what the steps before it give.
    extractor = PeakListExtractor(
        min_mz=low,
        max_mz=high,
        median_sum=float(np.median([peaks.height.sum() for peaks in lists])),
        alignment=alignment,
        molecules=Molecules.one_per_window(windows),
        normalisation=Normalisation(settings.preprocessing.normalization),
        is_rare=np.zeros(len(windows), dtype=bool),
        usual_weakest=0.0,
        polarity=polarity_of(training),
    )
    by_window = [extractor.measure_windows(*pair) for pair in zip(lists, shifts, strict=True)]
    molecules = (Molecules.fit if isotopes else Molecules.of_one_peak_each)(windows, by_window)
    if molecules.anchors is not None:
        findings.append(_joined(molecules))
    summed = [molecules.summed(measured) for measured in by_window]
    normalisation = fit_normalisation(summed, molecules.features, settings.preprocessing, findings)
    extractor = replace(extractor, molecules=molecules, normalisation=normalisation)
    normalised = dict(zip(usable, map(extractor.normalised, by_window), strict=True))
    kept = {r: own for r, own in normalised.items() if isinstance(own, Measurement)}
    found = ~np.isnan([measured.values for measured in summed])
    in_sample = np.zeros((samples.max() + 1, found.shape[1]), dtype=bool)
    np.logical_or.at(in_sample, samples, found)
    weakest = [usable[r].height.min() * own.norm_factor for r, own in kept.items()]
    extractor = replace(
        extractor,
        is_rare=in_sample.mean(axis=0) < MIN_SHARE,
        usual_weakest=float(np.median(weakest)),
    )

    measured = {r: extractor.filled(own, usable[r]) for r, own in kept.items()}
    rest = [reading for reading in listed if reading not in kept]
    by_file = {r.row.file: extractor.measure(r.spooled.load()) for r in rest}
    shown = {r.row.file: own for r, own in listed.items() if isinstance(own, PeakList)}
    parameters = WITHOUT_RAW_SPECTRA | {
        "input": extractor.kind,
        "references": len(alignment.references_mz),
        "isotopes": isotopes and molecules.have_isotopes,
        "missing_values": int((~found).sum()),
        "min_share": MIN_SHARE,
        "rare_features": int(extractor.is_rare.sum()),
        "preprocessing.min_mz": float(min(own.mz[0] for own in lists)),
        "preprocessing.max_mz": float(max(own.mz[-1] for own in lists)),
        "preprocessing.align": bool(len(alignment.references_mz)),
        "preprocessing.table_scale": None,
        "features.tolerance": width.knots_ppm[0] / 2e6,
        **normalisation.parameters(settings.preprocessing),
    }
    return Fit(
        extractor,
        by_file | {reading.row.file: own for reading, own in measured.items()},
        training,
        parameters,
        findings,
        PeakDetails(lambda file: (shown[file].mz, shown[file].height)),
    )
