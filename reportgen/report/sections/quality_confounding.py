"""The second half of the quality section: could a difference be technical?"""

from collections import Counter
from collections.abc import Sequence
from typing import Any

import pandas as pd

from reportgen.findings import listing
from reportgen.quality.confounding import Confounding
from reportgen.quality.separation import SIGN_P
from reportgen.report import formats
from reportgen.report.colours import group_styles
from reportgen.report.figures.common import height_for, strips
from reportgen.report.figures.description import Axis, Figure
from reportgen.report.tables import Column, Table
from reportgen.results import Results

_MOST_GROUP_COLUMNS = 4


def build(results: Results) -> dict[str, Any]:
    audit = results.confounding
    parts = (audit.low_mass, audit.totals, audit.time, audit.batch) if audit else ()
    made = [part for part in parts if part]
    return {
        "checks_made": len(made),
        "signs": sum(part.p <= SIGN_P for part in made),
        "checks": audit and _checks(audit),
        "batches": _batches(audit.batches) if audit and audit.batches is not None else None,
        "run_order": run_order(results),
        "other_columns": _other_columns(results) if results.quality.columns else None,
    }


def _reading(p: float | None, proof: bool) -> str:
    if p is None:
        return "could not be checked"
    return "technical difference" if proof else "a caution" if p <= SIGN_P else "no sign"


def _checks(audit: Confounding) -> Table:
    parts = (audit.low_mass, audit.totals, audit.time, audit.batch)
    ps = [part.p if part else None for part in parts]
    proofs = (audit.low_mass_differs, False, audit.apart_in_time, audit.apart_in_batch)
    names = ("Raw signal below m/z 10", "Raw total, background and noise", "Time measured", "Batch")
    columns = [
        Column("Check", "something that should not tell the groups apart", names),
        Column(
            "Accuracy",
            "of a classifier given only that (balanced, cross-validated)",
            [part and part.balanced_accuracy for part in parts[:2]] + [None, None],
            formats.percent,
        ),
        Column(
            "Association",
            "with the groups, from 0 (none) to 1 (complete)",
            [None, None] + [part and part.strength for part in parts[2:]],
            formats.score,
        ),
        Column("p", "the chance of so much if there were no link", ps, formats.p_value),
        Column(
            "Reading",
            "a check needs enough samples, and something that was recorded and varies",
            map(_reading, ps, proofs),
        ),
    ]
    return Table("confounding", "Can the groups be told apart without their peaks?", columns)


def _batches(counts: pd.DataFrame) -> Table:
    columns = [Column("Batch", "as the sheet gives it", counts.index)]
    meaning = "how many of each group it holds; a fair design mixes the groups in every batch"
    if counts.shape[1] <= _MOST_GROUP_COLUMNS:
        columns += [Column(g, meaning, counts[g], formats.whole, "Samples") for g in counts]
    else:
        held = [
            listing([f"{group} ({n})" for group, n in row.items() if n], 24)
            for _, row in counts.iterrows()
        ]
        columns.append(Column("Samples", meaning, held))
    return Table("batches", "Training samples by batch and group", columns, print_rows=20)


def run_order(results: Results, figure_id: str = "run-order") -> Figure | None:
    order = results.confounding.run_order if results.confounding else None
    if order is None or order["acquired"].nunique() < 2:
        return None
    times = [f"{time:%Y-%m-%d %H:%M}" for time in order["acquired"]]
    names = [f"{sample}, {time}" for sample, time in zip(order["sample"], times, strict=True)]
    # Samples with one time share a place: their order among themselves is not known.
    places = order["acquired"].rank()
    axis = Axis.around("Order of measurement", places, margin=0.02)
    return Figure(
        figure_id,
        "When each group was measured",
        f"Each point is a training sample, from {times[0]} to {times[-1]}. In a fair design "
        "every group is spread over the whole width.",
        [strips(places, list(order["group"]), group_styles(results.groups), names, axis)],
        height=height_for(len(results.groups)) + 10,
    )


def _alike_groups(groups: Sequence[str], texts: Sequence[str]) -> list[tuple[str, str]]:
    """Give one row to what most groups have in common."""
    usual, times = Counter(texts).most_common(1)[0]
    rows = list(zip(groups, texts, strict=True))
    if times <= len(groups) / 2:
        return rows
    unusual = [row for row in rows if row[1] != usual]
    return [*unusual, ("each of the others" if unusual else "each", usual)]


def _other_columns(results: Results) -> Table:
    summaries, groups = results.quality.columns, results.groups or ("all samples",)
    meaning = "the median and range of numbers, or how often each value occurs"
    ps = [summary.association and summary.association.p for summary in summaries]
    names = [summary.name for summary in summaries]
    if len(groups) <= _MOST_GROUP_COLUMNS:
        values = [
            Column(group, meaning, [summary.by_group[i] for summary in summaries], over="Values")
            for i, group in enumerate(groups)
        ]
    else:
        rows = [
            (name, p, group, text)
            for name, p, summary in zip(names, ps, summaries, strict=True)
            for group, text in _alike_groups(groups, summary.by_group)
        ]
        names, ps = [row[0] for row in rows], [row[1] for row in rows]
        values = [
            Column("Group", "of the training samples", [row[2] for row in rows]),
            Column("Values", meaning, [row[3] for row in rows]),
        ]
    columns = [Column("Column", "of the sample sheet", names), *values]
    if len(groups) > 1:
        meaning = "a small p means that the groups differ in this too"
        columns.append(Column("p", meaning, ps, formats.p_value))
    return Table("other-columns", "The sheet’s other columns, by group", columns)
