"""Where a peak table has its header, and whether that lists the features or the samples."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from reportgen.cells.grid import Grid
from reportgen.cells.words import are_row_numbers, padded
from reportgen.errors import suggest
from reportgen.findings import listing
from reportgen.readers.headers import (
    OF_A_SPECTRUM,
    PEAK_CORNER,
    PLAIN_MZ,
    STATISTIC,
    Masses,
    are_unlike_ids,
    masses_in,
    measures_by_sample,
    mz_column,
    names_a_label,
    names_a_measure,
    names_an_id,
    peak_descriptions,
)
from reportgen.readers.limits import MAX_LIST_COLUMNS
from reportgen.readers.spacing import is_peak_list
from reportgen.readers.tabular.answers import (
    WHICH_WAY,
    Across,
    Answers,
    NotSpectraError,
    QuestionError,
    lists_samples,
)
from reportgen.readers.tabular.lines import FEWEST_PEAKS, NUMERIC, are_words
from reportgen.readers.tabular.summaries import lenient_numbers, summaries

Rows = list[list[str]]


class Layout(NamedTuple):
    across: Across
    header_row: int
    header: list[str]
    mz_column: int | None = None
    """With the samples across. Without it, the features go by their names."""
    first_column: int = 0
    """It names what the header does not. Empty columns and row numbers may stand before it."""


def find_layout(grid: Grid, answers: Answers) -> Layout | None:
    """Return which way a peak table lies, or None for any other grid; ask where it is unclear."""
    if not (found := _header(grid, answers)):
        return None
    number, header, rows = found
    first = _first_column(header, rows)
    if answers.mz:
        if answers.mz not in header:
            raise NotSpectraError(
                f"has no column {answers.mz!r}, which table.mz names.{suggest(answers.mz, header)}"
            )
        return Layout("samples", number, header, header.index(answers.mz), first)
    top = masses_across(header)
    if not answers.across and all(NUMERIC.fullmatch(name) for name in header if name) and header[0]:
        return Layout("features", number, header) if _is_all_header(top, header, rows) else None
    called = [i for i, name in enumerate(header) if PLAIN_MZ.fullmatch(name)]
    column = next(iter(called), first if top else mz_column(header) or first)
    side = None if top and column in top.places else _masses_down(header[column], rows, column, top)
    if answers.across:
        return _as_answered(Layout(answers.across, number, header, column, first), top, side)
    if top and side:
        is_down = side.are_precise > top.are_precise or _has_label_row(rows, column)
        if is_down == (top.are_precise > side.are_precise):
            raise _either_way(top, side)
        return Layout("samples" if is_down else "features", number, header, column, first)
    if top and any(NUMERIC.fullmatch(row[i]) for row in rows for i in top.places[:99]):
        return Layout("features", number, header)
    if side and _is_table(header, rows, column, side, answers):
        return Layout("samples", number, header, column, first)
    return None


def _as_answered(layout: Layout, top: Masses | None, side: Masses | None) -> Layout:
    """Numbers down the side may also be IDs, or the intensities of a table that lacks its names."""
    corner = layout.header[layout.mz_column or 0]
    if side and mz_column([corner]) is None:
        is_id = corner.lower().endswith("id") and not side.are_precise
        is_corner = not is_id and (PEAK_CORNER.fullmatch(corner) or OF_A_SPECTRUM.fullmatch(corner))
        is_long = len(side.mz) > 2 * FEWEST_PEAKS
        if not (is_corner or (side.are_precise and is_long and _is_in_order(side))):
            side = None
    own, other = (top, side) if layout.across == "features" else (side, top)
    if (
        not own
        and other
        and other.are_precise
        and (_is_in_order(other) or PLAIN_MZ.fullmatch(corner))
    ):
        where = "across the top" if other is top else "down the side"
        raise QuestionError(f'has m/z {where}, but table.across is "{layout.across}". {WHICH_WAY}')
    return layout if side else layout._replace(mz_column=None)


def refuse_results(header: Sequence[str]) -> None:
    if statistics := [repr(name) for name in header if STATISTIC.fullmatch(name)]:
        raise NotSpectraError(
            f"is a table of results, with the columns {listing(statistics)}. If it holds the "
            'samples\' intensities too, write across = "samples" under [table] in study.toml '
            "(for `reportgen init`: --across samples)."
        )


def _header(grid: Grid, answers: Answers) -> tuple[int, list[str], Rows] | None:
    """Return the header and the rows below it. Titles, and rows of labels, may stand above."""
    top = [cells for _, cells in grid.top]
    filled = [sum(map(bool, cells)) for cells in top]
    if len(filled) < 2 or max(filled) < (2 if are_words(top[0]) and lists_samples(answers) else 3):
        return None
    wide = [i for i, cells in enumerate(filled[:-1]) if cells >= max(2, 0.7 * max(filled) - 1)]
    heading_mz = (i for i in wide if _heads_mz(top[i], top[i + 1 :], answers))
    unlike_labels = (i for i in wide if not _stands_above(top[i], top[i + 1 :]))
    if (start := next(heading_mz, next(unlike_labels, None))) is None:
        return None
    header, rows = top[start], top[start + 1 :]
    if all(len(row) == len(header) + 1 for row in rows) and any(row[-1] for row in rows):
        # R's write.table gives the names of the rows no header, and people give totals none.
        header = [*header, ""] if _ends_in_unheaded_totals(header, rows) else ["", *header]
    return grid.top[start][0], header, [padded(row, len(header)) for row in rows]


def _first_column(header: list[str], rows: Rows) -> int:
    first = next(i for i, name in enumerate(header) if name or any(row[i] for row in rows))
    are_counted = not header[first] and are_row_numbers([row[first] for row in rows])
    return first + 1 if are_counted and are_words([row[first + 1] for row in rows]) else first


def _heads_mz(row: list[str], below: Rows, answers: Answers) -> bool:
    if answers.mz:
        return answers.mz in row
    column = mz_column(
        [name if name.isalpha() or PLAIN_MZ.fullmatch(name) else "" for name in row[:99]]
    )
    return column is not None and bool(masses_in([r[column] for r in below if len(r) > column]))


def _stands_above(row: list[str], below: Rows) -> bool:
    """Labels of the samples leave the corner empty, and a banner spans the m/z below it."""
    if not any(row[:2]):
        return any(any(own[:2]) and are_words(own) for own in below)
    is_banner = row[0] in ("", below[0][0]) and 2 * len(set(row)) <= len(row)
    masses = masses_across(below[0]) if is_banner and are_words(below[0][:1]) else None
    return masses is not None and _is_in_order(masses)


def _ends_in_unheaded_totals(header: list[str], rows: Rows) -> bool:
    """`header` is one cell short. Totals that R wrote have a header, and the first column none."""
    first, last = header[0], header[-1]
    if masses_in(header):
        may_lack_last = bool(masses_in([last], are_expected=True))
    else:
        heads_the_ids = names_an_id(first) and not first[-1].isdigit()
        may_lack_last = not first or heads_the_ids or mz_column([first]) is not None
    columns = range(1, len(header) + 1)
    return may_lack_last and len(header) - 1 in summaries(lenient_numbers(rows, columns).T)


def masses_across(header: list[str]) -> Masses | None:
    masses = masses_in(header)
    if not masses or len(masses.places) < FEWEST_PEAKS:
        return None
    return (
        masses if masses.are_precise or 2 * len(masses.places) >= sum(map(bool, header)) else None
    )


def _masses_down(corner: str, rows: Rows, column: int, rival: Masses | None) -> Masses | None:
    is_called_mz = mz_column([corner]) is not None
    masses = masses_in([row[column] for row in rows], are_expected=is_called_mz and not rival)
    return masses if masses and len(masses.places) >= max(FEWEST_PEAKS, len(rows) / 2) else None


def _is_table(header: list[str], rows: Rows, column: int, masses: Masses, answers: Answers) -> bool:
    """Lists of peaks, of results and of patients have numbers down their side too."""
    corner, is_called_mz = header[column], mz_column([header[column]]) is not None
    if is_called_mz and (answers.values or measures_by_sample(header)):
        return True
    if is_called_mz or masses.are_precise:
        refuse_results(header)
    is_list = sum(map(bool, header)) <= MAX_LIST_COLUMNS and any(map(names_a_measure, header))
    # A row that begins with a file's name says something of a spectrum, and is no peak.
    if is_list or any(map(OF_A_SPECTRUM.fullmatch, header[:column])):
        return False
    descriptions = peak_descriptions(header)
    named = [
        i for i, name in enumerate(header) if name and name not in descriptions and i != column
    ]
    samples = [i for i in named if not are_words([rows[n][i] for n in masses.places])]
    if is_called_mz and not samples and (named or descriptions):
        raise NotSpectraError("describes peaks, and holds no sample's intensities.")
    # Two further columns beside evenly spaced m/z are more likely one profile, raw and processed.
    if len(samples) < (2 if len(masses.mz) < 10 or is_peak_list(np.sort(masses.mz)) else 3):
        return False
    if PLAIN_MZ.fullmatch(corner) or (is_called_mz and column == 0) or _has_label_row(rows, column):
        return True
    is_in_place = (
        _is_in_order(masses) or PEAK_CORNER.fullmatch(corner) or OF_A_SPECTRUM.fullmatch(corner)
    )
    are_mz = masses.are_precise and (are_unlike_ids(masses.mz) or not names_an_id(corner))
    return bool(are_mz and (is_called_mz or is_in_place)) and 5 * len(samples) >= 4 * len(named)


def _is_in_order(masses: Masses) -> bool:
    return bool((np.diff(masses.mz) >= 0).all() or (np.diff(masses.mz) <= 0).all())


def _has_label_row(rows: Rows, column: int) -> bool:
    return names_a_label(rows[0][column]) and not any(c.isdigit() for c in rows[0][column])


def _is_all_header(top: Masses | None, header: list[str], rows: Rows) -> bool:
    """Numbers alone are a peak list without a header, or a table without names."""
    if not top or len(top.places) < sum(map(bool, header)):
        return False
    if len(top.places) > MAX_LIST_COLUMNS:
        return True
    side = masses_in([header[0], *(row[0] for row in rows)])
    if side is None or len(side.places) <= len(rows) / 2:
        is_index = all(row[0].isdigit() for row in (header, *rows))
        return top.are_precise and bool(top.mz.min() >= 50) and not is_index
    if _is_in_order(side) or not (np.diff(top.mz) > 0).all():
        return False
    raise _either_way(top, side)


def _either_way(*sides: Masses) -> QuestionError:
    top, side = (", ".join(f"{mz:.10g}" for mz in masses.mz[:3]) for masses in sides)
    return QuestionError(
        f"could be read either way: m/z may run across the top ({top}) or down the side ({side}). "
        f"{WHICH_WAY}"
    )
