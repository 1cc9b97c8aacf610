"""One spectrum under a header that names its columns, as programs export a peak list."""

import re
from functools import partial
from typing import NamedTuple

import numpy as np

from reportgen.arrays import Floats
from reportgen.cells.grid import Cells, Grid
from reportgen.cells.numbers import NotANumberError, cell_dialect, numbers
from reportgen.cells.words import padded, text_of
from reportgen.errors import InputError
from reportgen.readers.headers import (
    INTENSITY_OR_AREA,
    PEAK_PROPERTY,
    SUMMARY,
    intensity_column,
    mz_column,
    names_a_measure,
    terse_intensity,
)
from reportgen.readers.limits import MAX_POINTS, check_points
from reportgen.readers.points import Spot, in_daltons, spectrum_of
from reportgen.readers.spacing import kind_of_text
from reportgen.spectra.spectrum import Spectrum

_PATH = re.compile(r"spectrum: *(.+)", re.IGNORECASE)
_SPOT_FOLDER = re.compile(r"(?:.*[\\/])?\d_([A-Z]{1,2}\d{1,2})(?=$|[\\/])")
_SPOT_IN_NAME = re.compile(r"(?:.*[_ ])?\d_([A-Z]{1,2}\d{1,2})(?=$|_)")
"""The last, since a run may be named like a spot."""
_WELL = re.compile(r"(?:^|[_ -])([A-P]\d{1,2})(?:$|[_ ])")


class ListHeader(NamedTuple):
    row: int
    names: list[str]
    mz: int
    intensity: int

    @property
    def describes_peaks(self) -> bool:
        return any(map(PEAK_PROPERTY.search, self.names))

    @property
    def names_its_measure(self) -> bool:
        """The intensity's header is no sample's name, as "S1 area" is."""
        is_terse = terse_intensity(self.names) == self.intensity
        return is_terse or names_a_measure(self.names[self.intensity])


def list_header(grid: Grid) -> ListHeader | None:
    """Find the row that names one column m/z and another intensity."""
    for number, names in grid.top:
        if INTENSITY_OR_AREA.search(" ".join(names)) or terse_intensity(names) is not None:
            mz, intensity = mz_column(names), intensity_column(names)
            if mz is not None and intensity is not None:
                return ListHeader(number, names, mz, intensity)
    return None


def refuse_side_by_side(header: ListHeader) -> None:
    names = [re.sub(r"\.\d+$", "", name) for name in header.names]  # R renames a repeat to `mz.1`.
    for place in (header.mz, header.intensity):
        if (repeats := names.count(names[place])) > 1:
            raise InputError(
                f"has {repeats} columns headed {names[place]!r}. Give each list its own file or "
                "worksheet; or keep one column of m/z, and head the others with the samples' names."
            )


def list_spot(grid: Grid, header: ListHeader, worksheet: str = "") -> Spot:
    """flexAnalysis writes the path above the header, and the well in the worksheet's name."""
    titles = [cells[0] for number, cells in grid.top if number < header.row]
    path = next((match[1] for title in titles if (match := _PATH.match(title))), "")
    folder = _SPOT_FOLDER.match(path)
    well = folder or _SPOT_IN_NAME.match(worksheet) or _WELL.search(worksheet)
    columns = {"path": path, "well": well[1] if well else ""}
    return Spot(
        worksheet,
        partial(_spectrum, grid, header, worksheet),
        columns={name: value for name, value in columns.items() if value},
        # Below a spot's folder, Bruker numbers its acquisitions.
        scanned=folder[0] if folder else None,
    )


def point_rows(grid: Grid, header: ListHeader) -> list[tuple[int, Cells]]:
    """Return the rows below the header, without comments and repeats of the header."""
    rows: list[tuple[int, Cells]] = []
    width = len(header.names)
    for number, cells in grid.below(header.row):
        first = cells[0]
        is_comment = isinstance(first, str) and first.startswith("# ")
        if len(cells) < width:
            cells = padded(cells, width)
        is_units = number == header.row + 1 and not re.search(r"\d", "".join(map(str, cells)))
        if not (is_comment or is_units) and cells[header.mz] != header.names[header.mz]:
            rows.append((number, cells))
        if len(rows) > MAX_POINTS:
            check_points(len(rows))
    last = text_of(rows[-1][1][0]) if rows else ""
    if SUMMARY.fullmatch(last) and all(cells[0] != last for _, cells in rows[:-1]):
        raise InputError(f"row {rows[-1][0]} is headed {last!r}, and so is no peak. Delete it.")
    return rows


def column_numbers(rows: list[tuple[int, Cells]], header: ListHeader, place: int) -> Floats:
    """Return a column of a list. m/z may not be missing; a missing intensity is NaN."""
    cells = [cells[place] for _, cells in rows]
    dialect = cell_dialect([cell.strip() for cell in cells[:5000] if isinstance(cell, str)])
    try:
        values = numbers(cells, dialect)
        if place == header.mz and np.isnan(values).any():
            first = int(np.isnan(values).argmax())
            raise NotANumberError(first, text_of(cells[first]))
    except NotANumberError as error:
        raise InputError(
            f"row {rows[error.place][0]} has {error.cell!r} under {header.names[place]!r}, where a "
            "number was expected. Export it again, or mend that row."
        ) from None
    return values


def check_widths(rows: list[tuple[int, Cells]], header: ListHeader) -> None:
    width = len(header.names)
    for number, cells in rows:
        if len(cells) > width and any(map(text_of, cells[width:])):
            raise InputError(
                f"row {number} has {len(cells)} cells, under a header of {width}. With decimal "
                "commas, separate the columns by semicolons or tabs; or else mend that row."
            )


def _spectrum(grid: Grid, header: ListHeader, name: str) -> Spectrum:
    rows = point_rows(grid, header)
    check_widths(rows, header)
    mz, intensity = (column_numbers(rows, header, place) for place in (header.mz, header.intensity))
    if np.isnan(intensity).any():
        raise InputError(
            f"row {rows[np.isnan(intensity).argmax()][0]} has no number under "
            f"{header.names[header.intensity]!r}. Export it again, or mend that row."
        )
    if (np.diff(mz) <= 0).any():
        for number, cells in grid.below(header.row):
            if header.names[header.mz] in cells:
                raise InputError(
                    f"has a second list from row {number}. Give each its own file or worksheet."
                )
    mz, repairs = in_daltons(mz, header.names[header.mz])
    kind = kind_of_text(mz, has_peak_columns=header.describes_peaks)
    return spectrum_of(mz, intensity, kind, spot=name or None, repairs=repairs)
