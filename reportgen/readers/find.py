"""Find the spectra under a folder, from their names and how they begin."""

import os
import re
from collections.abc import Container
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from reportgen.cells.content import HEAD_BYTES, MB, is_workbook, read_head
from reportgen.cells.grid import Grid, text_grid
from reportgen.errors import InputError
from reportgen.readers.bruker import PARAMETER_FILES
from reportgen.readers.dialects import find_dialect
from reportgen.readers.files import spots_in
from reportgen.readers.headers import (
    MZ_NAME,
    intensity_column,
    masses_in,
    mz_column,
)
from reportgen.readers.inventory import Contents, describe_files
from reportgen.readers.sniff import VENDOR_FORMATS, is_vendor_folder, is_wide, is_xml
from reportgen.readers.spacing import LOWEST_EVEN_MZ
from reportgen.readers.tabular.choose import table_reader
from reportgen.readers.tabular.layout import NotSpectraError
from reportgen.readers.tabular.peak_lists import list_header
from reportgen.readers.text import as_utf8, text_points

_OWN_FOLDERS = ("reports", "archive", "outbox")
_HIDDEN = re.compile(r"[.]|~\$|__MACOSX$|Thumbs\.db$|desktop\.ini$", re.IGNORECASE)
_DOCUMENT = re.compile(
    r"(read_?me|licen[cs]e|copying|notes?|changelog)([-_. ].*)?|(samples|key)\.(csv|xlsx?|ods).*"
    r"|.*\.(toml|md|jsonl?|eml|html?|pdf|docx?|pptx?|png|jpe?g|svg|py|r|sh|log|bak|ibd)",
    re.IGNORECASE,
)
_TABLE_HEADER = re.compile(rb"\W*(sample|file|id|name|patient|subject|group)[^\n]*[,;\t]", re.I)
_SPECTRUM_XML = re.compile(rb"mzML|mzXML|mzData|<spectrum|shimadzu|kratos", re.IGNORECASE)
_SPECTRUM_ENDINGS = (".mzml", ".mzxml", ".mzdata", ".imzml", ".msd", *VENDOR_FORMATS)
_TEXT_ENDINGS = (".csv", ".tsv", ".txt", ".dat", ".asc", ".xy", ".tab")


_OWN_TABLE = re.compile(rb"\W*sample,group,set,")


@dataclass(frozen=True)
class Survey:
    files: list[Contents]
    others: list[Path]
    """Files that might have been meant as spectra, and are not."""


def find_spectra(folder: Path, known: Container[Path] = ()) -> list[Path]:
    """Return what is or should be a spectrum, damaged and unreadable files included.

    `known` files are spectra already accounted for, and are neither opened nor returned.
    """
    return _walk(folder, known)[0]


def survey_folder(folder: Path) -> Survey:
    spectra, others = _walk(folder)
    if not spectra:  # Then an archive is worth naming, with what to do.
        spectra = [path for path in others if path.suffix.lower() == ".zip"]
    return Survey(describe_files(spectra), [path for path in others if path not in spectra])


def _walk(folder: Path, known: Container[Path] = ()) -> tuple[list[Path], list[Path]]:
    """Return the spectra under a folder, and the other files that might have been meant as such."""
    spectra: list[Path] = []
    others: list[Path] = []
    visited = set()
    for top, folders, names in os.walk(folder, followlinks=True):
        here = Path(top)
        folders[:] = sorted(name for name in folders if not _is_ignored_folder(here / name, folder))
        if (real := here.resolve()) in visited:
            folders.clear()
        elif is_vendor_folder(here):
            spectra.append(here)
            folders.clear()
        elif "fid" in names or any(name in names for name in PARAMETER_FILES):
            spectra.append(here / "fid")
            folders.clear()
        else:
            files = [here / n for n in names if not (_HIDDEN.match(n) or _DOCUMENT.fullmatch(n))]
            verdicts = {file: file in known or _is_spectrum(file) for file in files}
            endings = {_ending(file) for file in files if verdicts[file]}
            for file, verdict in verdicts.items():
                meant = verdict or (verdict is None and _ending(file) in endings)
                (spectra if meant else others).append(file)
        visited.add(real)
    # The table that `reportgen features` writes is no further input to the study that it is of.
    own = {path for path in spectra if path not in known and _is_own_table(path)}
    if len(own) < len(spectra):
        spectra, others = [path for path in spectra if path not in own], [*others, *own]
    return sorted(path for path in spectra if path not in known), sorted(others)


