"""Give a path to the reader of its format, which is told by content and not by ending."""

import os
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from reportgen.errors import InputError
from reportgen.findings import count, listing
from reportgen.hashing import hash_file
from reportgen.readers.bruker import find_fid, parameter_files, read_bruker
from reportgen.readers.content import read_content, read_head
from reportgen.readers.inventory import Contents, Entry
from reportgen.readers.limits import MAX_FILE_POINTS, MAX_SINGLE_BYTES, MAX_SPOTS
from reportgen.readers.profile import Spot
from reportgen.readers.sniff import is_xml, refuse_vendor_format
from reportgen.readers.spacing import with_dropped_zeros
from reportgen.readers.text import read_text
from reportgen.spectrum import Spectrum

Outcome = Spectrum | InputError


def read_spectra(path: str | os.PathLike[str]) -> list[Spectrum]:
    """Return every spectrum of a file, or the one that `file#id` names: the points as stored."""
    file, spot = split_spot(Path(), os.fspath(path))
    found = _read(file, None if spot is None else [spot], os.fspath(path))
    if problems := [p for item in found if isinstance(item, InputError) for p in item.problems]:
        raise InputError(*problems)
    return [item for item in found if isinstance(item, Spectrum)]


def read_spots(path: Path, spots: Sequence[str | None], name: str) -> list[Outcome]:
    """Read a file once, and return each spot ready for analysis, dropped zeros restored.

    A spot that cannot be read gives its problem instead. None asks for the file's only spectrum.
    Messages call the file `name`.
    """
    return [_restored(found, name) for found in _read(path, spots, name)]


@dataclass(frozen=True)
class FileReading:
    spectra: list[Outcome]
    sha256: dict[Path, str]
    """Of each file on disk behind the spectra, from the very bytes that were parsed."""
    how_read: str = ""
    """For a table, the sentences that say which way it was read."""


def read_file(path: Path, spots: Sequence[str | None], name: str) -> FileReading:
    spectra = read_spots(path, spots, name)
    whole = not any(isinstance(found, InputError) for found in spectra)
    return FileReading(spectra, {p: hash_file(p) for p in source_files(path) if whole})


def describe(path: Path) -> Contents:
    return Contents(path, "profile", tuple(map(Entry, spot_ids(path) or (None,))))


def _restored(found: Outcome, name: str) -> Outcome:
    try:
        return with_dropped_zeros(found) if isinstance(found, Spectrum) else found
    except InputError as error:
        return InputError(f"{name}: {error}")


def spot_ids(path: Path, listed: Collection[str | None] = ()) -> list[str]:
    """Return the ids in a file of several spectra, but for those `listed`; else none."""
    try:
        spots = [(spot.id, spot.position) for spot in _spots(path)]
    except (InputError, OSError):
        return []
    return [names[0] for names in spots if len(spots) > 1 and set(listed).isdisjoint(names)]


def split_spot(folder: Path, name: str) -> tuple[Path, str | None]:
    """Split `file#id`. A file or folder may have a # in its own name."""
    if "#" in name and not os.path.exists(folder / name):  # noqa: PTH110 (never raises)
        for i, character in enumerate(name[:1000]):
            if character == "#" and os.path.isfile(folder / name[:i]):  # noqa: PTH113
                return folder / name[:i], name[i + 1 :]
    return folder / name, None


def source_files(path: Path) -> list[Path]:
    """Return the files on disk that make up a spectrum file, the one with the signal first."""
    fid = find_fid(path)
    return [fid, *parameter_files(fid)] if fid else [path]


def _spots(path: Path) -> Iterator[Spot]:
    refuse_vendor_format(path)
    if fid := find_fid(path):
        yield Spot("", lambda: read_bruker(fid))
    elif path.is_dir():
        raise InputError(
            "is a folder, and not that of one Bruker spectrum. Name each spectrum in it; "
            "`reportgen init` lists them."
        )
    elif is_xml(read_head(path)):
        from reportgen.readers.xml_files import xml_spots

        yield from xml_spots(path)
    else:
        yield Spot("", lambda: read_text(read_content(path, MAX_SINGLE_BYTES)))


def _read(path: Path, wanted: Sequence[str | None] | None, name: str) -> list[Outcome]:
    """Read the wanted spots, or all of them for None."""
    try:
        ids, places, decoded = _decode(path, wanted)
    except OSError as error:
        return [InputError(f"{name}: cannot be read ({error.strerror}).")] * len(wanted or [None])
    except InputError as error:
        return [InputError(f"{name}: {error}")] * len(wanted or [None])

    def at(place: int) -> Outcome:
        where = f"{name}#{ids[place]}" if len(ids) > 1 and "#" not in name else name
        found = decoded[place]
        return InputError(f"{where}: {found}") if isinstance(found, InputError) else found

    def named(spot: str | None) -> Outcome:
        matches = range(len(ids)) if spot is None else places.get(spot, [])
        if len(matches) == 1:
            return at(matches[0])
        if spot is None:
            return InputError(
                f"{name}: holds {len(ids):,} spectra ({listing(ids)}). Give each its own row, "
                f"as in {name}#{ids[0]}; `reportgen init` lists them."
            )
        found = count(len(matches), "spectrum", "spectra")
        advice = f"Its ids are {listing(ids, 8)}." if any(ids) else "Leave out the # and the id."
        return InputError(f"{name}: holds {found} with the id {spot!r}. {advice}")

    return list(map(at, range(len(ids))) if wanted is None else map(named, wanted))


def _decode(
    path: Path, wanted: Sequence[str | None] | None
) -> tuple[list[str], dict[str, list[int]], dict[int, Outcome]]:
    """Return the ids in order, the places in that order of each name, and the wanted spectra."""
    ids: list[str] = []
    places: dict[str, list[int]] = defaultdict(list)
    decoded: dict[int, Outcome] = {}
    chosen, points = set(wanted or ()), 0
    for place, spot in enumerate(_spots(path)):
        names = {spot.id, spot.position or spot.id}
        if wanted is None or names & chosen or (None in chosen and place == 0):
            try:
                decoded[place] = spectrum = spot.decode()
                points += len(spectrum.mz)
            except InputError as error:
                decoded[place] = InputError(*error.problems)
        ids.append(spot.id)
        for name in names:
            places[name].append(place)
        if len(ids) > MAX_SPOTS or points > MAX_FILE_POINTS:
            raise InputError(
                f"holds more than the limit of {MAX_SPOTS:,} spectra or {MAX_FILE_POINTS:,} "
                "points for one file. Export fewer spectra to each file."
            )
    if not ids:
        raise InputError("holds no spectrum. Export it anew.")
    return ids, places, decoded
