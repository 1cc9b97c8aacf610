"""Joining the client's list to the lines of the draft."""

from collections import defaultdict
from collections.abc import Sequence

from reportgen.draft.account import Account
from reportgen.draft.guess import NameSource
from reportgen.draft.ids import find_ids
from reportgen.draft.lines import DraftRow, bring_columns
from reportgen.draft.patients import PatientList
from reportgen.errors import InputError
from reportgen.findings import count, listing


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
            f"of the spectra ({listing([line.cells['sample'] for line in lines])}). Check --id. If "
            "the spectra are named by their wells, give a --plate-map."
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
    settled = ["batch"] * any(line.is_mapped for line in lines) + ["sample"] * bool(shared)
    records = {line: patients.records[patient] for line, patient in matched.items()}
    bring_columns(lines, records, patients.group, "list", settled)
    for line, patient in matched.items():
        if patient in patients.undecided:
            line.cells["exclude"] = "the patient list gives this ID several groups"
    account.name(
        "Excluded until you settle their group",
        sorted(patients.undecided.intersection(matched.values())),
    )


def _name_the_rest(
    found: dict[DraftRow, list[str]], patients: PatientList, account: Account
) -> None:
    account.name(
        f"Samples that are not in {patients.name}",
        sorted(line.cells["sample"] for line, ids in found.items() if not ids),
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
