"""Give a path to the reader of its format, which is told by content and not by ending."""

import os
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from reportgen.cells.content import Hashes, is_workbook, read_content, read_head
from reportgen.errors import InputError
from reportgen.findings import count, listing
from reportgen.readers.bruker import find_fid, read_bruker
from reportgen.readers.limits import MAX_FILE_BYTES, MAX_FILE_POINTS, MAX_SINGLE_BYTES, MAX_SPOTS
from reportgen.readers.names import readable, split_spot
from reportgen.readers.points import Spot
from reportgen.readers.sniff import is_wide, is_xml, refuse_vendor_format
from reportgen.readers.spacing import with_dropped_zeros
from reportgen.readers.tabular.answers import NO_ANSWERS, Across, Answers, GivenAnswers
from reportgen.readers.tabular.choose import text_spots
from reportgen.readers.tabular.table import WholeFileError
from reportgen.spectra.spectrum import Spectrum

Outcome = Spectrum | InputError


@dataclass(frozen=True)
class FileReading:
    spectra: list[Outcome]
    """A spectrum that cannot be read gives its problem instead."""
    sha256: Hashes = field(default_factory=dict)
    """Of each file on disk behind the spectra, from the very bytes that were parsed."""
    how_read: str = ""
    """For a table, the sentences that say which way it was read."""
    columns: Mapping[str, Mapping[str, str]] = field(default_factory=dict)
    """What else the file says of each spectrum, by its id."""


def read_spectra(
    path: str | os.PathLike[str],
    *,
    across: Across | None = None,
    values: Sequence[str] = (),
    mz: str | None = None,
) -> list[Spectrum]:
    """Return every spectrum of a file, or the one that `file#id` names: the points as stored.

    The keywords are those of `[table]` in study.toml.
    """
    table = GivenAnswers(across, [values] if isinstance(values, str) else values, mz)
    file, spot = split_spot(Path(), os.fspath(path))
    found = _read(file, None if spot is None else [spot], readable(os.fspath(path)), table).spectra
    if problems := [p for item in found if isinstance(item, InputError) for p in item.problems]:
        raise InputError(*problems)
    return [item for item in found if isinstance(item, Spectrum)]


def read_file(
    path: Path, spots: Sequence[str | None], name: str, table: Answers = NO_ANSWERS
) -> FileReading:
    """Read a file once, and return each spot ready for analysis, dropped zeros restored.

    None asks for the file's only spectrum. Messages call the file `name`.
    """

    def restored(found: Outcome, spot: str | None) -> Outcome:
        try:
            return with_dropped_zeros(found) if isinstance(found, Spectrum) else found
        except InputError as error:
            return InputError(f"{name}{'' if spot is None else '#' + spot}: {error}")

    reading = _read(path, spots, name, table)
    return replace(reading, spectra=list(map(restored, reading.spectra, spots)))


def spots_in(
    path: Path, table: Answers, hashes: Hashes | None = None, remarks: list[str] | None = None
) -> Iterator[Spot]:
    """Yield the spectra of a file, not yet decoded; note its hashes and how it was read."""
    remarks = [] if remarks is None else remarks
    spectra = 0
    for spot in _spots(path, table, hashes):
        remark = spot if isinstance(spot, str) else spot.how_read
        if remark and remark not in remarks[-1:]:
            remarks.append(remark)
        if isinstance(spot, Spot):
            # A table has been held against its own limit.
            if not spot.how_read and (spectra := spectra + 1) > MAX_SPOTS:
                raise _too_many()
            yield spot


