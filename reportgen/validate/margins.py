"""Is the best of several cross-validated scores really ahead of the others?"""

from collections.abc import Iterator, Sequence

import numpy as np
from scipy.special import stdtrit

from reportgen.arrays import Floats, Mask
from reportgen.validate.cohort import Cohort
from reportgen.validate.metrics import balanced_accuracy
from reportgen.validate.splitters import Split


def within_noise(scores: Floats, cohort: Cohort, splits: Sequence[Split], best: int) -> Mask:
    """Return which rivals cannot be told from the best; `scores` is one array for each.

    A paired t-test over folds, with Nadeau and Bengio's (2003) correction for their shared
    training samples. The best was picked from the same scores, so the 5 % is shared among the
    comparisons.
    """
    n_folds = max(sum(split.repeat == 0 for split in splits), 2)
    labels, weights = cohort.labels, cohort.weights
    held_out = [(split.repeat, split.held_out[weights[split.held_out] > 0]) for split in splits]

    def leads(rival: Floats) -> Iterator[float]:
        for r, rows in held_out:
            pair = scores[best, r, rows], rival[r, rows]
            has = [~np.isnan(side[:, 0]) for side in pair]
            # On the samples that both have; where they share none, each on its own.
            has = [has[0] & has[1]] * 2 if (has[0] & has[1]).any() else has
            if has[0].any() and has[1].any():
                top, other = (
                    balanced_accuracy(side[own], labels[rows][own], weights[rows][own])
                    for side, own in zip(pair, has, strict=True)
                )
                yield float(top - other)

    def is_close(rival: Floats) -> bool:
        lead = list(leads(rival))
        if len(lead) < 2:
            return True
        error = np.std(lead, ddof=1) * np.sqrt(1 / len(lead) + 1 / (n_folds - 1))
        critical = stdtrit(len(lead) - 1, 1 - 0.025 / max(len(scores) - 1, 1))
        return bool(np.mean(lead) <= critical * error)

    return np.array([is_close(rival) for rival in scores])
