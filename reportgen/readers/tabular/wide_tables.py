"""Peak tables with a row or a column a spectrum."""

from collections.abc import Callable, Container, Iterator, Sequence
from functools import cache, partial
from itertools import takewhile
from operator import itemgetter

import numpy as np

from reportgen.arrays import Floats
from reportgen.cells.grid import Cells, Grid, read_block
from reportgen.cells.numbers import Dialect, NotANumberError, cell_dialect, numbers
from reportgen.cells.words import SPREADSHEET_ERROR, is_missing, is_missing_number, text_of
from reportgen.errors import InputError
from reportgen.findings import listing
from reportgen.readers.headers import (
    INTENSITY_OR_AREA,
    OF_A_SAMPLE,
    OF_A_SPECTRUM,
    SUMMARY,
    is_broken_mass,
    masses_in,
    measures_by_sample,
    mz_column,
    names_a_label,
    names_an_id,
    summary_rows,
)
from reportgen.readers.limits import check_table
from reportgen.readers.points import in_daltons
from reportgen.readers.tabular.answers import (
    Answers,
    NotSpectraError,
    QuestionError,
    ask_about_sorts,
    chosen,
)
from reportgen.readers.tabular.layout import Layout
from reportgen.readers.tabular.lines import (
    FEWEST_PEAKS,
    NUMERIC,
    CellsOf,
    are_measured,
    are_words,
    named_features,
    sample_columns,
    without_years,
)
from reportgen.readers.tabular.summaries import lenient_numbers, summaries
from reportgen.readers.tabular.table import PeakTable, nameless

LARGE_TABLE = 200_000
"""Cells. For fewer, or for very long rows, pandas is no quicker."""
ENOUGH_CELLS = 30
"""Of each row, to tell a summary by."""


def wide_table(grid: Grid, layout: Layout, answers: Answers) -> PeakTable:
    return (_across if layout.across == "features" else _down)(grid, layout, answers.values)


def _top(grid: Grid, layout: Layout) -> list[list[str]]:
    """Return the first rows below the header, all as wide as the widest."""
    rows = [cells for number, cells in grid.top if number > layout.header_row]
    width = max(len(layout.header), *map(len, rows))
    return [row + [""] * (width - len(row)) for row in rows]


def _summary_columns(header: list[str], rows: list[list[str]], places: list[int]) -> dict[int, str]:
    """Return how to name those of these columns, or after the header's end, that sum up others."""
    unheaded = [i for i in range(_width(header), len(rows[0])) if any(row[i] for row in rows)]
    places = sorted({*places, *unheaded})
    names = ["".join(header[i : i + 1]) for i in places]
    found = summaries(lenient_numbers(rows, places).T, names)
    return {
        places[i]: f"column {repr(names[i]) if names[i] else places[i] + 1} ({what})"
        for i, what in found.items()
    }


def _columns(grid: Grid, layout: Layout) -> CellsOf:
    """Take rows from all over the table, which may be sorted by the very column in question."""

    @cache
    def rows() -> list[list[str]]:
        some, step = [], 1
        for i, (_, cells) in enumerate(grid.below(layout.header_row)):
            if i % step == 0:
                some.append(list(map(text_of, cells)))
            if len(some) > 2 * ENOUGH_CELLS:
                some, step = some[::2], 2 * step
        return some

    return lambda column: [row[column] for row in rows() if column < len(row)]


def _features_across(
    grid: Grid, layout: Layout, patterns: Sequence[str]
) -> tuple[list[int], Floats | None]:
    """Return the columns of the features, and their m/z if the headers are such."""
    header, cells_of = layout.header, _columns(grid, layout)
    places, first = list(range(len(header))), layout.first_column
    top = [row[first] for row in _top(grid, layout)]
    if not header[first] or names_an_id(header[first]) or not are_measured(top):
        first += 1
    if patterns:
        places = chosen(header, named_features(header, cells_of, first), patterns)
    elif len(blocks := measures_by_sample(header)) > 1:
        raise ask_about_sorts(blocks[0], blocks[1][0])
    masses = masses_in([header[i] for i in places])
    is_rule = masses and len(masses.places) >= (len(places) if patterns else FEWEST_PEAKS)
    if (
        masses
        and is_rule
        and (masses.are_precise or 2 * len(masses.places) >= sum(bool(header[i]) for i in places))
    ):
        if patterns:
            return places, masses.mz
        masses = without_years(masses, header, cells_of)
        return masses.places, masses.mz
    return (places if patterns else _enough(named_features(header, cells_of, first))), None


