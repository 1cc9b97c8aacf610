"""Whether a peak table has its m/z across the top or down the side."""

import re
from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

import numpy as np

from reportgen.cells.grid import Grid
from reportgen.cells.words import is_missing_number
from reportgen.errors import InputError
from reportgen.findings import listing
from reportgen.readers.headers import (
    OF_A_SPECTRUM,
    PEAK_CORNER,
    PLAIN_MZ,
    STATISTIC,
    Masses,
    are_unlike_ids,
    masses_in,
    mz_column,
    names_a_label,
    names_a_measure,
    names_an_id,
    peak_descriptions,
)
from reportgen.readers.limits import MAX_LIST_COLUMNS
from reportgen.readers.spacing import is_peak_list
from reportgen.readers.tabular.summaries import lenient_numbers, summaries

FEWEST_PEAKS = 3
Direction = Literal["across", "down"]
_ANSWER = re.compile(r"m/?z (across|down)", re.IGNORECASE)
NUMERIC = re.compile(r"[-+−]?[\d.,'’ \xa0]*\d[.,]?(e[-+]?\d+)?%?", re.IGNORECASE)


class Layout(NamedTuple):
    direction: Direction
    header_row: int
    header: list[str]
    mz_column: int = 0
    """Where m/z runs down."""


class NotSpectraError(InputError):
    """The file is sound, but holds something other than spectra."""


def find_layout(grid: Grid) -> Layout | None:
    """Return which way a peak table lies, or None for any other grid; ask where it is unclear."""
    if not (found := _header(grid)):
        return None
    number, header, rows = found
    if answer := _ANSWER.fullmatch(header[0]):
        direction: Direction = "across" if answer[1].lower() == "across" else "down"
        return Layout(direction, number, ["", *header[1:]])
    across = _masses_across(header)
    if all(NUMERIC.fullmatch(name) for name in header if name) and header[0]:
        return Layout("across", number, header) if _is_all_header(across, header, rows) else None
    named = [i for i, name in enumerate(header) if PLAIN_MZ.fullmatch(name)]
    column = next(iter(named), 0) if across else mz_column(header) or 0
    is_peak_column = across is not None and column in across.places
    down = None if is_peak_column else _masses_down(header, rows, column, is_rivalled=bool(across))
    if across and down:
        return Layout(_decide(header, rows, column, across, down), number, header, column)
    if across and any(NUMERIC.fullmatch(row[i]) for row in rows for i in across.places[:99]):
        return Layout("across", number, header)
    return Layout("down", number, header, column) if down else None


def sample_columns(column: int, header: list[str]) -> list[int]:
    """Return the columns of the samples: those after the m/z, unless it comes last."""
    beside = range(column + 1, len(header)) if any(header[column + 1 :]) else range(column)
    descriptions = peak_descriptions(header)
    return [i for i in beside if header[i] not in descriptions]


def refuse_results(header: Sequence[str]) -> None:
    if statistics := [repr(name) for name in header if STATISTIC.fullmatch(name)]:
        raise NotSpectraError(
            f"is a table of results, with the columns {listing(statistics)}. Name the spectra or "
            "the peak table instead; if it holds the samples' intensities too, keep only those."
        )


def _header(grid: Grid) -> tuple[int, list[str], list[list[str]]] | None:
    """Return the first row that is about as wide as the table, and the rows below it."""
    filled = [sum(map(bool, cells)) for _, cells in grid.top]
    if len(filled) < 2 or max(filled) < 3:
        return None
    start = next(i for i, cells in enumerate(filled) if cells >= max(2, 0.7 * max(filled) - 1))
    number, header = grid.top[start]
    rows = [cells for _, cells in grid.top[start + 1 :]]
    if rows and all(len(row) == len(header) + 1 for row in rows) and any(row[-1] for row in rows):
        # R's write.table gives the names of the rows no header, and people give totals none.
        header = [*header, ""] if _ends_in_unheaded_totals(header, rows) else ["", *header]
    return number, header, [row + [""] * (len(header) - len(row)) for row in rows]


def _ends_in_unheaded_totals(header: list[str], rows: list[list[str]]) -> bool:
    """`header` is one cell short. Totals that R wrote have a header, and the first column none."""
    first, last = header[0], header[-1]
    if masses_in(header):
        may_lack_last = bool(masses_in([last], are_expected=True))
    else:
        heads_the_ids = names_an_id(first) and not first[-1].isdigit()
        may_lack_last = not first or heads_the_ids or mz_column([first]) is not None
    columns = range(1, len(header) + 1)
    return may_lack_last and len(header) - 1 in summaries(lenient_numbers(rows, columns).T)


