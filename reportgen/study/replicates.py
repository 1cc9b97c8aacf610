"""Replicates that the sheet does not declare: marks in their names, and scans of one spot."""

import re
from collections import defaultdict
from collections.abc import Container
from dataclasses import replace
from typing import NamedTuple

from reportgen.findings import count
from reportgen.readers import describe_files
from reportgen.study.remarks import Remarks
from reportgen.study.study import Row

_MARKED = re.compile(
    r"(.+?)(?:(?P<plain>[ _-]*\(\d\d?\)"
    r"|(?:[ _.-]+(?:rep|replicate|r|dup|tech|spot|shot|well)[ _.-]?\d\d?)+"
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


def with_scans_joined(rows: list[Row], called: Container[str], remarks: Remarks) -> list[Row]:
    """Name such scans by the first of them. Those that were called one by one stay apart."""
    unnamed = [r for r in rows if r.spot and r.sample == r.file]
    spots = {
        (contents.path, entry.id): entry.spot
        for contents in describe_files(dict.fromkeys(row.path for row in unnamed))
        for entry in contents.entries
    }
    scans = defaultdict(list)
    for row in unnamed:
        if spot := spots.get((row.path, row.spot)):
            scans[row.path, spot].append(row)
    joined = {}
    for own in scans.values():
        roles = {(r.group, r.subject if r.subject != r.file else None) for r in own}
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