def _enough(features: list[int]) -> list[int]:
    if len(features) < FEWEST_PEAKS:
        raise NotSpectraError(f"holds the values of fewer than {FEWEST_PEAKS} features.")
    return features


def _across(grid: Grid, layout: Layout, patterns: Sequence[str]) -> PeakTable:
    header, top = layout.header, _top(grid, layout)
    peaks, mz = _features_across(grid, layout, patterns)
    columns = (
        _summary_columns(header, top, peaks) if any(any(r[_width(header) :]) for r in top) else {}
    )
    columns = {i: said for i, said in columns.items() if i >= _width(header)}
    places = sorted(set(range(len(header))) - {*peaks, *columns})
    if not patterns:
        _refuse_broken_header(header, top, places, peaks)
    labels: dict[int, list[str]] = {}
    skipped: list[int] = []
    some_peaks, some_cells = _some(peaks), {}
    for number, cells in _rows(grid, layout, columns):
        texts = _texts(cells, places)
        if _is_no_spectrum(cells, texts, peaks, is_first=not (labels or skipped)):
            skipped.append(number)
        else:
            labels[number], some_cells[number] = texts, _texts(cells, some_peaks)
            check_table(len(labels), len(peaks))
    row_numbers = list(labels)
    for i in summary_rows(list(labels.values())):
        skipped.append(row_numbers[i])
        del labels[row_numbers[i]]
    rows = _summary_rows({number: some_cells[number] for number in labels})
    labels = {number: texts for number, texts in labels.items() if number not in rows}
    if not (kept := set(labels)):
        raise InputError("has a header, and no row of intensities below it.")
    dialect = _dialect(grid, kept, peaks)
    return PeakTable(
        np.full(len(peaks), np.nan) if mz is None else mz,
        len(kept),
        _by_header([header[i] for i in places], list(zip(*labels.values(), strict=True))),
        partial(_values, grid, layout, kept, peaks, dialect),
        f"a row a spectrum and {'names' if mz is None else 'm/z'} across the top",
        _remarks([], sorted(skipped), [*columns.values(), *rows.values()], dialect),
        names=[header[i] for i in peaks] if mz is None else (),
        places=[f"row {number}" for number in labels],
    )


