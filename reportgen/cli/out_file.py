"""The file that `--out` names."""

from pathlib import Path
from typing import TYPE_CHECKING

from reportgen.errors import InputError

if TYPE_CHECKING:
    import pandas as pd


def check_outside_runs(out: Path) -> None:
    folders = (out.resolve(), *out.resolve().parents)
    if any(p.name.isdecimal() and (p / "results.json").exists() for p in folders):
        raise InputError(f"--out {out}: a run's folder is never changed. Choose another place.")


def check_out(out: Path) -> None:
    """Refuse to overwrite anything but a table that such a command wrote before."""
    if not out.parent.is_dir() or out.is_dir():
        raise InputError(f"--out {out}: name a file in a folder that exists.")
    check_outside_runs(out)
    if out.is_file():
        with out.open(encoding="utf-8-sig", errors="replace") as file:
            header = file.readline(100)
        if header and not header.startswith(_OWN_HEADERS):
            raise InputError(f"--out {out} would overwrite another file. Choose a new name.")


_OWN_HEADERS = (
    "sample,group,set,mz",
    "sample,group,set,condition,mz",
    "sample,true_group,assigned",
)


def write_table(table: "pd.DataFrame", out: Path) -> None:
    from reportgen.csv_file import csv_bytes

    out.write_bytes(csv_bytes(table))
