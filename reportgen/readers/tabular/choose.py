"""Give delimited text or a worksheet to the reader of its layout."""

from collections.abc import Callable, Iterator
from functools import partial

from reportgen.cells.grid import Grid, text_grid
from reportgen.readers.headers import masses_in
from reportgen.readers.limits import MAX_LIST_COLUMNS
from reportgen.readers.points import Spot
from reportgen.readers.tabular.layout import NUMERIC, find_layout, refuse_results
from reportgen.readers.tabular.long_tables import id_columns, long_spots
from reportgen.readers.tabular.peak_lists import (
    ListHeader,
    list_header,
    list_spot,
    refuse_side_by_side,
)
from reportgen.readers.tabular.wide_tables import wide_table
from reportgen.readers.text import as_utf8, read_text

TableReader = Callable[[str], Iterator[Spot]]
"""Takes the name of the worksheet, where IDs need it to be distinct."""


def text_spots(data: bytes) -> Iterator[Spot]:
    data = as_utf8(data)
    if b"\0" not in data and (grid := text_grid(data)):
        if table := table_reader(grid):
            return table("")
        if (header := list_header(grid)) and _needs_its_header(grid, header):
            return iter([list_spot(grid, header)])
    return iter([Spot("", partial(read_text, data))])


def table_reader(grid: Grid) -> TableReader | None:
    """Judge by its first rows whether a grid holds several spectra."""
    header = list_header(grid)
    if header and not masses_in(header.names):
        refuse_results(header.names)
        refuse_side_by_side(header)
        if header.names_its_measure:
            if ids := id_columns(grid, header):
                return partial(long_spots, grid, header, ids)
            if sum(map(bool, header.names)) <= MAX_LIST_COLUMNS:
                return None
    if layout := find_layout(grid):
        return lambda worksheet: wide_table(grid, layout).spots(worksheet)
    return None


def _needs_its_header(grid: Grid, header: ListHeader) -> bool:
    """Lines of nothing but numbers are left to the quick reader of profiles."""
    rows = [cells for number, cells in grid.top if number > header.row]
    if any(len(row) != len(header.names) for row in rows[:1]):
        return False
    has_words = any(not NUMERIC.fullmatch(cell) for row in rows for cell in row)
    return sum(map(bool, header.names)) > 2 and (header.describes_peaks or has_words)
