"""Joining the client's list to the lines of the draft."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Mapping, Sequence

from reportgen.cells.words import folded
from reportgen.draft.account import Account
from reportgen.draft.guess import (
    NameSource,
    named_like_replicates,
    numbered,
    without_ending,
)
from reportgen.draft.ids import IdFinder, find_ids
from reportgen.draft.lines import DraftRow, bring_columns, rename_batches
from reportgen.draft.paper import Record
from reportgen.draft.patients import PatientList
from reportgen.draft.words import batch_of, parts
from reportgen.errors import InputError
from reportgen.findings import count, listing
from reportgen.readers.limits import MOST_REPLICATES
from reportgen.study.columns import role_of
from reportgen.study.study import NOT_IN_LIST

MOST_KINDS = 4
"""So few words in a column `Sample` are kinds of specimen, such as serum and plasma."""
Specimens = Mapping[str, Sequence[Sequence[DraftRow]]]
"""By ID, the lines of each of its samples."""
_BEFORE_A_VISIT = ("visit", "v", "t", "tp", "day", "d", "week", "wk", "w", "month", "m")


def join_patients(lines: Sequence[DraftRow], patients: PatientList, account: Account) -> None:
    """Give each line its patient's ID and columns, and name what does not fit, on both sides."""
    found = _find_patients(lines, patients)
    matched = {line: ids[0] for line, ids in found.items() if len(ids) == 1}
    strangers = [line for line in found if line not in matched and not line.is_control]
    _refuse_a_bad_match(matched, strangers, patients)
    account.say(
        f"Joined {count(len(matched), 'spectrum', 'spectra')} to "
        f"{count(len(set(matched.values())), 'ID')} under {patients.ids!r} in "
        f"{patients.paper.name}."
    )
    _name_the_rest(found, patients, account)
    for line in matched:
        line.is_in_list = True
    # The plate may hold the samples of another client too.
    for line in strangers:
        if line.cells["set"] != "test":
            line.cells["exclude"] = NOT_IN_LIST
    visits = _find_visits(matched, patients, account)
    records = {line: patients.record(patient, visits[line]) for line, patient in matched.items()}
    settled = ["batch"] if _knows_batches(records, patients) else []
    specimens = _specimens(matched, patients)
    _name_samples(specimens, account)
    if any(len(own) > 1 for own in specimens.values()) or not _names_specimens(patients):
        settled.append("sample")
    account.name(
        f"IDs in {patients.paper.name} that are named like replicates, and were kept apart",
        [] if patients.paper.usual("sample") else named_like_replicates(specimens),
        "If they are replicates of one specimen, give them one sample name.",
    )
    batches = {line: line.cells["batch"] for line in lines}
    bring_columns(lines, records, patients.paper, patients.group, "list", settled)
    rename_batches(batches, records)
    _name_misfiled(list(matched), patients.paper.name, account)
    undecided = {n: p for n, p in matched.items() if patients.is_undecided(p, visits[n])}
    what = "group" if patients.group else "outcome"
    for line in undecided:
        line.cells["exclude"] = f"the patient list gives this ID several {what}s"
    account.name(f"Excluded until you settle their {what}", sorted(undecided.values()))


def _find_patients(lines: Sequence[DraftRow], patients: PatientList) -> dict[DraftRow, list[str]]:
    """Go by the subject that a map, a table or a pattern gives, or else by the names."""
    ids, finder = patients.rows.keys(), IdFinder(patients.rows)
    # A control is in the list only under its very name: QC1 is not the patient 1.
    sought = [n for n in lines if not n.is_control or {n.own_name, n.guess.stem} & ids]
    by_name = find_ids(sought, ids)
    by_subject = {line: finder.whole(line.cells["subject"]) for line in sought}
    if role_of(patients.ids) == "sample":
        return {line: by_name[line] or by_subject[line] for line in sought}
    return {line: by_subject[line] or by_name[line] for line in sought}


