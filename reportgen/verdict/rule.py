"""The rule that decides the verdict."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np

from reportgen.arrays import Floats, Ints
from reportgen.blinding.scoring import Scoring, TestSample
from reportgen.difference.compare import GroupComparison
from reportgen.quality.confounding import Confounding
from reportgen.validate.performance import Performance
from reportgen.validate.quick import CovariatesAlone
from reportgen.validate.reproduction import NewBatch, not_reproduced

Code = Literal["difference", "not_reproduced", "no_difference", "confounded", "descriptive"]


def _credit(sample: TestSample, chance: float) -> float | None:
    """Score a forced call, as cross-validation does. None for a spectrum that failed."""
    if chances := sample.call.probabilities:
        return float(max(chances, key=chances.__getitem__) == sample.label)
    # A sound spectrum that is unlike all training samples is a failure of the model.
    return None if sample.present.distance is None else chance


def _test_recall(test: Scoring, groups: Sequence[str]) -> tuple[Floats, Ints]:
    """Return each group's share of right calls, and how many calls that is of."""
    credits: dict[str | None, list[float]] = {group: [] for group in groups}
    for sample in test.headline:
        if sample.label in credits and (credit := _credit(sample, 1 / len(groups))) is not None:
            credits[sample.label].append(credit)
    sizes = np.array([len(own) for own in credits.values()])
    return np.array([sum(own) for own in credits.values()]) / np.maximum(sizes, 1), sizes


@dataclass(frozen=True, eq=False)
class Evidence:
    """All that the verdict of a study with a classifier rests on."""

    subjects: Mapping[str, int]
    """In the training set, by group."""
    comparison: GroupComparison
    confounding: Confounding
    cross_validation: Performance
    new_batch: NewBatch | None
    covariates_alone: CovariatesAlone | None
    test: Scoring | None

    @property
    def groups(self) -> tuple[str, ...]:
        return tuple(self.subjects)

    @cached_property
    def fails_on_new_batches(self) -> bool:
        return bool(self.new_batch and self.new_batch.falls_short_of(self.cross_validation))

    @cached_property
    def fails_on_test_samples(self) -> bool:
        return bool(
            self.test
            and not_reproduced(self.cross_validation, *_test_recall(self.test, self.groups))
        )

    @property
    def code(self) -> Code:
        comparison = self.comparison
        seem_to_differ = comparison.test.differ or comparison.unadjusted.differ
        if comparison.confounders or (seem_to_differ and self.confounding.causes):
            return "confounded"
        if not comparison.test.differ:
            return "no_difference"
        if self.fails_on_new_batches or self.fails_on_test_samples:
            return "not_reproduced"
        return "difference"
