"""Spectra that lie in the study folder, and that the sheet does not list."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from pathlib import Path

from reportgen.findings import Finding, count, listing
from reportgen.readers import describe, find_spectra, source_files, spot_ids
from reportgen.readers.tabular.answers import NO_ANSWERS, Answers
from reportgen.study.checks import rows_by
from reportgen.study.locate import exists, relative_name
from reportgen.study.study import Row

FEWEST_SECOND_EXPORTS = 3
"""One or two namesakes may be chance; more are a habit of the exporting software."""


def second_exports(files: Iterable[Path], taken: Iterable[Path]) -> set[Path]:
    """Return the files that are named like one that is taken, but for their ending."""
    stems = {path.with_suffix("") for path in taken}
    twice = {path for path in files if path.with_suffix("") in stems}
    return twice if len(twice) >= FEWEST_SECOND_EXPORTS else set()


def unlisted_files(
    folder: Path, listed: Collection[Path], table: Answers = NO_ANSWERS
) -> list[Path]:
    """Return the files of spectra, of any kind, that are not among those listed."""
    known = {source_files(path)[0] for path in listed if exists(path)} | set(listed)
    if found := find_spectra(folder, known, table):
        real = {path.resolve() for path in known if exists(path)}
        return [path for path in found if path.resolve() not in real]
    return []


def unlisted_names(
    folder: Path, rows: Sequence[Row], files: Sequence[Path], table: Answers = NO_ANSWERS
) -> list[str]:
    """Name, as a sheet would, what could join the rows: among `files`, or inside a listed file."""
    by_path = rows_by(lambda row: row.path, rows)
    present = [path for path in by_path if exists(path)]
    if files and present:
        kind, twice = describe(present[0], table).kind, second_exports(files, present)
        files = [
            f
            for f in files
            if f not in twice and (not kind or describe(f, table).kind in (kind, None))
        ]
    names = [relative_name(path, folder) for path in files]
    for path in present:
        if None not in (spots := {row.spot for row in by_path[path]}):
            name = relative_name(path, folder)
            names += [f"{name}#{spot}" for spot in spot_ids(path, spots, table)]
    return sorted(names)


def unlisted_spectra(
    folder: Path,
    rows: Sequence[Row],
    files: Sequence[Path] | None = None,
    table: Answers = NO_ANSWERS,
) -> Iterator[Finding]:
    files = unlisted_files(folder, {row.path for row in rows}, table) if files is None else files
    if names := unlisted_names(folder, rows, files, table):
        yield Finding(
            "unlisted_files",
            f"The sheet does not list {count(len(names), 'spectrum', 'spectra')} in the study "
            f"folder, which the analysis therefore leaves out: {listing(names)}. "
            "`reportgen init --update` adds them.",
            tuple(names),
            analyst_only=True,
        )