def _refuse_a_bad_match(
    matched: Mapping[DraftRow, str], strangers: Sequence[DraftRow], patients: PatientList
) -> None:
    """A shared plate leaves spectra over, and a client's whole list IDs. Both are too much."""
    left = [line for line in strangers if not line.is_listed and line.cells["set"] != "test"]
    used = set(matched.values())
    unused = [patient for patient in patients.rows if patient not in used]
    if matched and (len(left) <= len(matched) or 2 * len(unused) <= len(patients.rows)):
        return
    name, names = patients.paper.name, list(dict.fromkeys(n.own_name for n in left or strangers))
    found = (
        f"Only {len(matched):,} of {len(matched) + len(left):,} spectra have an ID of {name}, and "
        f"most of its IDs have no spectrum. Left over are the spectra {listing(names)}, and the "
        f"IDs {listing(unused)}"
        if matched
        else f"No ID in {name} ({listing(unused)}) is clearly found in the names of the spectra "
        f"({listing(names)})"
    )
    advice = (
        'A row\'s number is not taken for an ID, unless you say so with --pattern "*#{sample}".'
        if any(line.guess.is_numbered for line in left)
        else 'An ID must stand apart, as in P1_a and not P1a; --pattern "{subject}?", '
        '"{subject}_*" or "{subject}/" says where it stands. If the spectra are named by their '
        "wells, give a --plate-map."
    )
    raise InputError(
        f"{found}. If {patients.ids!r} is not the column of IDs, name that with --id. {advice}"
        + (
            " If all is as it should be, cut the list to those who were measured."
            if matched
            else ""
        )
    )


def _find_visits(
    matched: Mapping[DraftRow, str], patients: PatientList, account: Account
) -> dict[DraftRow, str | None]:
    """Where the list has a row for each visit, find in a line's names which one is its own."""
    visits: dict[DraftRow, str | None] = dict.fromkeys(matched)
    unclear = []
    for line, patient in matched.items():
        if len(listed := patients.visits(patient)) > 1:
            folders = (folder for folder in line.guess.folders if not batch_of([folder]))
            names = [f"visit {line.visit}"] if line.visit else [line.own_name, *folders]
            own = [v for v in listed if any(_names_visit(name, patient, v) for name in names)]
            is_guessed = line.guess.basis == NameSource.SUFFIX and not (own or line.is_mapped)
            if is_guessed and any(_names_visit(line.guess.stem, patient, v) for v in listed):
                raise InputError(
                    f"{line.guess.file}: the end of its name could number a replicate, or a visit "
                    f'of {patients.paper.name}. Say which, as in --pattern "{{subject}}_{{visit}}" '
                    'or --pattern "{subject}_{replicate}".'
                )
            visits[line] = own[0] if len(own) == 1 else None
            line.visit = visits[line] or line.visit
            if len(own) != 1 and not line.is_listed:
                unclear.append(line.guess.file)
    account.name(
        f"Spectra whose names do not say which visit in {patients.paper.name} is theirs",
        unclear,
        'They got only what all visits share. Say it as in --pattern "{subject}_{visit}".',
    )
    return visits


def _names_visit(name: str, patient: str, visit: str) -> bool:
    """A visit that is only a number must follow the ID, or a word such as `day`."""
    text, own, wanted = (f" {' '.join(parts(each))} " for each in (name, patient, visit))
    text = text.replace(own, " visit ", 1)
    if wanted.strip().isdecimal():
        return any(f" {word}{wanted}" in text for word in _BEFORE_A_VISIT)
    return wanted in text


def _knows_batches(records: Mapping[DraftRow, Record], patients: PatientList) -> bool:
    """Tell whether the map or the folders show batches that the list's own column would blur."""
    if any(
        line.cells["batch"] for line in records if line.is_mapped or "batch" in line.guess.cells
    ):
        return True
    if not (column := patients.paper.column("batch")) or patients.paper.chosen("batch"):
        return False
    known = [line.cells["batch"] for line in records]
    listed = [record.get(column, "") for record in records.values()]
    is_finer = all(listed) and len(set(zip(listed, known, strict=True))) == len(set(listed))
    return len(set(known) - {""}) > 1 and not is_finer


