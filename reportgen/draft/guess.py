"""Samples, as the names and the layout of spectrum files suggest them."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from enum import StrEnum
from pathlib import Path

from reportgen.draft.words import batch_of, below_shared, set_of
from reportgen.readers import Contents, readable
from reportgen.readers.limits import MOST_REPLICATES
from reportgen.spectra.spectrum import Kind
from reportgen.study.group_order import is_usual_reference
from reportgen.study.locate import relative_name
from reportgen.study.replicates import replicate_mark

USUAL_REPLICATES = 4
_WELL_AND_SHOT = re.compile(r"([^.]*[^\W\d_][^.]*\d)\.\d\d?\.\d\d?")
"""As in CLP3.1.2, the second shot at the first well of the mouse CLP3."""
_WELL = re.compile(r"(?:0_)?[A-Pa-p]\d\d?")
_BARE_NUMBER = re.compile(r"(.*\d.*)[_.-](\d)")
_ENDING = re.compile(r"(?<=.)(\.[a-z][a-z0-9]{0,5})?(\.gz)?$", re.IGNORECASE)


class NameSource(StrEnum):
    """What a sample was taken from."""

    FILE = "file names"
    SUFFIX = "replicate suffixes"
    SPOT_ID = "the spots inside a file"
    SCANS = "the scans or rows that a file has of one spot"
    SPOT_FOLDER = "Bruker's spot folders"
    SAMPLE_FOLDER = "the folders above Bruker's spots"
    WELL = "their wells"
    PATTERN = "the pattern"


ALONE = (NameSource.FILE, NameSource.SPOT_ID)
"""Nothing suggested that such a spectrum has replicates."""


@dataclass(frozen=True, eq=False)
class Guess:
    file: str
    path: Path
    kind: Kind | None
    stem: str
    """The spectrum's own name: its file's without the ending, or its id."""
    folders: tuple[str, ...]
    """The folders above the sample."""
    sample: str
    basis: NameSource
    key: tuple[str, ...]
    """Replicates share it, and samples that only happen to share a name do not."""
    number: int = 0
    """Its sample's place among such namesakes."""
    spot: str | None = None
    worksheet: str = ""
    """Where its spot begins with that, to tell the tables of a workbook apart."""
    well: str | None = None
    """Where the format itself records one, or a pattern names it."""
    columns: Mapping[str, str] = field(default_factory=dict)
    """What else its file says of it."""
    features: tuple[str, ...] = ()
    """Those of its table, if they go by their names."""
    cells: Mapping[str, str] = field(default_factory=dict)
    """What a pattern took from its path."""
    acquired: datetime | None = None
    is_numbered: bool = False
    """Its id is only its place in its file."""

    @property
    def name(self) -> str:
        """What the sheet calls its sample."""
        return numbered(self.sample, self.number) if self.number else self.sample

    @property
    def name_in_table(self) -> str:
        return self.stem.removeprefix(f"{self.worksheet}/")


def numbered(name: str, number: int) -> str:
    """Namesakes get numbers, since their folders may hold names that no client should see."""
    return f"{name} [{number}]"


def unnumbered(name: str) -> str:
    return re.sub(r" \[\d+\]$", "", name)


def without_ending(name: str) -> str:
    return _ENDING.sub("", name, count=1)


def guess_samples(files: Iterable[Contents], top: Path, *, bare_numbers: bool) -> list[Guess]:
    """Name each spectrum from `top`, and give replicates one sample.

    With `bare_numbers`, a regular P07_1, P07_2, P08_1, P08_2 counts as replicates too: a guess
    that somebody must look over.
    """
    guesses = [guess for contents in files for guess in _from_names(contents, top)]
    guesses = _with_suffixes(_with_sample_folders(guesses))
    guesses = _with_bare_numbers(guesses) if bare_numbers else guesses
    return with_namesakes_numbered(sorted(guesses, key=lambda guess: guess.file))


