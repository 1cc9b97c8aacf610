"""The verdict in plain sentences."""

from collections.abc import Iterator
from dataclasses import dataclass

from reportgen.findings import count, listing
from reportgen.runs.results_file import FIGURE_NAMES, written
from reportgen.stats.design import BATCH, RUN_ORDER
from reportgen.stats.intervals import wilson_interval
from reportgen.stats.sample_size import NextStudy
from reportgen.study.study import MIN_SUBJECTS
from reportgen.validate.performance import Performance
from reportgen.verdict.next_step import next_step, size
from reportgen.verdict.rule import Code, Evidence
from reportgen.verdict.words import (
    Words,
    capital,
    plural,
    quoted,
    shuffled_p_text,
    source_name,
    with_interval,
)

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


def descriptive(words: Words, lack: str | None, plan: NextStudy | None) -> Verdict:
    """`lack` says what a model would need."""
    if plan is None:
        has = "one group" if words.groups else "no groups"
        has = f"only one value of {words.topic}" if words.outcome else has
        return Verdict(
            "descriptive",
            f"This study has {has}, so the report describes the spectra and compares nothing.",
            f"No {words.model} was built.",
            f"For a comparison, measure at least {MIN_SUBJECTS} subjects in each of two or more "
            "groups, in a random order.",
        )
    question = words.differ if words.outcome else "the groups differ"
    return Verdict(
        "descriptive",
        f"There are too few samples to say whether {question}.",
        f"No {words.model} was built" + (f", because that {lack}." if lack else "."),
        f"Measure more subjects. {size(plan, words)}",
    )


def _accuracy(evidence: Evidence) -> Iterator[str]:
    accuracy, test = evidence.accuracy, evidence.test
    lead, promised = accuracy.headline, accuracy.cross_validation
    yield (
        f"In {source_name(lead.source, test)}, the {FIGURE_NAMES[lead.figure]} was "
        f"{with_interval(lead.leading, lead.figure)}. Guessing gives "
        f"{written(lead.chance, lead.figure).removesuffix('.00')}."
    )
    falls_short = promised.leading.value > lead.leading.high or accuracy.carry_over != "holds"
    if promised.is_shown and promised.leading.value > lead.leading.value and falls_short:
        yield f"Cross-validation had promised {written(promised.leading.value, lead.figure)}."
    if test and test.tally.n and test.outcome and lead.source != "test":
        yield "The test samples are too few, or too much alike, for a figure of their own."
    if test and test.tally.n and not test.outcome:
        tally, missed = test.tally, [name for name, own in test.by_group.items() if not own.correct]
        if lead.source != "test":
            name = source_name("test", test)
            yield f"In {name}, {tally.correct:,} of {count(tally.n, 'sample')} got the right call."
        if missed and tally.correct:
            yield f"No test sample of {quoted(missed)} got the right call."


def _test_of_difference(evidence: Evidence) -> str:
    found, difference = evidence.comparison, evidence.words.difference
    allowed_for = listing(found.adjusted_for, 6)
    if not found.test.testable:
        design = allowed_for or f"the {plural(found.unit_name)}"
        return f"After allowing for {design}, nothing is left to compare."
    details = [shuffled_p_text(found.test)]
    if found.unit_name != "subject":
        details.append(f"counting each {found.unit_name} once")
    elif found.shared_unit:
        details.append(f"comparing within each {found.shared_unit}")
    if allowed_for:
        details.append(f"allowing for {allowed_for}")
    p = ", ".join(details)
    if found.test.differ and evidence.code == "confounded":
        return f"The {difference} is unlikely to be chance ({details[0]}), whatever its cause."
    if evidence.code == "not_reproduced":
        return f"Within the training samples, the {difference} is unlikely to be chance ({p})."
    if found.test.differ:
        return f"The {difference} is unlikely to be chance ({p})."
    if found.unadjusted.differ:
        return (
            f"Taken at face value there is a {difference} ({shuffled_p_text(found.unadjusted)}), "
            f"but what remains could be chance ({p})."
        )
    return f"What was seen could be chance ({p})."


def _carry_over(evidence: Evidence) -> str:
    words, state = evidence.words, evidence.accuracy.carry_over
    if state == "holds":
        return f"{capital(words.can_predict)} better than by chance."
    if state == "not_shown":
        return f"It is not shown that {words.can_predict}."
    moved = "predictions shift" if words.outcome else "cut-off moves"
    ranks = f"The {words.model} ranks new samples better than by chance"
    return f"{ranks}, but its {moved} from batch to batch."