def _spots(path: Path, table: Answers, hashes: Hashes | None) -> Iterator[Spot | str]:
    refuse_vendor_format(path)
    if fid := find_fid(path):
        return iter([Spot("", lambda: read_bruker(fid, hashes), kind="profile")])
    if path.is_dir():
        raise InputError(
            "is a folder, and not that of one Bruker spectrum. Name each spectrum in it; "
            "`reportgen init` lists them."
        )
    head = read_head(path)
    if is_xml(head):
        from reportgen.readers.xml_files import xml_spots

        return xml_spots(read_content(path, MAX_FILE_BYTES, hashes))
    if is_workbook(head):
        from reportgen.readers.tabular.workbook import workbook_spots

        return workbook_spots(read_content(path, MAX_FILE_BYTES, hashes), table)
    limit = MAX_FILE_BYTES if is_wide(head) else MAX_SINGLE_BYTES
    return text_spots(read_content(path, limit, hashes), table)


def _too_many() -> InputError:
    return InputError(
        f"holds more than the limit of {MAX_SPOTS:,} spectra or {MAX_FILE_POINTS:,} "
        "points for one file. Export fewer spectra to each file."
    )


def _read(
    path: Path, wanted: Sequence[str | None] | None, name: str, table: Answers
) -> FileReading:
    """Read the wanted spots, or all of them for None."""
    hashes: Hashes = {}
    remarks: list[str] = []
    columns: dict[str, Mapping[str, str]] = {}
    try:
        ids, places, decoded = _decode(spots_in(path, table, hashes, remarks), wanted, columns)
    except (OSError, InputError) as error:
        problem = f"cannot be read ({error.strerror})." if isinstance(error, OSError) else error
        return FileReading([InputError(f"{name}: {problem}")] * len(wanted or [None]))

    def at(place: int) -> Outcome:
        where = f"{name}#{ids[place]}" if len(ids) > 1 and "#" not in name else name
        found = decoded[place]
        return InputError(f"{where}: {found}") if isinstance(found, InputError) else found

    def named(spot: str | None) -> Outcome:
        matches = range(len(ids)) if spot is None else places.get(spot, [])
        if len(matches) == 1:
            return at(matches[0])
        if ids == [""] and isinstance(problem := at(0), InputError):
            return problem
        if spot is None:
            return InputError(
                f"{name}: holds {len(ids):,} spectra ({listing(ids)}). Give each its own row, "
                f"as in {name}#{ids[0]}, and give scans of one spot the same sample; "
                "`reportgen init` lists them."
            )
        found = count(len(matches), "spectrum", "spectra")
        advice = (
            f"Its ids are {listing(ids, 8)}." if any(ids[:9]) else "Leave out the # and the id."
        )
        return InputError(f"{name}: holds {found} with the id {spot!r}. {advice}")

    spectra = list(map(at, range(len(ids))) if wanted is None else map(named, wanted))
    return FileReading(spectra, hashes, " ".join(remarks), columns)


def _decode(
    spots: Iterator[Spot],
    wanted: Sequence[str | None] | None,
    columns: dict[str, Mapping[str, str]],
) -> tuple[list[str], dict[str, list[int]], dict[int, Outcome]]:
    """Return the ids in order, the places in that order of each name, and the wanted spectra."""
    ids: list[str] = []
    places: dict[str, list[int]] = defaultdict(list)
    decoded: dict[int, Outcome] = {}
    chosen, points, times = set(wanted or ()), 0, []
    for place, spot in enumerate(spots):
        names = {spot.id, spot.position or spot.id}
        if wanted is None or names & chosen or (place == 0 and (None in chosen or not spot.id)):
            try:
                decoded[place] = spectrum = spot.decode()
                points += len(spectrum.mz)
            except WholeFileError:
                raise
            except InputError as error:
                decoded[place] = InputError(*error.problems)
        ids.append(spot.id)
        columns[spot.id] = spot.columns
        times.append(spot.acquired)
        for name in names:
            places[name].append(place)
        if points > MAX_FILE_POINTS:
            raise _too_many()
    if not ids:
        raise InputError("holds no spectrum. Export it anew.")
    # One time for all the spectra of a file is no record of when each was measured.
    if len(times) == 1 or len(set(times)) > 1:
        for place, found in decoded.items():
            if isinstance(found, Spectrum) and times[place]:
                decoded[place] = replace(found, acquired=times[place])
    return ids, places, decoded
