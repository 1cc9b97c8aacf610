"""Peak tables whose header lists the features: a row is a spectrum."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from reportgen.arrays import Floats
from reportgen.cells.grid import Cells, Grid
from reportgen.cells.words import SPREADSHEET_ERROR, is_missing_number, text_of
from reportgen.errors import InputError
from reportgen.readers.headers import (
    describes_the_peaks,
    is_broken_mass,
    masses_in,
    measures_by_sample,
    names_an_id,
    summary_rows,
)
from reportgen.readers.limits import check_table
from reportgen.readers.tabular.answers import (
    ask_about_sorts,
    ask_if_features,
    chosen,
    matches,
    names_the_values,
)
from reportgen.readers.tabular.layout import Layout, masses_across
from reportgen.readers.tabular.lines import (
    NUMERIC,
    are_measured,
    doubtful_features,
    enough,
    named_features,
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


def features_across(grid: Grid, layout: Layout, patterns: Sequence[str]) -> PeakTable:
    table, header = WideGrid(grid, layout.header_row, layout.header), layout.header
    peaks, mz = _features(table, layout.first_column, patterns)
    summed = {}
    if any(any(row[table.width :]) for row in table.top):
        found = table.summary_columns(table.top, peaks)
        summed = {i: said for i, said in found.items() if i >= table.width}
    places = sorted(set(range(len(header))) - {*peaks, *summed})
    if not patterns:
        _refuse_broken_header(table, places, peaks)
    labels: dict[int, list[str]] = {}
    skipped: list[int] = []
    some_peaks, some_cells = some(peaks), {}
    for number, cells in table.rows(summed):
        own = texts(cells, places)
        is_of_the_peaks = not labels and describes_the_peaks(next(filter(None, own), ""))
        if is_of_the_peaks or _is_no_spectrum(cells, own, peaks, is_first=not (labels or skipped)):
            skipped.append(number)
        else:
            labels[number], some_cells[number] = own, texts(cells, some_peaks)
            check_table(len(labels), len(peaks))
    row_numbers = list(labels)
    for i in summary_rows(list(labels.values())):
        skipped.append(row_numbers[i])
        del labels[row_numbers[i]]
    rows = summed_up_rows({number: some_cells[number] for number in labels})
    labels = {number: own for number, own in labels.items() if number not in rows}
    if not (kept := set(labels)):
        raise InputError("has a header, and no row of intensities below it.")
    columns = zip(texts(header, places), zip(*labels.values(), strict=True), strict=True)
    return PeakTable(
        np.full(len(peaks), np.nan) if mz is None else mz,
        len(kept),
        by_header(list(columns)),
        partial(table.values, kept, peaks),
        f"a row a spectrum and {'names' if mz is None else 'm/z'} across the top",
        remarks(
            [], sorted(skipped), [*summed.values(), *rows.values()], table.dialect(kept, peaks)
        ),
        names=texts(header, peaks) if mz is None else (),
        places=[f"row {number}" for number in labels],
        question=_question(header, peaks, patterns) if mz is None else "",
    )


def _features(
    table: WideGrid, first: int, patterns: Sequence[str]
) -> tuple[list[int], Floats | None]:
    """Return the columns of the features, and their m/z if the headers are such."""
    header, corner = table.header, table.header[first]
    if not corner or names_an_id(corner) or not are_measured([row[first] for row in table.top]):
        first += 1
    if not patterns:
        if len(blocks := measures_by_sample(header)) > 1:
            raise ask_about_sorts(blocks[0], blocks[1][0])
        if masses := masses_across(header):
            masses = without_years(masses, header, table.column)
            return masses.places, masses.mz
    places = named_features(header, table.column, first)
    places = chosen(header, places, patterns) if patterns else enough(places)
    masses = masses_in(texts(header, places))
    return places, masses.mz if masses and len(masses.places) == len(places) else None


def _question(header: list[str], features: list[int], patterns: Sequence[str]) -> str:
    if names_the_values(patterns):
        return ""
    # What the analyst has left out does not cut the features in two.
    left_out = [pattern[1:] for pattern in patterns]
    doubtful = doubtful_features(["" if matches(h, left_out) else h for h in header], features)
    return ask_if_features(doubtful, patterns) if doubtful else ""


def _refuse_broken_header(table: WideGrid, labels: list[int], peaks: list[int]) -> None:
    """A column of numbers that has lost its m/z must not pass for a label."""
    header = table.header
    broken = [
        i
        for i in labels
        if (is_broken_mass(header[i]) if header[i] else i > 0 and i >= peaks[0] - 1)
        and any(NUMERIC.fullmatch(row[i]) for row in table.top)
    ]
    if len(broken) >= len(peaks):
        raise ask_about_sorts(texts(header, peaks), header[broken[0]])
    if broken:
        raise InputError(
            f"column {broken[0] + 1} holds numbers under {header[broken[0]][:40]!r}, where a "
            "header like the others was expected. Mend that header, or delete the column."
        )


def _is_no_spectrum(cells: Cells, labels: list[str], peaks: list[int], *, is_first: bool) -> bool:
    """Is this a note, or a row of units under the header?"""
    if any(NUMERIC.fullmatch(text_of(cells[i])) for i in peaks):
        return False
    values = texts(cells, peaks)
    if any(map(SPREADSHEET_ERROR.fullmatch, values)):
        return False
    if all(map(is_missing_number, values)):
        return not any(values) and not (len(labels) > 1 and all(labels))
    return is_first
