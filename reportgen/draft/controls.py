"""Pools and calibrants: spectra that lie among the samples, and are none."""

from collections import defaultdict
from collections.abc import Sequence
from statistics import median

from reportgen.cells.words import is_missing
from reportgen.draft.account import Account
from reportgen.draft.ids import IdFinder
from reportgen.draft.lines import CALIBRANT, FEWEST_IN_A_NAMED_GROUP, DraftRow
from reportgen.draft.patients import PatientList
from reportgen.draft.words import control_kind, control_set, letters_of
from reportgen.study.columns import is_label

SHARE_OF_A_GROUP = 0.6
"""So many may be a group themselves: a standard diet, the cell line CAL-27, pooled specimens."""


def _usual_group_size(lines: Sequence[DraftRow]) -> float:
    """Groups may not be known yet, so samples that are named alike are taken for one."""
    alike = defaultdict(set)
    for line in lines:
        names = [line.own_name, *line.guess.folders]
        alike[line.cells["group"] or tuple(map(letters_of, names))].add(line.cells["sample"])
    return median(map(len, alike.values())) if alike else 0


def _kind_of(line: DraftRow) -> str | None:
    """A group from a table or a map outweighs any name."""
    cells = line.cells
    labels = (cell for header, cell in cells.items() if is_label(header))
    names = [cells["group"]] if cells["group"] else [line.own_name, *line.guess.folders, *labels]
    return next(filter(None, map(control_kind, names)), None)


def mark_controls(
    lines: Sequence[DraftRow], patients: PatientList | None, account: Account
) -> None:
    """Make pools QC and exclude calibrants, unless the list knows them or they could be a group."""
    finder = IdFinder(patients.rows if patients else ())
    groups = patients.paper.cells(patients.group) if patients and patients.group else []
    listed_groups = {control_kind(group) for group in groups}

    def is_known(line: DraftRow) -> bool:
        # A number alone does not make Cal_1 the patient 1.
        names = [line.own_name, *([] if line.is_mapped else line.guess.folders)]
        is_within = any(hit.place is None for name in names for hit in finder.within(name))
        whole_names = names if line.is_mapped else [*names, line.guess.file]
        return is_within or bool(finder.whole(*whole_names))

    specimens = [line for line in lines if not line.is_control]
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


def mark_labelled_controls(lines: Sequence[DraftRow], account: Account) -> None:
    """Heed a group or a type that the paperwork gives as `QC`, `blank` or `pool`."""
    specimens = [line for line in lines if not line.is_control]
    labels = {
        line: next((c for h, c in line.cells.items() if is_label(h) and _set_of(c)), "")
        for line in specimens
    }
    groups = {line.cells["group"] for line in specimens if not labels[line]}
    groups = {group for group in groups if not is_missing(group)}
    marked = []
    for line, label in labels.items():
        group = line.cells["group"]
        # A pool of one group's specimens is a sample, and so is one that is compared with them.
        is_sample = not (control_set(label) or is_missing(group)) and (
            group in groups or len(groups) < 2
        )
        if label and not is_sample and not all(labels.values()):
            marked.append(line)
    for line in marked:
        line.cells |= {"set": _set_of(labels[line]), "group": ""}
        line.cells["sample"] += line.well_suffix
    account.name(
        "Taken for QC or blanks, by their group or type",
        sorted(line.cells["sample"] for line in marked if not line.is_listed),
        "If one is a sample, give it a group and change its set.",
    )


def _set_of(label: str) -> str:
    return control_set(label) or ("qc" if control_kind(label) == "pool" else "")
