"""Comparing the experimental conditions of a study."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import pandas as pd

from reportgen.difference.setup import Setup
from reportgen.extract.extraction import Extraction
from reportgen.findings import Finding, listing
from reportgen.markers.statistics import SIGNIFICANT, benjamini_hochberg
from reportgen.markers.table import as_compared, statistics
from reportgen.model.model import Model
from reportgen.model.requirements import unmet_requirements
from reportgen.model.training import Validation
from reportgen.quality.confounding import audit_confounding
from reportgen.stats.intervals import Interval
from reportgen.stats.randomness import stage_rng
from reportgen.study.study import Study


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
    leading: float | None = None
    """The balanced accuracy, or what stands for it with an outcome."""
    interval: Interval | None = None
    ranking: float | None = None
    features_used: int | None = None
    tolerance: float | None = None
    """Of cliques, as a fraction of m/z."""
    within_noise_of_best: bool | None = None
    """It lies within the best one's interval."""
    times_chosen: float | None = None
    """The share of outer folds in which it led."""
    reason: str = ""
    """Why it could not be analysed."""


def classifiable(setup: Setup) -> tuple[list[Extraction], dict[str, str]]:
    """Return the conditions that can have a model, and for each of the others the reason."""
    unmet = unmet_requirements(setup.conditions, setup.study)
    if not setup.has_question:
        return [], unmet
    lacks = {each.condition: setup.too_few(each) for each in setup.conditions}
    reasons = {name: f"A model {lack}." for name, lack in lacks.items() if lack} | unmet
    return [each for each in setup.conditions if each.condition not in reasons], reasons


def richest(conditions: Sequence[Extraction]) -> Extraction:
    """Without a classifier, the best condition is the one that shows the most features."""
    return max(conditions, key=lambda extraction: len(extraction.table.features))


def _significance(setup: Setup) -> dict[str, list[int]]:
    def tests_of(each: Extraction) -> pd.DataFrame:
        compared = as_compared(each, each.table.training, setup.to_test[each.condition])
        return statistics(each.table.training, compared, setup.reference)[1]

    tests = pd.concat({each.condition: tests_of(each) for each in setup.conditions})
    tests = tests.assign(wilcoxon_p=tests["wilcoxon_p"].fillna(tests["adjusted_p"]))
    tests = tests.dropna(subset="wilcoxon_p")
    overall = benjamini_hochberg(tests["adjusted_p"].to_numpy(float))
    tests = tests[["wilcoxon_p", "q"]].assign(overall=overall)
    counts = (tests < SIGNIFICANT).groupby(level=[0, 1]).any().groupby(level=0).sum()
    return {name: row.tolist() for name, row in counts.iterrows()}


def _validated(
    validation: Validation, rows: Mapping[str, ConditionResult]
) -> list[ConditionResult]:
    by_rank = sorted(enumerate(validation.conditions), key=lambda pair: pair[1].rank, reverse=True)
    return [
        replace(
            rows[trained.extraction.condition],
            leading=trained.leading.value,
            interval=trained.leading.interval,
            ranking=trained.held_out.ranking.value if trained.held_out.ranking else None,
            features_used=len(trained.classifier.columns),
            within_noise_of_best=trained.leading.value >= validation.winner.leading.low,
            times_chosen=float((validation.nested.winner == i).mean()),
        )
        for i, trained in by_rank
    ]


def rank_conditions(
    setup: Setup, validation: Validation | None, reasons: Mapping[str, str]
) -> tuple[ConditionResult, ...]:
    if not any(row.condition for row in setup.study.rows):
        return ()
    rows = {name: ConditionResult(name, 0, 0, reason=reason) for name, reason in reasons.items()}
    significance = _significance(setup)
    for extraction in setup.conditions:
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


def _rivals_measured_apart(validation: Validation, study: Study) -> list[str]:
    rng = stage_rng(study.settings.study.seed, "confounding of rivals")
    return [
        rival.extraction.condition
        for rival in validation.conditions
        if rival is not validation.winner
        and audit_confounding(rival.extraction.table.training, rival.compared, {}, rng).causes
    ]


def rival_findings(
    ranked: Sequence[ConditionResult],
    validation: Validation,
    model: Model,
    study: Study,
) -> Iterator[Finding]:
    """What bears on the choice among the conditions that were classified."""
    if apart := _rivals_measured_apart(validation, study):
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
            + (" Choose among them on practical grounds." if choose else ""),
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
