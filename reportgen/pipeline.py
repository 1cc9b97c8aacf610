"""The stages of an analysis, in order."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime
from pathlib import Path

from reportgen import verdict
from reportgen.blinding.calling import call_test_samples
from reportgen.blinding.caveats import caveat_findings, drift
from reportgen.conditions import (
    classifiable,
    failure_findings,
    rank_conditions,
    richest,
    rival_findings,
)
from reportgen.explore.stages import cluster, learn_semi_supervised
from reportgen.extract.exclusions import exclusion_findings, exclusions
from reportgen.extract.extraction import Extraction, extract_study
from reportgen.extract.sheet_tables import counts_table, spectra_table
from reportgen.findings import Finding
from reportgen.intake import Check, Intake, take_in
from reportgen.markers.table import find_markers, marker_findings
from reportgen.model.classification import classification, classifier_findings
from reportgen.model.training import validate
from reportgen.parameters import parameters_table
from reportgen.provenance import provenance
from reportgen.quality.confounding import audit_confounding, confounding_findings
from reportgen.quality.measurements import assess_quality, quality_findings
from reportgen.randomness import stage_rng
from reportgen.results import Results
from reportgen.results_json import results_json
from reportgen.runs.changes import describe_changes
from reportgen.runs.writing import next_number, run_folder
from reportgen.work import Work


def analyse(
    folder: Path, work: Work | None = None, number: int | None = None, checks: Sequence[Check] = ()
) -> Results:
    """Analyse a study as run `number`, by default the next. Nothing is written."""
    number, work = number or next_number(folder), work or Work()
    with take_in(folder, work, number, checks) as intake:
        results = _analyse(intake, number, work)
    if not intake.ledger.runs:
        return results
    last = intake.ledger.runs[-1]
    changes = describe_changes(last.results, results_json(results))
    return replace(results, previous_run=last.number, changes=changes)


def _groups_in(conditions: Sequence[Extraction], groups: Sequence[str]) -> tuple[str, ...]:
    found = {sample.group for each in conditions for sample in each.table.training.samples}
    return tuple(group for group in groups if group in found)


def _analyse(intake: Intake, number: int, work: Work) -> Results:
    study, readings, seed = intake.study, intake.readings, intake.study.settings.study.seed
    conditions, failed = extract_study(study, readings, work)
    excluded = exclusions(study, readings, conditions, failed)
    all_groups = _groups_in(conditions, study.groups)
    ready, unready = classifiable(conditions, all_groups)
    validation = validate(ready, all_groups, study, work) if ready else None
    ranked = rank_conditions(study, conditions, all_groups, validation, failed | unready)

    # From here on, all is about the best condition.
    best = validation.winner.extraction if validation else richest(conditions)
    table, training, details = best.table, best.table.training, best.fit.details
    groups = _groups_in([best], study.groups)
    reference = study.reference_group if study.reference_group in groups else None
    confounding = found = None
    of_classifier: list[Finding] = []
    if len(groups) > 1:
        rng = stage_rng(seed, "confounding")
        confounding = audit_confounding(
            training, groups, details.raw_signals(training) if validation else {}, rng, work
        )
    if validation and confounding:
        answer = verdict.decide(
            groups, validation.performance, validation.permutation.p, confounding
        )
        found = classification(validation, groups, study, answer.code, work)
        of_classifier += classifier_findings(found, study)
        of_classifier += rival_findings(ranked, validation, found.model, study, work)
    else:
        answer = verdict.descriptive(training, groups)

    quality = assess_quality(table, groups, stage_rng(seed, "quality"))
    markers = find_markers(best, groups, validation.winner if validation else None)
    tested = call_test_samples(study, readings, intake.ledger, best, found.model if found else None)
    promised = validation.performance.interval[0] if validation else 0.0
    findings: list[Finding] = [
        *(confounding_findings(confounding) if confounding else ()),
        *(caveat_findings(tested.scoring, training.samples, promised) if tested.scoring else ()),
        *tested.findings,
        *exclusion_findings(study, readings, excluded),
        *marker_findings(markers, best.settings.classifier.panel_mz),
        *of_classifier,
        *failure_findings(ranked),
        *study.findings,
        *quality_findings(quality, table),
        *best.fit.findings,
    ]

    clustering = cluster(table, best.settings)
    semi_supervised = learn_semi_supervised(
        table, details, best.settings, groups, bool(reference), findings
    )
    optional = {
        "comparison": found and found.comparison,
        "clustering": clustering,
        "semi_supervised": semi_supervised,
    }
    spectra = spectra_table(study, readings, conditions, excluded)
    return Results(
        number=number,
        created=datetime.now().astimezone(),
        folder=run_folder(study.folder, number),
        title=study.settings.study.title or study.folder.resolve().name,
        settings=best.settings,
        commentary=study.commentary,
        condition=best.condition,
        groups=groups,
        reference_group=reference,
        counts=counts_table(table, groups),
        verdict=answer,
        findings=tuple(sorted(findings, key=lambda finding: not finding.serious)),
        parameters=parameters_table(
            best, groups, reference, found, {name for name in optional if optional[name]}
        ),
        spectra=spectra.assign(
            distance=spectra["file"].map(quality.distance).astype(float),
            outlier=spectra["file"].isin(quality.outliers),
        ),
        extractor=best.fit.extractor,
        resolved=best.fit.parameters,
        table=table,
        example=details.example(table),
        gel=details.gel(table, groups),
        profiles=details.profiles(table, groups),
        quality=quality,
        confounding=confounding,
        markers=markers,
        classification=found,
        test=tested.scoring,
        test_drift=drift(tested.scoring) if tested.scoring else None,
        conditions=ranked,
        clustering=clustering,
        semi_supervised=semi_supervised,
        previous_run=None,
        changes=(),
        report_columns=study.report_columns,
        blinding_record=tested.record,
        provenance=provenance(intake),
    )
