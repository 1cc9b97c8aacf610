"""The answer to the client's question, in a word and in plain sentences."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from reportgen.classify.performance import Performance
from reportgen.feature_table import FeatureTable
from reportgen.findings import count, listing, p_text, percent
from reportgen.quality.confounding import Confounding
from reportgen.study.study import MIN_SUBJECTS

SEPARATE_P = 0.05
MIN_PAIRS = 6
"""Five pairs can be shuffled in 16 ways, so p could never reach 0.05."""


@dataclass(frozen=True)
class Verdict:
    code: Literal["difference", "no_difference", "confounded", "descriptive"]
    headline: str
    """One sentence."""
    evidence: str
    """The figures behind it."""
    next_step: str


def too_few(training: FeatureTable, groups: Sequence[str]) -> str | None:
    """Say what a classifier needs that these two or more groups lack."""
    subjects = training.subjects_by_group(groups)
    if small := [f"{group} has {n}" for group, n in subjects.items() if n < MIN_SUBJECTS]:
        return f"needs at least {MIN_SUBJECTS} subjects in each group, and {listing(small)}"
    if training.is_paired and len(subjects) == 2 and (pairs := min(subjects.values())) < MIN_PAIRS:
        return f"needs at least {MIN_PAIRS} subjects where each is in both groups, and has {pairs}"
    return None


def descriptive(training: FeatureTable, groups: Sequence[str]) -> Verdict:
    subjects = training.subjects_by_group(groups)
    if len(subjects) < 2:
        return Verdict(
            "descriptive",
            f"This study has {'one group' if subjects else 'no groups'}, so the report describes "
            "the spectra and compares nothing.",
            "No classifier was built.",
            f"For a comparison, measure at least {MIN_SUBJECTS} subjects in each of two or more "
            "groups, in a random order.",
        )
    enough = 1 < sum(n >= MIN_SUBJECTS for n in subjects.values()) < len(subjects)
    return Verdict(
        "descriptive",
        "There are too few samples to say whether the groups differ.",
        f"No classifier was built: that {too_few(training, groups)}.",
        "Measure more subjects; 15 or more in each group give a useful first answer."
        + " The groups that are large enough can be analysed on their own." * enough,
    )


def decide(
    groups: tuple[str, ...], performance: Performance, permutation_p: float, audit: Confounding
) -> Verdict:
    low, high = performance.interval
    accuracy = (
        f"{percent(performance.balanced_accuracy)} (95\u00a0% interval {percent(low)} to "
        f"{percent(high)}; chance is {percent(performance.chance)}; permutation "
        f"{p_text(permutation_p)})"
    )
    named = f"groups {listing(groups)}" if len(groups) < 4 else count(len(groups), "group")
    if permutation_p > SEPARATE_P:
        return Verdict(
            "no_difference",
            f"No difference was detected between the {named}.",
            f"Balanced accuracy in cross-validation was {accuracy}, which shuffled labels can "
            f"match. That is no proof of none: an accuracy up to {percent(high)} is not ruled out.",
            "Do not use these spectra to call new samples. If a smaller difference would matter, "
            "measure more subjects or try another sample preparation.",
        )
    if audit.causes:
        return Verdict(
            "confounded",
            f"The {named} can be told apart, but the difference may be technical: "
            f"{listing(audit.causes)}.",
            f"Balanced accuracy in cross-validation was {accuracy}. It cannot be credited to "
            "biology, and may not hold for samples measured another day.",
            "To settle it, prepare fresh aliquots of all groups side by side, measure them blind "
            "on shared plates in a random order, and see whether the difference remains.",
        )
    if low <= performance.chance:
        return Verdict(
            "difference",
            f"The {named} differ, but it is not shown that new samples can be told apart reliably.",
            f"Balanced accuracy in cross-validation was {accuracy}. The interval reaches down to "
            "chance.",
            "Measure more subjects before relying on the classifier or on any marker.",
        )
    return Verdict(
        "difference",
        f"The {named} differ, and new samples can be told apart better than by chance.",
        f"Balanced accuracy in cross-validation was {accuracy}.",
        "Confirm it on new samples, collected independently and measured blind on another day, "
        "with the model locked as it is.",
    )
