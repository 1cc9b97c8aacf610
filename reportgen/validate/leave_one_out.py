"""The leave-one-out table of the probabilistic kNN, by k."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from reportgen.arrays import Ints
from reportgen.classify.classifier import NO_CALL, Recipe, Selection, assign
from reportgen.validate.cohort import Candidate, Cohort
from reportgen.validate.splitters import by_fold, held_out_scores

K_VALUES = (1, 3, 5, 7, 9, 11, 13)
MOST_SUBJECTS = 300
BLOCKS = 50
"""Past MOST_SUBJECTS, each of this many blocks is left out in turn, to keep the work linear."""
MOST_SUBJECTS_IN_BLOCKS = 1000


@dataclass(frozen=True, eq=False)
class LeaveOneOut:
    k: tuple[int, ...]
    errors: Ints
    """Samples assigned to a wrong group: k by true group."""
    misses: Ints
    """Samples left UNDEFINED: k by true group."""
    forced_errors: Ints
    """Per k, the errors when every sample must be assigned."""
    samples: Ints
    """Per group."""
    p_diff: float
    selection: Selection
    blocks: int | None
    """None when each subject was left out on its own."""
    subsample: int | None
    """How many subjects took part, where a large study has more."""

    @property
    def best_k(self) -> int:
        return self.k[int(np.lexsort((self.misses.sum(axis=1), self.forced_errors))[0])]

    def table(self, groups: Sequence[str]) -> pd.DataFrame:
        columns = {"errors": self.errors.sum(axis=1), "misses": self.misses.sum(axis=1)}
        for i, group in enumerate(groups):
            columns |= {f"errors_{group}": self.errors[:, i], f"misses_{group}": self.misses[:, i]}
        return pd.DataFrame({"k": self.k, **columns, "forced_errors": self.forced_errors})


def leave_one_out(candidate: Candidate, cohort: Cohort, selection: Selection) -> LeaveOneOut:
    """Leave out each subject in turn, and select the features anew without it."""
    everyone = candidate.within(cohort)
    cohort = everyone.subsampled(MOST_SUBJECTS_IN_BLOCKS, np.random.default_rng(0))
    labels, n_groups = cohort.outcome.strata[cohort.rows], cohort.outcome.n_strata
    samples = np.bincount(labels, minlength=n_groups)
    # Past twice the size of a group, its own members can never be the majority.
    ks = tuple(k for k in K_VALUES if k == 1 or k < 2 * (samples.min() - 1))

    blocks = BLOCKS if cohort.n_units > MOST_SUBJECTS else None
    subject = np.unique(cohort.design.units[cohort.rows], return_inverse=True)[1]
    splits = list(by_fold(cohort.rows, subject % blocks if blocks else subject))

    knn = replace(candidate, recipes=tuple(Recipe("knn", selection, k) for k in ks))
    probabilities = held_out_scores(knn, cohort, splits)[:, 0, cohort.rows]
    calls = assign(probabilities, candidate.p_diff)
    member = (labels[:, None] == np.arange(n_groups)).astype(np.intp)
    return LeaveOneOut(
        k=ks,
        errors=((calls != labels) & (calls != NO_CALL)) @ member,
        misses=(calls == NO_CALL) @ member,
        forced_errors=(probabilities.argmax(axis=-1) != labels).sum(axis=1),
        samples=samples,
        p_diff=candidate.p_diff,
        selection=selection,
        blocks=blocks,
        subsample=None if cohort is everyone else cohort.n_units,
    )
