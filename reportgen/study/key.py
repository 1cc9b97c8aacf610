"""The client's true groups or outcomes for the test samples, read as they came."""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Mapping, Sequence
from pathlib import Path
from posixpath import splitext
from typing import NamedTuple
from unicodedata import normalize

from reportgen.cells.words import folded, whole_numbers
from reportgen.errors import InputError, suggest
from reportgen.findings import count, listing
from reportgen.study.checks import MAX_SUGGESTIONS, spoken
from reportgen.study.columns import (
    candidates,
    column_key,
    find_column,
    find_header,
    is_header,
    names_the_group,
)
from reportgen.study.groups import merged_groups, placeholders
from reportgen.study.names import printable
from reportgen.study.outcomes import outcome_headers, read_outcome
from reportgen.study.remarks import Remarks
from reportgen.study.settings import OutcomeSettings, Settings
from reportgen.study.sheet import read_table
from reportgen.study.study import Row, Truth


class _Entry(NamedTuple):
    name: str
    cells: dict[str, str]
    """By header: the group, or the outcome."""
    rows: list[Row]
    """Those of the sheet that the name means."""


def read_key(
    path: Path, settings: Settings, rows: list[Row], remarks: Remarks
) -> tuple[dict[str, Truth], set[str]]:
    """Return what the key says of samples outside the training set, and its groups as typed.

    `rows` still have all their groups and outcomes.
    """
    outcome = settings.outcome
    if outcome.column and settings.key.group_column:
        outcome = outcome.model_copy(update={"column": settings.key.group_column})
    try:
        entries = _entries(path, settings, outcome, rows, remarks)
    except InputError as error:
        remarks.problems += error.problems
        return {}, set()
    faults = _unknown_names(path.name, entries, rows, remarks)
    records = {
        number: entry.cells
        for number, entry in entries.items()
        if any(row.set not in ("qc", "blank") for row in entry.rows)
    }
    said: Mapping[int, Truth]
    if outcome.headers:
        said = read_outcome(outcome, records, path.name, remarks, settings.study.missing)
    else:
        said = _groups(records, settings, rows, faults)
    truths: dict[str, tuple[Truth, int]] = {}
    for number, truth in said.items():
        entry = entries[number]
        if fault := _disagreement(entry, truth, truths, outcome.levels):
            faults[number] = fault
        else:
            truths |= {row.sample: (truth, number) for row in entry.rows if row.set != "train"}
    remarks.problems += [f"{path.name}, row {n}: {fault}" for n, fault in sorted(faults.items())]
    typed = {cell for entry in entries.values() for cell in entry.cells.values()}
    return {sample: truth for sample, (truth, _) in truths.items()}, typed


def _entries(
    path: Path, settings: Settings, outcome: OutcomeSettings, rows: list[Row], remarks: Remarks
) -> dict[int, _Entry]:
    key, own = settings.key, settings.columns

    def id_headers(header: Sequence[str]) -> list[str]:
        if key.sample_column:
            return [found] if (found := find_header(key.sample_column, header)) else []
        usual = candidates(header) | candidates(header, own)
        roles = [usual[role][0] for role in ("sample", "file", "subject") if role in usual]
        return [header[i] for i in roles[:1]] or [h for h in header if is_header(h, "id")][:1]

    def truth_headers(header: Sequence[str]) -> list[str]:
        if outcome.headers:
            return outcome_headers(outcome, header)
        if key.group_column:
            return [found] if (found := find_column(key.group_column, header)) else []
        if usual := (candidates(header) | candidates(header, own)).get("group"):
            return [header[usual[0]]]
        return labels if len(labels := [*filter(names_the_group, header)]) == 1 else []

    def score(header: Sequence[str]) -> int:
        return int(bool(id_headers(header) and truth_headers(header)))

    needed = (key.sample_column or "sample", *(outcome.headers or [key.group_column or "group"]))
    settable = "sample_column" if outcome.time else "sample_column and group_column"
    wanted = f"{listing([*map(repr, needed)])} (see {settable} under [key] in study.toml)"
    table = read_table(path, score, wanted, remarks)
    headers = [*id_headers(table.header), *truth_headers(table.header)]
    keys = [column_key(cell) for cell in table.header]
    if twice := [header for header in headers if keys.count(column_key(header)) > 1]:
        raise InputError(f"{path.name}: two columns are named {twice[0]!r}. Rename or remove one.")
    ids, *columns = map(table.header.index, headers)
    typed = table.data_rows(ids, remarks)
    names, whole = rows_by_name(rows), whole_numbers(cells[ids] for cells in typed.values())
    meanings = {folded(theirs): ours for theirs, ours in key.labels.items()}
    entries = {}
    for number, cells in typed.items():
        name = normalize("NFC", printable(cells[ids]).replace("\\", "/"))
        said = {table.header[i]: printable(cells[i]) for i in columns}
        if not outcome.time:
            said = {header: meanings.get(folded(cell), cell) for header, cell in said.items()}
        if name or any(said.values()):
            entries[number] = _Entry(
                name, said, names.get(name) or names.get(whole[cells[ids]], [])
            )
    return entries


