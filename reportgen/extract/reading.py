"""Reading every spectrum of a study once, and finding those that are there twice."""

import hashlib
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Any, NamedTuple

import numpy as np

from reportgen.arrays import Floats
from reportgen.errors import InputError
from reportgen.extract.spool import Kept, Place, Spool
from reportgen.findings import Finding, count, listing
from reportgen.readers import NO_ANSWERS, Answers, FileReading, read_file
from reportgen.spectra.measurement import Exclusion
from reportgen.spectra.spectrum import KIND_NAMES, Kind, Mode, Polarity, Spectrum
from reportgen.storage.hashing import hash_json
from reportgen.study.locate import relative_name
from reportgen.study.seen_labels import contradicted_groups
from reportgen.study.study import Row, Study
from reportgen.work import Work

LEAST_NUMBERS_OF_A_COPY = 4


@dataclass(frozen=True, eq=False)
class Reading:
    row: Row
    """With the file's own acquisition time, where the sheet gives none."""
    spooled: Kept
    start_mz: float
    end_mz: float
    is_flat: bool
    mz_hash: str
    intensity_hash: str
    repairs: tuple[str, ...]
    kind: Kind = "profile"
    polarity: Polarity | None = None
    mode: Mode | None = None


@dataclass(frozen=True, eq=False)
class Readings:
    all: Sequence[Reading]
    """Of every row that the analyst did not exclude, by sample and then by content."""
    duplicates: Mapping[str, Exclusion]
    file_hashes: Mapping[str, str]
    findings: Sequence[Finding] = ()
    """Which way each table was read."""

    @property
    def distinct(self) -> list[Reading]:
        return [reading for reading in self.all if reading.row.file not in self.duplicates]


def hash_numbers(values: Floats) -> str:
    """Hash in single precision, which the way a number was written does not reach."""
    return hashlib.sha256((values + 0.0).astype("<f4").data).hexdigest()


def axis_hash(spectrum: Spectrum) -> str:
    return hash_numbers(spectrum.mz) if spectrum.has_mz else hash_json(spectrum.names)


def content_hash(spectrum: Spectrum) -> str:
    """Name a measurement by its intensities, which a new calibration leaves as they are."""
    if spectrum.kind == "peak_list":
        # Two short lists can share their intensities by chance.
        return hash_numbers(np.append(spectrum.intensity, spectrum.mz))
    if spectrum.kind == "peak_table":
        return hash_numbers(np.where(np.isnan(spectrum.intensity), 0, spectrum.intensity))
    return hash_numbers(spectrum.intensity)


def polarity_of(readings: Iterable[Reading]) -> Polarity | None:
    return next((reading.polarity for reading in readings if reading.polarity), None)


def rows_by_file(rows: Iterable[Row]) -> list[list[Row]]:
    """Keep the spots of one file together, so that it is opened once."""
    by_path = defaultdict(list)
    for row in rows:
        by_path[row.path].append(row)
    return list(by_path.values())


def read_their_file(rows: Sequence[Row], table: Answers = NO_ANSWERS) -> FileReading:
    return read_file(rows[0].path, [row.spot for row in rows], rows[0].file_name, table)


class _Parsed(NamedTuple):
    """A reading but for its row, as a worker sends it back."""

    written: Place | Spectrum
    acquired: datetime | None
    fields: Mapping[str, Any]

    def reading(self, row: Row, spool: Spool) -> Reading:
        if self.acquired and not row.acquired:
            row = replace(row, acquired=self.acquired)
        return Reading(row, spool.keep(self.written), **self.fields)


def _parsed(spectrum: Spectrum, mz_hash: str, spool: Spool) -> _Parsed:
    is_empty = not len(spectrum.mz)
    fields = {
        "start_mz": np.nan if is_empty else float(spectrum.mz[0]),
        "end_mz": np.nan if is_empty else float(spectrum.mz[-1]),
        "is_flat": is_empty or (spectrum.kind == "profile" and not np.ptp(spectrum.intensity)),
        "mz_hash": mz_hash,
        "intensity_hash": content_hash(spectrum),
        "repairs": spectrum.repairs,
        "kind": spectrum.kind,
        "polarity": spectrum.polarity,
        "mode": spectrum.mode,
    }
    return _Parsed(spool.write(spectrum), spectrum.acquired, fields)


