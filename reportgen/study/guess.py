"""Samples, as the names and the layout of spectrum files suggest them."""

import os
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from pathlib import Path

from reportgen.errors import InputError
from reportgen.readers import find_spectra, source_files, split_spot, spot_ids
from reportgen.study.folders import USUAL_REFERENCES, below_shared, set_of
from reportgen.study.locate import relative_name
from reportgen.study.names import with_names
from reportgen.study.study import Row

MAX_REPLICATES = 12
"""More files than this with one stem are a numbered series of samples."""
USUAL_REPLICATES = 4
_SUFFIX = re.compile(
    r"(.+?)(?:[ _-]*\((\d\d?)\)|(?:[ _.-]+(?:rep|replicate|r)|(?<=\d)_t)[ _-]?(\d\d?))", re.I
)
_BARE_NUMBER = re.compile(r"(.*\d.*)[_.-](\d)")
_ENDING = re.compile(r"(?<=.)(\.[a-z][a-z0-9]{0,5})?(\.gz)?$", re.IGNORECASE)


class Basis(StrEnum):
    """What a sample was taken from."""

    FILE = "file names"
    SUFFIX = "replicate suffixes"
    SPOT_ID = "the spots inside a file"
    SPOT_FOLDER = "Bruker's spot folders"
    SAMPLE_FOLDER = "the folders above Bruker's spots"


ALONE = (Basis.FILE, Basis.SPOT_ID)
"""Nothing suggested that such a spectrum has replicates."""


@dataclass(frozen=True)
class Guess:
    file: str
    path: Path
    spot: str | None
    folders: tuple[str, ...]
    """The folders above the sample."""
    sample: str
    basis: Basis


def guess_samples(
    spectra: Iterable[tuple[Path, str | None]], top: Path, *, bare_numbers: bool
) -> list[Guess]:
    """Name each spectrum from `top`, and give replicates one sample.

    With `bare_numbers`, a regular P07_1, P07_2, P08_1, P08_2 counts as replicates too: a guess
    that somebody must look over.
    """
    guesses = [
        _from_name(path, each, top)
        for path, spot in spectra
        for each in ([spot] if spot else spot_ids(path) or (None,))
    ]
    guesses = _with_sample_folders(_with_suffixes(guesses))
    guesses = _with_bare_numbers(guesses) if bare_numbers else guesses
    return sorted(_with_distinct_names(guesses), key=lambda guess: guess.file)


def rows_for_paths(paths: Sequence[Path]) -> list[Row]:
    """Return a test row for each spectrum in the files and folders."""
    spectra: dict[tuple[Path, str | None], None] = {}
    tops, problems = [], []
    for given in paths:
        path, spot = split_spot(Path(), str(given))
        path = Path(os.path.abspath(path))  # noqa: PTH100 (a link keeps its own name)
        found = find_spectra(path) if path.is_dir() else [path]
        if not path.exists():
            problems.append(f"{given}: there is no such file or folder.")
        elif not found:
            problems.append(f"{given}: there are no spectra in this folder.")
        spectra.update({(source_files(file)[0], spot): None for file in found})
        tops += [path] if path.is_dir() else []
    if problems:
        raise InputError(*problems)
    tops += [_spot_folder(path).parent for path, _ in spectra]
    try:
        top = Path(os.path.commonpath(tops))
    except ValueError:  # On several Windows drives.
        top = tops[0]
    rows = []
    for number, guess in enumerate(guess_samples(spectra, top, bare_numbers=False), 1):
        sample = guess.file if guess.basis in ALONE else guess.sample
        rows.append(Row(number, guess.file, guess.path, sample, sample, "test", guess.spot))
    return with_names(rows)


def _spot_folder(path: Path) -> Path:
    """Return the spot of a Bruker `spot/1/1SLin/fid`, and any other file itself."""
    if path.name != "fid":
        return path
    nested = len(path.parents) > 3 and path.parents[1].name.isdigit()
    return path.parents[2] if nested and path.parent.name[:1].isdigit() else path.parent


