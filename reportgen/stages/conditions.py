"""Comparing the experimental conditions of a study."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import pandas as pd

from reportgen.difference.setup import too_few
from reportgen.extract.extraction import Extraction
from reportgen.findings import Finding, listing
from reportgen.markers.statistics import SIGNIFICANT, benjamini_hochberg
from reportgen.markers.table import statistics
from reportgen.model.model import Model
from reportgen.model.requirements import unmet_requirements
from reportgen.model.training import Validation, rank
from reportgen.quality.confounding import audit_confounding
from reportgen.stats.design import LabelledTable
from reportgen.stats.randomness import stage_rng
from reportgen.study.study import Study
from reportgen.validate.margins import within_noise
from reportgen.validate.metrics import Interval


@dataclass(frozen=True)
class ConditionResult:
    """Figures are None for a condition that could not be analysed that far."""

    name: str
    spectra: int
    samples: int
    features: int | None = None
    significant_p: int | None = None
    """Features with Wilcoxon p < 0.05 in some contrast."""
    significant: int | None = None
    """Likewise with q < 0.05, within this condition."""
    significant_overall: int | None = None
    """Likewise, with q taken over the tests of all conditions."""
    balanced_accuracy: float | None = None
    interval: Interval | None = None
    auc: float | None = None
    features_used: int | None = None
    tolerance: float | None = None
    """Of cliques, as a fraction of m/z."""
    within_noise_of_best: bool | None = None
    times_chosen: float | None = None
    """The share of outer folds in which it led."""
    reason: str = ""
    """Why it could not be analysed."""


def classifiable(
    conditions: Sequence[Extraction], groups: Sequence[str]
) -> tuple[list[Extraction], dict[str, str]]:
    """Return the conditions that can be classified, and for each of the others the reason."""
    unmet = unmet_requirements(conditions)
    if len(groups) < 2:
        return [], unmet
    reasons = {
        extraction.condition: f"A classifier {lack}."
        for extraction in conditions
        if (lack := too_few(extraction.table.training, groups))
    } | unmet
    return [extraction for extraction in conditions if extraction.condition not in reasons], reasons


def richest(conditions: Sequence[Extraction]) -> Extraction:
    """Without a classifier, the best condition is the one that shows the most features."""
    return max(conditions, key=lambda extraction: len(extraction.table.features))


def _significance(
    conditions: Sequence[Extraction],
    compared: Mapping[str, LabelledTable],
    groups: Sequence[str],
    reference: str | None,
) -> dict[str, list[int]]:
    tests = pd.concat(
        {
            each.condition: statistics(
                each.table.training, compared[each.condition], groups, reference
            )[1]
            for each in conditions
        }
    ).dropna(subset="wilcoxon_p")
    overall = benjamini_hochberg(tests["adjusted_p"].to_numpy(float))
    tests = tests[["wilcoxon_p", "q"]].assign(overall=overall)
    counts = (tests < SIGNIFICANT).groupby(level=[0, 1]).any().groupby(level=0).sum()
    return {name: row.tolist() for name, row in counts.iterrows()}


def _validated(
    validation: Validation, rows: Mapping[str, ConditionResult]
) -> list[ConditionResult]:
    nested = validation.nested
    close = within_noise(nested.probabilities, validation.cohort, nested.splits, validation.best)
    by_rank = sorted(
        enumerate(validation.conditions), key=lambda pair: rank(pair[1].performance), reverse=True
    )
    return [
        replace(
            rows[trained.extraction.condition],
            balanced_accuracy=trained.performance.balanced_accuracy,
            interval=trained.performance.interval,
            auc=trained.performance.auc,
            features_used=len(trained.classifier.columns),
            within_noise_of_best=bool(close[i]),
            times_chosen=float((nested.winner == i).mean()),
        )
        for i, trained in by_rank
    ]


def rank_conditions(
    study: Study,
    conditions: Sequence[Extraction],
    compared: Mapping[str, LabelledTable],
    groups: Sequence[str],
    validation: Validation | None,
    reasons: Mapping[str, str],
) -> tuple[ConditionResult, ...]:
    if not any(row.condition for row in study.rows):
        return ()
    rows = {name: ConditionResult(name, 0, 0, reason=reason) for name, reason in reasons.items()}
    significance = _significance(conditions, compared, groups, study.reference_group)
    for extraction in conditions:
        name, training = extraction.condition, extraction.table.training
        with_p, with_q, overall = significance.get(name, [None] * 3)
        rows[name] = ConditionResult(
            name=name,
            spectra=len(training.replicates),
            samples=len(training),
            features=len(extraction.table.features),
            significant_p=with_p,
            significant=with_q,
            significant_overall=overall,
            tolerance=extraction.fit.parameters.get("features.tolerance"),
            reason=reasons.get(name, ""),
        )
    ranked = _validated(validation, rows) if validation else []
    rest = rows.keys() - {row.name for row in ranked}
    return (*ranked, *(rows[n] for n in sorted(rest, key=lambda n: (-(rows[n].features or 0), n))))


def _rivals_measured_apart(
    validation: Validation, groups: Sequence[str], study: Study
) -> list[str]:
    rng = stage_rng(study.settings.study.seed, "confounding of rivals")
    return [
        rival.extraction.condition
        for rival in validation.conditions
        if rival is not validation.winner
        and audit_confounding(
            rival.extraction.table.training, groups, rival.compared, {}, rng
        ).causes
    ]


def rival_findings(
    ranked: Sequence[ConditionResult],
    validation: Validation,
    model: Model,
    study: Study,
) -> Iterator[Finding]:
    """What bears on the choice among the conditions that were classified."""
    if apart := _rivals_measured_apart(validation, model.groups, study):
        yield Finding(
            "conditions_confounded",
            f"Under {listing(apart)}, the groups were measured at different times or in different "
            "batches. A good score there may be technical, and is no reason to choose it.",
            serious=True,
        )
    if close := [row.name for row in ranked[1:] if row.within_noise_of_best]:
        choose = model.verdict == "difference" and set(apart).isdisjoint(close)
        yield Finding(
            "conditions_tie",
            f"The best condition, {ranked[0].name}, cannot be told apart from {listing(close)}."
            + " Choose among them on practical grounds." * choose,
        )
    subjects = [
        {s.subject for s in c.extraction.table.training.samples} for c in validation.conditions
    ]
    if len(subjects) > 1 and sum(map(len, subjects)) == len(set().union(*subjects)):
        yield Finding(
            "conditions_unmatched",
            "No subject appears under two conditions, so they were compared on different samples. "
            "If the same specimens were measured, give them the same names in the sheet: until "
            "then, the allowance for picking the best condition is too small.",
            serious=True,
        )


def failure_findings(ranked: Sequence[ConditionResult]) -> Iterator[Finding]:
    if ranked and not ranked[0].reason and (failed := [row.name for row in ranked if row.reason]):
        yield Finding(
            "conditions_failed",
            f"Not every condition could be analysed: {listing(failed)}. The table of conditions "
            "gives the reasons.",
        )
