"""What a client may see of a run. The PDF, the HTML and the workbook are drawn from this alone.

The view has only this study's analysed and excluded samples, under their names. It has no file,
no subject's name, no reason that the analyst typed, and no column outside `[report] columns`.

It is built from what is allowed: a field of `Results` that is named neither in `_AS_THEY_ARE` nor
in `_rewritten` is None here.
"""

from collections.abc import Mapping
from dataclasses import dataclass, fields, replace
from typing import Any, NewType

import numpy as np
import pandas as pd

from reportgen.blinding.scoring import Scoring, TestSample
from reportgen.explore.clustering_results import Clustering
from reportgen.explore.semi_supervised_results import SemiSupervised
from reportgen.extract.pictures import Gel
from reportgen.feature_table import FeatureTable, Sample
from reportgen.findings import Finding
from reportgen.model.call import Call
from reportgen.quality.measurements import Quality
from reportgen.results import Results
from reportgen.study.settings import SectionName, Settings
from reportgen.study.study import Observed

ClientResults = NewType("ClientResults", Results)

_AS_THEY_ARE = (
    *("number", "created", "title", "commentary", "previous_run", "changes", "supersedes"),
    *("condition", "conditions", "groups", "set_aside", "reference_group", "report_columns"),
    *("extractor", "resolved", "profiles", "naming", "most_replicates", "twin_sets"),
    *("verdict", "comparison", "next_study", "markers", "classification", "test_drift"),
    *("outcome", "accuracy", "subgroups", "added_value", "agreement", "replication", "courses"),
)
"""The fields of `Results` from which no file, sample or subject is shown."""
_OWN_TIME = ["time", "event"]
"""A survival time reaches the client only in summary."""
_BY_THE_ANALYST = "excluded by the analyst"
_SETTINGS = ("study", "preprocessing", "features", "classifier", "report", "branding")
_PARAMETERS = (
    *("study.groups", "study.reference_group", "study.seed", "study.prevalence"),
    *("preprocessing.", "features.", "classifier.", "comparison.", "clustering."),
    "semi_supervised.",
)
_SPECTRA_COLUMNS = (
    *("name", "sample", "group", "set", "background", "noise", "norm_factor", "peaks", "excluded"),
    *("subject", "condition", "batch", "acquired", "shift_ppm", "matches", "saturated_points"),
    *("repairs", "distance", "outlier", "averaged"),
)
_TABLES: Mapping[SectionName, tuple[str, ...]] = {
    "preprocessing": ("parameters", "spectra"),
    "features": ("features", "feature_values", "marker_ranges"),
    "classifier": ("out_of_fold", "loo", "classifiers"),
    "test": ("test",),
    "conditions": ("conditions",),
    "clustering": ("clusters", "clustering_methods", "feature_clusters"),
    "semi_supervised": (
        *("unlabelled", "semi_supervised", "semi_supervised_curve", "semi_supervised_steps"),
    ),
    "appendix": ("features", "feature_values"),
}


