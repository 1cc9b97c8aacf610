"""Pools and calibrants: spectra that lie among the samples, and are none."""

from collections import defaultdict
from collections.abc import Sequence
from statistics import median

from reportgen.draft.account import Account
from reportgen.draft.ids import IdFinder
from reportgen.draft.lines import CALIBRANT, FEWEST_IN_A_NAMED_GROUP, DraftRow
from reportgen.draft.patients import PatientList
from reportgen.draft.words import control_kind, letters_of
from reportgen.study.columns import is_label

SHARE_OF_A_GROUP = 0.6
"""So many may be a group themselves: a standard diet, the cell line CAL-27, pooled specimens."""


def _usual_group_size(lines: Sequence[DraftRow]) -> float:
    """Groups may not be known yet, so samples that are named alike are taken for one."""
    alike = defaultdict(set)
    for line in lines:
        names = [line.cells["sample"], *line.guess.folders]
        alike[line.cells["group"] or tuple(map(letters_of, names))].add(line.cells["sample"])
    return median(map(len, alike.values())) if alike else 0


def _kind_of(line: DraftRow) -> str | None:
    """A group from a table or a map outweighs any name."""
    cells = line.cells
    labels = (cell for header, cell in cells.items() if is_label(header))
    names = [cells["group"]] if cells["group"] else [cells["sample"], *line.guess.folders, *labels]
    return next(filter(None, map(control_kind, names)), None)


def mark_controls(
    lines: Sequence[DraftRow], patients: PatientList | None, account: Account
) -> None:
    """Make pools QC and exclude calibrants, unless the list knows them or they could be a group."""
    records, column = (patients.records, patients.group) if patients else ({}, None)
    finder = IdFinder(records)
    listed_groups = {control_kind(record[column]) for record in records.values() if column}

    def is_known(line: DraftRow) -> bool:
        # A number alone does not make Cal_1 the patient 1.
        names = [line.cells["sample"], *([] if line.is_mapped else line.guess.folders)]
        is_within = any(hit.place is None for name in names for hit in finder.within(name))
        whole_names = names if line.is_mapped else [*names, line.guess.file]
        return is_within or bool(finder.whole(*whole_names))

    specimens = [line for line in lines if line.cells["set"] not in ("qc", "blank")]
    by_kind = defaultdict(list)
    for line in specimens:
        if (kind := _kind_of(line)) and kind not in listed_groups and not is_known(line):
            by_kind[kind].append(line)
    usual_size = _usual_group_size([line for line in specimens if not _kind_of(line)])
    pools: list[DraftRow] = []
    calibrants: list[DraftRow] = []
    for kind, own in by_kind.items():
        size = len({line.cells["sample"] for line in own})
        is_many = size >= FEWEST_IN_A_NAMED_GROUP and size >= SHARE_OF_A_GROUP * usual_size
        if kind == "calibrant" or not is_many:
            (pools if kind == "pool" else calibrants).extend(own)
    if len(pools) + len(calibrants) == len(specimens):
        return  # A study of nothing else is about them.
    account.name(
        "Taken for pools, and so for QC",
        sorted(line.cells["sample"] for line in pools if not line.is_listed),
        "If one is a sample, give it a group and change its set.",
    )
    account.name(
        "Taken for calibrants, and excluded",
        sorted(line.cells["sample"] for line in calibrants if not line.is_listed),
        "If one is a sample, give it a group and empty its cell under exclude.",
    )
    for line in pools:
        line.cells |= {"set": "qc", "group": ""}
    for line in calibrants:
        line.cells |= {"set": "", "group": "", "exclude": CALIBRANT}
    for line in (*pools, *calibrants):
        line.cells["sample"] += line.well_suffix
