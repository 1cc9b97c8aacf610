"""Labels of test samples that lie in the study folder outside the key. They were there to see."""

import os
import re
from collections.abc import Collection, Container, Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from reportgen.errors import InputError
from reportgen.findings import count, listing
from reportgen.study.columns import column_key, is_label
from reportgen.study.groups import merged_groups, placeholders
from reportgen.study.key import rows_by_name
from reportgen.study.locate import relative_name
from reportgen.study.remarks import Remarks
from reportgen.study.settings import Settings
from reportgen.study.sheet import Sheet, read_tables
from reportgen.study.study import Row
from reportgen.study.words import folded

_ENDING = r"\.(csv|tsv|txt|xls[xmb]?|ods|numbers)"
_TABLE = re.compile(rf"(?![.~]).*{_ENDING}", re.IGNORECASE)
_LIKE_A_KEY = re.compile(
    rf"(copy of )?key([ _-]*(\(\d+\)|v?\d+\b|copy|final|new))*({_ENDING})+", re.IGNORECASE
)
_OWN_FOLDERS = ("reports", "archive", "outbox")


def labels_in_columns(
    rows: Sequence[Row], columns: Sequence[Mapping[str, str]], settings: Settings
) -> dict[str, dict[str, str]]:
    """Return, by header, the test samples' labels in a column that repeats the training groups.

    `columns` has the further cells of each row.
    """
    new_names = merged_groups(settings)
    groups = {folded(row.group): row.group for row in rows if row.set == "train" and row.group}
    found = {}
    for header in dict.fromkeys(header for cells in columns for header in cells):
        cells = [each.get(header, "") for each in columns]
        meant = {c: groups.get(folded(new_names.get(folded(c), c))) for c in set(cells)}
        pairs = [(row, meant[cell]) for row, cell in zip(rows, cells, strict=True) if cell]
        known = [(row.group, label) for row, label in pairs if row.set == "train" and row.group]
        if len(set(known)) > 1 and all(group == label for group, label in known):
            found[header] = {
                row.sample: label for row, label in pairs if label and row.set == "test"
            }
    return found


def misnamed_keys(folder: Path) -> list[Path]:
    return [path for path in sorted(folder.iterdir()) if _LIKE_A_KEY.fullmatch(path.name)]


def stray_labels(
    folder: Path, rows: list[Row], blind: Collection[str], read: Container[Path], settings: Settings
) -> Iterator[str]:
    """Ask about each table, but those `read`, that gives a group to one of the `blind` samples."""
    groups = {row.group for row in rows if row.set == "train" and row.group}
    labels = set(map(folded, [*groups, *merged_groups(settings), *settings.key.labels]))
    names = {
        name: samples
        for name, own in rows_by_name(rows).items()
        if (samples := {row.sample for row in own}).issubset(blind)
    }
    for path in _tables(folder):
        seen: set[str] = set()
        if path not in read:
            with suppress(InputError):
                for sheet in read_tables(path, _filled_cells, "", Remarks()):
                    seen.update(_labelled(sheet, names, labels, settings))
        if seen:
            yield (
                f"{relative_name(path, folder)} gives the group of "
                f"{count(len(seen), 'test sample')} ({listing(sorted(seen))}), so their calls "
                "would not be blind. To have them scored, put their groups in key.csv or in the "
                "sheet. If nobody has looked at the file, move it out of the study folder."
            )


def _tables(folder: Path) -> Iterator[Path]:
    for top, folders, names in os.walk(folder):
        here = Path(top)
        folders[:] = sorted(n for n in folders if n[0] != "." and n not in _OWN_FOLDERS)
        yield from (here / name for name in sorted(names) if _TABLE.fullmatch(name))


def _filled_cells(cells: Sequence[str]) -> int:
    return min(sum(map(bool, cells)), 2) + any(map(is_label, cells))


def _labelled(
    sheet: Sheet, names: Mapping[str, set[str]], labels: set[str], settings: Settings
) -> Iterator[str]:
    """Yield the samples that stand in a row with a group, or with a cell under `Diagnosis`."""
    if "assigned" in map(column_key, sheet.header):
        return  # Our own calls.
    chosen = settings.key.group_column and column_key(settings.key.group_column)
    label_columns = [
        i
        for i, header in enumerate(sheet.header)
        if column_key(header) == chosen or (is_label(header) and "type" not in header.lower())
    ]
    for cells in (sheet.header, *(cells for _, cells in sheet.rows())):
        # A number names a sample only in the first column: elsewhere it may be anybody's age.
        named = [c for i, c in enumerate(cells) if c in names and (i == 0 or not c.isdecimal())]
        if not named:
            continue
        words = {cells[i] for i in label_columns} - {"", *named}
        is_group = any(folded(cell) in labels and not cell.isdecimal() for cell in cells)
        if is_group or words - placeholders(words, settings):
            yield from names[named[0]]
