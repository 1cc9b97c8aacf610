"""The outcome that a study's settings and sheet describe."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from reportgen.feature_table import Sample
from reportgen.outcomes.groups import Groups
from reportgen.outcomes.quantities import Numbers, Stages
from reportgen.outcomes.survival import Survival
from reportgen.stats.outcome import Outcome
from reportgen.stats.scaling import log_shift
from reportgen.study.study import OutcomeName


def outcome_of(
    training: Sequence[Sample], groups: Sequence[str], name: OutcomeName | None
) -> Outcome:
    if name is None:
        return Groups(np.empty(0, np.intp), tuple(groups)).of(training)
    if name.kind == "survival":
        return Survival(np.empty(0)).of(training)
    if name.kind == "stages":
        return Stages(np.empty(0), names=name.levels).of(training)
    numbers = Numbers(np.empty(0)).of(training)
    return replace(numbers, log_shift=log_shift(numbers.values))
