"""The stages of an analysis, in order."""

from collections.abc import Sequence
from datetime import datetime
from pathlib import Path

from reportgen.answer import answer, describe_only
from reportgen.blinding.caveats import caveat_findings
from reportgen.blinding.record_findings import earlier_verdicts
from reportgen.comparison.fairness import fairness_findings
from reportgen.comparison.setup import set_up
from reportgen.comparison.unknown_columns import ask_about_columns
from reportgen.conditions import (
    classifiable,
    failure_findings,
    rank_conditions,
    richest,
    rival_findings,
)
from reportgen.explore.stages import cluster, learn_semi_supervised
from reportgen.extract.exclusions import exclusion_findings, exclusions
from reportgen.extract.extraction import extract_study
from reportgen.extract.sheet_tables import counts_table, spectra_table
from reportgen.intake import Check, Intake, take_in
from reportgen.markers.table import find_markers, marker_findings
from reportgen.model.classification import classifier_findings
from reportgen.model.drift import drift_findings, measure_drift
from reportgen.model.training import validate
from reportgen.parameters import parameters_table
from reportgen.provenance import provenance
from reportgen.quality.columns import column_findings
from reportgen.quality.confounding import confounding_findings
from reportgen.quality.measurements import assess_quality, quality_findings
from reportgen.randomness import stage_rng
from reportgen.results import Results
from reportgen.runs.record import run_folder
from reportgen.work import Work


def analyse(
    folder: Path, work: Work | None = None, number: int | None = None, checks: Sequence[Check] = ()
) -> Results:
    """Analyse a study as run `number`, by default the next. Nothing is written."""
    work = work or Work()
    with take_in(folder, work, number, checks) as intake:
        return _analyse(intake, work)


def _analyse(intake: Intake, work: Work) -> Results:
    study, readings, seed = intake.study, intake.readings, intake.study.settings.study.seed
    extractions, failed = extract_study(study, readings, work)
    excluded = exclusions(study, readings, extractions, failed)
    setup = set_up(extractions, study)
    ready, unready = classifiable(setup.conditions, setup.groups)
    ask_about_columns(setup, study)
    validation = validate(ready, setup.to_classify, setup.groups, study, work) if ready else None
    ranked = rank_conditions(
        study, setup.conditions, setup.to_test, setup.groups, validation, failed | unready
    )

    # From here on, all is about the best condition.
    best = validation.winner.extraction if validation else richest(setup.conditions)
    table, details, settings = setup.fair.tables[best.condition], best.fit.details, best.settings
    groups = tuple(g for g, n in table.training.subjects_by_group(setup.groups).items() if n)
    described = (*groups, *setup.set_aside)
    reference = study.reference_group if study.reference_group in groups else None
    found = (
        answer(intake, setup, validation, work)
        if validation
        else describe_only(intake, setup, best, groups)
    )
    classified, scoring = found.classification, found.tested.scoring
    markers = find_markers(
        best, setup.to_test[best.condition], groups, reference, validation and validation.winner
    )
    quality = assess_quality(table, described, stage_rng(seed, "quality"))
    tests = table.in_sets("test")
    drift = classified and measure_drift(classified.model.novelty, tests.values, tests.batches)
    clustering = cluster(table, settings)
    semi_supervised, not_learned = learn_semi_supervised(best, groups, bool(reference))

    findings = [
        *(confounding_findings(found.confounding) if found.confounding else ()),
        *earlier_verdicts(intake.ledger, found.verdict.code),
        *fairness_findings(setup.fair, best.condition, study.adjust_for),
        *(caveat_findings(scoring, table.training.samples) if scoring else ()),
        *drift_findings(drift),
        *found.tested.findings,
        *setup.findings(),
        *exclusion_findings(study, readings, excluded),
        *marker_findings(markers, settings.classifier.panel_mz),
        *(classifier_findings(classified, study) if classified else ()),
        *(
            rival_findings(ranked, validation, classified.model, study)
            if validation and classified
            else ()
        ),
        *failure_findings(ranked),
        *study.findings,
        *column_findings(quality.columns, study),
        *quality_findings(quality, table),
        *best.fit.findings,
        *not_learned,
    ]
    optional = {
        "comparison": classified and classified.comparison,
        "clustering": clustering,
        "semi_supervised": semi_supervised,
    }
    spectra = spectra_table(study, readings, extractions, excluded)
    return Results(
        number=intake.number,
        created=datetime.now().astimezone(),
        folder=run_folder(study.folder, intake.number),
        title=study.settings.study.title or study.folder.resolve().name,
        settings=settings,
        commentary=study.commentary,
        condition=best.condition,
        groups=groups,
        set_aside=setup.set_aside,
        reference_group=reference,
        counts=counts_table(table, described),
        verdict=found.verdict,
        findings=tuple(sorted(findings, key=lambda finding: not finding.serious)),
        parameters=parameters_table(
            best,
            groups,
            reference,
            classified,
            study.adjust_for,
            found.comparison and found.comparison.test.shuffles,
            {name for name in optional if optional[name]},
        ),
        spectra=spectra.assign(
            distance=spectra["file"].map(quality.distance).astype(float),
            outlier=spectra["file"].isin(quality.outliers),
        ),
        extractor=best.fit.extractor,
        resolved=best.fit.parameters,
        table=table,
        example=details.example(table),
        gel=details.gel(table, described),
        profiles=details.profiles(best.table, groups, reference),
        quality=quality,
        confounding=found.confounding,
        comparison=found.comparison,
        next_study=found.next_study,
        most_replicates=setup.fair.most_replicates[best.condition],
        twin_sets=len(setup.fair.twins),
        markers=markers,
        classification=classified,
        test=scoring,
        test_drift=drift,
        conditions=ranked,
        clustering=clustering,
        semi_supervised=semi_supervised,
        report_columns=study.report_columns,
        blinding_record=found.tested.record,
        provenance=provenance(intake),
    )