def _which_differ(evidence: Evidence) -> str:
    words, pairs = evidence.words, evidence.comparison.pairs
    differing = [pair.groups for pair in pairs if pair.differ]
    if not pairs:
        return f"{capital(words.differ)}."
    if len(differing) == len(pairs):
        return f"{capital(words.topic)} all differ from each other."
    if not differing:
        return f"{capital(words.topic)} are not all alike, but no single pair is shown to differ."
    if len(differing) > MOST_PAIRS_NAMED:
        return f"Of the {len(pairs):,} pairs among {words.topic}, {len(differing):,} differ."
    which = listing([f"“{second}” differs from “{first}”" for first, second in differing])
    groups = count(len(words.groups), "group")
    return f"Of the {groups}, {which}. No other pair is shown to differ."


def _over_visits(evidence: Evidence) -> Iterator[str]:
    if not (visits := evidence.comparison.visits):
        return
    shown = [visit.visit for visit in visits.by_visit if visit.differ]
    where = f"It shows at {quoted(shown)}." if shown else "No single visit shows it."
    if all(visit.p is None for visit in visits.by_visit):
        where = "The visits are too small to test one by one."
    if len(shown) == len(visits.by_visit):
        where = "It shows at every visit."
    change = "changes" if visits.changes else "is not shown to change"
    yield f"The difference {change} over time. {where}" if visits.change.testable else where


def _weaknesses(evidence: Evidence) -> list[str]:
    smallest = evidence.smallest_group or SMALL_GROUP
    units = plural(evidence.comparison.unit_name)
    reasons = {
        "p is not far below the limit of 0.05": evidence.comparison.test.p > CLEAR_P,
        f"the smallest group has only {smallest} {units}": smallest < SMALL_GROUP,
    }
    return [reason for reason, applies in reasons.items() if applies]


def _highest(found: Performance) -> float:
    """A figure below guessing is bad luck, and rules out no more than guessing would."""
    if found.groups and found.leading.value < found.chance:
        return max(wilson_interval(found.chance, found.worth)[1], found.leading.high)
    return found.leading.high + max(found.chance - found.leading.value, 0)


def _no_difference(evidence: Evidence) -> tuple[str, str]:
    """Return the headline, and what the study leaves open."""
    words, found = evidence.words, evidence.accuracy.headline
    highest = min(_highest(found), 1)
    is_open = _highest(evidence.accuracy.cross_validation) > (1 + found.chance) / 2
    between = f"the peaks and {words.topic}" if words.outcome else words.topic
    if found.is_shown:
        return (
            f"No {words.difference} was detected between {between}, by the peaks’ usual levels.",
            f"Yet the {words.model} did better than guessing. That may be luck, or it may rest on "
            "a few unusual samples.",
        )
    return (
        f"No {words.difference} was detected between {between}"
        + (", but the study is too small to rule one out." if is_open else "."),
        f"A {words.difference} may still exist, since the true {FIGURE_NAMES[found.figure]} could "
        f"be as high as {written(highest, found.figure)}.",
    )


def _not_reproduced(evidence: Evidence) -> str:
    accuracy = evidence.accuracy
    failure = "what one batch shows does not hold in the others"
    if accuracy.lost_in(accuracy.new_batch):
        failure = f"a {evidence.words.model} built on some batches did much worse on the others"
    if accuracy.lost_in(accuracy.test) or (accuracy.test and not accuracy.new_batch):
        failure = "this did not hold for the test samples"
    return f"{capital(evidence.words.differ)} in the training samples, but {failure}."


def _confounded(evidence: Evidence) -> str:
    words, causes, found = evidence.words, evidence.confounding.causes, evidence.comparison
    seems, named = capital(words.seem_to_differ), listing(found.confounders)
    if causes or {BATCH, RUN_ORDER} & {*found.confounders}:
        why = listing(causes) or f"it is gone after allowing for {named}"
        return f"{seems}, but the {words.difference} may be technical: {why}."
    if found.has_too_few_units:
        units = plural(found.confounders[0])
        return f"{seems}, but there are too few {units} to rule those out as the cause."
    gone = f"the {words.difference} is gone after allowing for that"
    return f"{seems}, but {named} may be the cause: {gone}."


def decide(evidence: Evidence, plan: NextStudy) -> Verdict:
    code, weaknesses = evidence.code, []
    sentences = [*_accuracy(evidence), _test_of_difference(evidence)]
    if code == "confounded":
        headline = [_confounded(evidence)]
    elif code == "no_difference":
        answer, left_open = _no_difference(evidence)
        headline, sentences = [answer], [sentences[-1], *sentences[:-1], left_open]
    elif code == "not_reproduced":
        headline = [_not_reproduced(evidence)]
    else:
        headline = [_which_differ(evidence), *_over_visits(evidence), _carry_over(evidence)]
        if lacking := evidence.comparison.not_adjusted_for:
            headline.append(f"{capital(listing(lacking))} could not be allowed for.")
        if weaknesses := _weaknesses(evidence):
            sentences.append(f"The evidence is weak: {listing(weaknesses)}.")
    step = next_step(evidence, plan)
    return Verdict(code, " ".join(headline), " ".join(sentences), step, bool(weaknesses))
