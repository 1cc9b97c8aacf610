"""The spectra that lie under some paths, each once, before any sheet lists them."""

import os
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from reportgen.draft.account import MOST_NAMES, Account
from reportgen.draft.guess import ALONE, guess_samples, spot_folder
from reportgen.errors import InputError
from reportgen.findings import count, listing
from reportgen.readers import (
    Contents,
    Entry,
    describe_files,
    source_files,
    split_spot,
    survey_folder,
)
from reportgen.readers.tabular.answers import IF_A_TABLE, NO_ANSWERS, Answers
from reportgen.spectra.spectrum import Kind
from reportgen.study.locate import relative_name
from reportgen.study.names import with_names
from reportgen.study.study import Row
from reportgen.study.unlisted import second_exports

_BY_RANK: dict[Kind, str] = {
    "profile": "profile spectra",
    "peak_list": "peak lists",
    "peak_table": "peak tables",
}
"""The rawest first, since more can be checked on it."""


def choose_files(
    files: Sequence[Contents], top: Path, wanted: Kind | None = None
) -> tuple[list[Contents], list[str]]:
    """Return the files of one kind, each spectrum once, and sentences on those left out."""

    def named(left_out: Sequence[Contents]) -> str:
        names = [relative_name(contents.path, top) for contents in left_out]
        return f"{count(len(names), 'file')} ({listing(names, 3)})"

    notes = []
    kind_of = {c.path: "peak_table" if c.is_question else c.kind for c in files}
    kinds = set(kind_of.values())
    kind = next((each for each in (wanted, *_BY_RANK) if each and each in kinds), None)
    for other, words in _BY_RANK.items():
        if kind and other != kind and other in kinds:
            notes.append(
                f"Took the {_BY_RANK[kind]}, and left out the {words}, since the two are never "
                f"analysed together: {named([c for c in files if kind_of[c.path] == other])}."
            )
    files = [contents for contents in files if kind_of[contents.path] in (kind, None)]
    endings = Counter(contents.path.suffix for contents in files)
    firsts: dict[Path, Path] = {}
    # Of two exports, the one that records its time lets the run order be checked.
    for contents in sorted(
        files, key=lambda c: (not c.kind, not c.is_dated, -endings[c.path.suffix], c.path)
    ):
        firsts.setdefault(contents.path.with_suffix(""), contents.path)
    if twice := second_exports({c.path for c in files} - {*firsts.values()}, firsts.values()):
        notes.append(
            "Left out as second exports, since they differ from another file's name only in the "
            f"ending: {named([c for c in files if c.path in twice])}."
        )
    return [contents for contents in files if contents.path not in twice], notes


def find_files(
    folder: Path, table: Answers, papers: Sequence[Path], kind: Kind | None, account: Account
) -> list[Contents]:
    """Return the files of a study. Say how they were read, and which others were left, and why."""
    survey = survey_folder(folder, table, skip=papers)
    if not survey.files:  # One workbook may hold both the list and the peak table.
        books = (p for p in papers if p.suffix.lower() in (".xlsx", ".xls", ".ods"))
        inside = [folder / p.name for p in books if p.resolve().parent == folder.resolve()]
        survey = replace(survey, files=[c for c in describe_files(inside, table) if c.kind])
    files, left_out = choose_files(survey.files, folder, kind)
    others = _by_remark(survey.others, folder)
    if not files:
        raise InputError(
            f"{folder}: there are no spectra here. Text, Bruker flex, mzML, mzXML and Ciphergen "
            "XML files, peak lists and peak tables are looked for, in all subfolders.",
            *(f"{listing(names, MOST_NAMES)}: {why}" for why, names in others.items()),
        )
    is_readable = any(contents.kind for contents in files)
    stops = {c.path: c.problem for c in files if c.is_question or (c.problem and not is_readable)}
    if stops:
        problems = _by_remark(stops, folder).items()
        raise InputError(*(f"{listing(names, MOST_NAMES)}: {why}" for why, names in problems))
    account.say(*left_out)
    for why, names in others.items():
        reason = why if files[0].kind == "peak_table" else why.removesuffix(f" {IF_A_TABLE}")
        account.say(f"Left out {account.shortened('Left out', names)}: {reason}")
    remarks = _by_remark({c.path: c.problem or c.how_read for c in files}, folder)
    account.say(*(f"{listing(names, 3)}: {text}" for text, names in list(remarks.items())[:6]))
    return files


def _by_remark(remarks: Mapping[Path, str], folder: Path) -> dict[str, list[str]]:
    names = defaultdict(list)
    for path, remark in remarks.items():
        if remark:
            names[remark].append(relative_name(path, folder))
    return names


def rows_for_paths(
    paths: Sequence[Path],
    kind: Kind | None = None,
    notes: list[str] | None = None,
    table: Answers = NO_ANSWERS,
) -> list[Row]:
    """Return a test row for each spectrum in the files and folders.

    A folder that holds several kinds of file gives those of `kind`, and `notes` says so.
    """
    files: dict[Path, Contents] = {}
    tops, problems = [], []
    # Unlike resolve, abspath lets a link keep its own name.
    split = [split_spot(Path(), str(given)) for given in paths]
    places = [(Path(os.path.abspath(path)), spot) for path, spot in split]  # noqa: PTH100
    named = dict.fromkeys(path for path, _ in places if path.is_file())
    described = dict(zip(named, describe_files(named, table), strict=True))
    for given, (path, spot) in zip(paths, places, strict=True):
        if not path.exists():
            problems.append(f"{given}: there is no such file or folder.")
            continue
        if path.is_dir():
            tops.append(path)
            found, left_out = choose_files(survey_folder(path, table).files, path, kind)
            if notes is not None:
                notes += left_out
        else:
            found = [described[path]]
        if not found:
            problems.append(f"{given}: there are no spectra in this folder.")
        for contents in found:
            file = source_files(contents.path)[0]
            earlier = files[file].entries if file in files else ()
            entries = {e.id: e for e in (*earlier, *([Entry(spot)] if spot else contents.entries))}
            files[file] = replace(contents, path=file, entries=tuple(entries.values()))
    if problems:
        raise InputError(*problems)
    tops += [spot_folder(path).parent for path in files]
    try:
        top = Path(os.path.commonpath(tops))
    except ValueError:  # On several Windows drives.
        top = tops[0]
    rows = []
    for number, guess in enumerate(guess_samples(files.values(), top, bare_numbers=False), 1):
        sample = guess.file if guess.basis in ALONE else guess.name
        rows.append(Row(number, guess.file, guess.path, sample, sample, "test", guess.spot))
    return with_names(rows)
