"""Peak tables whose header lists the samples: a column is a spectrum."""

from collections.abc import Container, Mapping, Sequence
from functools import partial
from itertools import takewhile
from typing import NamedTuple

import numpy as np

from reportgen.arrays import Floats
from reportgen.cells.grid import Grid
from reportgen.cells.words import is_missing, padded
from reportgen.errors import InputError
from reportgen.findings import listing
from reportgen.readers.headers import (
    INTENSITY_OR_AREA,
    OF_A_SAMPLE,
    OF_A_SPECTRUM,
    SUMMARY,
    is_broken_mass,
    masses_in,
    names_a_label,
)
from reportgen.readers.limits import check_table
from reportgen.readers.points import in_daltons
from reportgen.readers.tabular.answers import NotSpectraError, QuestionError, names_the_values
from reportgen.readers.tabular.layout import Layout
from reportgen.readers.tabular.lines import (
    NUMERIC,
    are_measured,
    are_words,
    doubtful_features,
    enough,
    named_features,
    sample_columns,
    without_years,
)
from reportgen.readers.tabular.table import PeakTable
from reportgen.readers.tabular.wide_grid import (
    WideGrid,
    by_header,
    remarks,
    some,
    summed_up_rows,
    texts,
)


class _Row(NamedTuple):
    first: str
    title: str
    """Its m/z or, in a table without any, its first cell."""
    some_values: list[str]


def samples_across(grid: Grid, layout: Layout, patterns: Sequence[str]) -> PeakTable:
    table, header = WideGrid(grid, layout.header_row, layout.header), layout.header
    first, has_mz = layout.first_column, layout.mz_column is not None
    side = first if layout.mz_column is None else layout.mz_column
    above, top = _labels_above(table), _first_features(table, side, has_mz)
    places = sample_columns(header, side, above, lambda i: [row[i] for row in top], patterns)
    summed = table.summary_columns(top, places)
    if not (places := [i for i in places if i not in summed]):
        raise NotSpectraError("has no column of intensities.")
    wanted = [first, side, *some(places)]
    found = ((number, texts(cells, wanted)) for number, cells in table.rows(summed))
    rows = {number: _Row(own[0], own[1], own[2:]) for number, own in found}
    peaks, mz = _features(rows, header[side], has_mz)
    check_table(len(places), len(kept := set(peaks)))
    has_names = not has_mz or first not in (side, *places)
    mz, names = _named(mz, [rows[number].first for number in peaks] if has_names else [])

    is_of_samples = OF_A_SPECTRUM.fullmatch(header[side]) or names_a_label(header[side])
    labels = [(header[side] if is_of_samples else "", texts(header, places))]
    labels += [(next(filter(None, row)), texts(row, places)) for row in above]
    totals, skipped = _unheaded_totals(rows, kept), []
    for number, cells in table.rows(summed) if len(kept) + len(totals) < len(rows) else ():
        if number in kept or number in totals:
            continue
        own, row = texts(cells, places), rows[number]
        _refuse_broken_row(number, row, own, is_among_peaks=peaks[0] < number < peaks[-1])
        title = row.title or row.first
        if title and any(own) and not any(map(SUMMARY.fullmatch, (row.first, title))):
            labels.append((title, own))
        else:
            skipped.append(number)
    used = {side, first if names else side, *places, *summed}
    unused = [name for i, name in enumerate(header) if name and i not in used]
    return PeakTable(
        mz,
        len(places),
        by_header(labels),
        partial(table.values, kept, places, transposed=True),
        f"a column a spectrum and {'m/z' if has_mz else 'names'} down the side",
        remarks(unused, skipped, [*summed.values(), *totals.values()], table.dialect(kept, places)),
        names=names,
        places=[f"column {i + 1}" for i in places],
        question="" if has_mz or names_the_values(patterns) else _question(rows, kept),
    )


def _question(rows: Mapping[int, _Row], features: Container[int]) -> str:
    places = [i for i, number in enumerate(rows) if number in features]
    if doubtful := doubtful_features([row.title for row in rows.values()], places):
        return (
            f"has the rows {listing([*map(repr, doubtful)], 8)}, which could describe the samples. "
            'Move them to the sheet. If all are features, write values = ["*"] under [table] in '
            "study.toml (for `reportgen init`: --values '*')."
        )
    return ""


