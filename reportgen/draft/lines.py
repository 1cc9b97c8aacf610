"""The lines of a sheet that is being drafted, as far as the files themselves tell."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

from reportgen.cells.words import folded
from reportgen.draft.account import Account
from reportgen.draft.guess import Guess
from reportgen.draft.words import batch_of, below_shared, control_set, set_of
from reportgen.errors import InputError, suggest
from reportgen.findings import listing
from reportgen.study.columns import candidates, column_key, find_header, is_label, role_of
from reportgen.study.group_order import is_usual_reference
from reportgen.study.study import SET_NAMES

FEWEST_IN_A_NAMED_GROUP = 3
CALIBRANT = "a calibrant, by its name"
"""The reason for which it is excluded."""


@dataclass(eq=False)
class DraftRow:
    guess: Guess
    cells: dict[str, str]
    """By header. The standard columns have their standard names."""
    is_mapped: bool = False
    """A plate map has named its sample."""
    well_suffix: str = ""
    """Such as `_plate1_A2`, if the map has its sample in several wells. It keeps controls apart."""
    unmapped_wells: Sequence[str] = ()
    """The wells in its name, if the plate map has given it no sample."""
    is_listed: bool = False
    """The sheet has it already, so the paperwork for later spectra need not."""
    is_group_guessed: bool = False
    """Its group, or its lack of one, rests on the names of folders and files alone."""

    @property
    def is_named(self) -> bool:
        """Whether the paperwork has named its sample."""
        return self.is_mapped or self.cells["sample"] != self.guess.sample

    @property
    def is_calibrant(self) -> bool:
        return self.cells.get("exclude") == CALIBRANT


def first_lines(guesses: Sequence[Guess]) -> list[DraftRow]:
    """Fill in the sample, and the set and batch where a folder is named for one."""
    has_specimens = not all(control_set(guess.sample) for guess in guesses)
    folders = {guess.folders for guess in guesses}
    sets, batches = {f: set_of(f) for f in folders}, {f: batch_of(f) for f in folders}
    lines = []
    for guess in guesses:
        by_name = control_set(guess.sample) if has_specimens else None
        cells = {"file": guess.file, "sample": guess.sample, "subject": "", "group": ""}
        cells |= {"set": by_name or sets[guess.folders] or "", "batch": batches[guess.folders]}
        lines.append(DraftRow(guess, cells))
    return lines


def guess_groups(lines: Sequence[DraftRow]) -> str:
    """Give the training lines their groups, if folders or names show any. Return which did."""
    training = [line for line in lines if line.cells["set"] in ("", "train")]
    telling = below_shared(line.guess.folders for line in training)
    by_folder = {line: own[0] for line in training if (own := telling[line.guess.folders])}
    samples = {line.cells["sample"]: group for line, group in by_folder.items()}
    groups = set(by_folder.values())
    are_samples = len(groups) == len(samples) > 2
    are_plates = all(group == line.cells["batch"] for line, group in by_folder.items())
    source, found = "subfolders", by_folder
    if len(groups) < 2 or are_samples or are_plates:
        source, found = "the samples' names", _groups_in_names(training)
    for line in training:
        line.cells["group"], line.is_group_guessed = found.get(line, ""), True
    return source if found else ""


def _groups_in_names(lines: Sequence[DraftRow]) -> dict[DraftRow, str]:
    """Find `cancer` and `normal` in IMAC_cancer_01 and IMAC_normal_01. One must be a control."""
    words = {line: re.findall(r"[^\W\d_]+", line.cells["sample"]) for line in lines}
    shared = {word for own in list(words.values())[:1] for word in own}.intersection(
        *words.values()
    )
    groups = {line: " ".join(w for w in own if w not in shared) for line, own in words.items()}
    sizes = Counter({line.cells["sample"]: group for line, group in groups.items()}.values())
    is_clear = "" not in sizes and min(sizes.values(), default=0) >= FEWEST_IN_A_NAMED_GROUP
    return groups if is_clear and any(map(is_usual_reference, sizes)) else {}


def chosen_column(option: str, name: str, headers: Sequence[str], source: str) -> str:
    if header := find_header(name, headers):
        return header
    raise InputError(
        f"{option} names {name!r}, and {source} has no such column.{suggest(name, headers)} "
        f"It has {listing([repr(header) for header in headers if header], 12) or 'none'}."
    )


def group_column(name: str | None, headers: Sequence[str], source: str) -> str | None:
    """Return the column that --group names, or else the only one that is headed like a group."""
    if name:
        return chosen_column("--group", name, headers, source)
    usual = [h for h in headers if role_of(h) == "group"] or [*filter(is_label, headers)]
    return usual[0] if len(usual) == 1 else None


def bring_columns(
    lines: Sequence[DraftRow],
    records: Mapping[DraftRow, Mapping[str, str]],
    group: str | None,
    source: str,
    settled: Collection[str] = (),
) -> None:
    """Copy each line's record into it. A column with a usual header fills that standard column.

    The standard columns that are `settled` stay as they are.
    """
    headers = list(dict.fromkeys(header for record in records.values() for header in record))
    names = {group: "group"} if group else {}
    for role, (first, *rivals) in candidates(headers).items():
        values = {folded(record.get(headers[first], "")) for record in records.values()} - {""}
        # To a client, a condition is a disease and not a protocol.
        fits = role not in ("file", "group", "condition", *settled) and not rivals
        if fits and (role != "set" or all(map(_set_name, values))):
            names.setdefault(headers[first], role)
    taken = {column_key(header) for line in lines for header in line.cells}
    for header in headers:
        has_role = role_of(header) in ("file", "group", "condition", "set", *settled)
        # The list and the map may both have it.
        if not has_role and all(n.cells.get(header) == r.get(header) for n, r in records.items()):
            names.setdefault(header, header)
        names.setdefault(
            header, f"{header} ({source})" if has_role or column_key(header) in taken else header
        )
    for line, record in records.items():
        for header, cell in record.items():
            meant = _set_name(cell) if names[header] == "set" else cell
            line.cells[names[header]] = meant or line.cells.get(names[header], "")


def rename_batches(before: Mapping[DraftRow, str], covered: Collection[DraftRow]) -> None:
    """Where the paperwork calls the folder `plate1` just `1`, call it so for its other spectra."""
    names = defaultdict(set)
    for line in covered:
        names[before[line]].add(line.cells["batch"])
    for line, old in before.items():
        if old and len(names[old]) == 1:
            line.cells["batch"] = min(names[old])


def _set_name(cell: str) -> str | None:
    is_discovery = folded(cell).startswith("discovery")
    return "train" if is_discovery else SET_NAMES.get(folded(cell)) or set_of([cell])


def copy_table_columns(lines: Sequence[DraftRow], group: str | None, account: Account) -> bool:
    """Bring along what a peak table says of its rows. Return whether that gave them groups."""
    records = {line: line.guess.columns for line in lines if line.guess.kind == "peak_table"}
    headers = list(dict.fromkeys(header for record in records.values() for header in record))
    # The column that names the rows is in the sheet already.
    headers = [
        h
        for h in headers
        if any(own.get(h, n.guess.stem) != n.guess.stem for n, own in records.items())
    ]
    records = {line: {h: own[h] for h in headers if h in own} for line, own in records.items()}
    if group and not headers:
        raise InputError("--group names a column of the patient list. Give that with --patients.")
    column = group_column(group, headers, "the peak table")
    bring_columns(lines, records, column, "table")
    if headers:
        account.say(f"Copied the table's columns {listing([*map(repr, headers)], 8)}.")
    if column:
        account.say(f"Took the groups from the table's column {column!r}.")
    return bool(column)