def _some(places: list[int]) -> list[int]:
    return places[:: 1 + len(places) // ENOUGH_CELLS]


def _summary_rows(rows: dict[int, list[str]]) -> dict[int, str]:
    """Return, by their numbers, how to name the rows that sum up the others."""
    row_numbers, cells = list(rows), list(rows.values())
    found = summaries(lenient_numbers(cells, range(max(map(len, cells), default=0))))
    return {row_numbers[i]: f"row {row_numbers[i]} ({what})" for i, what in found.items()}


def _refuse_broken_header(
    header: list[str], rows: list[list[str]], labels: list[int], peaks: list[int]
) -> None:
    """A column of numbers that has lost its m/z must not pass for a label."""
    broken = [
        i
        for i in labels
        if (is_broken_mass(header[i]) if header[i] else i > 0 and i >= peaks[0] - 1)
        and any(NUMERIC.fullmatch(row[i]) for row in rows)
    ]
    if len(broken) >= len(peaks):
        raise ask_about_sorts([header[i] for i in peaks], header[broken[0]])
    if broken:
        raise InputError(
            f"column {broken[0] + 1} holds numbers under {header[broken[0]][:40]!r}, where a "
            "header like the others was expected. Mend that header, or delete the column."
        )


def _labels_above(grid: Grid, layout: Layout) -> list[list[str]]:
    """Return the rows above the header that say something of most columns after their name."""
    width, found = _width(layout.header), []
    for number, cells in takewhile(lambda row: row[0] < layout.header_row, grid.top):
        row = (cells + [""] * len(layout.header))[: len(layout.header)]
        first = next((i for i, cell in enumerate(row) if cell), width)
        after = row[first + 1 : width]
        # Where the first cell is a label like the others, the row has no name.
        if len(after) > 1 and 2 * sum(map(bool, after)) > len(after) and row[first] not in after:
            found.append(row)
        elif len(measures := {cell for cell in cells if INTENSITY_OR_AREA.search(cell)}) > 1:
            raise InputError(
                f"row {number} heads several sorts of values: {listing(sorted(measures))}. "
                "Keep the columns of one."
            )
    return found


def _down(grid: Grid, layout: Layout, patterns: Sequence[str]) -> PeakTable:
    header, side, above = layout.header, layout.mz_column, _labels_above(grid, layout)
    side = layout.first_column if side is None else side
    top = _top(grid, layout)
    if layout.mz_column is None:
        if are_measured([row[side] for row in top]):
            raise QuestionError(
                f"has numbers under {header[side]!r}, where the features' names were expected. Put "
                'the names first or, if these are m/z, write mz = "its header" under [table].'
            )
        top = [
            row
            for row in top
            if not (are_words(row[side + 1 :]) or OF_A_SAMPLE.fullmatch(row[side]))
        ]
    elif masses := masses_in([row[side] for row in top], are_expected=True):
        top = [top[i] for i in masses.places]
    if not top:
        raise NotSpectraError("has no row of intensities.")
    places = sample_columns(header, side, above, lambda i: [row[i] for row in top], patterns)
    columns = _summary_columns(header, top, places)
    if not (places := [i for i in places if i not in columns]):
        raise NotSpectraError("has no column of intensities.")
    some = _some(places)
    lines = {}
    for number, cells in _rows(grid, layout, columns):
        lines[number] = line = _texts(cells, [layout.first_column, side, *some])
        # A note is no feature without values, and a total of the m/z is no m/z.
        if layout.mz_column is None and not any(text_of(cells[i]) for i in places):
            line[1] = ""
        elif layout.mz_column is not None and SUMMARY.fullmatch(line[0]):
            line[1] = line[0]
    row_numbers, rows = list(lines), list(lines.values())
    titles, cells_of = [row[1] for row in rows], lambda i: rows[i][2:]
    if layout.mz_column is None:
        peaks, mz = _enough(named_features(titles, cells_of)), None
    elif masses := masses_in(titles, are_expected=True):
        peaks, mz, _ = without_years(masses, titles, cells_of)
        mz = in_daltons(mz, header[side])[0] if mz.max() < 1000 else mz
    else:
        raise NotSpectraError(f"has no m/z under {header[side]!r}, but {listing(titles[:3])[:80]}.")
    kept = {row_numbers[i] for i in peaks}
    check_table(len(places), len(kept))
    has_names = mz is None or layout.first_column not in (side, *places)
    mz, names = _named(mz, [rows[i][0] for i in peaks] if has_names else [])

    corner = header[side] if mz_column([header[side]]) is None else ""
    headers = [corner if OF_A_SPECTRUM.fullmatch(corner) or names_a_label(corner) else ""]
    headers += [next(filter(None, row)) for row in above]
    texts = [_texts(row, places) for row in (header, *above)]
    skipped, first, last = [], min(kept), max(kept)
    unheaded = {n for n, row in lines.items() if n > last and not row[1]}
    summed = (
        _summary_rows({n: lines[n][2:] for n in lines if n in kept | unheaded}) if unheaded else {}
    )
    summed = {number: said for number, said in summed.items() if number in unheaded}
    for number, cells in _rows(grid, layout, columns) if len(kept) < len(lines) else ():
        if number in kept or number in summed:
            continue
        own, title = _texts(cells, places), lines[number][1] or lines[number][0]
        is_broken = not lines[number][1] or is_broken_mass(title) or first < number < last
        is_label = OF_A_SAMPLE.fullmatch(title) or title.isdecimal()
        if is_broken and not is_label and any(map(NUMERIC.fullmatch, own)):
            wanted = "a name" if layout.mz_column is None else "an m/z"
            raise InputError(
                f"row {number} has {lines[number][1][:40]!r} where {wanted} was expected. "
                "Mend that row."
            )
        if title and any(own) and not SUMMARY.fullmatch(title):
            headers.append(title)
            texts.append(own)
        else:
            skipped.append(number)
    unused = set(range(len(header))) - {
        side,
        *places,
        *columns,
        *([layout.first_column] if names else []),
    }
    dialect = _dialect(grid, kept, places)
    return PeakTable(
        mz,
        len(places),
        _by_header(headers, texts),
        lambda: _values(grid, layout, kept, places, dialect, transposed=True),
        f"a column a spectrum and {'names' if np.isnan(mz[0]) else 'm/z'} down the side",
        _remarks(
            [header[i] for i in sorted(unused) if header[i]],
            skipped,
            [*columns.values(), *summed.values()],
            dialect,
        ),
        names=names,
        places=[f"column {i + 1}" for i in places],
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


def _texts(cells: Cells, places: list[int]) -> list[str]:
    return [text_of(cells[i]) for i in places]


def _width(header: list[str]) -> int:
    return max(i for i, name in enumerate(header) if name) + 1


def _rows(grid: Grid, layout: Layout, summed: Container[int]) -> Iterator[tuple[int, Cells]]:
    """Yield the rows below the header, each as wide as it, without repeats of it."""
    header = layout.header
    width = _width(header)
    for number, cells in grid.below(layout.header_row):
        is_note = len(cells) < width and not any(map(NUMERIC.fullmatch, map(text_of, cells[1:])))
        beyond = (i for i in range(width, len(cells)) if i not in summed and text_of(cells[i]))
        unnamed = next(beyond, None)
        if unnamed is not None and unnamed < len(header):
            raise nameless(f"column {unnamed + 1}")
        if not is_note and (len(cells) < width or unnamed):
            raise InputError(
                f"row {number} has {len(cells):,} cells, under a header of {width:,}. "
                "Export the table again, or mend that row."
            )
        if len(cells) < len(header):
            cells = [*cells, *[""] * (len(header) - len(cells))]
        if not all(text_of(cells[i]) == header[i] for i in range(1, width)):
            yield number, cells


def _is_no_spectrum(cells: Cells, labels: list[str], peaks: list[int], *, is_first: bool) -> bool:
    """Is this a note, or a row of units under the header?"""
    if any(NUMERIC.fullmatch(text_of(cells[i])) for i in peaks):
        return False
    values = _texts(cells, peaks)
    if any(map(SPREADSHEET_ERROR.fullmatch, values)):
        return False
    if all(map(is_missing_number, values)):
        return not any(values) and not (len(labels) > 1 and all(labels))
    return is_first


def _by_header(headers: list[str], texts: Sequence[Sequence[str]]) -> dict[str, Sequence[str]]:
    labels: dict[str, Sequence[str]] = {}
    for header, own in zip(headers, texts, strict=False):
        if any(own):
            labels[f"{header} ({len(labels) + 1})" if header in labels else header] = own
    return labels


def _dialect(grid: Grid, kept: set[int], places: list[int]) -> Dialect:
    rows = [cells for number, cells in grid.top if number in kept]
    return cell_dialect([row[i] for row in rows for i in places[:500] if i < len(row)])


def _remarks(columns: list[str], rows: list[int], summed: list[str], dialect: Dialect) -> list[str]:
    unused = "Left out, as they hold no spectrum or peak:"
    lists = {
        f"{unused} columns": [*map(repr, columns)],
        f"{unused} rows": [*map(str, rows)],
        "Left out, as they only sum up the others:": summed,
    }
    remarks = [f"{what} {listing(names, 8)}." for what, names in lists.items() if names]
    if dialect.decimal == ",":
        remarks.append("A comma in a number is its decimal mark.")
    return remarks


def _values(
    grid: Grid,
    layout: Layout,
    kept: set[int],
    places: list[int],
    dialect: Dialect,
    *,
    transposed: bool = False,
) -> Floats:
    """Fill the matrix a row at a time, so that the cells are never all held as text."""
    values = np.empty((len(kept), len(places)), order="F" if transposed else "C")
    is_large = values.size > LARGE_TABLE and len(places) < 5 * len(kept)
    if is_large and read_block(grid, kept, places, dialect.decimal, values):
        return values.T if transposed else values
    pick: Callable[[Cells], Cells] = itemgetter(*places)
    if places[-1] - places[0] + 1 == len(places):
        pick = itemgetter(slice(places[0], places[-1] + 1))
    rows = (row for row in grid.rows() if row[0] in kept)
    for i, (number, cells) in enumerate(rows):
        try:
            values[i] = numbers(
                pick(cells if len(cells) > places[-1] else [*cells, *[""] * len(layout.header)]),
                dialect,
            )
        except NotANumberError as error:
            raise InputError(
                f"row {number} has {error.cell!r} under {layout.header[places[error.place]]!r}, "
                "where a number was expected. Mend it; a missing peak is 0, NA or a blank."
            ) from None
    return values.T if transposed else values
