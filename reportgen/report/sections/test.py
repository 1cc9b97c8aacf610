"""How the locked model called samples that it had never seen."""

from collections import Counter
from typing import Any

from reportgen.blinding.scoring import Scoring, Tally
from reportgen.findings import count
from reportgen.report import formats
from reportgen.report.client_view import ClientResults
from reportgen.report.tables import Column, Table
from reportgen.study.study import UNDEFINED


def build(results: ClientResults) -> dict[str, Any] | None:
    test = results.test
    if test is None:
        return None
    return {
        "test": test,
        "awaited_calls": _awaited_calls(test),
        "only_software_changed": any(sample.only_software_changed for sample in test.samples),
        "score": _score(test) if test.tally.n and not test.outcome else None,
        "scored": results.accuracy and results.accuracy.test,
    }


def _awaited_calls(test: Scoring) -> list[str]:
    calls = Counter(sample.call.assigned for sample in test.awaiting)
    return [
        f"{n:,} got no call" if group == UNDEFINED else f"{count(n, 'was', 'were')} called {group}"
        for group, n in calls.most_common()
    ]


def tally_columns(tallies: list[Tally]) -> list[Column]:
    return [
        Column("Scored", "samples whose truth is known", [t.n for t in tallies], formats.whole),
        Column("Correct", "", [t.correct for t in tallies], formats.whole),
        Column("Errors", "", [t.errors for t in tallies], formats.whole),
        Column("No call", "", [t.undefined for t in tallies], formats.whole),
    ]


def _score(test: Scoring) -> Table:
    tallies = [*test.by_group.values(), test.tally]
    scored, *outcomes = tally_columns(tallies)
    columns = [
        Column("True group", "", [*test.by_group, "All"]),
        scored,
    ]
    for counts in outcomes if test.tally.undefined else outcomes[:-1]:
        pairs, meaning, over = (
            list(zip(tallies, counts.values, strict=True)),
            counts.meaning,
            counts.header,
        )
        columns += [
            Column("n", meaning, counts.values, formats.whole, over),
            Column("Share", meaning, [n / t.n for t, n in pairs], formats.percent, over),
            Column("Interval", meaning, [t.interval(n) for t, n in pairs], formats.interval, over),
        ]
    note = "Each share is of the scored samples in its row, with an exact 95 % interval."
    return Table("test-score", "Result of the test", columns, note, total_row=True)
