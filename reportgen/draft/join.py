"""Joining the client's list to the lines of the draft."""

from collections import Counter, defaultdict
from collections.abc import Collection, Sequence

from reportgen.cells.words import folded
from reportgen.draft.account import Account
from reportgen.draft.guess import MAX_REPLICATES, NameSource
from reportgen.draft.ids import find_ids
from reportgen.draft.lines import DraftRow, bring_columns, rename_batches
from reportgen.draft.patients import PatientList
from reportgen.errors import InputError
from reportgen.findings import count, listing
from reportgen.study.columns import role_of, standard_columns

MOST_KINDS = 4
"""So few words in a column `Sample` are kinds of specimen, such as serum and plasma."""


def join_patients(lines: Sequence[DraftRow], patients: PatientList, account: Account) -> None:
    """Give each line its patient's ID and columns, and name what does not fit, on both sides."""
    # A control is in the list only under its very name: QC1 is not the patient 1.
    sought = [
        line
        for line in lines
        if line.cells["set"] not in ("qc", "blank")
        or {line.cells["sample"], line.guess.stem} & patients.records.keys()
    ]
    found = find_ids(sought, patients.records)
    matched = {line: ids[0] for line, ids in found.items() if len(ids) == 1}
    if not any(found.values()):
        raise InputError(
            f"No ID in {patients.name} ({listing(list(patients.records))}) is found in the names "
            f"of the spectra ({listing([line.cells['sample'] for line in lines])}). If "
            f"{patients.ids!r} is not the column of IDs, name that with --id. An ID must stand "
            "apart, as in P1_a and not P1a. If the spectra are named by their wells, give a "
            "--plate-map."
        )
    account.say(
        f"Joined {count(len(matched), 'spectrum', 'spectra')} to "
        f"{count(len(set(matched.values())), 'ID')} of {patients.name}."
    )
    _name_the_rest(found, patients, account)
    shared = _name_samples(matched)
    account.name(
        "IDs with several samples, which now share a subject",
        shared,
        "If these are replicates of one specimen, give them one sample name.",
    )
    records = {line: patients.records[patient] for line, patient in matched.items()}
    settled = ["batch"] if _knows_batches(records) else []
    if shared or not _names_specimens(patients):
        settled.append("sample")
    batches = {line: line.cells["batch"] for line in lines}
    bring_columns(lines, records, patients.group, "list", settled)
    rename_batches(batches, records)
    _name_misfiled(list(matched), patients.name, account)
    for line, patient in matched.items():
        if patient in patients.undecided:
            line.cells["exclude"] = "the patient list gives this ID several groups"
    account.name(
        "Excluded until you settle their group",
        sorted(patients.undecided.intersection(matched.values())),
    )


def _column(role: str, records: Collection[dict[str, str]]) -> list[str]:
    """Return the cells of the list's column that has a usual header for this role."""
    headers = list(next(iter(records), ()))
    position = standard_columns(headers).get(role)
    return [] if position is None else [record[headers[position]] for record in records]


def _knows_batches(records: dict[DraftRow, dict[str, str]]) -> bool:
    """Tell whether the map or the folders show batches that the list's own column would blur."""
    if any(line.is_mapped and line.cells["batch"] for line in records):
        return True
    known = [line.cells["batch"] for line in records]
    listed = _column("batch", records.values())
    is_finer = all(listed) and len(set(zip(listed, known, strict=False))) == len(set(listed))
    return len(set(known) - {""}) > 1 and not is_finer


def _names_specimens(patients: PatientList) -> bool:
    """A column `Sample` may say `serum`, or count tubes. That makes no replicates of patients."""
    cells = [cell for cell in _column("sample", patients.records.values()) if cell]
    if len(set(cells)) == len(cells):
        return True
    are_kinds = len(set(cells)) <= MOST_KINDS and not any(map(str.isdigit, "".join(cells)))
    too_many = max(Counter(cells).values()) > MAX_REPLICATES
    return not (role_of(patients.ids) == "subject" or are_kinds or too_many)


def _name_misfiled(lines: Sequence[DraftRow], name: str, account: Account) -> None:
    groups = {folded(line.cells["group"]) for line in lines} - {""}
    account.name(
        f"Spectra that lie in the folder of another group than {name} gives them",
        (
            f"{line.guess.file} ({line.cells['group']})"
            for line in lines
            if line.cells["group"] and (named := groups & set(map(folded, line.guess.folders)))
            if folded(line.cells["group"]) not in named
        ),
        "The list was believed.",
    )


def _name_the_rest(
    found: dict[DraftRow, list[str]], patients: PatientList, account: Account
) -> None:
    account.name(
        f"Samples that are not in {patients.name}",
        sorted(line.cells["sample"] for line, ids in found.items() if not (ids or line.is_listed)),
    )
    account.name(
        "Samples that fit more than one ID, and were given none",
        sorted(
            f"{line.cells['sample']} ({' or '.join(ids)})"
            for line, ids in found.items()
            if len(ids) > 1
        ),
    )
    used = {ids[0] for ids in found.values() if len(ids) == 1}
    account.name(
        f"IDs in {patients.name} that got no spectrum",
        (patient for patient in patients.records if patient not in used),
    )


def _name_samples(matched: dict[DraftRow, str]) -> list[str]:
    """Name a patient's only sample by the ID. Return the IDs that have several."""
    specimens = defaultdict(set)
    for line, patient in matched.items():
        is_spot = line.guess.basis == NameSource.SPOT_FOLDER and not line.is_mapped
        specimens[patient].add(line.guess.folders if is_spot else line.cells["sample"])
    for line, patient in matched.items():
        if len(specimens[patient]) == 1:
            line.cells["sample"] = patient
        else:
            line.cells["subject"] = patient
    return sorted(patient for patient, own in specimens.items() if len(own) > 1)
