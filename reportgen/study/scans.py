"""Scans of one spot are replicates, even where the sheet gives them no sample."""

from collections import defaultdict
from collections.abc import Container
from dataclasses import replace

from reportgen.findings import count
from reportgen.readers import describe_files
from reportgen.study.remarks import Remarks
from reportgen.study.study import Row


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
