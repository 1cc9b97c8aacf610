"""`reportgen init`: a sheet and a study.toml, from the spectra and the client's paperwork."""

from collections import Counter, defaultdict
from collections.abc import Container, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path

from reportgen.cells.words import SPREADSHEET_ERROR
from reportgen.draft.account import Account
from reportgen.draft.controls import mark_controls
from reportgen.draft.from_names import copy_times_in_names, join_namesakes, mention_pairs
from reportgen.draft.guess import ALONE, Guess, guess_samples, named_like_replicates
from reportgen.draft.join import join_patients
from reportgen.draft.lines import (
    DraftRow,
    copy_table_columns,
    first_lines,
    group_column,
    guess_groups,
)
from reportgen.draft.paths import choose_files
from reportgen.draft.patients import PatientList, read_patients
from reportgen.draft.plate_map import read_plate_map
from reportgen.draft.update import add_file_column, add_new_rows, read_existing
from reportgen.draft.wells import apply_plate_map
from reportgen.draft.words import control_set
from reportgen.draft.write import write_draft
from reportgen.errors import InputError
from reportgen.findings import count, listing
from reportgen.readers import survey_folder
from reportgen.spectra.spectrum import Kind
from reportgen.study.columns import find_header, role_of
from reportgen.study.group_order import in_order, usual_reference
from reportgen.study.groups import placeholders
from reportgen.study.locate import relative_name
from reportgen.study.remarks import Remarks
from reportgen.study.rows import merge_spellings
from reportgen.study.settings import Settings
from reportgen.study.sheet import find_table


@dataclass(frozen=True)
class Paperwork:
    patients: Path | None = None
    id_column: str | None = None
    group_column: str | None = None
    plate_map: Path | None = None
    test_globs: Sequence[str] = ()

    def asks_no_more_than(self, sheet: Path) -> bool:
        """Tell whether the sheet, as it is, has all that these options would bring."""
        is_the_list = not self.patients or self.patients.resolve() == sheet.resolve()
        has_groups = role_of(self.group_column or "group") == "group"
        return is_the_list and has_groups and not (self.plate_map or self.test_globs)


def draft_study(folder: Path, paperwork: Paperwork, *, update: bool = False) -> list[str]:
    """Write the files that the folder lacks, or add to its sheet. Return an account of it."""
    if not folder.is_dir():
        raise InputError(f"{folder}: there is no such folder. Name the folder with the spectra.")
    if paperwork.id_column and not paperwork.patients:
        raise InputError("--id names a column of the patient list. Give that with --patients.")
    account = Account()
    sheet = find_table(folder, "samples")
    existing = read_existing(sheet) if sheet else None
    if sheet and not existing and paperwork.asks_no_more_than(sheet):
        add_file_column(sheet, _guesses(folder, paperwork, None, account), account)
    elif existing and update:
        guesses = _guesses(folder, paperwork, existing.kind, account)
        lines = _lines(guesses, paperwork, account, existing.by_place)
        has_groups = any(row.group for row in existing.rows)
        _describe(add_new_rows(existing, lines, account), account, has_groups=has_groups)
    elif sheet:
        advice = "Add new spectra to it with --update" if existing else "Give it a column 'file'"
        raise InputError(
            f"{sheet.name} is there already, and is never overwritten. {advice}, or rename it to "
            "have a new one drafted."
        )
    else:
        lines = _lines(_guesses(folder, paperwork, None, account), paperwork, account)
        _describe(lines, account)
        write_draft(folder, lines, account)
    return account.lines


