"""Labels of test samples that lie in the study folder outside the key. They were there to see."""

import os
import re
from collections.abc import Collection, Container, Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from reportgen.cells.words import folded
from reportgen.errors import InputError
from reportgen.findings import Finding, count, listing
from reportgen.readers import Contents
from reportgen.study.columns import column_key, find_column, is_label, names_the_group
from reportgen.study.covariates import meaning, numbers_in
from reportgen.study.groups import merged_groups, placeholders
from reportgen.study.key import rows_by_name
from reportgen.study.locate import relative_name
from reportgen.study.outcomes import event_in
from reportgen.study.remarks import Remarks
from reportgen.study.settings import Settings
from reportgen.study.sheet import Sheet, read_tables
from reportgen.study.study import Observed, Row, Study, Truth
from reportgen.study.values import without_codes

_ENDING = r"\.(csv|tsv|txt|xls[xmb]?|ods|numbers)"
_TABLE = re.compile(rf"(?![.~]).*{_ENDING}", re.IGNORECASE)
_LIKE_A_KEY = re.compile(
    rf"(copy of )?key([ _-]*(\(\d+\)|v?\d+\b|copy|final|new))*({_ENDING})+", re.IGNORECASE
)
_OWN_FOLDERS = ("reports", "archive", "outbox")


def truth_word(settings: Settings) -> str:
    return "outcome" if settings.outcome.headers else "group"


def labels_in_columns(
    rows: Sequence[Row], columns: Sequence[Mapping[str, str]], settings: Settings
) -> dict[str, dict[str, Truth]]:
    """Return, by header, the test samples' labels in a column that repeats the training set's.

    `columns` has the further cells of each row.
    """
    if settings.outcome.headers:
        return _outcomes_in_columns(rows, columns, settings)
    new_names = merged_groups(settings)
    groups = {folded(row.group): row.group for row in rows if row.set == "train" and row.group}
    found: dict[str, dict[str, Truth]] = {}
    for header in dict.fromkeys(header for cells in columns for header in cells):
        cells = [each.get(header, "") for each in columns]
        meant = {c: groups.get(folded(new_names.get(folded(c), c))) for c in set(cells)}
        if names_the_group(header.partition(" (")[0]):
            meant |= _codes(rows, cells)
        pairs = [(row, meant[cell]) for row, cell in zip(rows, cells, strict=True) if cell]
        known = [(row.group, label) for row, label in pairs if row.set == "train" and row.group]
        if len(set(known)) > 1 and all(group == label for group, label in known):
            found[header] = {
                row.sample: label for row, label in pairs if label and row.set == "test"
            }
    return found


def _outcomes_in_columns(
    rows: Sequence[Row], columns: Sequence[Mapping[str, str]], settings: Settings
) -> dict[str, dict[str, Truth]]:
    chosen = settings.outcome
    known = {i: row.observed for i, row in enumerate(rows) if row.set == "train" and row.observed}
    places = {meaning(level): float(i) for i, level in enumerate(chosen.levels)}

    def repeats(found: Sequence[object], part: str) -> bool:
        pairs = [(getattr(known[i], part), found[i]) for i in known if found[i] is not None]
        is_full = 2 * len(pairs) > len(known)
        return is_full and len(set(pairs)) > 1 and all(own == other for own, other in pairs)

    values: dict[str, Sequence[float | None]] = {}
    events: list[bool | None] = [None] * len(rows)
    for header in dict.fromkeys(header for cells in columns for header in cells):
        cells = [each.get(header, "") for each in columns]
        numbers = [places.get(meaning(c)) for c in cells] if places else numbers_in(header, cells)
        if repeats(numbers, "value"):
            values[header] = numbers
        elif chosen.event and repeats(own := [event_in(chosen, "", c) for c in cells], "event"):
            events = own
    return {
        header: {
            row.sample: Observed(value, event)
            for row, value, event in zip(rows, numbers, events, strict=True)
            if row.set == "test" and value is not None and (event is not None or not chosen.event)
        }
        for header, numbers in values.items()
    }


def _codes(rows: Sequence[Row], cells: Sequence[str]) -> dict[str, str]:
    """Return each code's group, if the column has the training groups as 0 and 1 or the like."""
    pairs = {
        (cell, row.group)
        for row, cell in zip(rows, cells, strict=True)
        if cell and row.group and row.set == "train"
    }
    codes = dict(pairs)
    return codes if len(pairs) == len(codes) == len(set(codes.values())) else {}


