"""From the name of a spectrum in a sheet to the files on disk, and back."""

import os
import re
from pathlib import Path

from reportgen.readers.bruker import find_fid, parameter_files


def readable(name: str) -> str:
    """Write each byte of a file name that is not UTF-8 as in `s%E9rum.csv`, which can be saved."""
    return re.sub("[\udc80-\udcff]", lambda byte: f"%{ord(byte[0]) - 0xDC00:02X}", name)


def on_disk(folder: Path, name: str) -> Path:
    """Return the path that a name stands for, undoing `readable`."""
    if "%" in name and not os.path.exists(folder / name):  # noqa: PTH110 (never raises)
        raw = re.sub("%([89A-F][0-9A-F])", lambda byte: chr(0xDC00 + int(byte[1], 16)), name)
        if os.path.exists(folder / raw):  # noqa: PTH110
            return folder / raw
    return folder / name


def split_spot(folder: Path, name: str) -> tuple[Path, str | None]:
    """Split `file#id`. A file or folder may have a # in its own name."""
    whole = on_disk(folder, name)
    if "#" in name and not os.path.exists(whole):  # noqa: PTH110
        for mark in re.finditer("#", name[:1000]):
            if os.path.isfile(file := on_disk(folder, name[: mark.start()])):  # noqa: PTH113
                return file, name[mark.end() :]
    return whole, None


def source_files(path: Path) -> list[Path]:
    """Return the files on disk that make up a spectrum file, the one with the signal first."""
    fid = find_fid(path)
    return [fid, *parameter_files(fid)] if fid else [path]
