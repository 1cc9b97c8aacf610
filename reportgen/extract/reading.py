"""Reading every spectrum of a study once, and finding those that are there twice."""

import hashlib
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from reportgen.arrays import Floats
from reportgen.errors import InputError
from reportgen.extract.spool import Spool, Spooled
from reportgen.hashing import hash_file
from reportgen.measurement import Exclusion
from reportgen.readers import read_spots, source_files
from reportgen.spectrum import Spectrum
from reportgen.study.locate import relative_name
from reportgen.study.study import Row, Study
from reportgen.work import Work


@dataclass(frozen=True, eq=False)
class Reading:
    row: Row
    """With the file's own acquisition time, where the sheet gives none."""
    spooled: Spooled
    start_mz: float
    end_mz: float
    is_flat: bool
    mz_hash: str
    intensity_hash: str
    repairs: tuple[str, ...]


@dataclass(frozen=True, eq=False)
class Readings:
    all: Sequence[Reading]
    """Of every row that the analyst did not exclude, by sample and then by content."""
    duplicates: Mapping[str, Exclusion]
    file_hashes: Mapping[str, str]

    @property
    def distinct(self) -> list[Reading]:
        return [reading for reading in self.all if reading.row.file not in self.duplicates]


def hash_numbers(values: Floats) -> str:
    """Hash in single precision, which the way a number was written does not reach."""
    return hashlib.sha256((values + 0.0).astype("<f4").data).hexdigest()


def rows_by_file(rows: Iterable[Row]) -> list[list[Row]]:
    """Keep the spots of one file together, so that it is opened once."""
    by_path = defaultdict(list)
    for row in rows:
        by_path[row.path].append(row)
    return list(by_path.values())


def read_rows(rows: Sequence[Row]) -> list[Spectrum | InputError]:
    """Read rows that share a file."""
    name = rows[0].file.removesuffix(f"#{rows[0].spot}")
    return read_spots(rows[0].path, [row.spot for row in rows], name)


_Surveyed = tuple[Spectrum, str, str]


def _survey_file(rows: Sequence[Row]) -> tuple[list[_Surveyed | InputError], dict[Path, str]]:
    surveyed = [
        (s, hash_numbers(s.mz), hash_numbers(s.intensity)) if isinstance(s, Spectrum) else s
        for s in read_rows(rows)
    ]
    hashes = {}
    if not any(isinstance(found, InputError) for found in surveyed):
        hashes = {path: hash_file(path) for path in source_files(rows[0].path)}
    return surveyed, hashes


def _reading(row: Row, surveyed: _Surveyed, spool: Spool) -> Reading:
    spectrum, mz_hash, intensity_hash = surveyed
    return Reading(
        row=replace(row, acquired=row.acquired or spectrum.acquired),
        spooled=spool.put(spectrum),
        start_mz=float(spectrum.mz[0]),
        end_mz=float(spectrum.mz[-1]),
        is_flat=not np.ptp(spectrum.intensity),
        mz_hash=mz_hash,
        intensity_hash=intensity_hash,
        repairs=spectrum.repairs,
    )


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
        if reading.is_flat or (twin := first.setdefault(reading.intensity_hash, row)) is row:
            continue
        duplicates[row.file] = Exclusion("duplicate", f"the same intensities as {twin.file}")
        if role(row) != role(twin):
            problems.append(
                f"{twin.file} (row {twin.number}; {role(twin)}) and {row.file} (row {row.number}; "
                f"{role(row)}) hold the same intensities. Export them again, or exclude one."
            )
    return duplicates


def read_study(study: Study, spool: Spool, work: Work, problems: list[str]) -> Readings:
    """Return the spectra that can be read, and append the problems of the others."""
    files = rows_by_file(row for row in study.rows if not row.exclude)
    readings, file_hashes = [], {}
    surveys = work.map(_survey_file, ((rows,) for rows in files), "Reading spectra", len(files))
    for rows, (surveyed, hashes) in zip(files, surveys, strict=True):
        for row, found in zip(rows, surveyed, strict=True):
            if isinstance(found, InputError):
                problems += found.problems
            else:
                readings.append(_reading(row, found, spool))
        for path, sha256 in hashes.items():
            file_hashes[relative_name(path, study.folder)] = sha256
    duplicates = _duplicates(readings, study, problems)
    readings.sort(key=lambda reading: (reading.row.sample, reading.intensity_hash))
    return Readings(readings, duplicates, file_hashes)