def _from_name(path: Path, spot: str | None, top: Path) -> Guess:
    file, place = relative_name(path, top), _spot_folder(path)
    folders = tuple(relative_name(place, top).split("/")[:-1])
    if path.name == "fid":
        return Guess(file, path, None, folders, place.name, Basis.SPOT_FOLDER)
    stem = _ENDING.sub("", path.name, count=1)
    if spot is None:
        return Guess(file, path, None, folders, stem, Basis.FILE)
    return Guess(f"{file}#{spot}", path, spot, folders, f"{stem}#{spot}", Basis.SPOT_ID)


def _stems(guesses: list[Guess], suffix: re.Pattern[str]) -> dict[tuple[str, ...], list[Guess]]:
    """Return the files that have a suffix, by their folders and then their name without it."""
    stems = defaultdict(list)
    for guess in guesses:
        if guess.basis == Basis.FILE and (match := suffix.fullmatch(guess.sample)):
            stems[*guess.folders, match[1]].append(guess)
    return stems


def _merged(guesses: list[Guess], stems: dict[tuple[str, ...], list[Guess]]) -> list[Guess]:
    samples = {guess: stem[-1] for stem, replicates in stems.items() for guess in replicates}
    return [
        replace(guess, sample=samples.get(guess, guess.sample), basis=Basis.SUFFIX)
        if guess in samples
        or (guess.basis == Basis.FILE and (*guess.folders, guess.sample) in stems)
        else guess
        for guess in guesses
    ]


def _with_suffixes(guesses: list[Guess]) -> list[Guess]:
    def are_replicates(stem: str, files: list[Guess]) -> bool:
        # Windows renames a selection of files to "cancer (1)", "cancer (2)" and so on.
        has_own_number = any(character.isdigit() for character in stem)
        return len(files) <= (MAX_REPLICATES if has_own_number else USUAL_REPLICATES)

    stems = _stems(guesses, _SUFFIX)
    return _merged(
        guesses, {s: files for s, files in stems.items() if are_replicates(s[-1], files)}
    )


def _with_bare_numbers(guesses: list[Guess]) -> list[Guess]:
    stems = _stems(guesses, _BARE_NUMBER)
    endings = {"".join(sorted(guess.sample[-1] for guess in files)) for files in stems.values()}
    regular = len(stems) > USUAL_REPLICATES and endings in ({"12"}, {"123"}, {"1234"})
    return _merged(guesses, stems) if regular else guesses


def _with_sample_folders(guesses: list[Guess]) -> list[Guess]:
    """Bruker's software puts a sample's spots in one folder; so do people, with a group's."""
    spots = [g for g in guesses if g.basis == Basis.SPOT_FOLDER and g.folders]
    in_folder = [g for g in spots if not set_of(g.folders[-1:])]
    judged = [g for g in in_folder if set_of(g.folders) in (None, "train")] or in_folder
    held: dict[tuple[str, ...], list[str]] = defaultdict(list)
    for guess in judged:
        held[guess.folders].append(guess.sample)
    below_groups = any(len(folders) > 1 for folders in below_shared(held).values())
    few_spots_shot_once = all(
        len(set(own)) == len(own) <= USUAL_REPLICATES and f[-1].lower() not in USUAL_REFERENCES
        for f, own in held.items()
    )
    merged = set(in_folder) if below_groups or few_spots_shot_once else set()

    def named(guess: Guess) -> Guess:
        if guess in merged:
            *above, sample = guess.folders
            return replace(guess, folders=tuple(above), sample=sample, basis=Basis.SAMPLE_FOLDER)
        if guess.basis == Basis.SPOT_FOLDER and guess.folders:
            # Every plate has a spot A1.
            return replace(guess, sample=f"{guess.folders[-1]}_{guess.sample.removeprefix('0_')}")
        return guess

    return [named(guess) for guess in guesses]


def _with_distinct_names(guesses: list[Guess]) -> list[Guess]:
    """Keep apart the samples that only happen to share a name, by naming them more fully."""

    def identity(guess: Guess) -> tuple[str, ...]:
        alone = guess.basis in ALONE
        return (guess.file,) if alone else (*guess.folders, guess.sample, guess.basis)

    for fuller_name in (lambda g: "/".join((*g.folders, g.sample)), lambda g: g.file):
        owners = defaultdict(set)
        for guess in guesses:
            owners[guess.sample].add(identity(guess))
        guesses = [
            replace(guess, sample=fuller_name(guess)) if len(owners[guess.sample]) > 1 else guess
            for guess in guesses
        ]
    return guesses
