"""What must hold between the rows of a sheet, and between the sheet and the folder."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from operator import attrgetter
from pathlib import Path
from typing import TypeVar

from reportgen.cells.words import folded
from reportgen.errors import suggest
from reportgen.findings import Finding, listing
from reportgen.readers import source_files
from reportgen.study.locate import exists
from reportgen.study.remarks import rows_named
from reportgen.study.settings import OutcomeSettings
from reportgen.study.study import Observed, Row

Fault = tuple[Sequence[Row], str]
K = TypeVar("K")
MAX_SUGGESTIONS = 20
"""Each one compares a name with all others, so a sheet that is wrong throughout gets only some."""


def sound_rows(
    rows: list[Row], faults: Iterable[Fault], sheet: str, problems: list[str]
) -> list[Row]:
    """Append each fault as a problem, and return the rows that have none."""
    faulty: set[int] = set()
    for culprits, message in faults:
        faulty.update(row.number for row in culprits)
        problems.append(f"{sheet}, {_numbers(culprits)}: {message}")
    return [row for row in rows if row.number not in faulty]


def rows_by(key: Callable[[Row], K], rows: Iterable[Row]) -> dict[K, list[Row]]:
    grouped = defaultdict(list)
    for row in rows:
        grouped[key(row)].append(row)
    return dict(grouped)


def _numbers(rows: Sequence[Row]) -> str:
    return rows_named(row.number for row in rows)


def spoken(value: object, levels: Sequence[str] = ()) -> str:
    """Write a cell's value or an outcome, for a message."""
    if not isinstance(value, Observed):
        return repr(value) if value else "none"
    if levels:
        return repr(levels[int(value.value)])
    ending = {None: "", True: " with the event", False: " without the event"}[value.event]
    return f"{value.value:.12g}{ending}"


def file_faults(rows: list[Row]) -> Iterator[Fault]:
    paths = {row.path for row in rows}
    real = {path: source_files(path)[0].resolve() for path in paths if exists(path)}
    listed = set(real)
    missing = [row for row in rows if row.path not in real and not row.exclude]
    for i, row in enumerate(missing):
        hint = _nearest_file(row.path, listed) if i < MAX_SUGGESTIONS else ""
        advice = hint or " Mend the path, which starts at the sheet's folder, or fill in `exclude`."
        yield [row], f"there is no file {_quoted(row.file)}.{advice}"

    def spectrum(row: Row) -> tuple[Path | str, str | None]:
        return real.get(row.path, row.file), row.spot

    for same in rows_by(spectrum, rows).values():
        if len(same) > 1:
            yield same, f"{_quoted(same[0].file)} is listed {len(same)} times. Keep one row."


def _quoted(file: str) -> str:
    return repr(file) if " " in file else file


def _nearest_file(path: Path, listed: set[Path]) -> str:
    try:
        return suggest(path.name, (p.name for p in path.parent.iterdir() if p not in listed))
    except OSError:
        return ""


def design_faults(rows: list[Row], outcome: OutcomeSettings) -> Iterator[Fault]:
    used = [row for row in rows if not row.exclude]
    for sample, replicates in rows_by(lambda row: row.sample, used).items():
        yield from _sample_faults(sample, replicates, outcome.levels)
    for subject, own in rows_by(lambda row: row.subject, used).items():
        sets = rows_by(lambda row: row.set, own)
        if "train" in sets and "test" in sets and len({row.sample for row in own}) > 1:
            yield (
                sets["train"] + sets["test"],
                f"the subject {subject!r} is in both the training and the test set, which would "
                "flatter the test. Put all of its samples in one set.",
            )
    training = [row for row in used if row.set == "train"]
    if any(row.truth for row in training) and (bare := [r for r in training if not r.truth]):
        what = "outcome" if outcome.headers else "group"
        yield bare, f"the set is train, but there is no {what}. Give one, or make the set test."
    if any(row.condition for row in used) and (bare := [r for r in used if not r.condition]):
        yield bare, "there is no condition, though other rows have one. Fill it in."


def _sample_faults(sample: str, replicates: list[Row], levels: Sequence[str]) -> Iterator[Fault]:
    for column in ("visit", "group", "observed", "set", "subject") if len(replicates) > 1 else ():
        values = rows_by(attrgetter(column), replicates)
        if column in ("group", "observed") and len({row.set for row in replicates}) == 1:
            values.pop(None, None)
        if len(values) > 1:
            what = "outcome" if column == "observed" else column
            found = [f"{spoken(v, levels)} in {_numbers(rows)}" for v, rows in values.items()]
            advice = f"Give its replicates one {what}, or different samples different names."
            if column == "visit":
                advice += " If these names are the subjects', head their column `subject`."
            yield (
                replicates,
                f"the sample {sample!r} has more than one {what}: {listing(found)}. {advice}",
            )
            return


def lookalike_names(rows: list[Row]) -> Iterator[Finding]:
    """Names are taken as typed, so `p1` and `P1` are two subjects; that is seldom meant."""
    names = sorted({name for row in rows for name in (row.sample, row.subject)})
    spellings = defaultdict(list)
    for name in names:
        spellings[folded(name)].append(repr(name))
    if alike := [" / ".join(same) for same in spellings.values() if len(same) > 1]:
        yield Finding(
            "lookalike_names",
            f"Names that differ only in case or spacing were kept apart: {listing(alike)}. If "
            "they mean one sample or subject, spell them alike.",
            serious=True,
            analyst_only=True,
        )
