"""Do the batches show the same difference? An accident on one plate passes the overall test."""

from dataclasses import dataclass

import numpy as np

from reportgen.arrays import Floats, Ints
from reportgen.stats.design import LabelledTable
from reportgen.stats.permutation import SIGNIFICANT, combined_p
from reportgen.stats.regression import Regression

LEADING_PEAKS = (1, 3, 10)
"""A few true markers would drown among ten."""
FEWEST_ON_A_SIDE = 3
SHUFFLES, FEWEST_SHUFFLES, MULTIPLICATIONS = 999, 199, 2e9
_NUMBERS_AT_ONCE = 2_000_000


@dataclass(frozen=True)
class BatchAgreement:
    disagree_p: float
    """Of the interaction of outcome and batch."""
    carry_p: float
    """That the leading peaks, found without a batch, keep their direction in it."""

    @property
    def fails(self) -> bool:
        return self.disagree_p <= SIGNIFICANT < self.carry_p


def _statistics(z: Floats, shares: Floats) -> Floats:
    """`z` is each peak's z in each batch: batches by shuffles by outcome columns by peaks."""
    weighted = z * np.sqrt(shares)[:, None, :, None]
    pooled = weighted.sum(axis=0)
    disagreement = ((z**2).sum(axis=0) - pooled**2).sum(axis=1)
    carried = np.zeros((len(LEADING_PEAKS), z.shape[1]))
    for own, part in zip(z, weighted, strict=True):
        others = pooled - part
        strength = np.sqrt((others**2).sum(axis=1))
        leading = np.argsort(-strength, axis=1)[:, : max(LEADING_PEAKS)]
        along = (own * others).sum(axis=1) / np.maximum(strength, 1e-12)
        # A root, so that no one batch carries the sum.
        sums = np.take_along_axis(along, leading, axis=1).cumsum(axis=1)
        total = sums[:, np.minimum(LEADING_PEAKS, sums.shape[1]) - 1].T
        carried += np.sign(total) * np.sqrt(np.abs(total))
    return np.array([disagreement.max(axis=1), disagreement.sum(axis=1), *carried])


def batch_agreement(
    table: LabelledTable, batches: Ints, rng: np.random.Generator
) -> BatchAgreement | None:
    """Shuffle within the design's strata. None unless two of `batches` can compare outcomes."""
    regression = Regression(table)
    columns, x = regression.columns, regression.scores
    # A subject who is compared across batches goes to one of them.
    first = np.unique(regression.strata, return_index=True)[1]
    batch_of = batches[regression.first_sample][first][regression.strata]
    parts = [rows for b in np.unique(batch_of) if _compares(columns[rows := batch_of == b])]
    if len(parts) < 2:
        return None
    information = np.array([(columns[rows] ** 2).sum(axis=0) for rows in parts])
    shares = information / np.maximum(information.sum(axis=0), 1e-12)
    blocks = [x[rows] / np.maximum(np.sqrt((x[rows] ** 2).mean(axis=0)), 1e-12) for rows in parts]
    scales = np.maximum(np.sqrt(information), 1e-12)

    def statistics(orders: Ints) -> Floats:
        shuffled = columns[orders].transpose(0, 2, 1)
        z = [shuffled[:, :, rows] @ block for rows, block in zip(parts, blocks, strict=True)]
        return _statistics(np.array(z) / scales[:, None, :, None], shares)

    n = int(np.clip(MULTIPLICATIONS / (x.size * columns.shape[1]), FEWEST_SHUFFLES, SHUFFLES))
    at_once = max(_NUMBERS_AT_ONCE // (max(len(x), len(parts) * x.shape[1]) * columns.shape[1]), 1)
    batches_of_orders = (
        regression.shuffles(min(at_once, n - i), rng) for i in range(0, n, at_once)
    )
    found = np.hstack([statistics(np.arange(len(x))[None]), *map(statistics, batches_of_orders)])
    return BatchAgreement(combined_p(found[:2]), combined_p(found[2:] - found[2:].min()))


def _compares(columns: Floats) -> bool:
    sides = np.minimum((columns > 1e-6).sum(axis=0), (columns < -1e-6).sum(axis=0))
    return bool((sides >= FEWEST_ON_A_SIDE).any())
