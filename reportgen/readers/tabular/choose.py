"""Give delimited text or a worksheet to the reader of its layout."""

from collections.abc import Callable, Iterator
from functools import partial

from reportgen.cells.grid import Grid, text_grid
from reportgen.errors import InputError
from reportgen.readers.headers import masses_in, measures_by_sample
from reportgen.readers.limits import MAX_LIST_COLUMNS
from reportgen.readers.points import Spot
from reportgen.readers.sniff import MGF, is_mgf
from reportgen.readers.tabular.answers import Answers, lists_samples
from reportgen.readers.tabular.features_across import features_across
from reportgen.readers.tabular.layout import find_layout, refuse_results
from reportgen.readers.tabular.lines import NUMERIC
from reportgen.readers.tabular.long_tables import id_columns, long_spots
from reportgen.readers.tabular.peak_lists import (
    ListHeader,
    list_header,
    list_spot,
    refuse_side_by_side,
)
from reportgen.readers.tabular.samples_across import samples_across
from reportgen.readers.tabular.table import Spots
from reportgen.readers.text import as_utf8, read_text


def text_spots(data: bytes, answers: Answers) -> Iterator[Spot]:
    data = as_utf8(data)
    if is_mgf(data):
        raise InputError(MGF)
    if b"\0" not in data and (grid := text_grid(data, 2 if lists_samples(answers) else 3)):
        if table := table_reader(grid, answers):
            return table()("")
        if (header := list_header(grid)) and _needs_its_header(grid, header):
            return iter([list_spot(grid, header)])
    return iter([Spot("", partial(read_text, data))])


def table_reader(grid: Grid, answers: Answers) -> Callable[[], Spots] | None:
    """Judge by its first rows whether a grid holds several spectra."""
    header = None if answers.values or answers.mz else list_header(grid)
    if header and not (masses_in(header.names) or measures_by_sample(header.names)):
        if not answers.across:
            refuse_results(header.names)
        refuse_side_by_side(header)
        if header.names_its_measure:
            if ids := id_columns(grid, header):
                return partial(long_spots, grid, header, ids)
            if sum(map(bool, header.names)) <= MAX_LIST_COLUMNS and not answers.across:
                return None
    if layout := find_layout(grid, answers):
        read = features_across if layout.across == "features" else samples_across
        return lambda: read(grid, layout, answers.values).spots
    return None


def _needs_its_header(grid: Grid, header: ListHeader) -> bool:
    """Lines of nothing but numbers are left to the quick reader of profiles."""
    rows = [cells for number, cells in grid.top if number > header.row]
    if any(len(row) != len(header.names) for row in rows[:1]):
        return False
    has_words = any(not NUMERIC.fullmatch(cell) for row in rows for cell in row)
    return sum(map(bool, header.names)) > 2 and (header.describes_peaks or has_words)
