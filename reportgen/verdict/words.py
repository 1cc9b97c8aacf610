"""What the verdict and the report call a study's question, its evidence and its figures."""

from collections.abc import Sequence
from dataclasses import dataclass

from reportgen.blinding.scoring import Scoring
from reportgen.findings import count, listing, p_text
from reportgen.runs.results_file import written
from reportgen.stats.intervals import Estimate
from reportgen.stats.permutation import DifferenceTest
from reportgen.study.study import OutcomeName

_TESTS = {
    "blinded": "the blinded test",
    "model_changed": "the blinded test of an earlier model",
    "held_out": "the unblinded test",
}


def quoted(names: Sequence[str]) -> str:
    return listing([f"“{name}”" for name in names])


def capital(text: str) -> str:
    return text[:1].upper() + text[1:]


def plural(noun: str) -> str:
    return noun.removesuffix("y") + "ies" if noun.endswith("ly") else noun + "s"


def with_interval(found: Estimate, figure: str) -> str:
    low, high = (written(end, figure) for end in found.interval)
    return f"{written(found.value, figure)} (95\u00a0% interval {low} to {high})"


def source_name(source: str, test: Scoring | None) -> str:
    if source == "test" and test:
        return _TESTS[test.status]
    return "held-out batches" if source == "new_batch" else "cross-validation"


def shuffled_p_text(test: DifferenceTest) -> str:
    """Where no shuffle did as well, all that is known is that p is smaller."""
    if test.at_floor and test.p >= 0.001:
        return p_text(test.p).replace("=", "<")
    return p_text(test.p)


@dataclass(frozen=True)
class Words:
    groups: tuple[str, ...]
    outcome: OutcomeName | None

    @property
    def topic(self) -> str:
        """Such as "the groups “a” and “b”", "albumin" or "survival"."""
        if self.outcome:
            return "survival" if self.outcome.kind == "survival" else self.outcome.name
        few = len(self.groups) < 4
        return (
            f"the groups {quoted(self.groups)}"
            if few
            else f"the {count(len(self.groups), 'group')}"
        )

    @property
    def differ(self) -> str:
        return f"the peaks follow {self.topic}" if self.outcome else f"{self.topic} differ"

    @property
    def seem_to_differ(self) -> str:
        if self.outcome:
            return f"the peaks seem to follow {self.topic}"
        return f"{self.topic} seem to differ"

    @property
    def sides(self) -> str:
        """What a technical cause could set apart."""
        return "samples with different outcomes" if self.outcome else "the groups"

    @property
    def difference(self) -> str:
        return "link" if self.outcome else "difference"

    @property
    def model(self) -> str:
        return "model" if self.outcome else "classifier"

    @property
    def call(self) -> str:
        return "prediction" if self.outcome else "call"

    @property
    def can_predict(self) -> str:
        if not self.outcome:
            return "new samples can be told apart"
        if self.outcome.kind == "survival":
            return "new subjects can be ranked by risk"
        return "they can predict it for new samples"