def _is_own_table(path: Path) -> bool:
    try:
        return path.suffix == ".csv" and bool(_OWN_TABLE.match(read_head(path, 30)))
    except InputError:
        return False


def _is_ignored_folder(path: Path, top: Path) -> bool:
    if path.name in _OWN_FOLDERS:
        return path.parent == top or any(path.parent.glob("samples.*"))
    return bool(_HIDDEN.match(path.name))


def _ending(file: Path) -> str:
    return Path(file.name.lower().removesuffix(".gz")).suffix


def _is_spectrum(file: Path) -> bool | None:
    """Return None for a file that only its company can give away as a damaged spectrum."""
    if _ending(file) in _SPECTRUM_ENDINGS:
        return True
    try:
        head = read_head(file)
    except InputError:
        return _ending(file) in _TEXT_ENDINGS or None
    if is_workbook(head):
        return _is_workbook_of_spectra(file)
    text = as_utf8(read_head(file, 2 * MB) if is_wide(head) else head)
    if is_xml(head):
        return bool(_SPECTRUM_XML.search(text)) or None
    if b"\0" in text or not text.strip():
        return _ending(file) in _TEXT_ENDINGS or None
    is_long = len(head) == HEAD_BYTES
    if is_long and text.count(b"\n") > 2:
        text = text.rpartition(b"\n")[0]
    try:
        if (grid := text_grid(text)) and (table_reader(grid) or _is_list(grid)):
            return True
        return _is_text_spectrum(text, is_long=is_long)
    except InputError as error:
        return not isinstance(error, NotSpectraError)


def _is_list(grid: Grid) -> bool:
    header = list_header(grid)
    return header is not None and header.names_its_measure


def _is_workbook_of_spectra(file: Path) -> bool | None:
    try:
        return next(spots_in(file), None) is not None
    except NotSpectraError:
        return False
    except InputError:
        return _ending(file) in (".xlsx", ".xls", ".ods") or None


def _is_text_spectrum(text: bytes, *, is_long: bool) -> bool | None:
    """Tell points, damaged or not, from ages, plate maps and other tables of numbers."""
    dialect = find_dialect(text)
    if _TABLE_HEADER.match(text):
        # A title may begin with "Sample:" too, but then two or three numbers a line follow.
        last_line = text.strip().splitlines()[-2:][0].decode(errors="replace")
        has_mz = MZ_NAME.search(text.decode()) or len(text) > 5000
        return bool(dialect and has_mz and len(dialect.cells(last_line)) <= 3)
    if not dialect:
        return _is_damaged_spectrum(text)
    if is_long and not is_wide(text[:HEAD_BYTES]) and text.count(b"\n") > 400:
        return True
    try:
        mz, _, header, _ = text_points(text)
    except InputError:
        return _is_damaged_spectrum(text)
    is_named = mz_column(header) is not None or intensity_column(header) is not None
    is_like_mz = np.median(mz) >= LOWEST_EVEN_MZ and bool((mz % 1).any())
    return bool(is_named or is_like_mz or len(mz) > 400 or (not header and mz.min() > 500))


def _is_damaged_spectrum(text: bytes) -> bool | None:
    if (grid := text_grid(text)) and len(grid.top) > 1:
        masses = masses_in([cells[0] for _, cells in grid.top])
        return bool(masses and masses.are_precise)
    return bool(MZ_NAME.match(text.decode().lstrip('"# '))) or None
