"""From the readings of each condition to its feature table."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from reportgen.errors import InputError
from reportgen.extract.extractor import Fit
from reportgen.extract.peak_lists.fitting import fit_peak_lists
from reportgen.extract.peak_tables.fitting import fit_peak_tables
from reportgen.extract.profiles.fitting import fit_profiles
from reportgen.extract.reading import Reading, Readings
from reportgen.extract.tabulate import tabulate
from reportgen.extract.targets import Targets
from reportgen.feature_table import FeatureTable
from reportgen.spectra.measurement import for_call
from reportgen.study.library import Library
from reportgen.study.settings import Settings
from reportgen.study.study import Study
from reportgen.work import Work

FITTERS = {"profile": fit_profiles, "peak_list": fit_peak_lists, "peak_table": fit_peak_tables}


@dataclass(frozen=True, eq=False)
class Extraction:
    """One condition, or the whole of a study without conditions."""

    condition: str
    settings: Settings
    table: FeatureTable
    """Samples of every set, by name; those with a usable spectrum."""
    fit: Fit
    blanks: int
    """How many were read, those without a peak included."""


def extract_condition(
    condition: str,
    readings: Sequence[Reading],
    settings: Settings,
    library: Library | None,
    work: Work,
) -> Extraction:
    # In the order of their contents, so that renaming a sample cannot change the model.
    by_content = sorted(readings, key=lambda reading: reading.intensity_hash)
    training = [reading for reading in by_content if reading.row.set == "train"]
    if not training:
        raise InputError("There is no training spectrum. Give some rows the set train, or a group.")
    others = [reading for reading in readings if reading.row.set != "train"]
    targets = Targets(settings.features, library)
    fit = FITTERS[training[0].kind](training, others, settings, targets, work)
    tests = {r.row.file: for_call(fit.measured[r.row.file]) for r in others if r.row.set == "test"}
    fit = replace(fit, measured={**fit.measured, **tests})
    table = tabulate(readings, fit.measured, fit.extractor.features)
    return Extraction(condition, settings, table, fit, sum(r.row.set == "blank" for r in others))


def extract_study(
    study: Study, readings: Readings, work: Work
) -> tuple[list[Extraction], dict[str, str]]:
    """Return the conditions that could be measured, and for each of the others the reason."""
    extractions, failed = [], {}
    distinct = readings.distinct
    for name in sorted({row.condition for row in study.rows}):
        own = [reading for reading in distinct if reading.row.condition == name]
        try:
            settings = study.settings.for_condition(name)
            found = extract_condition(name, own, settings, study.library, work)
            fit = replace(found.fit, findings=[*found.fit.findings, *readings.findings])
            extractions.append(replace(found, fit=fit))
        except InputError as error:
            failed[name] = " ".join(error.problems)
    if not extractions:
        raise all_failed(failed)
    return extractions, failed


def all_failed(reasons: Mapping[str, str]) -> InputError:
    return InputError(
        *(f"Condition {name}: {why}" if name else why for name, why in reasons.items())
    )
