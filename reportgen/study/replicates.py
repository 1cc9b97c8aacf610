"""Replicates that share no sample name: known by a mark, by a column, or as scans of a spot."""

import re
from collections import defaultdict
from collections.abc import Container
from dataclasses import replace
from typing import NamedTuple

from reportgen.cells.words import is_missing
from reportgen.findings import count, listing
from reportgen.readers import describe_files
from reportgen.study.checks import rows_by
from reportgen.study.covariates import meaning
from reportgen.study.records import Records
from reportgen.study.remarks import Remarks
from reportgen.study.settings import TableSettings
from reportgen.study.study import Row

_MARKED = re.compile(
    r"(.+?)(?:(?P<plain>[ _-]*\(\d\d?\)"
    r"|(?:[ _.-]+(?:rep|replicate|r|dup|tech|spot|shot|well)[ _.-]?\d\d?)+(?:[ _.-]\d{3,})?"
    r"|(?<=\d)(?:_t|rep|replicate|dup|spot)[ _.-]?\d\d?)"
    r"|(?<=\d)[ _.-]+t?\d|(?<=\d)[ _.-]?[a-d])(?:\.[a-z]{2,5}){0,2}",
    re.IGNORECASE,
)


class ReplicateMark(NamedTuple):
    stem: str
    """The name without the mark."""
    is_plain: bool
    """As in `P7_rep2` and `P7 (2)`. A bare `P7_2` or `P7b` may as well be another sample."""


def replicate_mark(name: str) -> ReplicateMark | None:
    match = _MARKED.fullmatch(name)
    return ReplicateMark(match[1], bool(match["plain"])) if match else None


def with_scans_joined(
    rows: list[Row], called: Container[str], table: TableSettings, remarks: Remarks
) -> list[Row]:
    """Name such scans by the first of them. Those that were called one by one stay apart."""
    unnamed = [r for r in rows if r.spot and r.sample == r.file]
    spots = {
        (contents.path, entry.id): entry.spot
        for contents in describe_files(dict.fromkeys(row.path for row in unnamed), table)
        for entry in contents.entries
    }
    scans = defaultdict(list)
    for row in unnamed:
        if spot := spots.get((row.path, row.spot)):
            scans[row.path, spot].append(row)
    joined = {}
    for own in scans.values():
        roles = {(r.truth, r.visit, r.subject if r.subject != r.file else None) for r in own}
        sample, *others = sorted(row.file for row in own)
        if others and len(roles) == 1 and not any(file in called for file in others):
            for row in own:
                subject = sample if row.subject == row.file else row.subject
                kept = "test" if sample in called else row.set
                joined[row.number] = replace(row, sample=sample, subject=subject, set=kept)
    if joined:
        samples = count(len({row.sample for row in joined.values()}), "sample")
        remarks.note(
            "scans_joined",
            f"{count(len(joined), 'row')} of the sheet name no sample and are scans of the same "
            f"spots, so they were taken for replicates of {samples}.",
        )
    return [joined.get(row.number, row) for row in rows]


def with_numbered_replicates_joined(
    rows: list[Row], records: Records, sheet: str, remarks: Remarks
) -> list[Row]:
    """Heed a column `replicate` where each row seems to be a subject of its own.

    The rows become one subject's and keep their sample names, by which blind calls know them.
    """
    numbers = {n: meaning(record["replicate"]) for n, record in records.standard.items()}
    numbered = [
        row
        for row in rows
        if row.set in ("train", "test") and not row.exclude and not is_missing(numbers[row.number])
    ]

    def repeats(own: list[Row]) -> bool:
        return len({numbers[row.number] for row in own}) < len(own)

    # Replicates 1 to 6 of a group, each there once, are its six subjects.
    alike = rows_by(
        lambda r: (r.group, r.visit, r.condition, r.batch, r.experimental_unit),
        (row for row in numbered if row.set == "train"),
    )
    by_subject = rows_by(lambda row: row.subject, numbered).values()
    if (
        not any(map(repeats, alike.values()))
        or len({numbers[row.number] for row in numbered}) == 1
        or any(len({numbers[row.number] for row in own}) > 1 for own in by_subject)
    ):
        return rows
    stems = rows_by(lambda row: (replicate_mark(row.subject) or [row.subject])[0], numbered)
    header = records.headers["replicate"]
    are_sets = not any(repeats(own) or len({r.truth for r in own}) > 1 for own in stems.values())
    if not are_sets or 2 * sum(len(own) > 1 for own in stems.values()) <= len(stems):
        remarks.problems.append(
            f"{sheet}: {header!r} numbers replicates, but no two of them share a sample or a "
            "subject, so each would count as independent. Give the replicates of a specimen one "
            'name in a column `sample`. If they are independent, set replicate = "" under '
            "[columns] in study.toml."
        )
        return rows
    remarks.note(
        "replicates_joined",
        f"By their names and the column {header!r}, {count(len(numbered), 'row')} were taken for "
        f"replicates of {count(len(stems), 'subject')}: {listing(sorted(stems), 3)}.",
    )
    subjects = {row.number: stem for stem, own in stems.items() for row in own}
    return [replace(row, subject=subjects.get(row.number, row.subject)) for row in rows]
