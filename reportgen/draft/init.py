"""`reportgen init`: a sheet and a study.toml, from the spectra and the client's paperwork."""

from collections.abc import Container, Sequence
from contextlib import nullcontext
from fnmatch import fnmatchcase
from pathlib import Path

from reportgen.cells.words import SPREADSHEET_ERROR
from reportgen.draft.account import Account
from reportgen.draft.controls import mark_controls, mark_labelled_controls
from reportgen.draft.describe import describe_draft, describe_samples
from reportgen.draft.file_column import add_file_column
from reportgen.draft.from_names import (
    copy_times_in_names,
    days_as_batches,
    join_namesakes,
    refuse_repeated_worksheets,
)
from reportgen.draft.guess import Guess, guess_samples
from reportgen.draft.join import join_patients
from reportgen.draft.lines import (
    DraftRow,
    copy_table_labels,
    first_lines,
    guess_groups,
    table_labels,
)
from reportgen.draft.outcome import settle_outcome
from reportgen.draft.paper import Paper, named_column
from reportgen.draft.paperwork import Paperwork
from reportgen.draft.paths import find_files
from reportgen.draft.patients import PatientList, read_patients
from reportgen.draft.pattern import Pattern, with_patterns
from reportgen.draft.plate_map import PlateMap, read_plate_map
from reportgen.draft.rewrite import sheet_lock
from reportgen.draft.update import Existing, add_new_rows, read_existing
from reportgen.draft.wells import apply_plate_map
from reportgen.draft.write import amended_settings, notes_file, write_draft
from reportgen.errors import InputError
from reportgen.findings import listing
from reportgen.readers.tabular.answers import ask_if_features, names_the_values
from reportgen.storage.disk import write_whole
from reportgen.study.columns import column_key, find_header, name_and_unit
from reportgen.study.config import SETTINGS_FILE, load_settings
from reportgen.study.groups import placeholders
from reportgen.study.remarks import Remarks
from reportgen.study.rows import merge_spellings
from reportgen.study.settings import Settings
from reportgen.study.sheet import find_table


def draft_study(folder: Path, paperwork: Paperwork, *, update: bool = False) -> list[str]:
    """Write the files that the folder lacks, or add to its sheet. Return an account of it."""
    if not folder.is_dir():
        raise InputError(f"{folder}: there is no such folder. Name the folder with the spectra.")
    account, settings = Account(), load_settings(folder)
    paperwork, sheet = paperwork.over(settings), find_table(folder, "samples")
    if sheet and update:
        paperwork = paperwork.as_drafted(folder, account)
    if paperwork.choices.id and not paperwork.patients:
        raise InputError("--id names a column of the patient list. Give that with --patients.")
    if not sheet:
        lines = _lines(_guesses(folder, paperwork, None, account), paperwork, account)
        outcome = settle_outcome(lines, paperwork.choices, settings.study.missing, account)
        describe_draft(lines, account, has_truth=bool(paperwork.choices.outcome.headers))
        write_draft(folder, lines, paperwork.settings(outcome), paperwork.record(folder), account)
        return account.lines
    toml = amended_settings(folder, paperwork.settings(paperwork.choices.outcome))
    settings = settings.model_copy(update={"table": paperwork.table})
    with sheet_lock(folder) if update else nullcontext():
        _complete(sheet, paperwork, settings, account, update=update)
    if toml:
        account.say(f"Added what the options say to {SETTINGS_FILE}.")
    record = paperwork.record(folder) if update else {}
    if others := toml | record | notes_file(folder, account):
        write_whole(others)
    return account.lines


def _complete(
    sheet: Path, paperwork: Paperwork, settings: Settings, account: Account, *, update: bool
) -> None:
    """Add rows to a sheet, or the column of files to a mere list of samples."""
    folder, existing = sheet.parent, read_existing(sheet, settings)
    if existing and update:
        guesses = _guesses(folder, paperwork, existing, account)
        lines = _lines(guesses, paperwork, account, existing.by_place)
        new = add_new_rows(existing, lines, account)
        outcome = paperwork.choices.outcome.headers
        for line in new:
            line.has_outcome = any(c and find_header(h, outcome) for h, c in line.cells.items())
        describe_draft(new, account, has_truth=bool(outcome) or any(r.group for r in existing.rows))
    elif not existing and paperwork.asks_no_more_than(sheet):
        add_file_column(sheet, _guesses(folder, paperwork, None, account), account)
    else:
        advice = "Add new spectra to it with --update" if existing else "Give it a column 'file'"
        raise InputError(
            f"{sheet.name} is there already, and is never overwritten. {advice}, or rename it to "
            "have a new one drafted."
        )


def _guesses(
    folder: Path, paperwork: Paperwork, existing: Existing | None, account: Account
) -> list[Guess]:
    library = folder / paperwork.library if paperwork.library else None
    papers = [path for path in (paperwork.patients, paperwork.plate_map, library) if path]
    files = find_files(
        folder, paperwork.table, papers, existing.kind if existing else None, account
    )
    guesses = guess_samples(files, folder, bare_numbers=True)
    if not paperwork.patterns:
        refuse_repeated_worksheets(guesses)
        return guesses

    def needs_no_pattern(guess: Guess) -> bool:
        is_listed = existing and (guess.path, guess.spot) in existing.by_place
        return is_listed or any(_matches(guess, guess.name, glob) for glob in paperwork.test_globs)

    further = paperwork.choices.outcome.headers
    patterns = [Pattern(text, further) for text in paperwork.patterns]
    return with_patterns(guesses, patterns, needs_no_pattern)


