"""What a file holds, as `init` needs to know it."""

from collections.abc import Collection, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import datetime
from pathlib import Path

from reportgen.cells.content import HEAD_BYTES, is_workbook, read_content, read_head
from reportgen.cells.grid import text_grid
from reportgen.errors import InputError
from reportgen.readers.bruker import acquisition_time, find_fid
from reportgen.readers.files import read_file, spots_in
from reportgen.readers.limits import MAX_FILE_BYTES, MAX_WORKBOOK_CELLS
from reportgen.readers.sniff import is_wide, is_xml
from reportgen.readers.spacing import kind_of_text
from reportgen.readers.tabular.answers import NO_ANSWERS, Answers, QuestionError
from reportgen.readers.text import as_utf8, shimadzu_time, text_points
from reportgen.spectra.spectrum import Kind, Spectrum

FEWEST_SAMPLE_FILES = 4
"""Fewer files of numbered scans than this are plates, since a study needs more samples."""


@dataclass(frozen=True)
class Entry:
    """One spectrum, peak list or row of a table."""

    id: str | None
    """What follows `file#` in a sheet; None where the file's name is enough."""
    columns: Mapping[str, str] = field(default_factory=dict)
    """What else the file says of it: a table's labels, or a worksheet's `path` and `well`."""
    spot: str | None = None
    """Entries of one file that share it are replicates: scans of a spot, or rows of one sample."""
    acquired: datetime | None = None
    is_numbered: bool = False
    """The id is only its place in the file, and so is nobody's ID."""
    worksheet: str = ""
    """Where the id begins with it, to tell the tables of a workbook apart."""


@dataclass(frozen=True)
class Contents:
    path: Path
    kind: Kind | None
    """None for a file that cannot be read, which `check` will then explain."""
    entries: tuple[Entry, ...] = (Entry(None),)
    how_read: str = ""
    """For a table, the sentences that say which way it was read. They follow the file's name."""
    problem: str = ""
    """Why it cannot be read, where that is known already. It follows the file's name."""
    is_question: bool = False
    """The problem is one that `[table]` answers."""
    names: tuple[str, ...] = ()
    """Of the features, in a table without m/z."""

    @property
    def is_dated(self) -> bool:
        return any(entry.acquired for entry in self.entries)


def describe(path: Path, table: Answers = NO_ANSWERS) -> Contents:
    """Say what a file holds, decoding no more than one spectrum of it."""
    remarks: list[str] = []
    entries: list[Entry] = []
    kind, problem, names = None, "", tuple[str, ...]()
    try:
        if _begins_as_profile(path):
            acquired = shimadzu_time(as_utf8(read_head(path)))
            return Contents(path, "profile", (Entry(None, acquired=acquired),))
        fid = find_fid(path)
        for spot in spots_in(path, table, remarks=remarks):
            names = spot.names
            if spot.question:
                return Contents(path, None, problem=spot.question, is_question=True, names=names)
            acquired = acquisition_time(fid) if fid else spot.acquired
            try:
                if not (kind := kind or spot.kind):
                    first = spot.decode()
                    kind, acquired = first.kind, acquired or first.acquired
            except InputError as error:
                problem = problem or str(error)
            entries.append(
                Entry(
                    spot.id, spot.columns, spot.scanned, acquired, spot.is_numbered, spot.worksheet
                )
            )
    except (InputError, OSError) as error:
        return Contents(
            path, None, problem=str(error), is_question=isinstance(error, QuestionError)
        )
    if len(entries) == 1 and kind != "peak_table":
        entries = [Entry(None, entries[0].columns, acquired=entries[0].acquired)]
    found = tuple(entries) or (Entry(None),)
    return Contents(path, kind, found, " ".join(remarks), "" if kind else problem, names=names)


def describe_files(paths: Iterable[Path], table: Answers = NO_ANSWERS) -> list[Contents]:
    """Describe the files of one study, whose company can tell what a file alone does not."""
    files = [describe(path, table) for path in paths]
    lists = [file for file in files if file.kind == "peak_list"]
    if any(file.kind == "profile" for file in files) and all(map(_is_empty, lists)):
        problem = "has a header and no point. Export it anew."
        files = [Contents(f.path, None, problem=problem) if f in lists else f for f in files]
    numbered = [i for i, file in enumerate(files) if _has_only_scan_numbers(file)]
    for i in numbered:
        entries = files[i].entries
        remark = f"Its {len(entries):,} scans name no spot, and are taken for "
        if len(numbered) >= FEWEST_SAMPLE_FILES:
            entries = tuple(replace(entry, spot=files[i].path.stem) for entry in entries)
            remark += "replicates of one sample. If not, give each its own sample in the sheet."
        else:
            remark += (
                "different samples. If they are of one spot, give them one sample in the sheet."
            )
        files[i] = replace(files[i], entries=entries, how_read=remark)
    return files


def spot_ids(
    path: Path, listed: Collection[str | None] = (), table: Answers = NO_ANSWERS
) -> list[str]:
    """Return the ids in a file of several spectra, but for those `listed`; else none."""
    listed = set(listed)
    try:
        if listed and path.is_file() and is_workbook(read_head(path)):
            from reportgen.cells.workbook import worksheet_names

            data = read_content(path, MAX_FILE_BYTES)
            if listed.issuperset(worksheet_names(data, MAX_FILE_BYTES, MAX_WORKBOOK_CELLS)):
                return []
        elif listed and _is_table_of_at_most(len(listed), path):
            return []
        spots = [(spot.id, spot.position) for spot in spots_in(path, table)]
    except (InputError, OSError):
        return []
    return [
        name
        for name, position in spots
        if len(spots) > 1 and name not in listed and (position is None or position not in listed)
    ]


def _is_table_of_at_most(n_spectra: int, path: Path) -> bool:
    """Counting the rows and the columns of a large table is much quicker than reading them."""
    if not path.is_file() or is_xml(head := read_head(path)) or not is_wide(head):
        return False
    text = as_utf8(read_content(path, MAX_FILE_BYTES))
    if b"\0" in text or not (grid := text_grid(text)):
        return False
    rows, columns = text.count(b"\n") + (text[-1:] != b"\n"), max(len(c) for _, c in grid.top)
    return rows - 1 <= n_spectra and columns <= n_spectra


def _is_empty(file: Contents) -> bool:
    """Among profiles, a list without a peak is a profile whose export failed."""
    (found,) = read_file(file.path, [None], "").spectra
    return isinstance(found, Spectrum) and not len(found.mz)


def _has_only_scan_numbers(file: Contents) -> bool:
    are_numbers = all(entry.spot is None and entry.is_numbered for entry in file.entries)
    return len(file.entries) > 1 and not file.how_read and are_numbers


def _begins_as_profile(path: Path) -> bool:
    """Most files are long text in two columns, whose first lines are enough."""
    if path.name == "fid" or not path.is_file():
        return False
    head = read_head(path)
    if len(head) < HEAD_BYTES or is_xml(head) or is_workbook(head) or is_wide(head):
        return False
    text = as_utf8(head).rpartition(b"\n")[0]
    with suppress(InputError):
        if b"\0" not in text and not ((grid := text_grid(text)) and len(grid.top[-1][1]) > 2):
            return kind_of_text(text_points(text)[0]) == "profile"
    return False