def _guesses(
    folder: Path, paperwork: Paperwork, kind: Kind | None, account: Account
) -> list[Guess]:
    survey = survey_folder(folder)
    papers = {path.resolve() for path in (paperwork.patients, paperwork.plate_map) if path}
    found = [contents for contents in survey.files if contents.path.resolve() not in papers]
    # One workbook may hold both the list and the peak table.
    found = found or [
        c for c in survey.files if c.kind and c.path.suffix.lower() in (".xlsx", ".xls", ".ods")
    ]
    files, left_out = choose_files(found, folder, kind)
    if not files:
        raise InputError(
            f"{folder}: there are no spectra here. Text, Bruker flex, mzML, mzXML and Ciphergen "
            "XML files, peak lists and peak tables are looked for, in all subfolders."
        )
    if all(contents.path.suffix.lower() == ".zip" and contents.problem for contents in files):
        raise InputError(*(f"{relative_name(c.path, folder)}: {c.problem}" for c in files))
    account.say(*left_out)
    account.name(
        "Left out, as they do not look like spectra",
        (relative_name(path, folder) for path in survey.others if path.resolve() not in papers),
    )
    alike = defaultdict(list)
    for contents in files:
        if text := contents.problem or contents.how_read:
            alike[text].append(relative_name(contents.path, folder))
    account.say(*(f"{listing(names, 3)}: {text}" for text, names in list(alike.items())[:6]))
    return guess_samples(files, folder, bare_numbers=True)


def _lines(
    guesses: list[Guess],
    paperwork: Paperwork,
    account: Account,
    listed: Container[tuple[Path, str | None]] = (),
) -> list[DraftRow]:
    every_line = first_lines(guesses)
    for line in every_line:
        line.is_listed = (line.guess.path, line.guess.spot) in listed
    patients = None
    if path := paperwork.patients:
        patients = read_patients(path, paperwork.id_column, paperwork.group_column, account)
    has_groups = _apply_table_and_map(every_line, paperwork, patients, account)
    mark_controls(every_line, patients, account)
    lines = [line for line in every_line if not line.is_calibrant]
    if patients:
        join_patients(lines, patients, account)
        if patients.group and not paperwork.group_column:
            account.say(f"Took the groups from the column {patients.group!r}.")
    _mark_test_samples(lines, paperwork.test_globs)
    source = "" if has_groups or (patients and patients.group) else guess_groups(lines)
    if source:
        account.say(f"Groups were guessed from {source}.")
    if not (paperwork.plate_map or patients) and not any(line.is_named for line in lines):
        bases = {guess.basis for guess in guesses}
        account.say(
            "Each spectrum was taken for a sample of its own. If some are replicates, give them "
            "one sample name."
            if bases <= set(ALONE)
            else f"Samples were guessed from {listing(sorted(basis.value for basis in bases))}."
        )
    remarks = Remarks()
    merge_spellings("group", [line.cells for line in lines], remarks)
    account.repeat(remarks)
    _settle_sets(lines, "test" if source else "")
    copy_times_in_names(lines, account)
    join_namesakes(lines, account)
    mention_pairs(lines, account)
    return every_line


def _apply_table_and_map(
    lines: Sequence[DraftRow], paperwork: Paperwork, patients: PatientList | None, account: Account
) -> bool:
    """Bring in what a peak table and the plate map say. Return whether either gave groups."""
    wanted = None if patients else paperwork.group_column
    placements = read_plate_map(paperwork.plate_map, account) if paperwork.plate_map else []
    headers = list(dict.fromkeys(header for each in placements for header in each.columns))
    is_in_map = wanted and headers and (find_header(wanted, headers) or not lines[0].guess.columns)
    has_groups = copy_table_columns(lines, None if is_in_map else wanted, account)
    if path := paperwork.plate_map:
        group = group_column(wanted if is_in_map else None, headers, path.name)
        # A sample that the list leaves blind gets no group from a `Type` in the map.
        group = None if (patients and patients.group) or (wanted and not is_in_map) else group
        apply_plate_map(lines, placements, group, path.name, account)
        if group:
            account.say(f"Took the groups from the column {group!r} of {path.name}.")
            has_groups = True
        account.name(
            f"Samples of {path.name} that are named like replicates, and were kept apart",
            named_like_replicates(
                n.cells["sample"] for n in lines if n.is_mapped and not (patients or n.cells["set"])
            ),
            "If they are replicates of one specimen, give them one sample name.",
        )
    return has_groups