def _names_specimens(patients: PatientList) -> bool:
    """A column `Sample` may say `serum`, or count tubes. That makes no replicates of patients."""
    paper = patients.paper
    if paper.chosen("sample") or not (usual := paper.usual("sample")):
        return True
    cells = [cell for patient in patients.rows if (cell := patients.record(patient).get(usual[0]))]
    if len(set(cells)) == len(cells):
        return True
    are_kinds = len(set(cells)) <= MOST_KINDS and not any(map(str.isdigit, "".join(cells)))
    too_many = max(Counter(cells).values()) > MOST_REPLICATES
    return not (role_of(patients.ids) == "subject" or are_kinds or too_many)


def _name_misfiled(lines: Sequence[DraftRow], name: str, account: Account) -> None:
    groups = {folded(line.cells["group"]) for line in lines} - {""}
    account.name(
        f"Spectra that lie in the folder of another group than {name} gives them",
        (
            f"{line.guess.file} ({line.cells['group']})"
            for line in lines
            if line.cells["group"]
            if (named := groups & set(map(folded, line.guess.file.split("/")[:-1])))
            if folded(line.cells["group"]) not in named
        ),
        "The list was believed.",
    )


def _name_the_rest(
    found: Mapping[DraftRow, list[str]], patients: PatientList, account: Account
) -> None:
    name = patients.paper.name
    fresh = {n: ids for n, ids in found.items() if not n.is_listed and n.cells["set"] != "test"}
    account.name(
        f"Excluded, as they are not in {name}",
        sorted(line.cells["sample"] for line, ids in fresh.items() if not ids),
        "The client sees nothing of them. To take one in, empty its cell under exclude.",
    )
    account.name(
        "Excluded, as they fit more than one ID",
        sorted(f"{n.cells['sample']} ({' or '.join(i)})" for n, i in fresh.items() if len(i) > 1),
        "Give each its sample and group, and empty its cell under exclude.",
    )
    used = {ids[0] for ids in found.values() if len(ids) == 1}
    account.name(f"IDs in {name} that got no spectrum", (p for p in patients.rows if p not in used))


def _specimens(matched: Mapping[DraftRow, str], patients: PatientList) -> Specimens:
    """Return each ID's samples. A list that has an ID for each spectrum names no samples."""
    ids_of = defaultdict(set)
    for line, patient in matched.items():
        ids_of[line.cells["sample"]].add(patient)
    has_replicates = bool(patients.paper.usual("replicate"))
    specimens: dict[str, dict[Hashable, list[DraftRow]]] = defaultdict(lambda: defaultdict(list))
    for line, patient in matched.items():
        guess, sample = line.guess, line.cells["sample"]
        is_file = patient == guess.file or (
            patient in (guess.path.name, guess.stem) and without_ending(patient) != patient
        )
        is_told = has_replicates or guess.basis == NameSource.PATTERN
        if line.is_mapped:
            specimens[patient][sample].append(line)
        elif not (is_file or (is_told and len(ids_of[sample]) > 1)):
            is_spot = guess.basis == NameSource.SPOT_FOLDER and guess.well
            specimens[patient][guess.folders if is_spot else sample].append(line)
    return {patient: list(own.values()) for patient, own in specimens.items()}


def _name_samples(specimens: Specimens, account: Account) -> None:
    """Name the samples by their IDs, since a file's name may hold a patient's."""
    numbered_ids = []
    for patient, own in specimens.items():
        visits = [lines[0].visit for lines in own]
        if all(visits) and len(set(visits)) == len(own):
            names = [f"{patient}_{visit}" for visit in visits]
        elif len(own) > 1:
            names = [numbered(patient, number) for number in range(1, len(own) + 1)]
            numbered_ids.append(patient)
        else:
            names = [patient]
        for name, lines in zip(names, own, strict=True):
            for line in lines:
                line.cells["sample"], subject = name, line.cells["subject"]
                if parts(subject) == parts(patient) or (name != patient and not subject):
                    line.cells["subject"] = patient
    account.name(
        "IDs with several samples, which now share a subject",
        sorted(numbered_ids),
        "If these are replicates of one specimen, give them one sample name.",
    )