@dataclass(frozen=True)
class _Names:
    """The client's name of everything that belongs to this study, and of nothing else."""

    of_file: Mapping[str, str]
    of_sample: Mapping[str, str]

    def samples(self, samples: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(self.of_sample[sample] for sample in samples)

    def rows(self, table: pd.DataFrame) -> pd.DataFrame:
        """Return the rows about this study's samples, renamed."""
        named = table.assign(sample=table["sample"].map(self.of_sample))
        return named[named["sample"].notna()].reset_index(drop=True)


def client_view(results: Results) -> ClientResults:
    allowed = {name: getattr(results, name) for name in _AS_THEY_ARE} | _rewritten(results)
    shown: dict[str, Any] = {field.name: None for field in fields(results)} | allowed
    return ClientResults(type(results)(**shown))


def _rewritten(results: Results) -> dict[str, Any]:
    """Return the fields that the client sees a part of, or under other names."""
    rows = rows_of_this_study(results)
    names = _Names(
        dict(zip(rows["file"], rows["name"], strict=True)),
        dict(zip(rows["sample"], rows["sample_name"], strict=True)),
    )
    audit, parameters, example = results.confounding, results.parameters, results.example
    held = results.out_of_fold
    if audit and audit.run_order is not None:
        audit = replace(audit, run_order=names.rows(audit.run_order))
    return {
        "settings": _settings(results.settings),
        "findings": tuple(
            replace(f, files=()) for f in results.findings if _is_for_client(f, names)
        ),
        "parameters": parameters[parameters["name"].str.startswith(_PARAMETERS)],
        "counts": _counts(results, rows),
        "spectra": _spectra(rows),
        "table": _table(results.table, names),
        "example": example and replace(example, file=names.of_file[example.file]),
        "gel": results.gel and _gel(results.gel, names),
        "quality": _quality(results.quality, names, results.report_columns),
        "confounding": audit,
        "out_of_fold": None
        if held is None
        else names.rows(held).drop(columns=_OWN_TIME, errors="ignore"),
        "test": results.test and _test(results.test, names),
        "clustering": results.clustering and _clustering(results.clustering, names),
        "semi_supervised": results.semi_supervised and _learning(results.semi_supervised, names),
        "provenance": {
            name: results.provenance[name]
            for name in ("seed", "versions", "inputs", "spectra_sha256")
        },
    }


def client_tables(view: ClientResults) -> dict[str, pd.DataFrame]:
    """Return the full tables of the sections that are shown, by the stem of their file."""
    stems = {stem for name in view.settings.report.sections for stem in _TABLES.get(name, ())}
    tables = {stem: table for stem, table in view.tables().items() if stem in stems}
    if "feature_values" in tables:
        measured = np.where(view.table.filled_in, np.nan, view.table.values)
        tables["feature_values"] = replace(view.table, values=measured).to_frame()
    if "test" in tables:
        tables["test"] = tables["test"].rename(columns={"files": "spectra"})
        tables["test"] = tables["test"].drop(columns=_OWN_TIME, errors="ignore")
    return tables


def rows_of_this_study(results: Results) -> pd.DataFrame:
    """Leave out what the client's list lacks, the groups that are not analysed, and test samples
    that belong to those."""
    rows, chosen = results.spectra, results.settings.study.groups
    tested = results.test.samples if results.test else ()
    unscored = [sample.specimen for sample in tested if not sample.in_scope]
    outside = rows["sample"].isin({s.name for s in unscored if s.label not in results.set_aside})
    outside |= rows["exclusion"] == "other_group"
    # A sample that was called blind and has a label stays in the score, whatever excludes it.
    in_test = rows["sample"].isin({sample.specimen.name for sample in tested})
    outside |= (rows["exclusion"] == "not_in_list") & ~in_test
    if chosen:
        outside |= rows["group"].notna() & ~rows["group"].isin(chosen)
    return rows[~outside].reset_index(drop=True)


def _spectra(rows: pd.DataFrame) -> pd.DataFrame:
    return rows.assign(
        sample=rows["sample_name"],
        subject=pd.factorize(rows["subject"])[0] + 1,
        excluded=rows["excluded"].mask(rows["exclusion"] == "by_analyst", _BY_THE_ANALYST),
    ).filter(_SPECTRA_COLUMNS)


def _counts(results: Results, rows: pd.DataFrame) -> pd.DataFrame:
    """Count the test samples again, without those of other groups."""
    used = (rows["excluded"] == "") & (rows["condition"].fillna("") == results.condition)
    tested, counts = rows[used & (rows["set"] == "test")], results.counts.copy()
    sizes = [tested["subject"].nunique(), tested["sample"].nunique(), len(tested)]
    counts.loc[counts["set"] == "test", ["subjects", "samples", "spectra"]] = sizes
    return counts[counts["spectra"] > 0]


def _settings(settings: Settings) -> Settings:
    kept = {name: getattr(settings, name) for name in _SETTINGS}
    kept["study"] = settings.study.model_copy(update={"exclude_where": {}, "reuse_spectra_of": ()})
    return Settings.model_construct(**kept)


def _is_for_client(finding: Finding, names: _Names) -> bool:
    about_others = finding.files and not any(file in names.of_file for file in finding.files)
    return not (finding.analyst_only or about_others)


def _observed(observed: Observed | None) -> Observed | None:
    return observed if observed and observed.event is None else None


def _table(table: FeatureTable, names: _Names) -> FeatureTable:
    """Keep the values. Subjects and cages go by numbers, and survival times stay in the lab."""
    own = table.take([row for row, name in enumerate(table.names) if name in names.of_sample])
    units = pd.factorize(pd.Series([s.experimental_unit for s in own.samples], dtype=object))[0]
    samples = [
        Sample(
            names.of_sample[s.name],
            str(subject + 1),
            s.set,
            s.group,
            s.batch,
            observed=_observed(s.observed),
            experimental_unit=s.experimental_unit and str(unit + 1),
            visit=s.visit,
        )
        for s, subject, unit in zip(own.samples, own.subjects, units, strict=True)
    ]
    return replace(own, samples=tuple(samples), covariates=own.covariates[[]])


def _gel(gel: Gel, names: _Names) -> Gel:
    kept = [row for row, file in enumerate(gel.files) if file in names.of_file]
    traces = {names.of_file[f]: t for f, t in gel.traces.by_file.items() if f in names.of_file}
    return replace(
        gel,
        traces=replace(gel.traces, by_file=traces),
        intensity=gel.intensity[kept],
        files=tuple(names.of_file[gel.files[row]] for row in kept),
        lanes=tuple(gel.lanes[row] for row in kept),
        peaks_mz=tuple(gel.peaks_mz[row] for row in kept),
        of_spectra=gel.of_spectra - len(gel.files) + len(kept),
    )


def _quality(quality: Quality, names: _Names, columns: tuple[str, ...]) -> Quality:
    of_file, of_sample = names.of_file, names.of_sample
    return replace(
        quality,
        distance={of_file[file]: distance for file, distance in quality.distance.items()},
        outliers=tuple(of_file[file] for file in quality.outliers),
        sample_cvs={of_sample[sample]: cv for sample, cv in quality.sample_cvs.items()},
        mismatches=tuple(
            replace(
                found,
                file=of_file[found.file],
                sample=of_sample[found.sample],
                resembles=of_sample.get(found.resembles, "another sample"),
            )
            for found in quality.mismatches
            if found.file in of_file
        ),
        pca=None if quality.pca is None else names.rows(quality.pca),
        columns=tuple(column for column in quality.columns if column.name in columns),
    )


def _call(call: Call) -> Call:
    """In a call stored in format 1, the reason for an exclusion may name a file."""
    return replace(call, reason="excluded") if call.reason.startswith("excluded") else call


def _test_sample(sample: TestSample, names: _Names) -> TestSample:
    name = names.of_sample[sample.specimen.name]
    earlier = [replace(c, name=name, call=_call(c.call)) for c in sample.history.blind_calls]
    specimen, history = replace(sample.specimen, name=name), sample.history
    if specimen.observed != _observed(specimen.observed):
        specimen = replace(specimen, label="known", observed=None)
        history = replace(history, first_label=history.first_label and "known")
    return replace(
        sample,
        specimen=specimen,
        files=tuple(names.of_file[file] for file in sample.files),
        present=_call(sample.present),
        history=replace(history, blind_calls=earlier),
    )


def _test(test: Scoring, names: _Names) -> Scoring | None:
    own = [sample for sample in test.samples if sample.specimen.name in names.of_sample]
    samples = tuple(_test_sample(sample, names) for sample in own)
    return replace(test, samples=samples) if samples else None


def _clustering(found: Clustering, names: _Names) -> Clustering:
    return replace(
        found, samples=names.samples(found.samples), outliers=names.samples(found.outliers)
    )


def _learning(found: SemiSupervised, names: _Names) -> SemiSupervised:
    return replace(
        found, unlabelled=names.samples(found.unlabelled), unaligned=names.samples(found.unaligned)
    )
