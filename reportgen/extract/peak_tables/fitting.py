"""Fitting a PeakTableExtractor on training rows, without their labels."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from reportgen.arrays import Floats, Mask
from reportgen.errors import InputError
from reportgen.extract.extractor import WITHOUT_RAW_SPECTRA, Fit, none_usable
from reportgen.extract.normalisation import MOST_SPECTRA, Method, Normalisation, fit_normalisation
from reportgen.extract.peak_pictures import PeakDetails
from reportgen.extract.peak_tables.columns import shared_columns, with_target_names
from reportgen.extract.peak_tables.extractor import (
    PeakTableExtractor,
    cell_values,
    cells_of,
    match_columns,
)
from reportgen.extract.peak_tables.scale import (
    BASES,
    HIGHEST_LOGARITHM,
    LEAST_ROWS,
    Scale,
    have_one_total,
    judge_scale,
    logged_beside,
    slack_if_normalised,
)
from reportgen.extract.reading import Reading
from reportgen.findings import Finding, listing
from reportgen.spectra.features import Features
from reportgen.spectra.measurement import Exclusion, Measurement
from reportgen.study.settings import PreprocessingSettings, Settings
from reportgen.work import Work

TOLERANCE = 0.001
"""How far apart two tables may name one peak, as a fraction of m/z."""
LEAST_FOR_PQN = 10
"""A table of fewer columns is a panel of chosen peaks, any of which may be a marker."""
_ASSUMED = {
    "linear": "The table's values were taken to be intensities, not their logarithms.",
    "logged": "The table's values look like logarithms: they are small, and their spread does not "
    "grow with their size.",
    "centred": "Over a quarter of the table's values are negative, so they were taken to be "
    "logarithms or centred values.",
}
_AS_THEY_ARE = " They were used as they are, without normalisation, and give no fold changes."
_NAME_THE_SCALE = (
    'If they are logarithms, set preprocessing.table_scale to "log2", "log10" or "ln", and they '
    'will be undone. If they are intensities, set it to "linear".'
)


def _scale(cells: Floats, settings: PreprocessingSettings, findings: list[Finding]) -> Scale:
    if settings.table_scale in BASES and (cells > HIGHEST_LOGARITHM).any():
        raise InputError(
            f'preprocessing.table_scale is "{settings.table_scale}", but the table has values up '
            f"to {np.nanmax(cells):g}, which cannot be logarithms of intensities. Take it out."
        )
    if settings.table_scale != "auto":
        return settings.table_scale
    scale = judge_scale(cells)
    message = _ASSUMED[scale]
    if scale != "linear":
        if settings.normalization == "standard":
            raise InputError(f"{message} No standard can scale them. {_NAME_THE_SCALE}")
        message += _AS_THEY_ARE
    elif have_one_total(cells):
        message += " Every row has the same total, so they had been normalised already."
    findings.append(Finding("table_scale", message))
    if scale != "linear":
        advice = f"The table's values were not normalised. {_NAME_THE_SCALE}"
        findings.append(Finding("table_scale_setting", advice, analyst_only=True))
    return scale


def _refuse_mixed_scales(readings: Sequence[Reading], features: Features) -> None:
    """Hold each file against the one of the largest values, if those are intensities."""
    files = defaultdict(list)
    for reading in (reading for reading in readings if reading.row.set != "blank"):
        files[reading.row.file_name].append(reading)
    if len(files) < 2:
        return
    cells = {
        name: cells_of(features, [r.spooled.load() for r in own[:: 1 + len(own) // MOST_SPECTRA]])
        for name, own in sorted(files.items())
    }
    totals = {name: float(np.median(np.nansum(own, axis=1))) for name, own in cells.items()}
    plain = max(totals, key=totals.__getitem__)
    can_tell = len(cells[plain]) >= LEAST_ROWS or (cells[plain] > HIGHEST_LOGARITHM).any()
    if not can_tell or judge_scale(cells[plain]) != "linear":
        return
    usual = np.median(np.nan_to_num(cells[plain]), axis=0)
    others = (name for name in cells if name != plain)
    if logged := [name for name in others if logged_beside(cells[name], totals[plain], usual)]:
        raise InputError(
            f"The values of {listing(logged)} look like logarithms or centred values, and those "
            f"of {plain} like intensities. Export all tables on one scale. If they are all "
            'intensities, set preprocessing.table_scale to "linear".'
        )


def _method(features: Features, cells: Floats, wanted: Method, findings: list[Finding]) -> Method:
    if wanted == "pqn" and np.isin(np.nan_to_num(cells), (0, 1)).all():
        message = "The table only says whether each peak is present, so it was not normalised."
        findings.append(Finding("not_normalised", message))
        return "none"
    if features.linear and wanted == "pqn" and len(features) < LEAST_FOR_PQN:
        message = (
            "The table has too few peaks to normalise by, so its values were used as they are."
        )
        findings.append(Finding("not_normalised", message))
        return "none"
    return wanted if features.linear else "none"


def _normalisation(
    training: Sequence[Measurement],
    features: Features,
    settings: PreprocessingSettings,
    findings: list[Finding],
) -> Normalisation:
    found = fit_normalisation(training, features, settings, findings)
    values = np.array([measured.values for measured in training])
    # Rows of one total still need their quotients, if a tall marker has pressed the others down.
    if found.method != "pqn" or have_one_total(values):
        return found
    if slack := slack_if_normalised(values[:, found.columns] / found.medians):
        message = (
            "The table's rows are on one scale already, so a row was normalised only if it was "
            f"off by more than {100 * slack:.2g}\u00a0%."
        )
        findings.append(Finding("normalised_already", message))
    return replace(found, slack=slack)


def _stand_ins(training: Sequence[Measurement], is_rare: Mask, linear: bool) -> Floats:
    """Half of each column's smallest value; of logarithms, the smallest itself.

    A rare peak keeps its zeros, since its few values say nothing of the detection limit.
    """
    smallest = np.full(len(is_rare), np.nan)
    for measured in training:
        np.fmin(smallest, measured.values, out=smallest)
    if linear:
        smallest = np.where(is_rare, 0, np.maximum(smallest, 0) / 2)
    return np.asarray(np.nan_to_num(smallest))


def fit_peak_tables(
    training: Sequence[Reading], others: Sequence[Reading], settings: Settings, work: Work
) -> Fit:
    findings: list[Finding] = []
    tolerance = TOLERANCE if settings.features.tolerance == "auto" else settings.features.tolerance
    features = shared_columns(training, settings, tolerance, findings)
    features = with_target_names(features, settings.features.targets)
    some = [reading.spooled.load() for reading in training[:: 1 + len(training) // MOST_SPECTRA]]
    cells = np.array([row.intensity[match_columns(features, row.mz)[0]] for row in some])
    if settings.preprocessing.table_scale == "auto":
        _refuse_mixed_scales([*training, *others], features)
    scale = _scale(cells, settings.preprocessing, findings)
    features = replace(features, linear=scale not in ("logged", "centred"))
    values = cell_values(cells, scale)
    totals = np.nansum(values, axis=1)
    method = _method(features, cells, settings.preprocessing.normalization, findings)

    # Each of the steps that follow is fitted on what the steps before it give.
    extractor = PeakTableExtractor(
        features,
        scale,
        median_sum=float(np.median(totals[totals > 0])) if (totals > 0).any() else 1.0,
        normalisation=Normalisation(method),
        is_rare=np.isnan(values).mean(axis=0) > 0.5,
        stand_ins=np.zeros(len(features)),
    )
    if usable := [m for m in map(extractor.unnormalised, some) if isinstance(m, Measurement)]:
        wanted = settings.preprocessing.model_copy(update={"normalization": method})
        normalisation = _normalisation(usable, features, wanted, findings)
        extractor = replace(extractor, normalisation=normalisation)
    readings = {reading.row.file: reading for reading in (*training, *others)}
    untested = [reading for reading in readings.values() if reading.row.set != "test"]
    measured = {
        reading.row.file: extractor.normalised(reading.spooled.load())
        for reading in work.track(untested, "Measuring", len(untested))
    }
    own = {reading: measured[reading.row.file] for reading in training}
    if not (kept := [m for m in own.values() if isinstance(m, Measurement)]):
        raise none_usable({r: why for r, why in own.items() if isinstance(why, Exclusion)})
    missing = sum(len(features) - len(m.peaks_mz) for m in kept)
    extractor = replace(extractor, stand_ins=_stand_ins(kept, extractor.is_rare, features.linear))
    del own, kept
    for file, found in measured.items():
        measured[file] = extractor.filled(found)
    # Test rows go the way of new rows in `predict`, which includes the check of their scale.
    measured |= {
        r.row.file: extractor.measure(r.spooled.load()) for r in others if r.row.set == "test"
    }

    def peaks_of(file: str) -> tuple[Floats, Floats]:
        row = readings[file].spooled.load()
        columns, matched = match_columns(features, row.mz)
        heights = cell_values(np.where(matched, row.intensity[columns], np.nan), scale)
        return features.mz[~np.isnan(heights)], heights[~np.isnan(heights)]

    parameters = WITHOUT_RAW_SPECTRA | {
        "input": extractor.kind,
        "references": 0,
        "isotopes": False,
        "missing_values": missing,
        "scale": scale,
        "preprocessing.min_mz": float(features.mz[0]),
        "preprocessing.max_mz": float(features.mz[-1]),
        "preprocessing.align": None,
        "preprocessing.table_scale": scale,
        "features.tolerance": tolerance
        if len({r.mz_hash for r in readings.values()}) > 1
        else None,
        **extractor.normalisation.parameters(settings.preprocessing),
    }
    return Fit(extractor, measured, training, parameters, findings, PeakDetails(peaks_of))
