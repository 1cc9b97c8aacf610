"""What to do next, by the verdict and the leading evidence."""

from reportgen.findings import listing, percent
from reportgen.runs.results_file import FIGURE_NAMES
from reportgen.stats.design import BATCH, RUN_ORDER
from reportgen.stats.sample_size import NextStudy
from reportgen.verdict.rule import Evidence
from reportgen.verdict.words import Words, plural


def size(plan: NextStudy, words: Words, figure: str = "", unit: str = "subject") -> str:
    each = "measured in every group" if plan.paired else "in each group"
    # A marker's size is worked out from the units, and a model's from its calls.
    units = plural("subject" if plan.margin or words.outcome else unit)
    subjects = f"About {plan.subjects_per_group:,} {units}" + ("" if words.outcome else f" {each}")
    chance = f"would give an {percent(plan.power)} chance"
    if plan.margin and words.outcome:
        return f"{subjects} would measure the {FIGURE_NAMES[figure]} to within {plan.margin:g}."
    if plan.margin:
        points = f"{100 * plan.margin:.0f} points"
        return f"{subjects} would measure each group’s share of right calls to within {points}."
    if words.outcome:
        return f"{subjects} would have a good chance of finding a peak that follows it only weakly."
    if plan.observed_effect_sd is not None:
        return f"{subjects} {chance} of finding the leading peak again."
    by = f"{plan.effect_sd:.2g} standard deviations"
    if plan.typical_cv:
        by += f", a change of about {percent(plan.effect_sd * plan.typical_cv)}"
    return f"{subjects} {chance} of finding one peak among {plan.features:,} that differs by {by}."


def _to_settle(evidence: Evidence) -> str:
    found = evidence.comparison
    if evidence.confounding.causes or {BATCH, RUN_ORDER} & {*found.confounders}:
        return (
            "To settle it, prepare fresh aliquots of all samples side by side, and measure them "
            "blind, on shared plates and in a random order. More samples that are measured as "
            "these were would not help."
        )
    if found.has_too_few_units:
        return f"To settle it, spread the subjects over more {plural(found.confounders[0])}."
    return (
        f"To settle it, study subjects who are matched for {listing(found.confounders)}, measured "
        "on shared plates in a random order."
    )


def _after_a_difference(evidence: Evidence) -> str:
    model, test, accuracy = evidence.words.model, evidence.test, evidence.accuracy
    is_tested = accuracy.headline.source == "test"
    if accuracy.carry_over == "cut_off_moves":
        return (
            f"Before using the {model}, train it on more batches, or measure known samples on each "
            "plate and set it by those. Then test it blind."
        )
    if accuracy.carry_over == "not_shown":
        difference = evidence.words.difference
        why = "The test is too small to show that it works. " if is_tested else ""
        why = "The test did not bear it out. " if accuracy.test_falls_short else why
        return f"Do not use the {model} yet. {why}Confirm the {difference} in new subjects first."
    if test and test.awaiting and not is_tested:
        return f"Then confirm the {model}, unchanged, on subjects from another source."
    if is_tested and test and test.status == "blinded":
        return (
            f"Try the {model}, unchanged, on the kind of subject it is meant for, at another site."
        )
    return (
        f"Confirm the {model}, unchanged, on new subjects that are measured blind on another day."
    )


def next_step(evidence: Evidence, plan: NextStudy) -> str:
    words, code, test = evidence.words, evidence.code, evidence.test
    sized = size(plan, words, evidence.accuracy.headline.figure, evidence.comparison.unit_name)
    advice = {
        "confounded": [_to_settle(evidence)],
        "no_difference": ["Do not use these spectra to judge new samples.", sized],
        "not_reproduced": [
            f"Do not use the {words.model}. First find out how the samples differed in collection, "
            "storage or measurement, and then train on several batches."
        ],
        "difference": [_after_a_difference(evidence), sized],
    }[code]
    if test and test.awaiting:
        truth = "outcomes" if words.outcome else "groups"
        advice.insert(
            0, f"Send us the true {truth} of the test samples, so that they can be scored."
        )
    return " ".join(advice)
