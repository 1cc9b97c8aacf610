"""From a run's results to the contents of results.json."""

from dataclasses import asdict
from typing import Any

from reportgen.model.classification import Classification
from reportgen.results import Results
from reportgen.runs.changes import changes_for_analyst
from reportgen.runs.record import Run
from reportgen.runs.results_file import FORMAT_VERSION, ResultsFile
from reportgen.validate.reproduction import NewBatch


def _cross_validation(results: Results, found: Classification) -> dict[str, Any]:
    performance = found.performance
    recall = dict(zip(results.groups, performance.recall.tolist(), strict=True))
    diagnostic = results.reference_group and len(recall) == 2
    specificity, sensitivity = recall.values() if diagnostic else (None, None)
    positive, negative = found.predictive_values or (None, None)
    return {
        "balanced_accuracy": performance.balanced_accuracy,
        "interval": list(performance.interval),
        "permutation_p": results.comparison and results.comparison.test.p,
        "auc": performance.auc,
        "recall": recall,
        "sensitivity": sensitivity,
        "specificity": specificity,
        "positive_predictive_value": positive,
        "negative_predictive_value": negative,
    }


def _new_batch(held_out: NewBatch) -> dict[str, Any]:
    return {
        "balanced_accuracy": held_out.performance.balanced_accuracy,
        "interval": list(held_out.performance.interval),
        "by_batch": {batch: accuracy for batch, (_, accuracy) in held_out.by_batch.items()},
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
    compared = found.comparison.scores if found and found.comparison else ()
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
        "cross_validation": found and _cross_validation(results, found),
        "pairs": [asdict(pair) for pair in comparison.pairs] or None if comparison else None,
        "new_batch": _new_batch(found.new_batch) if found and found.new_batch else None,
        "covariates_alone": alone and asdict(alone),
        "next_study": results.next_study and asdict(results.next_study),
        "confounding": _confounding(results),
        "test": results.test and results.test.summary(),
        "classifiers": {s.method: {"balanced_accuracy": s.balanced_accuracy} for s in compared}
        or None,
        "clustering": results.clustering and results.clustering.summary(),
        "semi_supervised": results.semi_supervised and results.semi_supervised.summary(),
        "conditions": [asdict(condition) for condition in results.conditions] or None,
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
