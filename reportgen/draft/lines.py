"""The lines of a sheet that is being drafted, as far as the files themselves tell."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

from reportgen.cells.words import folded, is_missing
from reportgen.draft.account import Account
from reportgen.draft.guess import Guess, NameSource, unnumbered
from reportgen.draft.paper import DESIGN_ROLES, Choices, Paper, Record
from reportgen.draft.words import batch_of, below_shared, control_set, set_of
from reportgen.findings import listing
from reportgen.study.columns import COLUMNS, column_key, role_of
from reportgen.study.group_order import is_usual_reference
from reportgen.study.study import SET_NAMES

FEWEST_IN_A_NAMED_GROUP = 3
CALIBRANT = "a calibrant, by its name"
"""The reason for which it is excluded."""
UNDER_OWN_HEADER = ("experimental_unit", "visit")
"""The report speaks of these in the client's word, such as cage or day."""


@dataclass(eq=False)
class DraftRow:
    guess: Guess
    cells: dict[str, str]
    """By header. The standard columns have their standard names."""
    visit: str = ""
    has_outcome: bool = False
    """Its number, stage or survival time is known."""
    is_mapped: bool = False
    """A plate map has named its sample."""
    is_in_list: bool = False
    """The patient list has its ID."""
    well_suffix: str = ""
    """Such as `_plate1_A2`, if the map has its sample in several wells. It keeps controls apart."""
    unmapped_wells: Sequence[str] = ()
    """The wells in its name, if the plate map has given it no sample."""
    is_listed: bool = False
    """The sheet has it already, so the paperwork for later spectra need not."""
    is_batch_a_day: bool = False
    is_group_guessed: bool = False
    """Its group, or its lack of one, rests on the names of folders and files alone."""

    @property
    def is_named(self) -> bool:
        """Whether the paperwork has named its sample."""
        return self.is_mapped or self.is_in_list or self.cells["sample"] != self.guess.name

    @property
    def own_name(self) -> str:
        """Its sample's name, without the number that keeps namesakes apart."""
        return unnumbered(self.cells["sample"]) if self.guess.number else self.cells["sample"]

    @property
    def is_control(self) -> bool:
        return self.cells["set"] in ("qc", "blank")

    @property
    def is_calibrant(self) -> bool:
        return self.cells.get("exclude") == CALIBRANT


def first_lines(guesses: Sequence[Guess]) -> list[DraftRow]:
    """Fill in the sample, what a pattern says, and a set or batch that a folder is named for."""
    has_specimens = not all(control_set(guess.sample) for guess in guesses)
    folders = {guess.folders for guess in guesses}
    sets, batches = {f: set_of(f) for f in folders}, {f: batch_of(f) for f in folders}
    lines = []
    for guess in guesses:
        by_name = control_set(guess.sample) if has_specimens else None
        cells = {"file": guess.file, "sample": guess.name, "subject": "", "group": ""}
        cells |= {"set": by_name or sets[guess.folders] or "", "batch": batches[guess.folders]}
        cells |= guess.cells
        if by_name:
            cells["group"] = ""
        lines.append(
            DraftRow(guess, cells, cells.get("visit", ""), is_group_guessed="group" in guess.cells)
        )
    return lines


def guess_groups(lines: Sequence[DraftRow], account: Account) -> bool:
    """Give the training lines their groups, if folders or names show any. Return whether so."""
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
    if found:
        account.say(f"Groups were guessed from {source}.")
    return bool(found)


def _groups_in_names(lines: Sequence[DraftRow]) -> dict[DraftRow, str]:
    """Find `cancer` and `normal` in IMAC_cancer_01 and IMAC_normal_01. One must be a control."""
    words = {line: re.findall(r"[^\W\d_]+", line.own_name) for line in lines}
    shared = {word for own in list(words.values())[:1] for word in own}.intersection(
        *words.values()
    )
    groups = {line: " ".join(w for w in own if w not in shared) for line, own in words.items()}
    sizes = Counter({line.cells["sample"]: group for line, group in groups.items()}.values())
    is_clear = "" not in sizes and min(sizes.values(), default=0) >= FEWEST_IN_A_NAMED_GROUP
    return groups if is_clear and any(map(is_usual_reference, sizes)) else {}


def bring_columns(
    lines: Sequence[DraftRow],
    records: Mapping[DraftRow, Record],
    paper: Paper,
    group: str | None,
    source: str,
    settled: Collection[str] = (),
) -> None:
    """Copy each line's record into it. A column with a usual header fills that standard column.

    The standard columns that are `settled` stay as they are. A column that would be taken for
    another is set aside, with its `source` in brackets.
    """
    headers = list(dict.fromkeys(header for record in records.values() for header in record))
    # To a client, a condition is a disease and not a protocol.
    closed = ("file", "group", "condition", *settled)
    columns = {role: _column(paper, role, records) for role in COLUMNS if role not in closed}
    names = {h: role for role, h in columns.items() if h and role not in UNDER_OWN_HEADER}
    names |= {group: "group"} if group else {}
    wanted = {*columns.values(), *paper.outcome_headers}
    taken = {column_key(header) for line in lines for header, cell in line.cells.items() if cell}
    for header in (header for header in headers if header not in names):
        misleads = header not in wanted and role_of(header) in (*closed, "set", *DESIGN_ROLES)
        # The list and the map may both have it.
        clashes = column_key(header) in taken and any(
            line.cells.get(header) != record.get(header) for line, record in records.items()
        )
        names[header] = f"{header} ({source})" if misleads or clashes else header
    for line, record in records.items():
        for header, cell in record.items():
            meant = _set_name(cell) if names[header] == "set" else cell
            line.cells[names[header]] = meant or line.cells.get(names[header], "")
        if not is_missing(visit := record.get(columns.get("visit") or "", "")):
            line.visit = line.visit or visit


def _column(paper: Paper, role: str, records: Mapping[DraftRow, Record]) -> str | None:
    if role in (*DESIGN_ROLES, *paper.choices.roles):
        return paper.column(role)
    # A date and a time of day stay two columns, which the sheet's reader joins.
    if len(usual := paper.usual(role)) != 1:
        return None
    cells = {record.get(usual[0], "") for record in records.values()} - {""}
    return usual[0] if role != "set" or all(map(_set_name, cells)) else None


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


def table_labels(lines: Sequence[DraftRow], choices: Choices) -> Paper:
    """Return what peak tables say of each line, but for the column that names their rows."""
    rows = [line.guess.columns if line.guess.kind == "peak_table" else {} for line in lines]
    # A name that two worksheets share is one sample's, unless a pattern has said what it is.
    guesses = (line.guess for line in lines)
    names = (g.name_in_table if g.basis == NameSource.PATTERN else g.stem for g in guesses)
    telling = {
        header
        for name, row in zip(names, rows, strict=True)
        for header, cell in row.items()
        if cell != name
    }
    kept = [{header: cell for header, cell in row.items() if header in telling} for row in rows]
    return Paper("the peak table", kept, choices)


def copy_table_labels(
    lines: Sequence[DraftRow], table: Paper, group: str | None, account: Account
) -> None:
    bring_columns(lines, dict(zip(lines, table.rows, strict=True)), table, group, "table")
    account.say(f"Copied the table's columns {listing([*map(repr, table.headers)], 8)}.")
