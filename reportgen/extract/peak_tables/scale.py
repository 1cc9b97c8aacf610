"""What a table's values show of how they were treated. Logarithms must not be divided."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from reportgen.arrays import Floats

Scale = Literal["linear", "log2", "log10", "ln", "logged", "centred"]
"""The last two are used as they are, since nothing says how to undo them."""
BASES = {"log2": 2.0, "log10": 10.0, "ln": np.e}
NEGATIVE_SHARE = 0.25
"""Subtracting a background leaves fewer negative values than this."""
HIGHEST_LOGARITHM = 40
"""No intensity reaches 2 to this power."""
WIDEST_LOGARITHMS = 4
"""The logarithm of a tall peak is seldom this many times that of a small one."""
LEAST_ROWS, LEAST_FOR_A_SPREAD = 6, 10
_ANY = 1e30
MAD_TO_ERROR_OF_MEDIAN, NINE_IN_TEN_SDS = 1.86, 1.645
"""For a normal distribution."""


def settled_scale(cells: Floats) -> Scale | None:
    """Return None for values that could be logarithms. `cells` has a row for each spectrum."""
    known = cells[~np.isnan(cells)]
    if are_centred(known):
        return "centred"
    is_settled = (known > HIGHEST_LOGARITHM).any() or not (known % 1).any() or _are_shares(cells)
    return "linear" if is_settled else None


def _are_shares(cells: Floats) -> bool:
    """Logarithms that were given one mean have one sum too, but not 1 or 100, and lie closer."""
    values = np.nan_to_num(cells)
    if not have_one_total(cells) or not (total := np.median(values.sum(axis=1))) > 0:
        return False
    low, high = np.quantile(values[values > 0], [0.05, 0.95])
    is_round = abs(np.log10(total) - round(np.log10(total))) < 0.005
    # Quantile normalisation also gives every row one largest value.
    return bool((is_round or high > WIDEST_LOGARITHMS * low) and np.ptp(values.max(axis=1)) > 0)


def spread_follows_level(cells: Floats) -> bool:
    """Tells reportgen's own export of intensities from that of a table which was logged."""
    level, spread = cells.mean(axis=0), cells.std(axis=0)
    return bool(
        spread[level > np.median(level)].sum() > 1.5 * spread[level < np.median(level)].sum()
    )


def are_centred(cells: Floats) -> bool:
    return bool((cells < 0).sum() > NEGATIVE_SHARE * np.count_nonzero(np.nan_to_num(cells)))


def have_one_total(cells: Floats) -> bool:
    """Was each row divided by its sum? The sums of logarithms are close, but not to rounding."""
    values = np.nan_to_num(cells)
    values = values[values.any(axis=1)]
    step = next((10.0**-d for d in range(12) if (values.round(d) == values).all()), 0)
    # Cells are saved with a fixed number of decimals, or with four digits or more.
    error = np.sqrt((np.maximum(step, 1e-3 * np.abs(values)) ** 2).sum(axis=1))
    return len(values) > 2 and bool(np.ptp(values.sum(axis=1)) < 2 * error.max())


class RowShape(NamedTuple):
    """What the logarithms of a row's intensities are like."""

    level: float
    spread: float
    """Another unit leaves it as it is. Another base, or a logarithm too many, does not."""
    negative_share: float

    @classmethod
    def of(cls, cells: Floats, scale: Scale) -> "RowShape":
        """`cells` has NaN for a missing value."""
        known = cells[~np.isnan(cells)]
        logs = (
            np.log(known[known > 0])
            if scale == "linear"
            else known * np.log(BASES.get(scale, np.e))
        )
        level = logs.mean() if len(logs) else np.nan
        spread = logs.std() if len(logs) >= LEAST_FOR_A_SPREAD else np.nan
        return cls(level, spread, (known < 0).sum() / max(len(known), 1))


@dataclass(frozen=True)
class UsualRows:
    """The range of the training rows, which new rows are held against."""

    level: tuple[float, float]
    spread: tuple[float, float]
    negative_share: float

    @classmethod
    def of(cls, rows: Sequence[RowShape]) -> "UsualRows":
        def ends(values: Floats) -> tuple[float, float]:
            known = values[~np.isnan(values)]
            return (float(known.min()), float(known.max())) if len(known) else (0.0, _ANY)

        level, spread, negative_share = np.array(rows).T
        return cls(ends(level), ends(spread), float(negative_share.max()))

    @classmethod
    def from_stand_ins(cls, stand_ins: Floats, scale: Scale) -> "UsualRows":
        """Models before format 3 tell only logarithms from intensities, by their least values."""
        if scale != "linear":
            return cls((-_ANY, HIGHEST_LOGARITHM / 2 if scale not in BASES else _ANY), (0, _ANY), 1)
        spread = np.nan_to_num(RowShape.of(stand_ins, scale).spread)
        return cls((-_ANY, _ANY), (0.7 * spread, _ANY), 1)

    def fit(self, row: RowShape, *, is_normalised: bool) -> bool:
        """Normalisation makes up for another level, if the row is otherwise like the others."""
        (low, high), (narrowest, widest) = self.level, self.spread
        if row.spread < narrowest / 2 or row.spread > 2 * widest:
            return False
        beyond = max(low - row.level, row.level - high)
        if not is_normalised and beyond > max(min(high - low, 10), np.log(10)):
            return False
        is_unlike = (
            row.spread < 0.85 * narrowest
            or row.spread > widest / 0.85
            or row.negative_share > self.negative_share + NEGATIVE_SHARE
        )
        return not (is_unlike and beyond > np.log(2))


def slack_if_normalised(ratios: Floats) -> float:
    """Return 0 unless the rows agree in scale as well as their median ratios can tell.

    Dividing by those would then only add their error; the slack is three times that error.
    """
    ratios = ratios[(ratios > 0).any(axis=1)]
    quotients = np.nanmedian(ratios, axis=1, keepdims=True)
    deviation = np.nanmedian(np.abs(ratios - quotients))
    error = MAD_TO_ERROR_OF_MEDIAN * deviation / np.sqrt(ratios.shape[1])
    agree = np.quantile(np.abs(quotients - 1), 0.9) < NINE_IN_TEN_SDS * error
    return float(3 * error) if agree and len(ratios) >= LEAST_ROWS else 0.0
