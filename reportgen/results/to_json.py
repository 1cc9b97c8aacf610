"""From a run's results to the contents of results.json."""

import math
from dataclasses import asdict
from typing import Any

from reportgen.outcomes.group_figures import GroupFigures
from reportgen.outcomes.quantity_figures import NumberFigures, SurvivalFigures
from reportgen.results import Results
from reportgen.runs.changes import changes_for_analyst
from reportgen.runs.record import Run
from reportgen.runs.results_file import FORMAT_VERSION, ResultsFile
from reportgen.stats.intervals import Estimate
from reportgen.validate.added_value import AddedValue
from reportgen.validate.performance import Performance


def _estimate(name: str, found: Estimate | None) -> dict[str, Any]:
    return {name: found and found.value, f"{name}_interval": found and found.interval}


def _of_groups(figures: GroupFigures, results: Results) -> dict[str, Any]:
    is_diagnostic, prevalence = (
        results.groups[:-1] == (results.reference_group,),
        results.settings.study.prevalence,
    )
    specificity, sensitivity = figures.recall if is_diagnostic else (None, None)
    positive, negative = (
        figures.predictive_values(prevalence) if prevalence and is_diagnostic else (None, None)
    )
    return {
        "recall": {
            g: own and own.value for g, own in zip(results.groups, figures.recall, strict=True)
        },
        **_estimate("sensitivity", sensitivity),
        **_estimate("specificity", specificity),
        **_estimate("positive_predictive_value", positive),
        **_estimate("negative_predictive_value", negative),
    }


def _figures(found: Performance | None, results: Results) -> dict[str, Any]:
    if not found or math.isnan(found.leading.value):
        return {}
    figures: dict[str, Any] = {
        found.figure: found.leading.value,
        "interval": found.leading.interval,
    }
    figures |= _estimate(found.ranking_figure, found.ranking)
    figures |= {"samples": found.samples, "weighted_for": found.weighted_for}
    if found.by_batch:
        parts = found.by_batch.items()
        figures["by_batch"] = {name: part.leading and part.leading.value for name, part in parts}
    match details := found.details:
        case GroupFigures():
            figures |= _of_groups(details, results)
        case NumberFigures():
            figures |= {
                "typical_error": details.typical_error,
                "error_of_guess": details.error_of_guess,
            }
        case SurvivalFigures():
            figures |= _estimate("hazard_ratio", details.hazard_ratio)
    return figures


def _added_value(found: AddedValue) -> dict[str, Any]:
    lead = found.gains[0]
    figures = {name: getattr(lead, name) for name in ("source", "clinical", "spectra", "both")}
    more = {"adds": lead.adds, "figure": found.figure, "columns": found.columns}
    return figures | _estimate("gain", lead.gain) | more


def _new_samples(results: Results) -> dict[str, Any]:
    accuracy, comparison, test = results.accuracy, results.comparison, results.test
    summary = test and test.summary()
    if not (accuracy and comparison):
        return {"cross_validation": None, "test": summary}
    lead, repeats, visits = accuracy.headline, results.replication, comparison.visits
    in_folds = _figures(accuracy.cross_validation, results)
    return {
        "headline": {"source": lead.source, "carry_over": accuracy.carry_over}
        | _figures(lead, results),
        "cross_validation": in_folds | {"permutation_p": comparison.test.p},
        "new_batch": _figures(accuracy.new_batch, results) or None,
        "test": summary and summary | _figures(accuracy.test, results),
        "reproduction": results.agreement and asdict(results.agreement),
        "replication": repeats
        and {"source": repeats.source, "tested": repeats.tested, "confirmed": repeats.confirmed},
        "added_value": results.added_value and _added_value(results.added_value),
        "visits": visits
        and {"change_p": visits.change.p, "by_visit": [asdict(own) for own in visits.by_visit]},
    }


def _confounding(results: Results) -> dict[str, Any] | None:
    if not (audit := results.confounding):
        return None
    parts = {name: getattr(audit, name) for name in ("low_mass", "totals", "time", "batch")}
    return {name: part and asdict(part) for name, part in parts.items()}


def _contents(results: Results) -> dict[str, Any]:
    found, study = results.classification, results.settings.study
    correction, comparison = results.supersedes, results.comparison
    alone = found and found.covariates_alone
    compared = found.rivals.scores if found and found.rivals else ()
    return {
        "format_version": FORMAT_VERSION,
        "run": {
            "number": results.number,
            "created": results.created.isoformat(timespec="seconds"),
            "title": results.title,
            "client": study.client,
            "project": study.project,
            "analyst": study.analyst,
            "headline": results.verdict.headline,
            "supersedes": correction and correction.number,
            "reason": correction.reason if correction else "",
        },
        "verdict": results.verdict.code,
        "groups": list(results.groups),
        "adjusted_for": (comparison or results.markers).adjusted_for,
        "findings": [asdict(finding) for finding in results.findings],
        "model": found and {"method": found.model.method, "fingerprint": found.model.fingerprint},
        "outcome": results.outcome and asdict(results.outcome),
        **_new_samples(results),
        "pairs": [asdict(pair) for pair in comparison.pairs] or None if comparison else None,
        "covariates_alone": alone and asdict(alone),
        "next_study": results.next_study and asdict(results.next_study),
        "confounding": _confounding(results),
        "classifiers": {s.method: {"balanced_accuracy": s.balanced_accuracy} for s in compared}
        or None,
        "clustering": results.clustering and results.clustering.summary(),
        "semi_supervised": results.semi_supervised and results.semi_supervised.summary(),
        "conditions": results.conditions_by_figure() or None,
        "blinding_record": results.blinding_record,
        "provenance": dict(results.provenance),
    }


def results_file(results: Results, previous: Run | None = None) -> ResultsFile:
    """`previous` is the study's last run, from which the changes are listed."""
    now = ResultsFile.model_validate(_contents(results))
    if not previous:
        return now
    changes = tuple(changes_for_analyst(previous.results, now))
    return now.model_copy(update={"changes": changes})
