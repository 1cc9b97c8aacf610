"""Workbooks, whose worksheets each hold a peak list, a spectrum or a table."""

from collections.abc import Iterator
from functools import partial

from reportgen.cells.grid import Grid, worksheet_grid
from reportgen.cells.words import text_of
from reportgen.cells.workbook import ArchiveError, worksheets
from reportgen.errors import InputError
from reportgen.findings import listing
from reportgen.readers.headers import masses_in
from reportgen.readers.limits import MAX_FILE_BYTES, MAX_WORKBOOK_CELLS
from reportgen.readers.points import Spot
from reportgen.readers.tabular.answers import IF_A_TABLE, Answers, NotSpectraError
from reportgen.readers.tabular.choose import table_reader
from reportgen.readers.tabular.lines import NUMERIC
from reportgen.readers.tabular.peak_lists import list_header, list_spot
from reportgen.readers.tabular.table import Spots, of_the_same_features
from reportgen.readers.text import read_text
from reportgen.spectra.spectrum import Spectrum


def workbook_spots(data: bytes, answers: Answers) -> Iterator[Spot | str]:
    """Yield the spots, and then a remark on any worksheets that were passed over."""
    tables: dict[str, Spots] = {}
    others, lists, reason = [], 0, ""
    for name, grid in _worksheets(data):
        try:
            if table := table_reader(grid, answers):
                tables[name] = table()
            elif spot := _single_spot(grid, name):
                lists += 1
                yield spot
            elif grid.top:
                others.append(repr(name))
        except NotSpectraError as error:
            reason = reason or f"The worksheet {name!r} {error}"
            others.append(repr(name))
        except InputError as error:
            raise type(error)(f"worksheet {name!r}: {error}") from None
    # Beside a table of named features, a worksheet of ages and weights looks like another.
    kept = of_the_same_features({name: next(own("")).names for name, own in tables.items()})
    others += [repr(name) for name in tables if name not in kept]
    if not (kept or lists):
        raise NotSpectraError(
            "is a workbook in which no worksheet holds a peak table, or columns headed m/z and "
            f"intensity. {reason or IF_A_TABLE}"
        )
    for name in kept:
        for spot in tables[name](name if lists or len(kept) > 1 else ""):
            yield spot._replace(how_read=f"Worksheet {name!r}: {spot.how_read}")
    if others:
        yield f"These worksheets hold no spectra: {listing(others, 8)}."


def _single_spot(grid: Grid, name: str) -> Spot | None:
    if header := list_header(grid):
        return list_spot(grid, header, name)
    rows = [[cell for cell in cells if cell] for _, cells in grid.top]
    masses = masses_in([row[0] for row in rows if row])
    are_numbers = all(len(row) > 1 and all(map(NUMERIC.fullmatch, row)) for row in rows)
    if are_numbers and masses and masses.are_precise:
        return Spot(name, partial(_without_header, grid, name))
    return None


def _without_header(grid: Grid, name: str) -> Spectrum:
    lines = ("\t".join(map(text_of, cells)) + "\n" for _, cells in grid.rows())
    return read_text("".join(lines).encode(), name)


def _worksheets(data: bytes) -> Iterator[tuple[str, Grid]]:
    try:
        for name, rows in worksheets(data, MAX_FILE_BYTES, MAX_WORKBOOK_CELLS):
            yield name, worksheet_grid(rows)
    except ArchiveError as error:
        raise NotSpectraError(*error.problems) from None
