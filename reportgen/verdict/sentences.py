"""The verdict in plain sentences."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from statistics import fmean

from reportgen.difference.setup import too_few
from reportgen.feature_table import FeatureTable
from reportgen.findings import count, listing, p_text, percent
from reportgen.stats.design import BATCH, RUN_ORDER
from reportgen.stats.sample_size import NextStudy
from reportgen.study.study import MIN_SUBJECTS
from reportgen.validate.metrics import cross_validation_interval
from reportgen.validate.performance import Performance
from reportgen.verdict.rule import Code, Evidence

CLEAR_P, SMALL_GROUP = 0.01, 15
MOST_PAIRS_NAMED = 3


@dataclass(frozen=True)
class Verdict:
    code: Code
    headline: str
    evidence: str
    """The figures behind it, the strongest first."""
    next_step: str
    weak: bool = False
    """The groups differ, but the evidence leaves room for doubt."""


def _quoted(groups: Sequence[str]) -> str:
    return listing([f"“{group}”" for group in groups])


def _named(groups: Sequence[str]) -> str:
    return f"groups {_quoted(groups)}" if len(groups) < 4 else count(len(groups), "group")


def _size(plan: NextStudy) -> str:
    subjects = f"About {plan.subjects_per_group:,} subjects " + (
        "measured in every group" if plan.paired else "in each group"
    )
    chance = f"would give an {percent(plan.power)} chance"
    if plan.observed_effect_sd is None:
        change = plan.typical_cv and percent(plan.effect_sd * plan.typical_cv)
        return (
            f"{subjects} {chance} of finding one peak among {plan.features:,} that differs by "
            f"{plan.effect_sd:.2g} standard deviations"
            + (f". For a typical peak, that is a change of about {change}." if change else ".")
        )
    return (
        f"{subjects} {chance} of finding the leading peak again. This assumes a difference of "
        f"{plan.effect_sd:.1f} standard deviations ({plan.observed_effect_sd:.1f} was seen here, "
        "but the best of many peaks tends to be overestimated)."
    )


def descriptive(training: FeatureTable, groups: Sequence[str], plan: NextStudy | None) -> Verdict:
    if len(groups) < 2 or plan is None:
        return Verdict(
            "descriptive",
            f"This study has {'one group' if groups else 'no groups'}, so the report describes "
            "the spectra and compares nothing.",
            "No classifier was built.",
            f"For a comparison, measure at least {MIN_SUBJECTS} subjects in each of two or more "
            "groups, in a random order.",
        )
    return Verdict(
        "descriptive",
        "There are too few samples to say whether the groups differ.",
        f"No classifier was built, because that {too_few(training, groups)}.",
        f"Measure more subjects. A large difference can show with {SMALL_GROUP} in each group, but "
        f"a small one takes many more. {_size(plan)}",
    )


def _accuracy(performance: Performance) -> str:
    low, high = performance.interval
    return (
        f"{percent(performance.balanced_accuracy)} (95\u00a0% interval {percent(low)} to "
        f"{percent(high)})"
    )


def _accuracies(evidence: Evidence) -> Iterator[str]:
    test = evidence.test
    tally = test.tally if test else None
    score = f"{tally.correct:,} of {count(tally.n, 'sample')} got the right call." if tally else ""
    missed = [group for group, own in test.by_group.items() if not own.correct] if test else []
    if missed and tally and tally.correct:
        score += f" No sample of {_quoted(missed)} did."
    if test and test.status in ("blinded", "model_changed"):
        whose = " of an earlier model" * (test.status == "model_changed")
        yield f"In the blinded test{whose}, {score}"
    within = evidence.cross_validation
    guessing = f"Guessing gives {percent(within.chance)}."
    if evidence.new_batch:
        yield (
            f"Balanced accuracy was {_accuracy(evidence.new_batch.performance)} on batches that "
            f"the classifier had not seen, and {percent(within.balanced_accuracy)} in "
            f"cross-validation. {guessing}"
        )
    else:
        yield f"Balanced accuracy in cross-validation was {_accuracy(within)}. {guessing}"
    if test and test.status == "held_out":
        yield f"In a test that was not blinded, {score}"


def _test_of_difference(evidence: Evidence) -> str:
    found = evidence.comparison
    allowed_for = listing(found.adjusted_for, 6)
    if not found.test.testable:
        return f"After allowing for {allowed_for or 'the design'}, nothing is left to compare."
    p = p_text(found.test.p) + f", allowing for {allowed_for}" * bool(allowed_for)
    if found.test.differ and evidence.code == "confounded":
        return f"The difference is beyond chance ({p_text(found.test.p)}), but may not be biology."
    if evidence.code == "not_reproduced":
        return f"Within the training samples, the difference is unlikely to be chance ({p})."
    if found.test.differ:
        return f"The difference is unlikely to be chance ({p})."
    if found.unadjusted.differ:
        return (
            f"Taken at face value the groups differ ({p_text(found.unadjusted.p)}), but what "
            f"remains could be chance ({p})."
        )
    return f"The differences seen could be chance ({p})."


def _accuracy_shown(evidence: Evidence) -> float:
    """The least that is shown, as far from the training samples as could be tried."""
    best = evidence.new_batch.performance if evidence.new_batch else evidence.cross_validation
    by_group = evidence.test.by_group if evidence.test else {}
    if len(by_group) < len(evidence.groups):
        return best.interval[0]
    tested = fmean(tally.interval(tally.correct)[0] for tally in by_group.values())
    return max(tested, best.interval[0])


def _can_call(evidence: Evidence) -> bool:
    return _accuracy_shown(evidence) > evidence.cross_validation.chance


def _new_samples(evidence: Evidence) -> str:
    if not _can_call(evidence):
        return "It is not shown that new samples can be told apart."
    alone, chance = evidence.covariates_alone, evidence.cross_validation.chance
    if alone and alone.is_telling(chance) and alone.balanced_accuracy >= _accuracy_shown(evidence):
        return (
            "New samples can be told apart better than by chance, but perhaps no better than by "
            f"{listing(alone.columns)} alone."
        )
    return "New samples can be told apart better than by chance."


def _which_differ(evidence: Evidence) -> str:
    named, pairs = _named(evidence.groups), evidence.comparison.pairs
    differing = [pair.groups for pair in pairs if pair.differ]
    if len(differing) == len(pairs):
        return f"The {named} {'all differ from each other' if pairs else 'differ'}."
    if not differing:
        return f"The {named} are not all alike, but no single pair is shown to differ."
    if len(differing) > MOST_PAIRS_NAMED:
        return f"Of the {len(pairs):,} pairs among the {named}, {len(differing):,} differ."
    which = listing([f"“{second}” differs from “{first}”" for first, second in differing])
    return (
        f"Of the {count(len(evidence.groups), 'group')}, {which}. No other pair is shown to differ."
    )


def _weaknesses(evidence: Evidence) -> list[str]:
    smallest = min(evidence.subjects.values())
    reasons = {
        "the p value is close to the limit of 0.05": evidence.comparison.test.p > CLEAR_P,
        f"the smallest group has only {smallest} subjects": smallest < SMALL_GROUP,
        "the accuracy could be as low as guessing": not _can_call(evidence),
    }
    return [reason for reason, applies in reasons.items() if applies]


def _highest_accuracy(found: Performance) -> float:
    """An accuracy below guessing is bad luck, and rules out no more than guessing would."""
    if found.balanced_accuracy >= found.chance:
        return found.interval[1]
    return cross_validation_interval(found.chance, found.subjects)[1]


def _no_difference(evidence: Evidence) -> tuple[str, str]:
    """Return the headline, and what the study leaves open."""
    found = evidence.cross_validation
    highest = _highest_accuracy(found)
    is_open = highest > (1 + found.chance) / 2
    return (
        f"No difference was detected between the {_named(evidence.groups)}"
        + (", but the study is too small to rule one out." if is_open else "."),
        "A difference may still exist, since the true accuracy could lie anywhere between "
        f"guessing and {percent(highest)}.",
    )


def _not_reproduced(evidence: Evidence) -> str:
    failure = (
        "this did not hold for the test samples"
        if evidence.fails_on_test_samples
        else "a classifier that was built on some batches failed on the other batches"
    )
    return f"The {_named(evidence.groups)} differ in the training samples, but {failure}."


def _confounded(evidence: Evidence) -> tuple[str, str]:
    named, causes = _named(evidence.groups), evidence.confounding.causes
    confounders = evidence.comparison.confounders
    if causes or {BATCH, RUN_ORDER} & {*confounders}:
        why = listing(causes) or f"it is gone after allowing for {listing(confounders)}"
        return (
            f"The {named} can be told apart, but the difference may be technical: {why}.",
            "To settle it, prepare fresh aliquots of all groups side by side, and measure them "
            "blind, on shared plates and in a random order. More samples that are measured as "
            "these were would not help.",
        )
    return (
        f"The {named} seem to differ, but {listing(confounders)} may be the cause: the "
        "difference is gone after allowing for that.",
        f"To settle it, compare groups that are matched for {listing(confounders)}, measured on "
        "shared plates in a random order.",
    )


def decide(evidence: Evidence, plan: NextStudy) -> Verdict:
    code = evidence.code
    sentences, weaknesses = [*_accuracies(evidence), _test_of_difference(evidence)], []
    if code == "confounded":
        headline, advice = _confounded(evidence)
        if not evidence.comparison.test.differ:
            sentences.append("So the accuracy does not show a biological difference.")
    elif code == "no_difference":
        headline, left_open = _no_difference(evidence)
        sentences = [sentences[-1], *sentences[:-1], left_open]
        advice = "Do not use these spectra to call new samples."
    elif code == "not_reproduced":
        headline = _not_reproduced(evidence)
        advice = (
            "Do not use the classifier or rely on the markers. First find out how the samples "
            "differed in collection, storage or measurement, and then train on several batches."
        )
    else:
        headline = f"{_which_differ(evidence)} {_new_samples(evidence)}"
        advice = (
            "Confirm it on new subjects, measured blind on another day, without changing the "
            "classifier."
        )
        if weaknesses := _weaknesses(evidence):
            sentences.append(f"The evidence is weak: {listing(weaknesses)}.")
    return Verdict(code, headline, " ".join(sentences), f"{advice} {_size(plan)}", bool(weaknesses))
