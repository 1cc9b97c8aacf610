"""The client's true labels for the test samples, read as they came."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from posixpath import splitext
from unicodedata import normalize

from reportgen.cells.words import folded
from reportgen.errors import InputError, suggest
from reportgen.findings import listing
from reportgen.study.checks import MAX_SUGGESTIONS
from reportgen.study.columns import column_key, standard_columns
from reportgen.study.groups import merged_groups, placeholders
from reportgen.study.remarks import Remarks
from reportgen.study.settings import Settings
from reportgen.study.sheet import read_table
from reportgen.study.study import Row


def read_key(
    path: Path, settings: Settings, rows: list[Row], remarks: Remarks
) -> tuple[dict[str, str], set[str]]:
    """Return the group of each sample that the key labels, and its groups before any merge.

    `rows` still have all their groups.
    """
    try:
        entries = _entries(path, settings, remarks)
    except InputError as error:
        remarks.problems += error.problems
        return {}, set()
    names, new_names = rows_by_name(rows), merged_groups(settings)
    groups = {folded(group): group for group in {row.group for row in rows} if group}
    meanings = {folded(theirs): ours for theirs, ours in settings.key.labels.items()}
    typed = {label: meanings.get(folded(label), label) for _, _, label in entries}
    no_label = {cell for cell in placeholders(set(typed.values()), settings) if cell not in groups}
    labels: dict[str, tuple[str, int]] = {}
    found: list[str] = []
    for number, name, cell in entries:
        named = names.get(normalize("NFC", name.replace("\\", "/")), [])
        meant = typed[cell]
        label = "" if meant in no_label else cell
        group = groups.get(folded(new_names.get(folded(meant), meant)))
        faults = []
        if not named:
            hint = (
                suggest(name, (row.sample for row in rows)) if len(found) < MAX_SUGGESTIONS else ""
            )
            faults.append(f"the sheet has no sample {name!r}.{hint or ' Check the ID.'}")
        if label and not group:
            faults.append(_unknown_label(label, meant, list(groups.values())))
        if named and label and (fault := _disagreement(name, named, group, labels)):
            faults.append(fault)
        found += [f"{path.name}, row {number}: {fault}" for fault in faults]
        if group and not faults:
            labels.update({row.sample: (group, number) for row in named})
    remarks.problems += found
    return {sample: group for sample, (group, _) in labels.items()}, set(typed.values())


def _entries(path: Path, settings: Settings, remarks: Remarks) -> list[tuple[int, str, str]]:
    """Return the row number, the name and the label of each row."""
    key = settings.key

    def positions(header: Sequence[str]) -> list[int]:
        keys, standard = (
            [column_key(cell) for cell in header],
            standard_columns(header) | standard_columns(header, settings.columns),
        )
        found = []
        for chosen, usual in (
            (key.sample_column, ("sample", "file", "subject")),
            (key.group_column, ("group",)),
        ):
            if chosen:
                found += [keys.index(column_key(chosen))] if column_key(chosen) in keys else []
            else:
                found += [standard[column] for column in usual if column in standard][:1]
        return found

    columns = f"{key.sample_column or 'sample'!r} and {key.group_column or 'group'!r}"
    wanted = f"{columns} (sample_column and group_column under [key] in study.toml name others)"
    table = read_table(path, lambda header: int(len(positions(header)) == 2), wanted, remarks)
    header = table.header
    name, label = positions(header)
    keys = [column_key(cell) for cell in header]
    if twice := [header[i] for i in (name, label) if keys.count(keys[i]) > 1]:
        raise InputError(f"{path.name}: two columns are named {twice[0]!r}. Rename or remove one.")
    rows = table.data_rows(name, remarks).items()
    return [(n, cells[name], cells[label]) for n, cells in rows if cells[name] or cells[label]]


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


def _unknown_label(label: str, meant: str, groups: list[str]) -> str:
    mapped = f" (which [key] labels turns into {meant!r})" if meant != label else ""
    return (
        f"the label {label!r}{mapped} is not among the study's groups, "
        f"{listing(sorted(groups), most=10) or 'of which there are none'}.{suggest(meant, groups)} "
        "Mend it, or translate it with labels under [key] in study.toml."
    )


def _disagreement(
    name: str, named: list[Row], group: str | None, labels: Mapping[str, tuple[str, int]]
) -> str | None:
    if len({row.subject for row in named if not row.exclude}) > 1:
        files = listing([row.file for row in named])
        return f"{name!r} could mean {files}. Give the sample or the whole path."
    for row in [row for row in named if not row.exclude] or named:
        if row.set not in ("test", "unlabelled"):
            kind = "training" if row.set == "train" else row.set
            return (
                f"{name!r} is a {kind} sample (row {row.number} of the sheet), and a key labels "
                "test samples only. Remove it from the key, or make its set test."
            )
        if group and row.group not in (None, group):
            return (
                f"{name!r} is {group!r} here, but {row.group!r} in row {row.number} of the sheet. "
                "Mend the one that is wrong."
            )
        if group and row.sample in labels and (earlier := labels[row.sample])[0] != group:
            return (
                f"the sample {row.sample!r} is {group!r} here, but {earlier[0]!r} in row "
                f"{earlier[1]}. Mend the one that is wrong."
            )
    return None
