"""How much a spectrum file may hold. Real profiles have 10,000 to 500,000 points."""

from reportgen.cells.content import MB
from reportgen.errors import InputError

MAX_FILE_BYTES = 500 * MB
"""XML, a workbook or a table, which may hold a whole study; on disk and once decompressed."""
MAX_SINGLE_BYTES = 100 * MB
"""A file of one spectrum; on disk and once decompressed."""
MAX_POINTS = 2_000_000
MAX_FILE_POINTS = 50_000_000
MAX_SPOTS = 10_000
MAX_TABLE_SPECTRA = 50_000
MOST_REPLICATES = 12
"""More spectra than this under one name are a numbered series of samples."""
MAX_LIST_COLUMNS = 20
MAX_WORKBOOK_CELLS = 10_000_000


def check_points(points: float) -> None:
    if points > MAX_POINTS:
        raise InputError(
            f"holds more than the limit of {MAX_POINTS:,} points for one spectrum. "
            "Export a narrower m/z range."
        )


def check_table(spectra: int, peaks: int) -> None:
    if spectra > MAX_TABLE_SPECTRA or spectra * peaks > MAX_FILE_POINTS:
        raise InputError(
            f"holds more than the limit of {MAX_TABLE_SPECTRA:,} spectra or {MAX_FILE_POINTS:,} "
            "values for one table. Divide it, or leave out the rarest peaks."
        )
