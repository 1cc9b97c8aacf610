"""One piece of evidence on how well new samples are predicted, in figures and without names."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from reportgen.arrays import Floats, Ints
from reportgen.outcomes.group_figures import GroupFigures, group_figures
from reportgen.outcomes.groups import Groups
from reportgen.outcomes.quantities import Numbers, Stages
from reportgen.outcomes.quantity_figures import (
    NumberFigures,
    StageFigures,
    SurvivalFigures,
    number_figures,
    stage_figures,
    survival_figures,
)
from reportgen.outcomes.survival import Survival
from reportgen.stats.held_out import HeldOut, Source
from reportgen.stats.intervals import Estimate

Details = GroupFigures | NumberFigures | StageFigures | SurvivalFigures
FEWEST_IN_A_PART = 5


@dataclass(frozen=True, eq=False)
class Part:
    """A batch, or the samples of one sex, age or site. A figure that it cannot give is None."""

    samples: int
    leading: Estimate | None
    ranking: float | None
    recall: Floats | None
    """By group; NaN for one that it lacks."""


@dataclass(frozen=True, eq=False)
class Performance:
    source: Source
    samples: int
    figure: str
    """The name of the leading figure, such as "balanced_accuracy"."""
    leading: Estimate
    chance: float
    ranking_figure: str
    ranking: Estimate | None
    worth: float
    """In independent test samples."""
    worth_in_pairs: float
    weighted_for: tuple[str, ...]
    """What the samples were weighted to be alike in."""
    is_shifted: bool
    by_batch: Mapping[str, Part]
    details: Details

    @property
    def is_shown(self) -> bool:
        """Is it better than guessing, beyond doubt?"""
        return self.leading.low > self.chance

    @property
    def ranks_well(self) -> bool:
        return bool(self.ranking and self.ranking.low > 0.5)

    @property
    def groups(self) -> GroupFigures | None:
        return self.details if isinstance(self.details, GroupFigures) else None

    @property
    def is_whole(self) -> bool:
        """False for a test with under two samples of a group, or too few to rank anything."""
        least = self.groups.counts.sum(axis=1).min() > 1 if self.groups else self.samples > 4
        return bool(self.ranking and least)


def _details(held: HeldOut, p_diff: float) -> Details:
    match outcome := held.outcome:
        case Groups():
            return group_figures(held, outcome, p_diff)
        case Numbers():
            return number_figures(held, outcome)
        case Stages():
            return stage_figures(held, outcome)
    assert isinstance(outcome, Survival)
    return survival_figures(held, outcome)


def part(held: HeldOut, rows: Ints) -> Part:
    own = replace(held, blocks=0 * held.blocks).on(rows)
    outcome, ranking = own.outcome, own.ranking
    if isinstance(outcome, Groups):
        recall = outcome.recalls(own.calls, own.weights)
        return Part(len(rows), outcome.leading(own), ranking.value if ranking else None, recall)
    if not ranking or len(rows) < FEWEST_IN_A_PART:
        return Part(len(rows), None, None, None)
    return Part(len(rows), outcome.leading(own), ranking.value, None)


def assess(held: HeldOut, p_diff: float, batches: Sequence[str] = ()) -> Performance:
    """`batches` names each sample's, where they were new to the model."""
    outcome, names = held.outcome, np.array(batches, dtype=object)
    return Performance(
        source=held.source,
        samples=len(outcome),
        figure=outcome.leading_figure,
        leading=outcome.leading(held),
        chance=outcome.chance,
        ranking_figure=outcome.ranking_figure,
        ranking=held.ranking,
        worth=held.worth(),
        worth_in_pairs=outcome.worth_in_pairs(held),
        weighted_for=held.design.allowed_for(outcome.strata) if np.ptp(held.weights) > 1e-6 else (),
        is_shifted=outcome.is_shifted(held),
        by_batch={name: part(held, np.flatnonzero(names == name)) for name in sorted({*batches})},
        details=_details(held, p_diff),
    )
