"""Gathering what the stages found into one Results."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime

import pandas as pd

from reportgen.blinding.caveats import caveat_findings
from reportgen.blinding.record_findings import earlier_verdicts
from reportgen.difference.compare import comparison_findings
from reportgen.difference.fairness import fairness_findings
from reportgen.difference.setup import Setup
from reportgen.explore.clustering_results import Clustering
from reportgen.extract.exclusions import exclusion_findings, exclusions
from reportgen.extract.extraction import Extraction
from reportgen.extract.sheet_tables import counts_table, spectra_table
from reportgen.findings import Finding, listing
from reportgen.markers.courses import courses
from reportgen.markers.table import Markers, marker_findings
from reportgen.model.classification import classifier_findings
from reportgen.model.drift import drift_findings
from reportgen.model.training import Validation
from reportgen.naming.matching import name_columns, name_peaks
from reportgen.quality.columns import column_findings
from reportgen.quality.confounding import confounding_findings
from reportgen.results import Results
from reportgen.results.parameters import parameters_table
from reportgen.results.provenance import provenance
from reportgen.runs.record import run_folder
from reportgen.spectra.measurement import Exclusion
from reportgen.stages.answer import Answer
from reportgen.stages.conditions import (
    ConditionResult,
    failure_findings,
    rival_findings,
)
from reportgen.stages.description import Description
from reportgen.stages.intake import Intake


@dataclass(frozen=True, eq=False)
class Stages:
    intake: Intake
    extractions: Sequence[Extraction]
    failed: Mapping[str, str]
    """Why each other condition could not be measured."""
    setup: Setup
    validation: Validation | None
    ranked: tuple[ConditionResult, ...]
    best: Extraction
    answer: Answer
    markers: Markers
    description: Description
    clustering: Clustering | None


def _gravest_first(finding: Finding) -> tuple[bool, bool]:
    """A spectrum that was left out misleads less than a fault in those that were used."""
    return not finding.serious, finding.code.startswith("excluded_")


def _findings(stages: Stages, excluded: Mapping[str, Exclusion]) -> Iterator[Finding]:
    """Yield them in the order in which they matter to a reader."""
    intake, best, found = stages.intake, stages.best, stages.answer
    study, scoring = intake.study, found.tested.scoring
    if found.comparison:
        yield from comparison_findings(found.comparison)
    if found.confounding:
        yield from confounding_findings(found.confounding)
    yield from earlier_verdicts(intake.ledger, found.verdict.code)
    yield from fairness_findings(stages.setup.fair, best.condition, stages.markers.adjusted_for)
    if scoring:
        yield from caveat_findings(scoring, best.table.training.samples)
    yield from drift_findings(found.drift)
    yield from found.tested.findings
    yield from stages.setup.findings()
    yield from exclusion_findings(study, intake.readings, excluded)
    yield from marker_findings(
        stages.markers, best.table.features, best.settings.classifier.panel_mz
    )
    if found.classification and found.scores and stages.validation:
        yield from classifier_findings(found.classification, found.scores.accuracy, study)
        yield from rival_findings(
            stages.ranked, stages.validation, found.classification.model, study
        )
    if study.compare_with and found.scores and not found.scores.added_value:
        names = listing(study.compare_with)
        message = f"Too few subjects have {names} to tell whether the spectra add to it."
        yield Finding("added_value_unknown", message, serious=True)
    yield from failure_findings(stages.ranked)
    yield from study.findings
    yield from column_findings(stages.description.quality.columns, study)
    yield from stages.description.findings
    yield from best.fit.findings


def _with_names(markers: Markers, names: pd.DataFrame) -> Markers:
    table, leading = (own.join(names, on="id") for own in (markers.table, markers.leading))
    return replace(markers, table=table, leading=leading)


def collect_results(stages: Stages) -> Results:
    intake, setup, best = stages.intake, stages.setup, stages.best
    study, found, shown = intake.study, stages.answer, stages.description
    table, classified = setup.fair.tables[best.condition], found.classification
    groups, reference = setup.groups_in(best), setup.reference_in(best)
    excluded = exclusions(study, intake.readings, stages.extractions, stages.failed)
    new = found.scores
    optional = {
        "comparison": classified and classified.rivals,
        "clustering": stages.clustering,
        "semi_supervised": shown.semi_supervised,
    }
    spectra = spectra_table(study, intake.readings, stages.extractions, excluded)
    naming = name_peaks(table, study.library, best.settings.features)
    names, repeats = name_columns(table.features, naming), found.replication
    findings = [*_findings(stages, excluded)]
    return Results(
        number=intake.number,
        created=datetime.now().astimezone(),
        folder=run_folder(study.folder, intake.number),
        title=study.settings.study.title or study.folder.resolve().name,
        settings=best.settings,
        commentary=study.commentary,
        condition=best.condition,
        groups=groups,
        outcome=study.outcome,
        set_aside=setup.set_aside,
        reference_group=reference,
        counts=counts_table(table, (*groups, *setup.set_aside)),
        verdict=found.verdict,
        findings=tuple(sorted(findings, key=_gravest_first)),
        parameters=parameters_table(
            best,
            groups,
            reference,
            classified,
            study.adjust_for,
            found.comparison.test.shuffles if found.comparison else None,
            {name for name in optional if optional[name]},
        ),
        spectra=spectra.assign(
            distance=spectra["file"].map(shown.quality.distance).astype(float),
            outlier=spectra["file"].isin(shown.quality.outliers),
            averaged=spectra["file"].isin(setup.fair.averaged),
        ),
        extractor=best.fit.extractor,
        resolved=best.fit.parameters,
        table=table,
        example=shown.example,
        gel=shown.gel,
        profiles=shown.profiles,
        quality=shown.quality,
        confounding=found.confounding,
        comparison=found.comparison,
        next_study=found.next_study,
        most_replicates=setup.fair.most_replicates[best.condition],
        twin_sets=len(setup.fair.twins),
        markers=_with_names(stages.markers, names),
        naming=naming,
        classification=classified,
        accuracy=new.accuracy if new else None,
        subgroups=new.subgroups if new else {},
        added_value=new.added_value if new else None,
        out_of_fold=new.out_of_fold if new else None,
        agreement=found.agreement,
        replication=repeats and replace(repeats, markers=repeats.markers.join(names, on="id")),
        courses=courses(best.table.training, stages.markers.leading, study.visits)
        if found.comparison and found.comparison.visits
        else None,
        test=found.tested.scoring,
        test_drift=found.drift,
        conditions=stages.ranked,
        clustering=stages.clustering,
        semi_supervised=shown.semi_supervised,
        report_columns=study.report_columns,
        blinding_record=found.tested.record,
        provenance=provenance(intake),
    )
