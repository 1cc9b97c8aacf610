"""The second half of the quality section: could a difference be technical?"""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from reportgen.findings import listing
from reportgen.quality.confounding import Confounding, Control
from reportgen.quality.separation import SIGN_P, Separation
from reportgen.report import formats
from reportgen.report.client_view import ClientResults
from reportgen.report.colours import INK, SEQUENTIAL, group_styles
from reportgen.report.evidence import words_of
from reportgen.report.figures.common import height_for, strips
from reportgen.report.figures.description import Axis, Cells, Figure, Note, Panel
from reportgen.report.sections.samples import MOST_GROUP_COLUMNS, shuffled_p
from reportgen.report.tables import Column, Table, filled

_MOST_BATCHES_DRAWN, _MOST_GROUPS_COUNTED = 8, 24


@dataclass(frozen=True)
class TechnicalCheck:
    """Whether the groups differ in something that is not biology."""

    what: str
    p: float | None
    """None where the check could not be made."""
    failed: bool
    accuracy: float | None = None
    association: float | None = None
    needs_spectra: bool = False

    @property
    def warns(self) -> bool:
        return self.p is not None and self.p <= SIGN_P

    @property
    def reading(self) -> str:
        if self.p is None:
            return "could not be checked"
        return "technical difference" if self.failed else "a caution" if self.warns else "no sign"


def _of_signal(what: str, made: Control | None, failed: bool) -> TechnicalCheck:
    p, accuracy = (made.p, made.balanced_accuracy) if made else (None, None)
    return TechnicalCheck(what, p, failed, accuracy, needs_spectra=True)


def _of_design(what: str, made: Separation | None, failed: bool) -> TechnicalCheck:
    p, strength = (made.p, made.strength) if made else (None, None)
    return TechnicalCheck(what, p, failed, association=strength)


def checks(audit: Confounding) -> list[TechnicalCheck]:
    return [
        _of_signal("raw signal below m/z\u00a010", audit.low_mass, audit.low_mass_differs),
        _of_signal("raw signal strength", audit.totals, failed=False),
        _of_design("order of measurement", audit.time, audit.apart_in_time),
        _of_design("batch", audit.batch, audit.apart_in_batch),
    ]


def build(results: ClientResults) -> dict[str, Any]:
    audit = results.confounding
    found = checks(audit) if audit else []
    if not results.features.has_mz:
        found = [check for check in found if not check.needs_spectra]
    checked = [check.what for check in found if check.p is not None]
    return {
        "checked": checked,
        "unchecked": [check.what for check in found if check.p is None],
        "signs": [check.what for check in found if check.warns],
        "checks": _checks_table(found, results) if checked else None,
        "batches": _batches(audit.batches) if audit and audit.batches is not None else None,
        "run_order": run_order(results),
    }


def _checks_table(found: list[TechnicalCheck], results: ClientResults) -> Table:
    topic = words_of(results).sides
    columns = [
        Column(
            "Check",
            f"something in which {topic} should be alike",
            [check.what.capitalize() for check in found],
        ),
        Column(
            "Accuracy",
            "the balanced accuracy of a classifier that saw only this",
            [check.accuracy for check in found],
            formats.percent,
        ),
        Column(
            "Association",
            "how closely it follows them, from 0 (not at all) to 1 (completely)",
            [check.association for check in found],
            formats.score,
        ),
        Column(
            "p",
            "how often chance alone would give so strong a link",
            [check.p for check in found],
            shuffled_p,
        ),
        Column(
            "Reading",
            "a check cannot be made when the samples are too few, or when the thing was not "
            "recorded or never varies",
            [check.reading for check in found],
        ),
    ]
    return Table("confounding", f"Can {topic} be told apart without the peaks?", filled(*columns))


def _batches(counts: pd.DataFrame) -> Table:
    columns = [Column("Batch", "a plate, chip or day of measurement", counts.index)]
    meaning = "how many of each group it holds. A fair design mixes the groups in every batch"
    if counts.shape[1] <= MOST_GROUP_COLUMNS:
        columns += [Column(g, meaning, counts[g], formats.whole, "Samples") for g in counts]
    else:
        held = [
            listing([f"{group} ({n})" for group, n in row.items() if n], 24)
            for _, row in counts.iterrows()
        ]
        columns.append(Column("Samples", meaning, held))
    return Table("batches", "Training samples by batch and group", columns, print_rows=20)


def batch_map(results: ClientResults) -> Figure | None:
    """Page 1's picture for groups that were measured in different batches."""
    audit = results.confounding
    counts = audit.batches if audit and audit.apart_in_batch else None
    if counts is None or len(counts) > _MOST_BATCHES_DRAWN:
        return None
    # By the batch that holds most of each group, so that the blocks show.
    counts = counts.iloc[:, counts.to_numpy().argmax(axis=0).argsort(kind="stable")]
    groups, batches = list(counts.columns), [f"batch {name}" for name in counts.index]
    names = {float(i): formats.shorten(group, 20) for i, group in enumerate(groups)}
    few = len(groups) <= MOST_GROUP_COLUMNS
    x = Axis(
        "" if few else f"The {len(groups)} groups", -0.5, len(groups) - 0.5, names if few else {}
    )
    shares = (counts / counts.sum().clip(lower=1)).to_numpy()
    notes = [
        Note(j, i, f"{counts.iat[i, j]:,}", "#ffffff" if shares[i, j] > 0.6 else INK)
        for i, j in np.argwhere(shares)
        if len(groups) <= _MOST_GROUPS_COUNTED
    ]
    return Figure(
        "summary",
        "In which batches each group was measured",
        "Each column is a group. The darker a cell, the more of that group’s samples lie in that "
        "batch. In a fair design, all columns look alike.",
        [
            Panel(
                x, Axis.rows(batches), [Cells(shares, (0, 1), SEQUENTIAL, batches, groups), *notes]
            )
        ],
        height=height_for(len(batches)),
    )


def run_order(results: ClientResults, figure_id: str = "run-order") -> Figure | None:
    order = results.confounding.run_order if results.confounding else None
    if order is None or order["order"].nunique() < 2:
        return None
    # Samples with one time share a place: their order among themselves is not known.
    places, span = order["order"].rank(), ""
    if order["acquired"].notna().all():
        first, *_, last = order["acquired"]
        span = f", from {first:%Y-%m-%d %H:%M} to {last:%Y-%m-%d %H:%M}"
    names = list(order["sample"])
    axis = Axis.around("Order of measurement", places, margin=0.02)
    return Figure(
        figure_id,
        "When each group was measured",
        f"Each point is a training sample{span}. In a fair design, every group is spread over the "
        "whole width.",
        [strips(places, list(order["group"]), group_styles(results.groups), names, axis)],
        height=height_for(len(results.groups)) + 10,
    )