def _labels_above(table: WideGrid) -> list[list[str]]:
    """Return the rows above the header that say something of most columns after their name."""
    found = []
    for number, cells in takewhile(lambda row: row[0] < table.header_row, table.grid.top):
        row = padded(cells, len(table.header))[: len(table.header)]
        first = next((i for i, cell in enumerate(row) if cell), table.width)
        after = row[first + 1 : table.width]
        # Where the first cell is a label like the others, the row has no name.
        if len(after) > 1 and 2 * sum(map(bool, after)) > len(after) and row[first] not in after:
            found.append(row)
        elif len(measures := set(filter(INTENSITY_OR_AREA.search, cells))) > 1:
            raise InputError(
                f"row {number} heads several sorts of values: {listing(sorted(measures))}. "
                "Keep the columns of one."
            )
    return found


def _first_features(table: WideGrid, side: int, has_mz: bool) -> list[list[str]]:
    """Return the first rows but for those of labels, to judge the columns by."""
    titles = [row[side] for row in table.top]
    if has_mz:
        masses = masses_in(titles, are_expected=True)
        return [table.top[i] for i in masses.places] if masses else table.top
    if are_measured(titles):
        raise QuestionError(
            f"has numbers under {table.header[side]!r}, where the features' names were expected. "
            'Put the names first or, if these are m/z, write mz = "its header" under [table].'
        )
    rows = (row for row in table.top if not OF_A_SAMPLE.fullmatch(row[side]))
    return [row for row in rows if not are_words(row[side + 1 :])] or table.top


def _features(
    rows: Mapping[int, _Row], corner: str, has_mz: bool
) -> tuple[list[int], Floats | None]:
    """Return the numbers of the features' rows, and their m/z if they have any."""
    numbers = list(rows)

    def is_footer(row: _Row) -> bool:
        """A total may have summed the m/z too, and a note is no feature without values."""
        is_note = not has_mz and len(row.some_values) > 2 and not any(row.some_values)
        return is_note or bool(SUMMARY.fullmatch(row.first))

    def cells_of(i: int) -> list[str]:
        return rows[numbers[i]].some_values

    while numbers and is_footer(rows[numbers[-1]]):
        numbers.pop()
    titles = [rows[number].title for number in numbers]
    if not has_mz:
        return [numbers[i] for i in enough(named_features(titles, cells_of))], None
    if not (masses := masses_in(titles, are_expected=True)):
        raise NotSpectraError(f"has no m/z under {corner!r}, but {listing(titles[:3])[:80]}.")
    places, mz, _ = without_years(masses, titles, cells_of)
    return [numbers[i] for i in places], in_daltons(mz, corner)[0] if mz.max() < 1000 else mz


def _unheaded_totals(rows: Mapping[int, _Row], kept: Container[int]) -> dict[int, str]:
    unheaded = {number for number, row in rows.items() if not row.title}
    judged = {n: row.some_values for n, row in rows.items() if n in kept or n in unheaded}
    found = summed_up_rows(judged) if unheaded else {}
    return {number: said for number, said in found.items() if number in unheaded}


def _refuse_broken_row(number: int, row: _Row, values: list[str], *, is_among_peaks: bool) -> None:
    """A row of numbers that has lost its m/z or its name must not pass for a label."""
    name = row.title or row.first
    is_label = OF_A_SAMPLE.fullmatch(name) or SUMMARY.fullmatch(row.first) or row.title.isdecimal()
    is_broken = not row.title or is_broken_mass(row.title) or is_among_peaks
    if is_broken and not is_label and any(map(NUMERIC.fullmatch, values)):
        raise InputError(
            f"row {number} has {row.title[:40]!r} where an m/z or a name like the others was "
            "expected. Mend that row."
        )


def _named(mz: Floats | None, first_column: list[str]) -> tuple[Floats, list[str]]:
    """The first column may name the peaks. Isomers share an m/z, and then all go by their names."""
    if mz is None:
        return np.full(len(first_column), np.nan), first_column
    if first_column and len(np.unique(mz)) < len(mz):
        names = [f"{name} (m/z {own:.10g})" for name, own in zip(first_column, mz, strict=True)]
        return np.full(len(mz), np.nan), names
    are_names = are_words(first_column) and 2 * len(set(first_column)) > len(first_column)
    return mz, ["" if is_missing(name) else name for name in first_column] if are_names else []
