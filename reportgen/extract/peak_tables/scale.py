"""What a table's values show of how they were treated. Logarithms must not be divided."""

from typing import Literal

import numpy as np

from reportgen.arrays import Floats

Scale = Literal["linear", "log2", "log10", "ln", "logged", "centred"]
"""The last two are told from the values, which cannot say how to undo them."""
BASES = {"log2": 2.0, "log10": 10.0, "ln": np.e}
NEGATIVE_SHARE = 0.25
"""Subtracting a background leaves fewer negative values than this."""
HIGHEST_LOGARITHM = 40
"""No intensity reaches 2 to this power."""
LEAST_ROWS, LEAST_COLUMNS = 6, 5
STEADY_SPREAD, SKEWED = 0.1, 0.45
OTHER_SIZE, EVENER = 2, 0.35
"""Logarithms differ from intensities by this factor in their total, and in their range."""
MAD_TO_ERROR_OF_MEDIAN, NINE_IN_TEN_SDS = 1.86, 1.645
"""For a normal distribution."""


def judge_scale(values: Floats) -> Scale:
    """`values` has a row per training spectrum, with NaN for a blank cell."""
    values = np.where(values == 0, np.nan, values)
    known = values[~np.isnan(values)]
    if len(known) and np.mean(known < 0) > NEGATIVE_SHARE:
        return "centred"
    filled = values[:, np.mean(~np.isnan(values), axis=0) > 0.5]
    if len(values) < LEAST_ROWS or not len(known) or known.max() > HIGHEST_LOGARITHM:
        return "linear"
    level, spread = np.nanmean(filled, axis=0), np.nanstd(filled, axis=0)
    varies = (level > 0) & (spread > 0)
    if varies.sum() < LEAST_COLUMNS:
        return "linear"
    filled, level, spread = filled[:, varies], level[varies], spread[varies]
    # Intensities have a tail of high values, and vary in proportion to their size.
    if np.median(np.nanmean(((filled - level) / spread) ** 3, axis=0)) > SKEWED:
        return "linear"
    weak, strong = np.quantile(level, [0.1, 0.9])
    if strong < 3 * weak:
        return "logged" if np.median(spread / level) < STEADY_SPREAD else "linear"
    return "logged" if np.polyfit(np.log(level), np.log(spread), 1)[0] < 0.4 else "linear"


def logged_beside(values: Floats, plain_total: float, plain_row: Floats) -> bool:
    """Are these rows logarithms, where other rows of the same peaks are intensities?

    Rows of about the usual total never are, however they look.
    """
    values = values[np.nan_to_num(values).any(axis=1)]
    total = np.median(np.nansum(values, axis=1)) if len(values) else plain_total
    if plain_total / OTHER_SIZE < total < plain_total * OTHER_SIZE:
        return False
    if judge_scale(values) != "linear":
        return True
    # A few rows cannot show how their spread grows, but logarithms are far more even.
    shared = (values > 0).all(axis=0) & (plain_row > 0)
    if shared.sum() < LEAST_COLUMNS or np.nanmax(values) > HIGHEST_LOGARITHM:
        return False
    return _log_range(values[:, shared].mean(axis=0)) < EVENER * _log_range(plain_row[shared])


def plain_beside(values: Floats, scale: Scale, logged_total: float) -> bool:
    """Are these rows intensities, where other rows of the same peaks were used as they are?"""
    if scale == "centred":
        return len(values) >= LEAST_ROWS and not (values < 0).any()
    is_larger = np.median(np.nansum(values, axis=1)) > OTHER_SIZE * logged_total
    return scale == "logged" and bool(is_larger) and judge_scale(values) == "linear"


def _log_range(row: Floats) -> float:
    return float(np.ptp(np.quantile(np.log(row), [0.25, 0.9])))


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


def have_one_total(values: Floats) -> bool:
    """Was each row divided by its sum?"""
    totals = np.nansum(values, axis=1)
    return len(totals) > 2 and bool(np.ptp(totals) < 0.01 * totals.mean())
