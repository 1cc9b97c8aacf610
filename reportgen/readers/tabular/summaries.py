"""Rows or columns of a peak table whose numbers show that they only sum up the others."""

import warnings
from collections.abc import Iterator, Sequence

import numpy as np

from reportgen.arrays import Floats
from reportgen.cells.grid import TOP_ROWS
from reportgen.cells.numbers import Dialect, NotANumberError, cell_dialect, numbers

MOST_SUMMARIES = 5
"""At either end of a table."""
LEAST_OTHERS = 2
RELATIVE_ROUNDING = 5e-4
"""Of a number that is saved with four digits."""
FEW_VALUES = 3
BY_CHANCE = 1e-5
"""A measured line must be less likely than this to come as close to the summary."""


def lenient_numbers(rows: Sequence[Sequence[str]], places: Sequence[int]) -> Floats:
    """Return these columns, with NaN for any word: it is refused when the values are read."""
    cells = [[row[i] if i < len(row) else "" for i in places] for row in rows]
    dialect = cell_dialect([cell for row in cells[:TOP_ROWS] for cell in row[:500]])
    return np.array([_lenient(row, dialect) for row in cells]).reshape(len(rows), len(places))


def _lenient(cells: Sequence[str], dialect: Dialect) -> Floats:
    try:
        return numbers(cells, dialect)
    except NotANumberError:
        if len(cells) == 1:
            return np.array([np.nan])
        return np.concatenate([_lenient([cell], dialect) for cell in cells])


def summaries(lines: Floats, names: Sequence[str] = ()) -> dict[int, str]:
    """Return the first or last lines that sum up the others, each with what it holds.

    A line is a row or a column of the table, of which some cells will do.
    """
    filled = np.flatnonzero(~np.isnan(lines).all(axis=1)).tolist()
    found = {
        i: "counts"
        for i in filled
        if names and names[i] in ("N", "n") and _are_counts(lines[i], np.delete(lines, i, axis=0))
    }
    for direction in (1, -1):
        found |= _last_summaries(lines, [i for i in filled[::direction] if i not in found])
    return dict(sorted(found.items()))


def _are_counts(line: Floats, others: Floats) -> bool:
    """They cannot be checked against a table whose missing peaks were filled in."""

    def could_count(values: Floats) -> bool:
        return bool(np.isin(values[~np.isnan(values)], np.arange(len(others) + 1)).all())

    return could_count(line) and bool((line > 0).any()) and not could_count(others)


def _last_summaries(lines: Floats, order: list[int]) -> dict[int, str]:
    for size in range(min(MOST_SUMMARIES, len(order) - LEAST_OTHERS), 0, -1):
        others, last = lines[order[:-size]], order[-size:]
        if _summary(lines[last[0]], others):
            return {i: what for i in last if (what := _summary(lines[i], others))}
    return {}


def _summary(line: Floats, others: Floats) -> str | None:
    known = ~np.isnan(line)
    line, others = line[known], others[:, known]
    own_error = _rounding(line) + RELATIVE_ROUNDING * np.abs(line)
    for what, expected, inherited in _statistics(others):
        # A spreadsheet works with more decimals than it may have saved.
        for error in (own_error, own_error + inherited):
            if (np.abs(line - expected) <= error).all() and _is_no_chance(expected, error, others):
                return what
    return None


def _statistics(values: Floats) -> Iterator[tuple[str, Floats, float]]:
    """Yield each statistic, and how far the rounding of the values can have moved it."""
    rounding, found = _rounding(values), np.where(values == 0, np.nan, values)
    yield "totals", np.nansum(values, axis=0), 3 * np.sqrt(len(values)) * rounding
    yield "counts", np.sum(~np.isnan(found), axis=0, dtype=np.float64), 0
    for own in (values, found) if (values == 0).any() else (values,):
        with warnings.catch_warnings(action="ignore", category=RuntimeWarning):  # No values.
            statistics = {
                "means": np.nanmean(own, axis=0),
                "medians": np.nanmedian(own, axis=0),
                "standard deviations": np.nanstd(own, axis=0, ddof=1),
            }
        for what, expected in statistics.items():
            yield what, np.nan_to_num(expected), 1.5 * rounding


def _rounding(values: Floats) -> float:
    """Return half the step of the last decimal in use."""
    values = values[~np.isnan(values)]
    decimals = next((d for d in range(12) if (values.round(d) == values).all()), 12)
    return 0.5 * 10.0**-decimals


def _is_no_chance(expected: Floats, error: Floats, others: Floats) -> bool:
    """Among zeros and small whole numbers, a measured line can equal a summary."""
    misses = np.abs(np.nan_to_num(others) - expected)
    chances = error / np.maximum(np.median(misses, axis=0), error)
    # A table of two values, such as 0 and 100, has its median among them.
    if len(np.unique(others)) <= FEW_VALUES:
        chances = np.maximum(chances, 1 / FEW_VALUES)
    return bool(np.prod(chances[expected != 0]) < BY_CHANCE)
