"""The list of known masses that `[features] library` names."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from reportgen.arrays import Floats
from reportgen.cells.numbers import NotANumberError, cell_dialect, numbers
from reportgen.cells.words import SPREADSHEET_ERROR, is_missing
from reportgen.errors import InputError
from reportgen.findings import count, listing
from reportgen.readers.headers import KILODALTONS, MZ_NAME, OF_A_MOLECULE, PLAIN_MZ
from reportgen.readers.tabular.lines import are_words
from reportgen.study.remarks import Remarks
from reportgen.study.sheet import Sheet, read_table


@dataclass(frozen=True, eq=False)
class Library:
    file: str
    """Its name, without any folder."""
    names: tuple[str, ...]
    mz: Floats
    """Rising."""


def read_library(folder: Path, name: str | None, remarks: Remarks) -> Library | None:
    if not name:
        return None
    path, own = folder / name.replace("\\", "/"), Remarks()
    try:
        if not path.resolve().is_relative_to(folder.resolve()):
            raise InputError(
                f"{name} lies outside the study folder. Copy it there, to be archived with it."
            )
        sheet = read_table(path, _score, "the columns name and mz", own)
        library = _entries(sheet, own)
    except InputError as error:
        remarks.problems.append(f"features.library: {error}")
        return None
    remarks.hashes[path.resolve().relative_to(folder.resolve()).as_posix()] = own.hashes[path.name]
    remarks.findings += own.findings
    return library


def _mass_columns(header: Sequence[str]) -> list[int]:
    """Beside a neutral mass, the m/z is meant."""
    columns = [i for i, name in enumerate(header) if MZ_NAME.search(name) or "[M" in name]
    return [i for i in columns if PLAIN_MZ.search(header[i]) or "[M" in header[i]] or columns


def _score(header: Sequence[str]) -> int:
    is_header = _mass_columns(header) and sum(map(bool, header)) > 1 and are_words(header)
    return 1 + any(map(OF_A_MOLECULE.search, header)) if is_header else 0


def _only(columns: list[int], sheet: Sheet, wanted: str) -> int:
    called_so = [i for i in columns if sheet.header[i].lower().replace("/", "") == wanted]
    if len(found := called_so or columns) != 1:
        headers = listing([repr(sheet.header[i]) for i in found])
        what = f"{headers} could each be" if found else "no column looks like"
        raise InputError(f"{sheet.path.name}: {what} the {wanted}. Head the right one {wanted!r}.")
    return found[0]


def _entries(sheet: Sheet, remarks: Remarks) -> Library:
    header, rows = sheet.header, dict(sheet.rows())
    mass = _only(_mass_columns(header), sheet, "mz")
    words = [i for i in range(len(header)) if are_words([row[i] for row in rows.values()])]
    name = _only([i for i in words if OF_A_MOLECULE.search(header[i])] or words, sheet, "name")
    rows = sheet.data_rows(name, remarks)
    row_numbers, cells = list(rows), [row[mass] for row in rows.values()]
    try:
        mz = numbers(cells, cell_dialect(cells)) * (1000 if KILODALTONS.search(header[mass]) else 1)
    except NotANumberError as error:
        raise InputError(
            f"{sheet.path.name}, row {row_numbers[error.place]}: has {error.cell!r} under "
            f"{header[mass]!r}, where one m/z was expected. Mend that row."
        ) from None
    entries, lacking = set(), []
    for (number, row), own in zip(rows.items(), mz.tolist(), strict=True):
        if own > 0 and not (is_missing(row[name]) or SPREADSHEET_ERROR.fullmatch(row[name])):
            entries.add((own, " ".join(row[name].split())))
        else:
            lacking.append(str(number))
    if not entries:
        raise InputError(f"{sheet.path.name}: has no row with both a name and an m/z.")
    if lacking:
        remarks.note(
            "rows_skipped",
            f"{sheet.path.name}: skipped {count(len(lacking), 'row')} without a name or an m/z "
            f"({listing(lacking, 8)}).",
        )
    masses, names = zip(*sorted(entries), strict=True)
    return Library(sheet.path.name, names, np.array(masses))