def _parse(
    rows: Sequence[Row], table: Answers, spool: Spool
) -> tuple[FileReading, list[_Parsed | InputError]]:
    """Return what was learned about the file, and its spectra apart."""
    read, mz, mz_hash = read_their_file(rows, table), None, ""
    parsed: list[_Parsed | InputError] = []
    for found in read.spectra:
        # The rows of a table share their m/z.
        if isinstance(found, Spectrum) and found.mz is not mz:
            mz, mz_hash = found.mz, axis_hash(found)
        parsed.append(_parsed(found, mz_hash, spool) if isinstance(found, Spectrum) else found)
    return replace(read, spectra=[]), parsed


def _could_be_chance(reading: Reading) -> bool:
    """Two rows of a table that hold little but zeros and ones may well be equal."""
    if reading.kind == "profile":
        return reading.is_flat
    spectrum = reading.spooled.load()
    numbers = spectrum.intensity if reading.kind == "peak_table" else spectrum.mz
    return len(np.unique(numbers)) < LEAST_NUMBERS_OF_A_COPY


def _duplicates(
    readings: Sequence[Reading], study: Study, problems: list[str]
) -> dict[str, Exclusion]:
    def role(row: Row) -> str:
        group = row.group or study.test_labels.get(row.sample)
        parts = {"set": row.set, "group": group, "condition": row.condition}
        return ", ".join(f"{name} {value}" for name, value in parts.items() if value)

    first: dict[str, Row] = {}
    duplicates = {}
    for reading in sorted(readings, key=lambda reading: reading.row.file):
        row = reading.row
        twin = first.setdefault(reading.intensity_hash, row)
        if twin is row or _could_be_chance(reading):
            continue
        duplicates[row.file] = Exclusion("duplicate", f"the same intensities as {twin.name}")
        if role(row) != role(twin):
            problems.append(
                f"{twin.file} (row {twin.number}; {role(twin)}) and {row.file} (row {row.number}; "
                f"{role(row)}) hold the same intensities. Export them again, or exclude one."
            )
    return duplicates


def mixtures(readings: Sequence[Reading]) -> Iterator[str]:
    """Unlike measurements would pass for a difference between the samples."""
    sorts: dict[tuple[str, str], dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    for reading in readings:
        row = reading.row
        sorts[row.condition, "kinds of input"][KIND_NAMES[reading.kind]].append(row.file)
        if reading.polarity:
            sorts[row.condition, "polarities"][f"{reading.polarity} mode"].append(row.file)
        if reading.mode:
            sorts[row.condition, "modes of the instrument"][f"{reading.mode} mode"].append(row.file)
    for (condition, what), files in sorts.items():
        if len(files) > 1:
            parts = [
                f"{sort} ({count(len(own), 'row')}, such as {min(own)})"
                for sort, own in sorted(files.items())
            ]
            yield (
                f"{f'The condition {condition}' if condition else 'The study'} mixes {what}: "
                f"{listing(parts)}. They cannot be compared. Exclude all but one sort, or give "
                "each its own name in the sheet's condition column."
            )


def read_study(study: Study, spool: Spool, work: Work, problems: list[str]) -> Readings:
    """Return the spectra that can be read, and append the problems of the others."""
    files = rows_by_file(row for row in study.rows if not row.exclude)
    readings, file_hashes, findings = [], {}, []
    results = work.map(
        _parse, ((rows, study.settings.table, spool) for rows in files), "Reading spectra"
    )
    for rows, (read, parsed) in zip(files, results, strict=True):
        for row, found in zip(rows, parsed, strict=True):
            if isinstance(found, InputError):
                problems += found.problems
            else:
                readings.append(found.reading(row, spool))
        for path, sha256 in read.sha256.items():
            file_hashes[relative_name(path, study.folder)] = sha256
        if read.how_read:
            name = rows[0].file_name
            findings.append(
                Finding("table_read", f"{name}: {read.how_read}", (name,), analyst_only=True)
            )
            findings += contradicted_groups(rows, read.columns, study)
    problems += mixtures(readings)
    duplicates = _duplicates(readings, study, problems)
    readings.sort(key=lambda reading: (reading.row.sample, reading.intensity_hash))
    return Readings(readings, duplicates, file_hashes, findings)