def _masses_across(header: list[str]) -> Masses | None:
    masses = masses_in(header)
    if not masses or len(masses.places) < FEWEST_PEAKS:
        return None
    return (
        masses if masses.are_precise or 2 * len(masses.places) >= sum(map(bool, header)) else None
    )


def _masses_down(
    header: list[str], rows: list[list[str]], column: int, *, is_rivalled: bool
) -> Masses | None:
    corner = header[column]
    is_called_mz = mz_column([corner]) is not None
    masses = masses_in([row[column] for row in rows], are_expected=is_called_mz and not is_rivalled)
    if not masses or len(masses.places) < max(FEWEST_PEAKS, len(rows) / 2):
        return None
    if is_rivalled:
        return masses
    if is_called_mz or masses.are_precise:
        refuse_results(header)
    if sum(map(bool, header)) <= MAX_LIST_COLUMNS and any(map(names_a_measure, header)):
        return None
    # A row that begins with a file's name says something of a spectrum, and is no peak.
    if any(map(OF_A_SPECTRUM.fullmatch, header[:column])):
        return None
    samples = sum(bool(header[i]) for i in sample_columns(column, header))
    if not samples and len(peak_descriptions(header)) > 1:
        raise NotSpectraError(
            f"describes peaks ({listing([*map(repr, header)])}), and holds no sample's "
            "intensities. Name the spectra or the peak table instead."
        )
    # Two further columns beside evenly spaced m/z are more likely one profile, raw and processed.
    are_peaks = len(masses.mz) < 10 or is_peak_list(np.sort(masses.mz))
    if samples < (2 if are_peaks else 3):
        return None
    if PLAIN_MZ.fullmatch(corner) or (is_called_mz and column == 0):
        return masses
    # A list of patients has numbers down its side too, but it also has words, or calls them IDs.
    # Under a sample's name stand its intensities, which are in no order.
    is_likely = masses.are_precise and (
        are_unlike_ids(masses.mz) and (_is_in_order(masses) or OF_A_SPECTRUM.fullmatch(corner))
        if names_an_id(corner)
        else is_called_mz or _is_in_order(masses)
    )
    is_possible = is_likely or PEAK_CORNER.fullmatch(corner) or _has_label_row(rows, column)
    # Beside many samples, a column or two may annotate the peaks.
    most_words = min(2, samples // 5) if are_unlike_ids(masses.mz) else 0
    has_numbers = all(_words(rows[i], column) <= most_words for i in masses.places)
    return masses if is_possible and has_numbers else None


def _is_in_order(masses: Masses) -> bool:
    return bool((np.diff(masses.mz) >= 0).all() or (np.diff(masses.mz) <= 0).all())


def _words(row: list[str], skip: int) -> int:
    cells = row[skip + 1 : skip + 99]
    return sum(not (NUMERIC.fullmatch(cell) or is_missing_number(cell)) for cell in cells)


def _has_label_row(rows: list[list[str]], column: int) -> bool:
    return names_a_label(rows[0][column]) and not any(c.isdigit() for c in rows[0][column])


def _is_all_header(across: Masses | None, header: list[str], rows: list[list[str]]) -> bool:
    """Numbers alone are a peak list without a header, or a table without names."""
    if not across or len(across.places) < sum(map(bool, header)) or not rows:
        return False
    if len(across.places) > MAX_LIST_COLUMNS:
        return True
    down = masses_in([header[0], *(row[0] for row in rows)])
    if down is None or len(down.places) <= len(rows) / 2:
        return across.are_precise and bool(across.mz.min() >= 50) and not _is_index(header, rows)
    if _is_in_order(down) or not (np.diff(across.mz) > 0).all():
        return False
    raise _either_way(across, down, "Give it a header: begin with a column of names under")


def _is_index(header: list[str], rows: list[list[str]]) -> bool:
    return all(row[0].isdigit() for row in (header, *rows))


def _decide(
    header: list[str], rows: list[list[str]], column: int, across: Masses, down: Masses
) -> Direction:
    def signs() -> Iterator[Direction]:
        if across.are_precise != down.are_precise:
            yield "across" if across.are_precise else "down"
        if _has_label_row(rows, column) or mz_column([header[column]]) is not None:
            yield "down"
        elif names_an_id(header[column]):
            yield "across"

    if len(directions := set(signs())) != 1:
        raise _either_way(across, down, "Make the first cell of the header")
    return directions.pop()


def _either_way(across: Masses, down: Masses, advice: str) -> InputError:
    top, side = (", ".join(f"{mz:.10g}" for mz in masses.mz[:3]) for masses in (across, down))
    return InputError(
        f"could be read either way: m/z may run across the top ({top}) or down the side ({side}). "
        f"{advice} `m/z across` if a row is a spectrum. If a column is a spectrum, begin the "
        "header with `m/z down`."
    )
