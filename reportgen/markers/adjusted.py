"""Feature by feature, what follows the outcome beyond batch, run order and covariates."""

import numpy as np
from scipy.special import betainc, stdtrit

from reportgen.arrays import Floats, means_by
from reportgen.stats.regression import Regression, orthonormal

MANY_TIES = 0.25
DOUBTED_BELOW_P = 0.01
SHUFFLES, MOST_SHUFFLED_ROWS = 10_000, 3_000_000


def adjusted_p(regression: Regression) -> Floats:
    """The t-test of the outcome in the regression of the features' normal scores.

    Its variance is that of shuffles within the strata, so a noisy site cannot flatter a feature.
    """
    column, scores, sizes = (
        regression.columns[:, :1],
        regression.scores,
        np.bincount(regression.strata),
    )
    squares = [means_by(x**2, regression.strata) * sizes[:, None] for x in (column, scores)]
    variance = (squares[0][:, 0] / np.maximum(sizes - 1, 1)) @ squares[1] * (sizes - 1).sum()
    unexplained = np.clip(1 - (column[:, 0] @ scores) ** 2 / np.maximum(variance, 1e-12), 0, 1)
    return np.asarray(betainc((regression.freedom - 1) / 2, 0.5, unexplained))


def change_p(regression: Regression) -> Floats:
    """The F-test of several columns at once, such as an arm's differences at each visit.

    Near visits are more alike than far ones, so the degrees of freedom are cut to halfway between
    none of that and the worst case of Greenhouse and Geisser.
    """
    columns = orthonormal(regression.columns)
    between, explained = columns.shape[1], ((columns.T @ regression.scores) ** 2).sum(axis=0)
    kept = (1 + 1 / between) / 2
    within = regression.freedom - between
    return np.asarray(betainc(kept * within / 2, kept * between / 2, np.clip(1 - explained, 0, 1)))


def checked_by_shuffles(p: Floats, regression: Regression) -> Floats:
    """Raise a small p to the share of shuffles that do as well, where many values are equal.

    A peak seen in only two samples, both of a small group, gets a tiny p from any formula.
    """
    small = np.flatnonzero(p < DOUBTED_BELOW_P)
    ties = (np.diff(np.sort(regression.values[:, small], axis=0), axis=0) == 0).mean(axis=0)
    if not len(doubted := small[ties >= MANY_TIES]):
        return p
    group, scores = regression.columns[:, 0], regression.scores[:, doubted]
    shuffles = min(SHUFFLES, MOST_SHUFFLED_ROWS // len(group))
    # No marker should depend on the study's seed.
    shuffled = group[regression.shuffles(shuffles, np.random.default_rng(0))]
    as_good = (np.abs(shuffled @ scores) >= np.abs(group @ scores) - 1e-9).sum(axis=0)
    p = p.copy()
    # One shuffle may do as well by luck, however real the marker is.
    p[doubted] = np.maximum(p[doubted], (as_good - 1) / shuffles)
    return p


def adjusted_fold_change(regression: Regression) -> tuple[Floats, Floats, Floats]:
    """Return the second group's mean over the first's, and the ends of its 95 % interval.

    This is the factor that, divided out of the second group, leaves the values unrelated to what
    is left of the groups. Within batches it is the Mantel-Haenszel ratio. Unlike a regression of
    logarithms, it takes zeros.
    """
    values, group, second = (
        regression.values,
        regression.columns[:, 0],
        regression.outcome.levels == 1,
    )
    above, below = (group * second) @ values, -(group * ~second) @ values
    with np.errstate(all="ignore"):
        ratio = np.where((above > 0) & (below > 0), above / below, np.nan)
        left = regression.residuals(values / np.where(second[:, None], ratio, 1))
        variance = group**2 @ left**2 * len(group) / (regression.freedom - 1) / below**2
        # The smaller side limits how well the variance is known.
        effective = min((w.sum() ** 2 / (w @ w)) for w in (group[second] ** 2, group[~second] ** 2))
        freedom = np.clip(2 * (effective - 1), 1, regression.freedom - 1)
        reach = np.exp(stdtrit(freedom, 0.975) * np.sqrt(variance))
        reach[np.isinf(reach)] = np.nan
        return ratio, ratio / reach, ratio * reach
