"""Does the accuracy of cross-validation hold on samples that were measured apart?"""

import math
from dataclasses import dataclass, replace

import numpy as np

from reportgen.arrays import Floats, Ints
from reportgen.validate.cohort import Candidate, Cohort
from reportgen.validate.metrics import WORTH_IN_FOLDS, balanced_accuracy, effective_number
from reportgen.validate.nested import cross_validate
from reportgen.validate.performance import Performance, assess
from reportgen.validate.splitters import ByBatch
from reportgen.work import Work

Z_5_PERCENT, Z_1_PERCENT = 1.645, 2.326
CLOSE_IN_ERRORS = 1.5


@dataclass(frozen=True, eq=False)
class NewBatch:
    """Each batch as it was called by a model that was chosen and trained without it."""

    performance: Performance
    by_batch: dict[str, tuple[int, float]]
    """Samples, and balanced accuracy over the groups that the batch holds."""

    def falls_short_of(self, promised: Performance) -> bool:
        return self._shortfall(promised) > 0

    def is_a_close_call(self, promised: Performance) -> bool:
        """Whether other folds could put a classifier that is of use on the line's other side."""
        is_of_use = promised.interval[0] > promised.chance
        return is_of_use and abs(self._shortfall(promised)) < CLOSE_IN_ERRORS

    def _shortfall(self, promised: Performance) -> float:
        """Where the samples are still ranked well, only the cut-off has moved.

        That is one error for a whole batch, and not one for each sample, so it takes more evidence.
        """
        found = self.performance
        ranks_well = found.auc - 0.5 >= (promised.auc - 0.5) / 2
        z = Z_1_PERCENT if ranks_well else Z_5_PERCENT
        return shortfall(promised, found.recall, found.subjects * WORTH_IN_FOLDS, z)


def hold_out_batches(
    candidate: Candidate,
    cohort: Cohort,
    names: list[str],
    rng: np.random.Generator,
    work: Work,
    least_folds: int = 1,
) -> NewBatch | None:
    """`names` is each sample's batch. None unless every group could be held out somewhere.

    To reach `least_folds` the batches are held out again, and the method is chosen on new folds.
    """
    cohort = candidate.within(cohort)
    splits = list(ByBatch().split(cohort, rng))
    scored = [row for split in splits for row in split.held_out]
    if len(np.unique(cohort.labels[scored])) < cohort.n_groups:
        return None
    repeats = range(math.ceil(least_folds / len(splits)))
    splits = [replace(split, repeat=repeat) for repeat in repeats for split in splits]
    nested = cross_validate([candidate], cohort, rng, work, splits)
    members: dict[str, list[int]] = {}
    for row in scored:
        members.setdefault(names[row], []).append(row)
    calls = nested.overall
    return NewBatch(
        assess(calls, cohort, splits, candidate.p_diff),
        {
            name: (len(rows), float(balanced_accuracy(calls[:, rows], cohort.labels[rows]).mean()))
            for name, rows in sorted(members.items())
        },
    )


def shortfall(
    promised: Performance, recall: Floats, subjects: Floats | Ints, z: float = Z_5_PERCENT
) -> float:
    """Return by how many standard errors held-out samples fall below the line of not reproduced.

    Below it, they keep under half of the lead over chance, and lose more than noise.
    `recall` and `subjects` are per group; a group without held-out subjects does not count.
    """
    held = subjects > 0
    if not held.any():
        return -math.inf
    before, after = promised.recall[held].mean(), recall[held].mean()
    n_before = WORTH_IN_FOLDS * effective_number(promised.subjects[held])
    n_after = effective_number(subjects[held])
    common = (before * n_before + after * n_after) / (n_before + n_after)
    noise = np.sqrt(common * (1 - common) * (1 / n_before + 1 / n_after))
    lead = before - promised.chance
    if lead <= 0 or not noise > 0:
        return -math.inf
    return float((before - after - max(lead / 2, z * noise)) / noise)


def not_reproduced(promised: Performance, recall: Floats, subjects: Floats | Ints) -> bool:
    return shortfall(promised, recall, subjects) > 0
