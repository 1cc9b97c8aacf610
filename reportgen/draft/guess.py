"""Samples, as the names and the layout of spectrum files suggest them."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from enum import StrEnum
from pathlib import Path

from reportgen.draft.words import batch_of, below_shared, set_of
from reportgen.readers import Contents, readable
from reportgen.spectra.spectrum import Kind
from reportgen.study.group_order import is_usual_reference
from reportgen.study.locate import relative_name

MAX_REPLICATES = 12
"""More files than this with one stem are a numbered series of samples."""
USUAL_REPLICATES = 4
_SUFFIX = re.compile(
    r"(.+?)(?:[ _-]*\(\d\d?\)"
    r"|(?:[ _.-]+(?:rep|replicate|r|tech|spot|shot|well)[ _-]?\d\d?)+"
    r"|(?<=\d)(?:_t|rep)[ _-]?\d\d?)",
    re.IGNORECASE,
)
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


ALONE = (NameSource.FILE, NameSource.SPOT_ID)
"""Nothing suggested that such a spectrum has replicates."""


@dataclass(frozen=True, eq=False)
class Guess:
    file: str
    path: Path
    spot: str | None
    folders: tuple[str, ...]
    """The folders above the sample."""
    sample: str
    basis: NameSource
    stem: str
    """The spectrum's own name: its file's without the ending, or its id."""
    kind: Kind | None
    well: str | None = None
    """Where the format itself records one."""
    columns: Mapping[str, str] = field(default_factory=dict)
    scanned: str | None = None
    """The spot of which it is one scan, as its file calls that."""
    is_dated: bool = False


def guess_samples(files: Iterable[Contents], top: Path, *, bare_numbers: bool) -> list[Guess]:
    """Name each spectrum from `top`, and give replicates one sample.

    With `bare_numbers`, a regular P07_1, P07_2, P08_1, P08_2 counts as replicates too: a guess
    that somebody must look over.
    """
    guesses = [
        replace(guess, is_dated=True) if contents.is_dated else guess
        for contents in files
        for guess in _from_names(contents, top)
    ]
    guesses = _with_sample_folders(_with_suffixes(guesses))
    guesses = _with_bare_numbers(guesses) if bare_numbers else guesses
    return sorted(_with_distinct_names(guesses), key=lambda guess: guess.file)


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
    if path.name == "fid":
        spot = readable(place.name)
        well = spot if _WELL.fullmatch(spot) else None
        yield Guess(file, path, None, folders, spot, NameSource.SPOT_FOLDER, spot, kind, well)
        return
    stem = _ENDING.sub("", readable(path.name), count=1)
    # A file of many spectra may be named like a folder: test.csv, or plate1.xlsx.
    within = (*folders, stem) if kind == "peak_table" or batch_of([stem]) else folders
    scans = Counter(entry.spot for entry in contents.entries)
    for entry in contents.entries:
        names = (entry.columns.get("well", ""), entry.spot or "", entry.id or "")
        well = None if kind == "peak_table" else next(filter(_WELL.fullmatch, names), None)
        if entry.id is None:
            yield Guess(
                file, path, None, folders, stem, NameSource.FILE, stem, kind, well, entry.columns
            )
            continue
        sample, basis = f"{stem}#{entry.id}", NameSource.SPOT_ID
        if entry.spot is not None and scans[entry.spot] > 1:
            spot = well or entry.spot.replace("\\", "/").rpartition("/")[2]
            sample, basis = stem if len(scans) == 1 else f"{stem}#{spot}", NameSource.SCANS
        if kind == "peak_table":
            sample, basis = (
                entry.spot or entry.id,
                basis if basis == NameSource.SCANS else NameSource.FILE,
            )
        name = f"{file}#{entry.id}"
        yield Guess(
            name,
            path,
            entry.id,
            within,
            sample,
            basis,
            entry.id,
            kind,
            well,
            entry.columns,
            entry.spot,
        )


def _stems(guesses: list[Guess], suffix: re.Pattern[str]) -> dict[tuple[str, ...], list[Guess]]:
    """Return the files that have a suffix, by their folders and then their name without it."""
    stems = defaultdict(list)
    for guess in guesses:
        if guess.basis == NameSource.FILE and (match := suffix.fullmatch(guess.sample)):
            stems[*guess.folders, match[1]].append(guess)
    return stems


def _merged(guesses: list[Guess], stems: dict[tuple[str, ...], list[Guess]]) -> list[Guess]:
    samples = {guess: stem[-1] for stem, replicates in stems.items() for guess in replicates}
    return [
        replace(guess, sample=samples.get(guess, guess.sample), basis=NameSource.SUFFIX)
        if guess in samples
        or (guess.basis == NameSource.FILE and (*guess.folders, guess.sample) in stems)
        else guess
        for guess in guesses
    ]


def named_like_replicates(names: Iterable[str]) -> list[str]:
    """Return the names that differ from another only as `P7 rep1` does from `P7 rep2`."""
    stems = {name: match[1] if (match := _SUFFIX.fullmatch(name)) else name for name in names}
    sizes = Counter(stems.values())
    return [name for name, stem in stems.items() if sizes[stem] > 1]


def _with_suffixes(guesses: list[Guess]) -> list[Guess]:
    def are_replicates(stem: str, files: list[Guess]) -> bool:
        # Windows renames a selection of files to "cancer (1)", "cancer (2)" and so on.
        has_own_number = any(character.isdigit() for character in stem)
        return len(files) <= (MAX_REPLICATES if has_own_number else USUAL_REPLICATES)

    stems = {s: own for s, own in _stems(guesses, _SUFFIX).items() if are_replicates(s[-1], own)}
    wells = _stems(guesses, _WELL_AND_SHOT)
    return _merged(guesses, stems | (wells if len(wells) > 2 else {}))


def _with_bare_numbers(guesses: list[Guess]) -> list[Guess]:
    stems = _stems(guesses, _BARE_NUMBER)
    endings = Counter("".join(sorted(g.sample[-1] for g in files)) for files in stems.values())
    # A few samples may have lost a replicate.
    regular = any(
        endings[usual] > max(USUAL_REPLICATES, 0.8 * len(stems))
        and all(set(own) <= set(usual) for own in endings)
        for usual in ("12", "123", "1234")
    )
    return _merged(guesses, stems) if regular else guesses


def _with_sample_folders(guesses: list[Guess]) -> list[Guess]:
    """Bruker's software puts a sample's spots in one folder; so do people, with a group's."""
    spots = [g for g in guesses if g.basis == NameSource.SPOT_FOLDER and g.folders]
    in_folder = [g for g in spots if not (set_of(g.folders[-1:]) or batch_of(g.folders[-1:]))]
    judged = [g for g in in_folder if set_of(g.folders) in (None, "train")] or in_folder
    held: dict[tuple[str, ...], list[str]] = defaultdict(list)
    for guess in judged:
        held[guess.folders].append(guess.sample)
    below_groups = any(len(folders) > 1 for folders in below_shared(held).values())
    few_spots_shot_once = all(
        len(set(own)) == len(own) <= USUAL_REPLICATES and not is_usual_reference(f[-1])
        for f, own in held.items()
    )
    merged = set(in_folder) if below_groups or few_spots_shot_once else set()

    def named(guess: Guess) -> Guess:
        if guess in merged:
            *above, sample = guess.folders
            return replace(
                guess, folders=tuple(above), sample=sample, basis=NameSource.SAMPLE_FOLDER
            )
        if guess.basis == NameSource.SPOT_FOLDER and guess.folders:
            # Every plate has a spot A1.
            return replace(guess, sample=f"{guess.folders[-1]}_{guess.sample.removeprefix('0_')}")
        return guess

    return [named(guess) for guess in guesses]


def _with_distinct_names(guesses: list[Guess]) -> list[Guess]:
    """Keep apart the samples that only happen to share a name, by naming them more fully."""

    def identity(guess: Guess) -> tuple[str, ...]:
        alone = guess.basis in ALONE
        if guess.basis == NameSource.SCANS:
            return str(guess.path), guess.scanned or ""
        return (guess.file,) if alone else (*guess.folders, guess.sample, guess.basis)

    first_files = {identity(guess): guess.file for guess in reversed(guesses)}

    def first_file(guess: Guess) -> str:
        return first_files.get(identity(guess), guess.file)

    for fuller_name in (lambda g: "/".join((*g.folders, g.sample)), first_file):
        owners = defaultdict(set)
        for guess in guesses:
            owners[guess.sample].add(identity(guess))
        guesses = [
            replace(guess, sample=fuller_name(guess)) if len(owners[guess.sample]) > 1 else guess
            for guess in guesses
        ]
    return guesses
