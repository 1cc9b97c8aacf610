"""Find the spectra under a folder, from names and first bytes alone."""

import os
import re
from collections.abc import Container
from pathlib import Path

from reportgen.errors import InputError
from reportgen.readers.bruker import PARAMETER_FILES
from reportgen.readers.columns import MZ_NAME
from reportgen.readers.content import read_head
from reportgen.readers.dialects import find_dialect
from reportgen.readers.files import describe
from reportgen.readers.inventory import Survey
from reportgen.readers.sniff import VENDOR_FORMATS, is_vendor_folder, is_xml
from reportgen.readers.text import as_utf8

_OWN_FOLDERS = ("reports", "archive", "outbox")
_HIDDEN = re.compile(r"[.]|~\$|__MACOSX$|Thumbs\.db$|desktop\.ini$", re.IGNORECASE)
_DOCUMENT = re.compile(
    r"(read_?me|licen[cs]e|copying|notes?|changelog)([-_. ].*)?|(samples|key)\.(csv|xlsx).*"
    r"|.*\.(toml|md|jsonl?|eml|html?|pdf|docx?|pptx?|png|jpe?g|svg|py|r|sh|log|bak)",
    re.IGNORECASE,
)
_TABLE_HEADER = re.compile(rb"\W*(sample|file|id|name|patient|subject|group)[^\n]*[,;\t]", re.I)
_SPECTRUM_XML = re.compile(rb"mzML|mzXML|mzData|<spectrum|shimadzu|kratos", re.IGNORECASE)
_SPECTRUM_ENDINGS = (".mzml", ".mzxml", ".mzdata", *VENDOR_FORMATS)
_TEXT_ENDINGS = (".csv", ".tsv", ".txt", ".dat", ".asc", ".xy", ".tab")


def find_spectra(folder: Path, known: Container[Path] = ()) -> list[Path]:
    """Return what is or should be a spectrum, damaged and unreadable files included.

    `known` files are spectra already accounted for, and are neither opened nor returned.
    """
    return survey(folder, known)[0]


def survey_folder(folder: Path) -> Survey:
    spectra, others = survey(folder)
    return Survey([describe(path) for path in spectra], others)


def survey(folder: Path, known: Container[Path] = ()) -> tuple[list[Path], list[Path]]:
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
    return sorted(path for path in spectra if path not in known), sorted(others)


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
    text = as_utf8(head)
    if is_xml(head):
        return bool(_SPECTRUM_XML.search(text)) or None
    if b"\0" in text or not text.strip():
        return _ending(file) in _TEXT_ENDINGS or None
    dialect = find_dialect(text)
    if _TABLE_HEADER.match(text):
        # A title may begin with "Sample:" too, but then two or three numbers a line follow.
        last_line = text.strip().splitlines()[-2:][0].decode(errors="replace")
        has_mz = MZ_NAME.search(text.decode()) or len(text) > 5000
        return bool(dialect and has_mz and len(dialect.cells(last_line)) <= 3)
    return bool(dialect or MZ_NAME.match(text.decode().lstrip('"# '))) or None