def _lines(
    guesses: list[Guess],
    paperwork: Paperwork,
    account: Account,
    listed: Container[tuple[Path, str | None]] = (),
) -> list[DraftRow]:
    every_line, choices = first_lines(guesses), paperwork.choices
    for line in every_line:
        line.is_listed = (line.guess.path, line.guess.spot) in listed
    table = table_labels(every_line, choices)
    patients = read_patients(path, choices, account) if (path := paperwork.patients) else None
    plate_map = read_plate_map(path, choices, account) if (path := paperwork.plate_map) else None
    headers = [*table.headers, *(plate_map.headers if plate_map else ())]
    headers += patients.paper.headers if patients else []
    _refuse_labels_as_features(guesses, paperwork, headers)
    for name in filter(None, choices.roles.values()):
        named_column("--column", name, headers, "the paperwork")
    source, group = _source_of_groups(table, plate_map, patients)
    if table.headers:
        copy_table_labels(every_line, table, group if source is table else None, account)
    if plate_map:
        apply_plate_map(
            every_line, plate_map, group if source is plate_map.paper else None, account
        )
    mark_controls(every_line, patients, account)
    lines = [line for line in every_line if not line.is_calibrant]
    if patients:
        # The list need not have controls and test samples, and may show more of them.
        mark_labelled_controls(lines, account)
        _mark_test_samples(lines, paperwork.test_globs)
        join_patients(lines, patients, account)
    mark_labelled_controls(lines, account)
    if unmatched := _mark_test_samples(lines, paperwork.test_globs):
        raise InputError(
            f"--test {listing([*map(repr, unmatched)])} matches no spectrum. It is compared with "
            f"paths such as {lines[0].guess.file}, and with each name in them."
        )
    are_guessed = False
    if source and not choices.group:
        account.say(f"Took the groups from the column {group!r} of {source.name}.")
    elif not (source or choices.outcome.headers or any("group" in g.cells for g in guesses)):
        are_guessed = guess_groups(lines, account)
    remarks = Remarks()
    merge_spellings("group", [line.cells for line in lines], remarks)
    account.repeat(remarks)
    _settle_sets(lines, "test" if are_guessed else "")
    copy_times_in_names(lines, account)
    join_namesakes(lines, account)
    days_as_batches(lines, account)
    describe_samples(lines, account)
    return every_line


def _refuse_labels_as_features(
    guesses: Sequence[Guess], paperwork: Paperwork, headers: Sequence[str]
) -> None:
    """An outcome that is a column of the peak table too would predict itself."""
    choices, table = paperwork.choices, paperwork.table
    if table.across != "features" or names_the_values(table.values):
        return
    labels = (*headers, *choices.outcome.headers, *choices.roles.values(), choices.group or "")
    keys = {column_key(name_and_unit(label)[0]) for label in labels}
    for path, features in {guess.path: guess.features for guess in guesses}.items():
        if both := [name for name in features if column_key(name_and_unit(name)[0]) in keys]:
            raise InputError(f"{path.name}: {ask_if_features(both, table.values)}")


def _source_of_groups(
    table: Paper, plate_map: PlateMap | None, patients: PatientList | None
) -> tuple[Paper | None, str | None]:
    """Return the one paper that gives the groups, and their column.

    A sample that the list leaves blind must get no group from a `Type` in the map.
    """
    if patients and patients.group:
        return patients.paper, patients.group
    papers = [p for p in (plate_map and plate_map.paper, table) if p and p.headers]
    if name := table.choices.group:
        if not papers:
            raise InputError(
                "--group names a column of the patient list. Give that with --patients."
            )
        papers = [paper for paper in papers if find_header(name, paper.headers)] or papers
    return next(((paper, group) for paper in papers if (group := paper.group())), (None, None))


def _mark_test_samples(lines: Sequence[DraftRow], globs: Sequence[str]) -> list[str]:
    """Return the globs that match nothing."""
    named = [(line.guess, line.cells["sample"]) for line in lines]
    matched = {glob: {s for guess, s in named if _matches(guess, s, glob)} for glob in globs}
    for line in lines:
        if any(line.cells["sample"] in samples for samples in matched.values()):
            line.cells["set"] = "test"
    return [glob for glob, samples in matched.items() if not samples]


def _matches(guess: Guess, sample: str, glob: str) -> bool:
    pattern = glob.replace("\\", "/").removeprefix("./").rstrip("/").lower()
    if "/" in pattern:
        return fnmatchcase(f"/{guess.file.lower()}/", f"*/{pattern}/*")
    *folders, name = guess.file.split("/")
    # The folders inside a Bruker spot are named 1 and 1SLin, whatever the sample.
    folders = folders[:-2] if name == "fid" and len(folders) > 2 else folders
    names = [*folders, *guess.folders, name, guess.sample, sample]
    return any(fnmatchcase(each.lower(), pattern) for each in names)


def _settle_sets(lines: Sequence[DraftRow], without_group: str) -> None:
    """An empty set follows the group that the analyst fills in, so it is left empty if in doubt."""
    typed = {line.cells["group"] for line in lines}
    no_label = placeholders(typed, Settings()) | set(filter(SPREADSHEET_ERROR.fullmatch, typed))
    for line in lines:
        cells = line.cells
        cells["group"] = "" if cells["group"] in no_label else cells["group"]
        if cells["set"] in ("", "train"):
            cells["set"] = "train" if cells["group"] else without_group