def _mark_test_samples(lines: Sequence[DraftRow], globs: Sequence[str]) -> None:
    unmatched = []
    for glob in globs:
        samples = {line.cells["sample"] for line in lines if _matches(line, glob)}
        for line in lines:
            if line.cells["sample"] in samples:
                line.cells["set"] = "test"
        if not samples:
            unmatched.append(
                f"--test {glob!r} matches no spectrum. It is compared with paths such as "
                f"{lines[0].guess.file}, and with each name in them."
            )
    if unmatched:
        raise InputError(*unmatched)


def _matches(line: DraftRow, glob: str) -> bool:
    pattern = glob.replace("\\", "/").removeprefix("./").rstrip("/").lower()
    path = f"/{line.guess.file.lower()}/"
    if "/" in pattern:
        return fnmatchcase(path, f"*/{pattern}/*")
    # The folders inside a Bruker spot are named 1 and 1SLin, whatever the sample.
    names = [*line.guess.folders, line.guess.sample, line.cells["sample"], *path.split("/")[-2:-1]]
    return any(fnmatchcase(name.lower(), pattern) for name in names)


def _settle_sets(lines: Sequence[DraftRow], without_group: str) -> None:
    """An empty set follows the group that the analyst fills in, so it is left empty if in doubt."""
    typed = {line.cells["group"] for line in lines}
    no_label = placeholders(typed, Settings()) | set(filter(SPREADSHEET_ERROR.fullmatch, typed))
    controls = {group: control_set(group) for group in typed - no_label - {""}}
    has_groups = None in controls.values()
    for line in lines:
        cells = line.cells
        cells["group"] = "" if cells["group"] in no_label else cells["group"]
        if cells["set"] in ("", "train"):
            control = controls.get(cells["group"]) if has_groups else None
            cells["set"] = control or ("train" if cells["group"] else without_group)


def _describe(lines: Sequence[DraftRow], account: Account, *, has_groups: bool = False) -> None:
    if not (lines := [line for line in lines if not line.is_calibrant]):
        return
    replicates = Counter(line.cells["sample"] for line in lines)
    fewest, most = min(replicates.values()), max(replicates.values())
    each = count(most, "replicate") if fewest == most else f"{fewest} to {most} replicates"
    account.say(
        f"Listed {count(len(lines), 'spectrum', 'spectra')}: "
        f"{count(len(replicates), 'sample')} of {each}."
    )
    samples = {line.cells["sample"]: line.cells for line in lines}
    sizes = Counter(
        c["group"] for c in samples.values() if c["group"] and c["set"] in ("", "train")
    )
    if sizes:
        groups = in_order(sizes, usual_reference(sizes))
        named = [f"{group} ({count(sizes[group], 'sample')})" for group in groups]
        account.say(f"Groups: {listing(named, 20)}.")
    account.name("Batches", in_order({line.cells["batch"] for line in lines} - {""}, None))
    by_kind = defaultdict(list)
    for sample, cells in sorted(samples.items()):
        if not cells.get("exclude"):
            by_kind[cells["set"], bool(cells["group"])].append(sample)
    for name in ("qc", "blank", "unlabelled"):
        if own := by_kind[name, True] + by_kind[name, False]:
            account.say(f"Set {name}: {count(len(own), 'sample')} ({listing(own)}).")
    if own := by_kind["test", False]:
        account.say(f"Set test, with no group: {count(len(own), 'sample')} ({listing(own)}).")
    if own := by_kind["test", True]:
        account.say(
            f"Set test: {count(len(own), 'sample')} ({listing(own)}). Their groups came with the "
            "paperwork, so the test is held out, but it is not blind."
        )
    if sizes or has_groups:
        advice = "They are test samples until you give them a group."
        account.name("Samples without a group", by_kind["", False], advice)
    elif by_kind["", False]:
        account.say(
            "No groups were found: fill in the group column, or use --patients and --group."
        )
