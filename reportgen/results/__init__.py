"""All that a run found. The report draws it, and computes nothing more."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass
from datetime import datetime
from pathlib import Path
from typing import Any

import pandas as pd

from reportgen.blinding.scoring import Scoring
from reportgen.difference.compare import GroupComparison
from reportgen.explore.clustering_results import Clustering
from reportgen.explore.semi_supervised_results import SemiSupervised
from reportgen.extract.extractor import Extractor
from reportgen.extract.pictures import Example, Gel, Profiles
from reportgen.feature_table import FeatureTable
from reportgen.findings import Finding
from reportgen.markers.replication import Replication
from reportgen.markers.table import Markers
from reportgen.model.classification import Classification
from reportgen.model.drift import Drift
from reportgen.naming.matching import Naming
from reportgen.quality.confounding import Confounding
from reportgen.quality.measurements import Quality
from reportgen.runs.correction import Correction
from reportgen.runs.results_file import RecordedSample
from reportgen.spectra.features import Features
from reportgen.stages.conditions import ConditionResult
from reportgen.stats.agreement import BatchAgreement
from reportgen.stats.sample_size import NextStudy
from reportgen.study.settings import Settings
from reportgen.study.study import OutcomeName
from reportgen.validate.accuracy import Accuracy
from reportgen.validate.added_value import AddedValue
from reportgen.validate.performance import Part
from reportgen.verdict.sentences import Verdict


@dataclass(frozen=True, eq=False)
class Results:
    """In a study of several conditions, all but `conditions` and `spectra` is about the best."""

    number: int
    created: datetime
    folder: Path
    """Where the run's files go. Never shown in a report."""
    title: str
    """From the settings, else the study folder's name."""
    settings: Settings
    """As given, with the reported condition's overrides; `parameters` resolves every "auto"."""
    commentary: str
    condition: str
    groups: tuple[str, ...]
    """The reference first, if there is one. May be empty."""
    outcome: OutcomeName | None
    """What is predicted, where it is not groups."""
    set_aside: Mapping[str, int]
    """The subjects of each further group, which is described but too small to compare."""
    reference_group: str | None
    counts: pd.DataFrame
    """set, group, subjects, samples, spectra that were used; group is "" outside training."""
    verdict: Verdict
    findings: tuple[Finding, ...]
    """Serious ones first."""
    parameters: pd.DataFrame
    """name, value, source ("set", "default" or "from the data"), all as text."""
    spectra: pd.DataFrame
    """A row per row of the sheet: file, sample, group, set, background, noise, norm_factor, peaks,
    excluded (the reason, or ""), subject, condition, batch, acquired, shift_ppm (the median
    correction; NaN if not aligned), matches, saturated_points, distance, outlier, repairs,
    averaged (it went into its sample's values)."""
    extractor: Extractor
    """All that was learned about measuring a spectrum."""
    resolved: Mapping[str, Any]
    """What the extractor's settings came to, by name, such as "features.tolerance"."""
    table: FeatureTable
    example: Example | None
    gel: Gel | None
    profiles: Profiles | None
    """Both are None where the features have no m/z."""
    quality: Quality
    confounding: Confounding | None
    """None with fewer than two groups."""
    comparison: GroupComparison | None
    """None when the verdict is descriptive."""
    next_study: NextStudy | None
    """None with fewer than two groups."""
    most_replicates: int | None
    """How many spectra of a training sample were averaged at the most, where that was limited."""
    twin_sets: int
    """Sets of undeclared replicates that were each counted as one subject."""
    markers: Markers
    classification: Classification | None
    """None when the verdict is descriptive."""
    accuracy: Accuracy | None
    """With a classification."""
    subgroups: Mapping[str, Mapping[str, Part]]
    """The leading evidence by sex, age and site: by column, and then by value."""
    added_value: AddedValue | None
    out_of_fold: pd.DataFrame | None
    agreement: BatchAgreement | None
    replication: Replication | None
    courses: pd.DataFrame | None
    """With visits, the leading peaks' quartiles by arm and visit."""
    test: Scoring | None
    test_drift: Drift | None
    """None with fewer than three test samples."""
    conditions: tuple[ConditionResult, ...]
    """Best first; empty without a condition column."""
    clustering: Clustering | None
    semi_supervised: SemiSupervised | None
    report_columns: tuple[str, ...]
    """The sheet's columns that the client may see."""
    blinding_record: list[RecordedSample]
    provenance: Mapping[str, Any]
    """The fields of `runs.results_file.Provenance`. Its settings are not for the report."""
    naming: Naming | None = None
    """With a list of known masses, or targets."""
    previous_run: int | None = None
    changes: tuple[str, ...] = ()
    """How the results changed since `previous_run`, in sentences that a client may read."""
    supersedes: Correction | None = None

    @property
    def features(self) -> Features:
        return self.table.features

    def conditions_by_figure(self) -> list[dict[str, Any]]:
        """Return the conditions with each figure under its own name, such as "auc"."""
        names = {"leading": "balanced_accuracy", "ranking": "auc"}
        if self.accuracy:
            lead = self.accuracy.headline
            names = {"leading": lead.figure, "ranking": lead.ranking_figure}
        rows = (asdict(condition).items() for condition in self.conditions)
        return [{names.get(name, name): value for name, value in row} for row in rows]

    def _features(self) -> pd.DataFrame:
        table = self.markers.table.drop(columns="direction")
        of_groups = table.filter(regex="^group_|_2$|fold_change|^wilcoxon_p$|^t_p$|^auc$")
        return table.drop(columns=of_groups.columns) if self.outcome else table

    def tables(self) -> dict[str, pd.DataFrame]:
        """Return the tables that apply, by the stem of their file."""
        tables = {
            "parameters": self.parameters,
            "spectra": self.spectra,
            "features": self._features(),
            "feature_values": self.table.to_frame(),
        }
        if self.markers.ranges is not None:
            tables["marker_ranges"] = self.markers.ranges
        if self.out_of_fold is not None:
            tables["out_of_fold"] = self.out_of_fold
        if (found := self.classification) and found.leave_one_out:
            tables["loo"] = found.leave_one_out.table(self.groups)
        if found and found.rivals:
            tables["classifiers"] = _with_interval_ends([*map(asdict, found.rivals.scores)])
        if self.test:
            tables["test"] = self.test.table()
        if self.conditions:
            tables["conditions"] = _with_interval_ends(self.conditions_by_figure())
        for section in (self.clustering, self.semi_supervised):
            tables |= section.tables() if section else {}
        return tables


def _with_interval_ends(rows: list[dict[str, Any]]) -> pd.DataFrame:
    table = pd.DataFrame(rows)
    at = table.columns.get_loc("interval")
    low, high = zip(*(ends or (None, None) for ends in table.pop("interval")), strict=True)
    table.insert(at, "interval_high", high)
    table.insert(at, "interval_low", low)
    return table.convert_dtypes()