def rows_by_name(rows: list[Row]) -> dict[str, list[Row]]:
    """Return the rows that each name may mean: a sample, else a file, else a subject."""
    names: dict[str, list[Row]] = {}
    ways: tuple[Callable[[Row], str], ...] = (
        lambda row: row.sample,
        lambda row: row.file,
        lambda row: row.subject,
        lambda row: row.file.rpartition("/")[2],
        lambda row: row.spot or splitext(row.file.rpartition("/")[2].removesuffix(".gz"))[0],
    )
    for name_of in ways:
        level = defaultdict(list)
        for row in rows:
            level[normalize("NFC", name_of(row).replace("\\", "/"))].append(row)
        names = level | names
    return dict(names)


def _unknown_names(
    key: str, entries: Mapping[int, _Entry], rows: list[Row], remarks: Remarks
) -> dict[int, str]:
    """Tell slips of the pen from patients who were not measured. Return the slips, by row."""

    def letters(name: str) -> str:
        return re.sub(r"[\W_]|(?<!\d)0+(?=\d)", "", folded(name))

    unknown = {number: entry.name for number, entry in entries.items() if not entry.rows}
    named = {row.sample: row.set for entry in entries.values() for row in entry.rows}
    tested = [row for row in rows if row.set == "test" and not row.exclude]
    left = {row.sample for row in tested} - named.keys()
    alike = {letters(name) for row in tested for name in (row.sample, row.subject)}
    # Only a whole list, or one with more names than there are gaps, has room for other patients.
    has_others = "train" in named.values() or (bool(named) and len(unknown) > len(left))
    slips = {n: name for n, name in unknown.items() if not has_others or letters(name) in alike}
    if others := [*dict.fromkeys(name for n, name in unknown.items() if n not in slips)]:
        gaps = f" It lacks {count(len(left), 'test sample')}: {listing(sorted(left))}."
        remarks.note(
            "key_lists_others",
            f"{key} also lists {count(len(others), 'ID')} that the sheet does not have "
            f"({listing(others, 3)}).{gaps if left else ''}",
            serious=bool(left),
        )
    faults = {}
    for i, (number, name) in enumerate(slips.items()):
        hint = suggest(name, (row.sample for row in tested or rows)) if i < MAX_SUGGESTIONS else ""
        faults[number] = f"the sheet has no sample {name!r}.{hint or ' Check the ID.'}"
    return faults


def _groups(
    records: Mapping[int, Mapping[str, str]],
    settings: Settings,
    rows: list[Row],
    faults: dict[int, str],
) -> dict[int, str]:
    groups = {folded(group): group for group in {row.group for row in rows} if group}
    new_names = merged_groups(settings)
    labels = {number: cell for number, cells in records.items() for cell in cells.values() if cell}
    no_label = placeholders(set(labels.values()), settings)
    found = {}
    for number, label in labels.items():
        if group := groups.get(folded(new_names.get(folded(label), label))):
            found[number] = group
        elif label not in no_label:
            faults[number] = _unknown_label(label, groups.values())
    return found


def _unknown_label(label: str, groups: Collection[str]) -> str:
    return (
        f"the label {label!r} is not among the study's groups, "
        f"{listing(sorted(groups), most=10) or 'of which there are none'}.{suggest(label, groups)} "
        "Mend it, translate it with labels under [key] in study.toml, or name another group_column."
    )


def _disagreement(
    entry: _Entry, truth: Truth, truths: Mapping[str, tuple[Truth, int]], levels: Sequence[str]
) -> str | None:
    used = [row for row in entry.rows if not row.exclude]
    if len({row.subject for row in used}) > 1:
        files = listing([row.file for row in entry.rows])
        return f"{entry.name!r} could mean {files}. Give the sample or the whole path."
    for row in used or entry.rows:
        if row.truth and row.truth != truth:
            other, where = row.truth, f"row {row.number} of the sheet"
        elif row.sample in truths and truths[row.sample][0] != truth:
            other, where = truths[row.sample][0], f"row {truths[row.sample][1]}"
        else:
            continue
        return (
            f"{entry.name!r} is {spoken(truth, levels)} here, but {spoken(other, levels)} in "
            f"{where}. Mend the one that is wrong."
        )
    return None
