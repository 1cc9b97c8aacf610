"""What the name and the first bytes of a file say about its format."""

from pathlib import Path

from reportgen.cells.content import HEAD_BYTES, read_head
from reportgen.errors import InputError

ASK_FOR_EXPORT = "Ask for the profile spectra as mzML or two-column text"
IMAGING = (
    "is an imaging file (imzML), which cannot be read. Ask for the mean spectrum of each region "
    "or sample, as mzML or two-column text."
)
MGF = f"is a Mascot file (MGF), which holds fragment spectra as a rule. {ASK_FOR_EXPORT}."
VENDOR_FORMATS = {
    ".ibd": ("the binary half of an imaging file (imzML)", "the imaging software"),
    ".d": ("a Bruker or Agilent .d acquisition", "CompassXport or msconvert"),
    ".baf": ("part of a Bruker .d acquisition", "CompassXport or msconvert"),
    ".raw": ("a Thermo or Waters raw acquisition", "msconvert"),
    ".wiff": ("a Sciex acquisition", "msconvert"),
    ".t2d": ("a Sciex TOF/TOF spectrum", "Data Explorer"),
    ".spe": ("a Ciphergen binary spectrum", "the ProteinChip software"),
    ".xpt": ("a Ciphergen experiment", "the ProteinChip software"),
    ".lcd": ("a Shimadzu acquisition", "the Shimadzu software"),
    ".run": ("a Shimadzu acquisition", "the Shimadzu software"),
}
_VENDOR_FOLDERS = (".d", ".raw")


def is_xml(head: bytes) -> bool:
    start = head[:400].replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xff\xfe \t\r\n")
    return start.startswith((b"<?xml", b"<!")) or (
        start.startswith(b"<") and (b"</" in head or b"/>" in head)
    )


def is_mgf(head: bytes) -> bool:
    return b"BEGIN IONS" in head[:HEAD_BYTES]


def is_wide(head: bytes) -> bool:
    """Are these the long lines of a table, and not the short ones of a spectrum?"""
    return len(head) == HEAD_BYTES and head.count(b"\n") < len(head) / 100 and b"\0\0" not in head


def is_vendor_folder(path: Path) -> bool:
    """An acquisition holds the vendor's own files; a folder of spectra named `day.d` does not."""
    return path.suffix.lower() in _VENDOR_FOLDERS and not any(
        child.suffix.lower() in (".csv", ".mzml", ".mzxml") or child.name.startswith("0_")
        for child in path.iterdir()
    )


def refuse_vendor_format(path: Path) -> None:
    if path.name == "fid" and path.parent.suffix.lower() == ".d":
        path = path.parent
    if (ending := path.suffix.lower()) not in VENDOR_FORMATS:
        return
    # Text is read under any ending.
    if is_vendor_folder(path) if path.is_dir() else b"\0\0" in read_head(path):
        kind, tool = VENDOR_FORMATS[ending]
        raise InputError(f"is {kind}, which cannot be read. {ASK_FOR_EXPORT}, from {tool}.")
