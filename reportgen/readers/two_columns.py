"""Which columns of a table of numbers are m/z and intensity."""

import numpy as np

from reportgen.arrays import Floats
from reportgen.errors import InputError
from reportgen.readers.headers import (
    INTENSITY_NAME,
    PEAK_PROPERTY,
    TIME_NAME,
    intensity_column,
    mz_column,
)
from reportgen.readers.spacing import LOWEST_EVEN_MZ, kind_of_text
from reportgen.readers.tabular.answers import IF_A_TABLE


def mz_and_intensity(table: Floats, header: list[str]) -> tuple[Floats, Floats]:
    columns = [np.array(column) for column in table.T]
    if len(columns) > 2 and len(header) != len(columns) and _is_index(columns[0]):
        del columns[0]
    names = header if len(header) == len(columns) else []
    mz, height = mz_column(names), intensity_column(names)
    is_header = bool(names) or any(map(INTENSITY_NAME.search, header))
    times = [name for name in header[:-1] if is_header and TIME_NAME.search(name)]
    if times and mz_column(header) is None:
        raise InputError(
            f"has {times[0]!r} where m/z was expected. A time of flight cannot be converted "
            "without the calibration: export the spectrum with m/z."
        )
    if len(columns) == 2:
        return _of_two(
            *columns, said_first=mz == 0 or height == 1, said_second=mz == 1 or height == 0
        )
    if mz is not None and height is not None:
        return columns[mz], columns[height]
    if _is_index(columns[0]) and mz != 0:
        return mz_and_intensity(np.column_stack(columns[1:]), names[1:])
    if (
        mz in (0, None)
        and (not names or any(map(PEAK_PROPERTY.search, names)))
        and not (names and PEAK_PROPERTY.search(names[1]))
        and _is_list(columns)
    ):
        # flexAnalysis puts the time of flight, which rises with m/z, before the intensity.
        is_time = len(columns) > 3 and (np.diff(columns[1][np.argsort(columns[0])]) > 0).all()
        is_sure = len(columns[0]) > 7 or len(columns) == 11
        return columns[0], columns[2 if is_time and is_sure else 1]
    raise InputError(
        f"has {len(columns)} columns of numbers, and no header that names one as m/z and one as "
        "intensity. Export one spectrum a file in two columns; with decimal commas, separate "
        f"them by semicolons or tabs. {IF_A_TABLE}"
    )


def _is_list(columns: list[Floats]) -> bool:
    """Whole numbers throughout are decimal commas that were taken for separators."""
    return bool((columns[0] % 1).any()) and kind_of_text(columns[0]) == "peak_list"


def _of_two(
    first: Floats, second: Floats, *, said_first: bool, said_second: bool
) -> tuple[Floats, Floats]:
    """Go by where the header says m/z is, unless that was a title and the numbers know better."""
    if said_second and not (_is_axis(first) and not _is_axis(second)):
        return second, first
    ordered = (first[1:] >= first[:-1]).all()
    if not (said_first or ordered) and _could_be_mz(second) and not _is_axis(np.sort(first)):
        raise InputError(
            "only its second column runs as m/z does, and no header says which is "
            "which. If intensity comes first, add the header 'intensity,m/z'."
        )
    return first, second


def _could_be_mz(column: Floats) -> bool:
    rises = len(column) > 9 and column[0] > LOWEST_EVEN_MZ and bool((np.diff(column) > 0).all())
    return rises or _is_axis(column)


def _is_index(column: Floats) -> bool:
    """Row numbers are distinct whole numbers without a hole, in whatever order."""
    ordered = np.sort(column)
    if len(ordered) < 3 and ordered[0] > 1:
        return False
    return bool(ordered[0] == round(ordered[0]) and (np.diff(ordered) == 1).all())


def _is_axis(column: Floats) -> bool:
    """Does the column mostly move one way, in like steps?"""
    steps = np.diff(column)
    steps = steps * np.sign(column[-1] - column[0])
    return len(steps) > 20 and bool(np.mean(np.abs(np.diff(steps)) < steps[1:] / 2) > 0.9)
