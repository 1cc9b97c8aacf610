"""Find the spectra under a folder, from their names and how they begin."""

import os
import re
from collections.abc import Collection, Container, Mapping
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
from reportgen.readers.inventory import Contents, describe, describe_files
from reportgen.readers.sniff import VENDOR_FORMATS, is_mgf, is_vendor_folder, is_wide, is_xml
from reportgen.readers.spacing import LOWEST_EVEN_MZ
from reportgen.readers.tabular.answers import (
    IF_A_TABLE,
    NO_ANSWERS,
    Answers,
    NotSpectraError,
    lists_samples,
)
from reportgen.readers.tabular.choose import table_reader
from reportgen.readers.tabular.lines import are_words
from reportgen.readers.tabular.peak_lists import list_header
from reportgen.readers.tabular.table import of_the_same_features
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


_NO_POINTS = "holds no columns of m/z and intensity."
_OWN_TABLE = re.compile(rb"\W*sample,group,set,(\w+,)*?mz\d")


@dataclass(frozen=True)
class Survey:
    files: list[Contents]
    others: Mapping[Path, str]
    """Why each other file was left. The sentence follows the file's name."""


def find_spectra(
    folder: Path, known: Collection[Path] = (), table: Answers = NO_ANSWERS
) -> list[Path]:
    """Return what is or should be a spectrum, damaged and unreadable files included.

    `known` files are spectra already accounted for, and are not returned.
    """
    return _walk(folder, known, table)[0]


def survey_folder(folder: Path, table: Answers = NO_ANSWERS, skip: Collection[Path] = ()) -> Survey:
    """`skip` has the files that are known to be something else, such as a list of patients."""
    spectra, others = _walk(folder, (), table, {path.resolve() for path in skip})
    if not spectra:  # Then an archive is worth naming, with what to do.
        spectra = [path for path in others if path.suffix.lower() == ".zip"]
    left = {path: why for path, why in sorted(others.items()) if path not in spectra}
    return Survey(describe_files(spectra, table), left)


def _walk(
    folder: Path, known: Collection[Path], table: Answers, skip: Container[Path] = ()
) -> tuple[list[Path], dict[Path, str]]:
    """Return the spectra under a folder, and the other files that might have been meant as such."""
    spectra: list[Path] = []
    others: dict[Path, str] = {}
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
            names = [n for n in names if not (_HIDDEN.match(n) or _DOCUMENT.fullmatch(n))]
            files = [here / name for name in names if real / name not in skip]
            found, left = _sort_out(files, known, table)
            spectra, others = spectra + found, others | left
        visited.add(real)
    new = [path for path in spectra if path not in known]
    if table.across and new:
        others |= _of_other_features(new, [path for path in spectra if path in known], table)
    if len(own := list(filter(_is_own_table, new))) < len(spectra):
        others |= dict.fromkeys(own, "is a table that reportgen wrote, and no further input.")
    return sorted(path for path in new if path not in others), others


def _sort_out(
    files: list[Path], known: Container[Path], table: Answers
) -> tuple[list[Path], dict[Path, str]]:
    verdicts, left = {}, {}
    for file in files:
        try:
            verdicts[file] = file in known or _is_spectrum(file, table)
        except NotSpectraError as error:
            left[file] = str(error)
    endings = {_ending(file) for file, verdict in verdicts.items() if verdict}
    found = [
        f
        for f, verdict in verdicts.items()
        if verdict or (verdict is None and _ending(f) in endings)
    ]
    return found, left | dict.fromkeys(verdicts.keys() - found, _NO_POINTS)


def _of_other_features(new: list[Path], known: list[Path], table: Answers) -> dict[Path, str]:
    """Once features may go by name, a list of ages and weights looks like a table of them."""
    files = describe_files(new, table)
    names = {file.path: file.names for file in files if file.kind or file.names}
    like = describe(known[0], table).names if known else ()
    kept = of_the_same_features(names, like) if like or not known else []
    other = "holds other features than the study's peak table."
    return {path: other for path, own in names.items() if own and path not in kept}


def _is_own_table(path: Path) -> bool:
    """Is this a feature_values.csv, under any name?"""
    try:
        return path.suffix == ".csv" and bool(_OWN_TABLE.match(read_head(path, 200)))
    except InputError:
        return False


def _is_ignored_folder(path: Path, top: Path) -> bool:
    if path.name in _OWN_FOLDERS:
        return path.parent == top or any(path.parent.glob("samples.*"))
    return bool(_HIDDEN.match(path.name))


def _ending(file: Path) -> str:
    return Path(file.name.lower().removesuffix(".gz")).suffix


def _is_spectrum(file: Path, table: Answers) -> bool | None:
    """Return None for a file that only its company can give away as a damaged spectrum."""
    if _ending(file) in _SPECTRUM_ENDINGS:
        return True
    try:
        head = read_head(file)
    except InputError:
        return _ending(file) in _TEXT_ENDINGS or None
    if is_workbook(head):
        return _is_workbook_of_spectra(file, table)
    text = as_utf8(read_head(file, 2 * MB) if is_wide(head) else head)
    if is_xml(head):
        return bool(_SPECTRUM_XML.search(text)) or None
    if b"\0" in text or not text.strip():
        return _ending(file) in _TEXT_ENDINGS or None
    is_long = len(head) == HEAD_BYTES
    if is_long and text.count(b"\n") > 2:
        text = text.rpartition(b"\n")[0]
    try:
        if (grid := text_grid(text, 2 if lists_samples(table) else 3)) and table_reader(
            grid, table
        ):
            # Under [table] any grid is tried, and only reading tells whether it has intensities.
            if table.across or table.values or table.mz:
                next(spots_in(file, table))
            return True
        if is_mgf(text) or (grid and _is_list(grid)):
            return True
        is_spectrum = _is_text_spectrum(text, is_long=is_long)
    except NotSpectraError:
        raise
    except InputError:
        return True
    if grid and not is_spectrum and len(grid.top) > 1 and grid.text and grid.text[1] != " ":
        raise NotSpectraError(f"{_NO_POINTS} {IF_A_TABLE}")
    return is_spectrum


def _is_list(grid: Grid) -> bool:
    header = list_header(grid)
    return header is not None and header.names_its_measure


def _is_workbook_of_spectra(file: Path, table: Answers) -> bool | None:
    try:
        return next(spots_in(file, table), None) is not None
    except NotSpectraError:
        raise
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
    header, *rows = (
        re.split(r"\s*[,;\t]\s*", line, maxsplit=1) for line in text.decode().splitlines()[:20]
    )
    if (
        mz_column(header) is not None
        and intensity_column(header) is None
        and any(are_words([row[end] for row in rows]) for end in (0, -1))
    ):
        raise NotSpectraError("is a list of masses with their names.")
    if (grid := text_grid(text)) and len(grid.top) > 1:
        masses = masses_in([cells[0] for _, cells in grid.top])
        return bool(masses and masses.are_precise)
    return bool(MZ_NAME.match(text.decode().lstrip('"# '))) or None
