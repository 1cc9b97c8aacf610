"""A study taken as far as its features, for `check` and `features`."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from reportgen.difference.equal_counts import with_equal_replicates
from reportgen.extract.exclusions import exclusion_findings, exclusions
from reportgen.extract.extraction import Extraction, extract_study
from reportgen.findings import Finding
from reportgen.model.requirements import unmet_requirements
from reportgen.stages.intake import Check, take_in
from reportgen.study.study import Study
from reportgen.work import Work


@dataclass(frozen=True, eq=False)
class Inspection:
    feature_table: pd.DataFrame
    """A row per sample; with conditions, per sample and condition, blank in the others' columns."""
    features: int
    listed: int
    excluded: int
    findings: Sequence[Finding]


def _ask_as_a_run_would(conditions: Sequence[Extraction], study: Study) -> None:
    unknown = {name for each in conditions for name in each.table.covariates} - {*study.adjust_for}
    if unknown and study.settings.study.adjust_for is None:
        from reportgen.difference.setup import set_up
        from reportgen.difference.unknown_columns import ask_about_columns

        ask_about_columns(set_up(conditions, study))


def inspect_study(folder: Path, work: Work, checks: Sequence[Check] = ()) -> Inspection:
    """With `checks`, also ask what a run would ask."""
    with take_in(folder, work, checks) as intake:
        conditions, failed = extract_study(intake.study, intake.readings, work)
    unmet_requirements(conditions, intake.study)
    if checks:
        _ask_as_a_run_would(conditions, intake.study)
    tables = [with_equal_replicates(extraction.table)[0].to_frame() for extraction in conditions]
    for extraction, table in zip(conditions, tables, strict=True):
        if extraction.condition:
            table.insert(3, "condition", extraction.condition)
    excluded = exclusions(intake.study, intake.readings, conditions, failed)
    return Inspection(
        feature_table=pd.concat(tables, ignore_index=True),
        features=sum(len(extraction.table.features) for extraction in conditions),
        listed=len(intake.study.rows),
        excluded=len(excluded),
        findings=[
            *exclusion_findings(intake.study, intake.readings, excluded),
            *intake.study.findings,
            *dict.fromkeys(
                finding for extraction in conditions for finding in extraction.fit.findings
            ),
        ],
    )
