"""Columns of features.csv as the features section and the appendix show them."""

from collections.abc import Sequence

import pandas as pd

from reportgen.report import formats
from reportgen.report.tables import Column
from reportgen.results import Results

_MEAN = "the feature’s mean value in the training samples"
_CV = "standard deviation over mean; a dash where the mean is not positive"


def plot_anchor(feature_id: str) -> str:
    return f"plot-{feature_id}"


def identity(rows: pd.DataFrame, plotted: Sequence[str], otherwise: str = "") -> list[Column]:
    """`otherwise` is where a feature without a plot of its own leads."""
    links = [plot_anchor(id_) if id_ in plotted else otherwise for id_ in rows["id"]]
    return [
        Column("ID", "the feature’s name in the tables", rows["id"], links=links),
        Column("m/z", "its centre", rows["mz"], formats.mz),
    ]


def comparison(rows: pd.DataFrame, results: Results) -> list[Column]:
    """Names the two sides, in a study where they vary from row to row."""
    if len(results.markers.contrasts) < 2:
        return []
    if set(rows["group_1"]).isdisjoint(results.groups):
        return [Column("Group", "the one compared with all others together", rows["group_2"])]
    meaning = "the two groups compared"
    return [Column("Group", meaning, rows["group_2"]), Column("Versus", meaning, rows["group_1"])]


def means_and_cvs(rows: pd.DataFrame, results: Results, cvs: bool = True) -> list[Column]:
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


def by_group(ids: Sequence[str], results: Results) -> list[Column]:
    markers = results.markers
    return [
        Column(group, meaning, table.loc[list(ids), group], write, over)
        for over, meaning, table, write in (
            ("Mean", _MEAN, markers.group_means, formats.number),
            ("CV", _CV, markers.group_cvs, formats.percent),
        )
        for group in results.groups
    ]


def tests(rows: pd.DataFrame, results: Results) -> list[Column]:
    if not results.markers.contrasts:
        return []
    return [
        Column("Wilcoxon p", "two-sided, from ranks", rows["wilcoxon_p"], formats.p_value),
        Column("t p", "two-sided, from the t-test", rows["t_p"], formats.p_value),
        q_value(rows),
    ]


def q_value(rows: pd.DataFrame) -> Column:
    meaning = (
        "the Wilcoxon p corrected for the number of features; of those under 0.05, one in twenty "
        "may be false"
    )
    return Column("q", meaning, rows["q"], formats.p_value)


def fold_change(rows: pd.DataFrame, results: Results) -> Column:
    first, *others = results.markers.contrasts
    meaning = f"the mean of {first.group_2} over that of {first.group_1}"
    if others:
        meaning = "the mean of the group over that of what it is compared with"
    return Column("Fold change", meaning, rows["fold_change"], formats.number)
