"""Fitting a PeakTableExtractor on training rows, without their labels."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from reportgen.arrays import Floats, Mask
from reportgen.cells.content import read_head
from reportgen.errors import InputError
from reportgen.extract.extractor import WITHOUT_RAW_SPECTRA, Fit, none_usable
from reportgen.extract.normalisation import MOST_SPECTRA, Method, Normalisation, fit_normalisation
from reportgen.extract.peak_pictures import PeakDetails
from reportgen.extract.peak_tables.columns import shared_columns, with_target_names
from reportgen.extract.peak_tables.extractor import (
    PeakTableExtractor,
    cells_of,
)
from reportgen.extract.peak_tables.scale import (
    BASES,
    HIGHEST_LOGARITHM,
    RowShape,
    Scale,
    UsualRows,
    are_centred,
    have_one_total,
    settled_scale,
    slack_if_normalised,
    spread_follows_level,
)
from reportgen.extract.reading import Reading
from reportgen.extract.targets import Targets
from reportgen.findings import Finding, listing
from reportgen.readers.tabular.answers import names_the_values
from reportgen.spectra.features import Features
from reportgen.spectra.measurement import Exclusion, Measurement
from reportgen.study.settings import PreprocessingSettings, Settings, TableSettings
from reportgen.work import Work

TOLERANCE = 0.001
"""How far apart two tables may name one peak, as a fraction of m/z."""
LEAST_FOR_PQN = 10
"""A table of fewer columns is a panel of chosen peaks, any of which may be a marker."""
_OWN_IDS = re.compile(rb"\A.*(,mz\d+\.\d+){3}")
"""The header of a feature_values.csv."""
_SAID = {
    "linear": "The table's values were taken as intensities, and not as logarithms.",
    "logged": "The table's values are logarithms of an unknown base.",
    "centred": "Over a quarter of the table's values are negative, so they were taken to be "
    "logarithms or centred values.",
}
_AS_THEY_ARE = " They were used as they are, without normalisation, and give no fold changes."
_NAME_THE_SCALE = (
    'Under [preprocessing] in study.toml, write table_scale = "log2", "log10" or "ln" if they are '
    'such logarithms, and they will be undone; table_scale = "linear" if they are intensities; or '
    'table_scale = "logged" to have them used as they are.'
)


def _scale(
    training: Sequence[Reading],
    cells: Floats,
    settings: PreprocessingSettings,
    findings: list[Finding],
) -> Scale:
    """`cells` has all the columns of some rows, whether or not they are in range."""
    said, settled = settings.table_scale, settled_scale(cells)
    path = training[0].row.path
    if (
        not settled
        and path.is_file()
        and _OWN_IDS.search(read_head(path))
        and spread_follows_level(cells)
    ):
        settled = "linear"
    if said in BASES and (cells > HIGHEST_LOGARITHM).any():
        raise InputError(
            f'preprocessing.table_scale is "{said}", but the table has values up '
            f"to {np.nanmax(cells):g}, which cannot be logarithms of intensities. Take it out."
        )
    if said not in ("auto", "logged"):
        return said
    if not (scale := "logged" if said == "logged" and settled != "centred" else settled):
        raise InputError(
            f"{listing(sorted({r.row.file_name for r in training}))}: the values run from "
            f"{np.nanmin(cells):.3g} to {np.nanmax(cells):.3g}, and could be intensities or their "
            f"logarithms. {_NAME_THE_SCALE}"
        )
    message = _SAID[scale]
    if scale != "linear":
        if settings.normalization == "standard":
            raise InputError(f"{message} No standard can scale them. {_NAME_THE_SCALE}")
        message += _AS_THEY_ARE
    elif have_one_total(cells):
        message += " Every row has the same total, so they had been normalised already."
    findings.append(Finding("table_scale", message))
    if scale != "linear" and said == "auto":
        advice = f"The table's values were not normalised. {_NAME_THE_SCALE}"
        findings.append(Finding("table_scale_setting", advice, analyst_only=True))
    return scale


def _refuse_mixed_scales(
    training: Sequence[Reading], others: Sequence[Reading], extractor: PeakTableExtractor
) -> None:
    """Hold training rows that could be logarithms against those that cannot, and so other files."""
    low = [r for r in training if not (r.spooled.load().intensity > HIGHEST_LOGARITHM).any()]
    logged, files = [], defaultdict(list)
    if 0 < len(low) < len(training):
        shapes = {r: RowShape.of(extractor.cells(r.spooled.load()), "linear") for r in training}
        usual = UsualRows.of([shapes[r] for r in shapes.keys() - low])
        logged += [r.row.file for r in low if shapes[r].spread < usual.spread[0] / 2]
    trained = {reading.row.path for reading in training}
    for reading in others:
        if reading.row.set != "blank" and reading.row.path not in trained:
            files[reading.row.file_name].append(reading.spooled.load())
    if logged := logged + [name for name, rows in files.items() if extractor.other_scale(rows)]:
        raise InputError(
            f"The values of {listing(sorted(logged))} look like logarithms, and the others like "
            "intensities. Export all on one scale. If all are intensities, write "
            'table_scale = "linear" under [preprocessing] in study.toml.'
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
    if found.method != "pqn" or np.ptp(totals := np.nansum(values, axis=1)) < 0.01 * totals.mean():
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


def _for_new_tables(table: TableSettings, features: Features) -> TableSettings:
    """A model picks its features by name, so no other column of a new table is in doubt."""
    if features.has_mz or names_the_values(table.values):
        return table
    return table.model_copy(update={"values": ("*", *table.values)})


def fit_peak_tables(
    training: Sequence[Reading],
    others: Sequence[Reading],
    settings: Settings,
    targets: Targets,
    work: Work,
) -> Fit:
    findings: list[Finding] = []
    tolerance = TOLERANCE if settings.features.tolerance == "auto" else settings.features.tolerance
    features = shared_columns(training, settings, tolerance, findings)
    features = with_target_names(features, targets)
    some = [reading.spooled.load() for reading in training[:: 1 + len(training) // MOST_SPECTRA]]
    whole = np.array([row.intensity for row in some if len(row.mz) == len(some[0].mz)])
    cells = np.array([cells_of(features, row) for row in some])
    is_one_table = len(whole) == len(some)
    scale = _scale(training, whole if is_one_table else cells, settings.preprocessing, findings)
    features = replace(features, linear=scale not in ("logged", "centred"))
    method = _method(features, cells, settings.preprocessing.normalization, findings)

    # Each of the steps that follow is fitted on what the steps before it give.
    none = np.zeros(len(features))
    extractor = PeakTableExtractor(
        features,
        scale,
        1.0,
        Normalisation(method),
        none > 0,
        none,
        zero_is_missing=scale not in BASES or not are_centred(cells),
        table=_for_new_tables(settings.table, features),
    )
    cells = np.array([*map(extractor.cells, some)])
    totals = np.nansum(extractor.values(cells), axis=1)
    extractor = replace(
        extractor,
        median_sum=float(np.median(totals[totals > 0])) if (totals > 0).any() else 1.0,
        is_rare=np.isnan(cells).mean(axis=0) > 0.5,
        usual=UsualRows.of([RowShape.of(row, scale) for row in cells]),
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
    missing = sum(len(features) - (m.peaks or 0) for m in kept)
    extractor = replace(extractor, stand_ins=_stand_ins(kept, extractor.is_rare, features.linear))
    del own, kept
    for file, found in measured.items():
        measured[file] = extractor.filled(found)
    if scale == "linear" and settings.preprocessing.table_scale == "auto":
        _refuse_mixed_scales(training, others, extractor)
    # Test rows go the way of new rows in `predict`, which includes the check of their scale.
    measured |= {
        r.row.file: extractor.measure(r.spooled.load()) for r in others if r.row.set == "test"
    }

    def peaks_of(file: str) -> tuple[Floats, Floats]:
        heights = extractor.values(extractor.cells(readings[file].spooled.load()))
        return features.mz[~np.isnan(heights)], heights[~np.isnan(heights)]

    parameters = WITHOUT_RAW_SPECTRA | {
        "input": extractor.kind,
        "references": 0,
        "isotopes": False,
        "missing_values": missing,
        "scale": scale,
        "preprocessing.min_mz": float(features.mz[0]) if features.has_mz else None,
        "preprocessing.max_mz": float(features.mz[-1]) if features.has_mz else None,
        "preprocessing.align": None,
        "preprocessing.table_scale": scale,
        "features.tolerance": tolerance
        if features.has_mz and len({r.mz_hash for r in readings.values()}) > 1
        else None,
        **extractor.normalisation.parameters(settings.preprocessing),
    }
    return Fit(extractor, measured, training, parameters, findings, PeakDetails(peaks_of))