def spot_folder(path: Path) -> Path:
    """Return the spot of a Bruker `spot/1/1SLin/fid`, and any other file itself."""
    if path.name != "fid":
        return path
    nested = len(path.parents) > 3 and path.parents[1].name.isdigit()
    return path.parents[2] if nested and path.parent.name[:1].isdigit() else path.parent


def _from_names(contents: Contents, top: Path) -> Iterator[Guess]:
    path, kind = contents.path, contents.kind
    file, place = relative_name(path, top), spot_folder(path)
    folders = tuple(relative_name(place, top).split("/")[:-1])
    stem = readable(place.name) if path.name == "fid" else without_ending(readable(path.name))
    whole = Guess(
        file, path, kind, stem, folders, stem, NameSource.FILE, (file,), features=contents.names
    )
    scans = Counter(entry.spot for entry in contents.entries)
    for entry in contents.entries:
        names = (entry.columns.get("well", ""), entry.spot or "", entry.id or "")
        well = None if kind == "peak_table" else next(filter(_WELL.fullmatch, names), None)
        guess = replace(whole, well=well, columns=entry.columns, acquired=entry.acquired)
        if path.name == "fid":
            well = stem if _WELL.fullmatch(stem) else None
            yield replace(guess, well=well, basis=NameSource.SPOT_FOLDER, key=(*folders, stem))
            continue
        if entry.id is None:
            yield guess
            continue
        is_scan = entry.spot is not None and scans[entry.spot] > 1
        own = entry.spot if entry.spot and (is_scan or kind == "peak_table") else entry.id
        if kind == "peak_table":
            sample, basis = _last_part(own), NameSource.FILE
        else:
            short = well if well and is_scan else re.split(r"[\\/]", own)[-1]
            sample = stem if is_scan and len(scans) == 1 else f"{stem}#{short}"
            basis = NameSource.SPOT_ID
        yield replace(
            guess,
            file=f"{file}#{entry.id}",
            spot=entry.id,
            worksheet=entry.worksheet,
            stem=entry.id,
            # A file of many spectra may be named like a folder: test.csv, or plate1.xlsx.
            folders=(*folders, stem) if kind == "peak_table" or batch_of([stem]) else folders,
            sample=sample,
            basis=NameSource.SCANS if is_scan else basis,
            key=(file, own),
            is_numbered=entry.is_numbered and own == entry.id,
        )


def _last_part(name: str) -> str:
    """A table may name a spectrum by its file's path. A number such as 12/2023 is no path."""
    is_path = "\\" in name or without_ending(name) != name
    return re.split(r"[\\/]", name)[-1] or name if is_path else name


def _stems(
    guesses: Sequence[Guess], stem_of: Callable[[str], str | None]
) -> dict[tuple[str, ...], list[Guess]]:
    """Return the spectra whose names have a mark, by their folders and their name without it."""
    stems = defaultdict(list)
    for guess in guesses:
        if _is_freely_named(guess) and (stem := stem_of(guess.sample)):
            stems[*guess.folders, stem].append(guess)
    return stems


def _is_freely_named(guess: Guess) -> bool:
    is_renamed_spot = guess.basis == NameSource.SPOT_FOLDER and not guess.well
    return is_renamed_spot or guess.basis in (NameSource.FILE, NameSource.SAMPLE_FOLDER)


def _merged(guesses: list[Guess], stems: dict[tuple[str, ...], list[Guess]]) -> list[Guess]:
    keys = {g: key for g in guesses if (key := (*g.folders, g.sample)) in stems}
    keys |= {guess: key for key, replicates in stems.items() for guess in replicates}
    return [
        replace(guess, sample=keys[guess][-1], key=keys[guess], basis=NameSource.SUFFIX)
        if guess in keys and _is_freely_named(guess)
        else guess
        for guess in guesses
    ]


