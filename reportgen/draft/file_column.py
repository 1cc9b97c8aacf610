"""Completing a sheet that names a table's rows, but has no column `file`."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from reportgen.draft.account import Account
from reportgen.draft.guess import Guess
from reportgen.draft.rewrite import write_cells
from reportgen.errors import InputError
from reportgen.findings import count, listing
from reportgen.study.columns import candidates
from reportgen.study.remarks import Remarks
from reportgen.study.sheet import read_table


def add_file_column(path: Path, guesses: Sequence[Guess], account: Account) -> None:
    """Complete a list of samples, one of whose columns names exactly one spectrum a row."""
    by_name = defaultdict(list)
    for guess in guesses:
        for name in {guess.stem, guess.file.rpartition("/")[2]}:
            by_name[name].append(guess.file)
    sheet = read_table(path, lambda c: len(candidates(c)) or any(c), "a column 'file'", Remarks())
    for column, header in enumerate(sheet.header):
        rows = sheet.data_rows(column, Remarks())
        named = {number: by_name.get(cells[column], []) for number, cells in rows.items()}
        if rows and all(len(own) == 1 for own in named.values()):
            width = len(sheet.header)
            cells = {(number, width): own[0] for number, own in named.items()}
            write_cells(sheet, cells | {(sheet.header_number, width): "file"}, None)
            account.say(
                f"{path.name} names {count(len(rows), 'spectrum', 'spectra')} under {header!r}. "
                "Added the column 'file' to it, and changed no other."
            )
            return
    raise InputError(
        f"{path.name} is there already, and is never overwritten. It has no column 'file', only "
        f"{listing([repr(header) for header in sheet.header if header], 8)}. If it is the client's "
        "list, rename it and give it with --patients."
    )
