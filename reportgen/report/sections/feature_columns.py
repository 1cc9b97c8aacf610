"""Columns of features.csv as the tables of features show them."""

from collections.abc import Sequence
from typing import Any

import pandas as pd

from reportgen.report import formats
from reportgen.report.client_view import ClientResults
from reportgen.report.explorers import open_feature
from reportgen.report.tables import Column

_MEAN = "the feature’s mean value in the training samples"
_CV = "the standard deviation divided by the mean; a dash where the mean is not positive"


def peak_name(row: Any) -> str:
    return f"m/z {formats.mz(row.mz)}"


def p_column(results: ClientResults) -> str:
    """The column of the p values on which q rests."""
    return "wilcoxon_p"


def opens(rows: pd.DataFrame) -> list[str]:
    return list(map(open_feature, rows["id"], rows["group_1"], rows["group_2"]))


def identity(rows: pd.DataFrame) -> list[Column]:
    return [
        Column("ID", "the feature’s name in the tables", rows["id"], opens=opens(rows)),
        Column("m/z", "its centre", rows["mz"], formats.mz),
    ]


def comparison(rows: pd.DataFrame, results: ClientResults) -> list[Column]:
    """Names the two sides, in a study where they vary from row to row."""
    if len(results.markers.contrasts) < 2:
        return []
    if set(rows["group_1"]).isdisjoint(results.groups):
        return [Column("Group", "it is compared with all other groups, pooled", rows["group_2"])]
    meaning = "the two groups compared"
    return [Column("Group", meaning, rows["group_2"]), Column("Versus", meaning, rows["group_1"])]


def means_and_cvs(rows: pd.DataFrame, results: ClientResults, cvs: bool = True) -> list[Column]:
    sides = {"1": results.groups[0] if results.groups else "all samples"}
    if len(contrasts := results.markers.contrasts) == 1:
        sides = {"1": contrasts[0].group_1, "2": contrasts[0].group_2}
    elif contrasts:
        sides = {
            "2": "Group",
            "1": "Versus" if contrasts[0].group_1 in results.groups else "Others",
        }
    kinds = [("Mean", _MEAN, formats.number), ("CV", _CV, formats.percent)][: 1 + cvs]
    return [
        Column(header, meaning, rows[f"{over.lower()}_{side}"], write, over)
        for over, meaning, write in kinds
        for side, header in sides.items()
    ]


def by_group(ids: Sequence[str], results: ClientResults) -> list[Column]:
    markers = results.markers
    return [
        Column(group, meaning, table.loc[list(ids), group], write, over)
        for over, meaning, table, write in (
            ("Mean", _MEAN, markers.group_means, formats.number),
            ("CV", _CV, markers.group_cvs, formats.percent),
        )
        for group in results.groups
    ]


def tests(rows: pd.DataFrame, results: ClientResults) -> list[Column]:
    if not results.markers.contrasts:
        return []
    return [
        Column("Wilcoxon p", "two-sided, from ranks", rows["wilcoxon_p"], formats.p_value),
        Column("t p", "two-sided, from the t-test", rows["t_p"], formats.p_value),
        q_value(rows),
    ]


def q_value(rows: pd.DataFrame) -> Column:
    meaning = (
        "the p value, corrected for the number of peaks tested. Among peaks with q under 0.05, "
        "about one in twenty is expected to be false"
    )
    return Column("q", meaning, rows["q"], formats.p_value)


def fold_change(rows: pd.DataFrame, results: ClientResults) -> Column:
    first, *others = results.markers.contrasts
    meaning = f"the level in {first.group_2} divided by that in {first.group_1}"
    if others:
        meaning = "the level in the group divided by the level that it is compared with"
    return Column("Fold change", meaning, rows["fold_change"], formats.number)
