"""The values that an analysis rests on: codes for "not known", limits, and what is no value."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence

from reportgen.cells.words import folded, is_missing_number
from reportgen.findings import Finding, count, listing
from reportgen.study.columns import covariate_of
from reportgen.study.covariates import is_limit, meaning, years_in
from reportgen.study.groups import says_nothing
from reportgen.study.remarks import rows_named, toml

OLDEST_YEARS = 125
MOST_REMARKS = 0.2
"""The share of words, such as `declined`, that a column of numbers may hold."""


def without_codes(cells: Mapping[str, str], missing: Sequence[str]) -> Mapping[str, str]:
    """Empty the cells that hold one of the client's codes for "not known"."""
    if not (codes := set(map(meaning, missing))):
        return cells
    return {header: "" if meaning(cell) in codes else cell for header, cell in cells.items()}


def is_unknown(cell: str) -> bool:
    """`<LOD` is not unknown: it is the lowest value, and leaving it out would bias the rest."""
    return not _is_low(cell) and (says_nothing(cell) or is_missing_number(cell))


def are_remarks(cells: Sequence[str], numbers: Sequence[float | None]) -> bool:
    """Tell whether the cells that were not read are few, and hold no value as `25.1*` does."""
    known = [(cell, n) for cell, n in zip(cells, numbers, strict=True) if not is_unknown(cell)]
    unread = [cell for cell, number in known if number is None]
    holds_a_value = any(_is_low(cell) or any(map(str.isdigit, cell)) for cell in unread)
    return not holds_a_value and len(unread) <= MOST_REMARKS * len(known)


def _is_low(cell: str) -> bool:
    return is_limit(cell) or folded(cell) == "bdl"


def question(
    source: str, header: str, cells: Mapping[int, str], fault: str, missing: Sequence[str]
) -> str:
    """Ask about the `cells` of a column, by row number, which may be codes for "not known"."""
    found = sorted(set(cells.values()))
    return (
        f"{source}, {rows_named(cells)}: {header!r} holds {listing([*map(repr, found)], 6)}, "
        f"which {fault}. If it means that the value is not known, write "
        f"missing = {toml([*missing, *found[:6]])} under [study] in study.toml."
    )


def number_problems(
    source: str,
    header: str,
    cells: Mapping[int, str],
    numbers: Sequence[float | None],
    missing: Sequence[str],
) -> Iterator[str]:
    unread = {
        row: cell
        for (row, cell), number in zip(cells.items(), numbers, strict=True)
        if number is None and not is_unknown(cell)
    }
    if unread:
        fault = "is no number like the others. Type a number in their unit, or a limit such as <0.5"
        yield question(source, header, unread, fault, missing)


def age_problems(
    source: str, header: str, cells: Mapping[int, str], missing: Sequence[str]
) -> Iterator[str]:
    if covariate_of(header) != "age":
        return
    years = {row: years_in(header, cell) or 0 for row, cell in cells.items()}
    if impossible := {row: cells[row] for row in cells if not 0 <= years[row] <= OLDEST_YEARS}:
        fault = "cannot be an age. Mend it, or give another unit in the header, as in `age (days)`"
        yield question(source, header, impossible, fault, missing)


def code_problems(source: str, header: str, numbers: Mapping[int, float]) -> Iterator[str]:
    """Ask about a 999 or a -9 that lies far from every other value of its column."""
    nines = {row: text for row, n in numbers.items() if re.fullmatch("-9+|99+", text := f"{n:g}")}
    if not (others := [number for row, number in numbers.items() if row not in nines]):
        return
    low, high = min(others), max(others)
    lowest, highest = 0 if low >= 0 else low - (high - low), high + (high - low)
    if far := {row: nines[row] for row in nines if not lowest <= numbers[row] <= highest}:
        asked = question(source, header, far, "looks like a code beside the other values", ())
        yield f"{asked} If it is a value, write missing = []."


def limit_findings(header: str, cells: Iterable[str]) -> Iterator[Finding]:
    """`cells` has one for each sample with a number."""
    if n := sum(map(is_limit, cells)):
        yield Finding(
            "values_at_limits",
            f"For {count(n, 'sample')}, {header} is known only to lie above or below a limit, and "
            "was counted at that limit.",
        )