def contradicted_groups(
    rows: Sequence[Row], columns: Mapping[str, Mapping[str, str]], study: Study
) -> Iterator[Finding]:
    """Hold the sheet's groups against a peak table's own. `columns` has its labels by id."""
    groups, differing = set(map(folded, study.groups)), []
    for row in rows:
        cells = columns.get(row.spot or "", {}) if row.group else {}
        own = {folded(study.current_group(c)) for h, c in cells.items() if is_label(h)} & groups
        if own and folded(row.group or "") not in own:
            differing.append(row.file)
    if differing:
        yield Finding(
            "table_contradicts_sheet",
            f"The peak table gives {count(len(differing), 'spectrum', 'spectra')} another group "
            f"than the sheet does ({listing(differing, 3)}). The sheet was believed. If the "
            "table's rows have moved since the sheet was written, draft the sheet anew.",
            tuple(differing),
            serious=True,
            analyst_only=True,
        )


def misnamed_keys(folder: Path) -> list[Path]:
    return [path for path in sorted(folder.iterdir()) if _LIKE_A_KEY.fullmatch(path.name)]


def stray_labels(
    folder: Path,
    rows: list[Row],
    blind: Collection[str],
    read: Container[Path],
    peak_tables: Sequence[Contents],
    settings: Settings,
) -> Iterator[str]:
    """Ask about each table, but those `read`, that gives a group to one of the `blind` samples.

    `peak_tables` are those that the sheet does not list, such as a second copy with all the labels.
    """
    groups = {row.group for row in rows if row.set == "train" and row.group}
    labels = set(map(folded, [*groups, *merged_groups(settings), *settings.key.labels]))
    labels.update(level for level in map(folded, settings.outcome.levels) if len(level) > 1)
    names = {
        name: samples
        for name, own in rows_by_name(rows).items()
        if (samples := {row.sample for row in own}).issubset(blind)
    }
    in_peak_tables = {
        table.path: {
            sample
            for entry in table.entries
            if entry.id in names and not str(entry.id).isdecimal()
            if _tells(entry.columns, _label_headers([*entry.columns], settings), labels, settings)
            for sample in names[str(entry.id)]
        }
        for table in peak_tables
    }

    def score(cells: Sequence[str]) -> int:
        is_header = any(map(is_label, cells)) or bool(_label_headers(cells, settings))
        return min(sum(map(bool, cells)), 2) + is_header

    for path in _tables(folder):
        seen = in_peak_tables.get(path, set())
        if path not in read:
            with suppress(InputError):
                for sheet in read_tables(path, score, "", Remarks()):
                    seen.update(_labelled(sheet, names, labels, settings))
        if seen:
            yield (
                f"{relative_name(path, folder)} gives the {truth_word(settings)} of "
                f"{count(len(seen), 'test sample')} ({listing(sorted(seen))}), so their calls "
                "would not be blind. To have them scored, put that in key.csv or in the "
                "sheet. If nobody has looked at the file, move it out of the study folder."
            )


def _tables(folder: Path) -> Iterator[Path]:
    for top, folders, names in os.walk(folder):
        here = Path(top)
        folders[:] = sorted(n for n in folders if n[0] != "." and n not in _OWN_FOLDERS)
        yield from (here / name for name in sorted(names) if _TABLE.fullmatch(name))


def _label_headers(headers: Sequence[str], settings: Settings) -> set[str]:
    """Return the headers under which a table would give the group or the outcome."""
    named = [*settings.outcome.headers, *filter(None, [settings.key.group_column])]
    found = {header for name in named if (header := find_column(name, headers))}
    return found if settings.outcome.headers else found | set(filter(names_the_group, headers))


def _tells(
    cells: Mapping[str, str], headers: Container[str], labels: set[str], settings: Settings
) -> bool:
    """Does a row hold one of the `labels`, or anything under one of these `headers`?"""
    known = without_codes(cells, settings.study.missing)
    words = {cell for header, cell in known.items() if cell and header in headers}
    is_group = any(folded(cell) in labels and not cell.isdecimal() for cell in cells.values())
    return is_group or bool(words - placeholders(words, settings))


def _labelled(
    sheet: Sheet, names: Mapping[str, set[str]], labels: set[str], settings: Settings
) -> Iterator[str]:
    """Yield the samples that stand in a row with a group, or with a cell under `Diagnosis`."""
    if {"assigned", "predicted", "riskgroup"}.intersection(map(column_key, sheet.header)):
        return  # Our own calls.
    chosen = _label_headers(sheet.header, settings)
    columns = {str(i) for i, header in enumerate(sheet.header) if header in chosen}
    for cells in (sheet.header, *(cells for _, cells in sheet.rows())):
        # A number names a sample only in the first column: elsewhere it may be anybody's age.
        named = [c for i, c in enumerate(cells) if c in names and (i == 0 or not c.isdecimal())]
        if named and _tells(
            {str(i): c for i, c in enumerate(cells) if c != named[0]}, columns, labels, settings
        ):
            yield from names[named[0]]
