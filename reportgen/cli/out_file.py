"""The file that `--out` names."""

import zipfile
import zlib
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from reportgen.errors import InputError
from reportgen.storage.disk import write_whole

if TYPE_CHECKING:
    import pandas as pd

_OWN_HEADERS = (
    "sample,group,set,mz",
    "sample,group,set,condition,mz",
    "sample,true_group,assigned",
    "sample,true_value,predicted,reason",
    "sample,true_stage,predicted,score",
    "sample,time,event,risk,risk_group",
)
_NAMED_FEATURES = "sample,group,set,"
"""A table of the analyst's own may start so too. Only its features tell, once they are known."""


def check_outside_runs(out: Path) -> None:
    folders = (out.resolve(), *out.resolve().parents)
    if any(p.name.isdecimal() and (p / "results.json").exists() for p in folders):
        raise InputError(f"--out {out}: a run's folder is never changed. Choose another place.")


def check_out(
    out: Path, endings: Sequence[str] = (".csv",), headers: tuple[str, ...] = (_NAMED_FEATURES,)
) -> None:
    """Refuse an unknown ending, and to overwrite anything but what such a command wrote before."""
    if not out.parent.is_dir() or out.is_dir():
        raise InputError(f"--out {out}: name a file in a folder that exists.")
    if out.suffix.lower() not in endings:
        raise InputError(f"--out {out}: the name must end in {' or '.join(endings)}.")
    check_outside_runs(out)
    if out.is_file() and out.stat().st_size and not _is_own(out, headers):
        raise InputError(f"--out {out} would overwrite another file. Choose a new name.")


def _is_own(out: Path, headers: tuple[str, ...]) -> bool:
    if out.suffix.lower() == ".csv":
        with out.open(encoding="utf-8-sig", errors="replace") as file:
            return file.readline().startswith((*_OWN_HEADERS, *headers))
    from reportgen.report.calls import TITLE

    return f">{TITLE}<".encode() in _properties(out)


def _properties(out: Path) -> bytes:
    """The XML in which a workbook or a PDF/A states its title; empty for any other file."""
    with suppress(zipfile.BadZipFile, KeyError, zlib.error):
        if out.suffix.lower() == ".xlsx":
            with zipfile.ZipFile(out) as book:
                return book.read("docProps/core.xml")
        stream = out.read_bytes().partition(b"/Type /Metadata")[2].partition(b"stream\n")[2]
        return zlib.decompressobj().decompress(stream, 100_000)
    return b""


def write_table(table: "pd.DataFrame", out: Path) -> None:
    from reportgen.storage.csv_file import csv_bytes

    content = csv_bytes(table)
    check_out(out, headers=(content.partition(b"\n")[0].decode("utf-8-sig"),))
    write_whole({out: content})
