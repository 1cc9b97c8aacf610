"""Which lines of a peak table, be they rows or columns, are its features, and which its samples."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from functools import cache
from itertools import dropwhile, takewhile

import numpy as np

from reportgen.cells.words import SPREADSHEET_ERROR, is_missing_number
from reportgen.findings import listing
from reportgen.readers.headers import (
    CLINICAL,
    INTENSITY_OR_AREA,
    OF_A_SAMPLE,
    STATISTIC,
    SUMMARY,
    Masses,
    measures_a_group,
    measures_by_sample,
    names_a_measure,
    peak_descriptions,
)
from reportgen.readers.tabular.answers import (
    NotSpectraError,
    ask_about_sorts,
    ask_for_values,
    chosen,
)
from reportgen.readers.tabular.summaries import lenient_numbers

FEWEST_PEAKS = 3
NUMERIC = re.compile(r"[-+−]?[\d.,'’ \xa0]*\d[.,]?(e[-+]?\d+)?%?", re.IGNORECASE)
_YEAR = re.compile(r"19[89]\d|20[0-4]\d")
_UNIT = re.compile(r"[(\[][^\W\d]+/[^\W\d]+\d?[)\]]$")
CellsOf = Callable[[int], list[str]]
"""Gives some cells of a line."""


def are_words(cells: Sequence[str]) -> bool:
    """`#REF!` and `<5` stand where a number should, and are refused when that is read."""
    others = [cell for cell in cells if not NUMERIC.fullmatch(cell.lstrip("<>"))]
    words = sum(not (is_missing_number(c) or SPREADSHEET_ERROR.fullmatch(c)) for c in others)
    return words > len(cells) - len(others)


def are_measured(cells: Sequence[str]) -> bool:
    """Are these numbers with all sorts of decimals, and so no names?"""
    values = lenient_numbers([cells], range(len(cells)))
    return not are_words(cells) and len(set(np.round(values[values % 1 > 0.45] % 1, 6))) > 1


def _are_codes(cells_of: CellsOf, place: int, others: Sequence[int], below: int = 200) -> bool:
    """Are these small whole numbers, such as ages or 0 and 1, among lines of measured values?"""

    def is_coded(i: int) -> bool:
        cells = cells_of(i)
        values = lenient_numbers([cells], range(len(cells)))
        known = values[~np.isnan(values)]
        return len(known) > 3 and bool(np.isin(known, np.arange(below)).all() and known.any())

    some = others[:: 1 + len(others) // 20]
    return is_coded(place) and 2 * sum(map(is_coded, some)) < len(some)


def without_years(masses: Masses, names: Sequence[str], cells_of: CellsOf) -> Masses:
    """Among m/z with decimals, `2019` is a label if it holds codes or breaks their order."""
    is_year = np.array([bool(_YEAR.fullmatch(names[i])) for i in masses.places])
    peaks = np.flatnonzero(~is_year)
    if len(peaks) < FEWEST_PEAKS or np.mean(masses.mz[peaks] % 1 > 0) < 0.8:
        return masses

    def in_order(among: Sequence[int]) -> bool:
        return len(set(np.sign(np.diff(masses.mz[sorted(among)])))) == 1

    kept = ~is_year
    for year in np.flatnonzero(is_year).tolist():
        place = masses.places[year]
        is_label = are_words(cells_of(place)) or _are_codes(cells_of, place, masses.places)
        kept[year] = not is_label and (in_order([*peaks, year]) or not in_order([*peaks]))
    return Masses(np.array(masses.places)[kept].tolist(), masses.mz[kept], masses.are_precise)


def named_features(names: Sequence[str], cells_of: CellsOf, first: int = 0) -> list[int]:
    """Return the named lines of numbers, but for labels such as `age` before or after them all.

    Between the features such a name is one too: MAX and SET are genes.
    """
    places = [i for i in range(first, len(names)) if names[i] and not are_words(cells_of(i))]

    def is_label(i: int) -> bool:
        is_called_so = any(kind.fullmatch(names[i]) for kind in (OF_A_SAMPLE, SUMMARY, STATISTIC))
        return is_called_so or _are_codes(cells_of, i, places)

    labels = _at_the_ends(places, is_label)
    return [i for i in places if i not in labels]


def doubtful_features(names: Sequence[str], places: Sequence[int]) -> list[str]:
    """Return the first and the last of these named features, if they do not go with the rest.

    They may be cut off by a label, have a clinical name or unit, or be the only ones whose names
    are not of one form with others, as `Albumin` is before `H3N2` to `H7N6`.
    """
    # SET is a gene.
    labels = {i for i in places if OF_A_SAMPLE.fullmatch(names[i]) and names[i] != "SET"}
    breaks = sorted(labels | {i for i in set(range(len(names))) - set(places) if names[i]})
    parts = np.searchsorted(breaks, places)
    main = np.bincount(parts).argmax()
    together = [i for i, part in zip(places, parts, strict=True) if part == main]
    stems = {i: re.split(r"\d", names[i])[0] for i in together}
    sizes = Counter(stems.values())
    lone = {i for i in together if sizes[stems[i]] == 1}
    has_form = lone == _at_the_ends(together, lone.__contains__) and 2 * len(lone) < len(together)
    with_unit = {i for i in together if _UNIT.search(names[i])}
    is_unit_rare = 2 * len(with_unit) < len(together)

    def is_unlike(i: int) -> bool:
        is_clinical = CLINICAL.fullmatch(names[i]) or (i in with_unit and is_unit_rare)
        return i in labels or bool(is_clinical) or (has_form and i in lone)

    sure = set(together) - _at_the_ends(together, is_unlike)
    return [names[i] for i in places if i not in sure]


def _at_the_ends(places: Sequence[int], holds: Callable[[int], bool]) -> set[int]:
    return {*takewhile(holds, places), *takewhile(holds, reversed(places))}


def enough(features: list[int]) -> list[int]:
    if len(features) < FEWEST_PEAKS:
        raise NotSpectraError(f"holds the values of fewer than {FEWEST_PEAKS} features.")
    return features


def sample_columns(
    header: list[str], side: int, above: list[list[str]], cells_of: CellsOf, patterns: Sequence[str]
) -> list[int]:
    """Return the columns of the samples: those after the `side`, unless more are before it."""
    descriptions = peak_descriptions(header)
    descriptions |= {name for name in header if names_a_measure(name) or STATISTIC.fullmatch(name)}

    @cache
    def is_possible(i: int) -> bool:
        over = [row[i] for row in above]
        is_summary = any(map(SUMMARY.fullmatch, over)) and any(map(is_missing_number, over))
        is_filled = header[i] or any(cells_of(i))
        return bool(is_filled) and not (
            is_summary or header[i] in descriptions or are_words(cells_of(i))
        )

    # Rows of labels above the header have their names just before the first sample.
    corners = [next(i for i, cell in enumerate(row) if cell) for row in above]
    start = max([side, *corners]) + 1
    after, before = range(start, len(header)), range(0 if corners else side)
    beside = max(after, before, key=lambda part: sum(map(is_possible, part)))
    if patterns:
        others = after if corners else range(0 if beside is before else 1, len(header))
        return chosen(header, [i for i in others if i != side and is_possible(i)], patterns)
    places = list(filter(is_possible, beside))

    def counts_samples(i: int) -> bool:
        """XCMS says for each group in how many of its samples a peak was found."""
        return _are_codes(cells_of, i, places, below=len(places))

    places = list(dropwhile(counts_samples, places))
    _ask_if_mixed(header, places, set(beside) - set(places))
    return places


def _ask_if_mixed(header: list[str], places: list[int], others: set[int]) -> None:
    names = [header[i] for i in places]
    if blocks := measures_by_sample(names):
        # `S1 m/z` goes with `S1 area`, but `QC` beside `Area 1` to `Area 3` is a sample like them.
        stem = INTENSITY_OR_AREA.split(blocks[0][0])[0]
        rest = sorted(set(names) - set(blocks[0]))
        other_sorts = [name for name in rest if stem and name.startswith(stem)]
        if other_sorts := other_sorts or [*filter(INTENSITY_OR_AREA.search, rest)]:
            raise ask_about_sorts(blocks[0], other_sorts[0])
    # The samples stand together, with nothing but means between them.
    breaks = sorted(i for i in others if header[i] and not measures_a_group(header[i]))
    parts = np.searchsorted(breaks, places)
    main = np.bincount(parts, minlength=1).argmax()
    if apart := [
        name
        for name, part in zip(names, parts, strict=True)
        if part < main or (part > main and not re.search(r"\d", name))
    ]:
        found = f"has numbers under {listing([*map(repr, apart)])}, apart from its samples."
        raise ask_for_values(found, [f"!{name}" for name in apart[:20]])