def _before_mark(name: str) -> str | None:
    return mark.stem if (mark := replicate_mark(name)) and mark.is_plain else None


def _before_well_and_shot(name: str) -> str | None:
    return match[1] if (match := _WELL_AND_SHOT.fullmatch(name)) else None


def named_like_replicates(names: Iterable[str]) -> list[str]:
    """Return the names that differ from another only as `P7 rep1` does from `P7 rep2`."""
    stems = {name: _before_mark(name) or name for name in names}
    sizes = Counter(stems.values())
    return [name for name, stem in stems.items() if sizes[stem] > 1]


def _with_suffixes(guesses: list[Guess]) -> list[Guess]:
    def are_replicates(stem: str, own: list[Guess]) -> bool:
        # Windows renames a selection of files to "cancer (1)", "cancer (2)" and so on.
        most = MOST_REPLICATES if any(map(str.isdigit, stem)) else USUAL_REPLICATES
        return len({guess.key for guess in own}) <= most

    marked = _stems(guesses, _before_mark)
    stems = {key: own for key, own in marked.items() if are_replicates(key[-1], own)}
    wells = _stems(guesses, _before_well_and_shot)
    return _merged(guesses, stems | (wells if len(wells) > 2 else {}))


def _with_bare_numbers(guesses: list[Guess]) -> list[Guess]:
    files = [guess for guess in guesses if guess.basis == NameSource.FILE]
    stems = _stems(files, lambda name: m[1] if (m := _BARE_NUMBER.fullmatch(name)) else None)
    endings = Counter("".join(sorted(g.sample[-1] for g in own)) for own in stems.values())
    # A few samples may have lost a replicate.
    regular = any(
        endings[usual] > max(USUAL_REPLICATES, 0.8 * len(stems))
        and all(set(own) <= set(usual) for own in endings)
        for usual in ("12", "123", "1234")
    )
    return _merged(guesses, stems) if regular else guesses


def _with_sample_folders(guesses: list[Guess]) -> list[Guess]:
    """Bruker's software puts a sample's spots in one folder; so do people, with a group's."""
    spots = [g for g in guesses if g.basis == NameSource.SPOT_FOLDER and g.well and g.folders]
    in_folder = [g for g in spots if not (set_of(g.folders[-1:]) or batch_of(g.folders[-1:]))]
    judged = [g for g in in_folder if set_of(g.folders) in (None, "train")] or in_folder
    held: dict[tuple[str, ...], list[str]] = defaultdict(list)
    for guess in judged:
        held[guess.folders].append(guess.sample)
    below_groups = any(len(folders) > 1 for folders in below_shared(held).values())
    are_marked = all(_before_mark(f[-1]) or _before_well_and_shot(f[-1]) for f in held)
    few_spots_shot_once = all(
        len(set(own)) == len(own) <= USUAL_REPLICATES and not is_usual_reference(f[-1])
        for f, own in held.items()
    )
    named = {
        # Every plate has a spot A1.
        guess: replace(guess, sample=f"{guess.folders[-1]}_{guess.sample.removeprefix('0_')}")
        for guess in spots
    }
    for guess in in_folder if below_groups or are_marked or few_spots_shot_once else ():
        above, sample = guess.folders[:-1], guess.folders[-1]
        named[guess] = replace(
            guess, folders=above, sample=sample, key=guess.folders, basis=NameSource.SAMPLE_FOLDER
        )
    return [named.get(guess, guess) for guess in guesses]


def with_namesakes_numbered(guesses: Sequence[Guess]) -> list[Guess]:
    numbers: dict[str, dict[tuple[str, ...], int]] = defaultdict(dict)
    for guess in guesses:
        numbers[guess.sample].setdefault(guess.key, len(numbers[guess.sample]) + 1)
    return [
        replace(guess, number=own[guess.key] if len(own) > 1 else 0)
        for guess in guesses
        for own in [numbers[guess.sample]]
    ]
