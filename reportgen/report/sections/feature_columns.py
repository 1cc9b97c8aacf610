"""Columns of features.csv as the tables of features show them."""

from collections.abc import Sequence
from typing import Any

import pandas as pd

from reportgen.findings import listing
from reportgen.report import formats
from reportgen.report.client_view import ClientResults
from reportgen.report.tables import Column, filled, open_feature

_MEAN = "the feature’s mean value in the training samples"
_CV = "the standard deviation divided by the mean; a dash where the mean is not positive"


def peak_name(row: Any) -> str:
    """A row of features.csv in words: "SAA, m/z 11683.0", or "m/z 1663.4 (tentatively H5N4)"."""
    first, *others = _candidates(row) or [""]
    rivals = f" or {others[0] if len(others) == 1 else f'{len(others)} others'}" if others else ""
    return f"{_given_name(row)} (tentatively {first}{rivals})" if first else _given_name(row)


def peak_title(row: Any) -> str:
    """The same above a plot, where a question mark stands for "tentatively"."""
    return ", ".join([_given_name(row), *(f"{name}?" for name in _candidates(row)[:1])])


def peak_label(row: Any) -> str:
    """The same beside a point."""
    guess = [f"{name}?" for name in _candidates(row)[:1]]
    return formats.shorten(row.target or row.name or " ".join([formats.mz(row.mz), *guess]), 22)


def _given_name(row: Any) -> str:
    mass = "" if pd.isna(row.mz) else f"m/z {formats.mz(row.mz)}"
    return ", ".join(filter(None, [row.target or row.name, mass]))


def _candidates(row: Any) -> list[str]:
    return [name for name in row.candidates.split("; ") if name not in ("", row.target, row.name)]


def tentative_note(rows: pd.DataFrame) -> str:
    """For the caption of a figure that names these peaks."""
    has_guesses = any(map(_candidates, rows.itertuples()))
    return " A name with a question mark is the nearest tentative identity." if has_guesses else ""


def as_tested(rows: pd.DataFrame) -> pd.DataFrame:
    """Give each row `p`, `change`, `change_low` and `change_high`: adjusted, where they exist.

    `unadjusted` marks the rows where they do not, and the plain figures stand in.
    """
    adjusted = rows["adjusted_p"].notna()
    changes = {
        f"change{end}": rows[f"adjusted_fold_change{end}"].where(
            adjusted, rows[f"fold_change{end}"]
        )
        for end in ("", "_low", "_high")
        if f"fold_change{end}" in rows
    }
    return rows.assign(
        p=rows["adjusted_p"].fillna(rows["wilcoxon_p"]), unadjusted=~adjusted, **changes
    )


def ranked(rows: pd.DataFrame) -> pd.DataFrame:
    """Put rows in the one order that "leading" means throughout the report."""
    return rows.sort_values(["q", "adjusted_p", "wilcoxon_p", "t_p"], kind="stable")


def _allowing(results: ClientResults) -> str:
    return (
        f", allowing for {listing(results.markers.adjusted_for, 6)}"
        if results.markers.adjusted_for
        else ""
    )


def _opens(rows: pd.DataFrame) -> list[str]:
    return list(map(open_feature, rows["id"], rows["group_1"], rows["group_2"]))


def _name(rows: pd.DataFrame, opens: Sequence[str] = ()) -> Column:
    return Column("Name", "", rows["name"], opens=opens)


def _mz(rows: pd.DataFrame, opens: Sequence[str] = ()) -> Column:
    return Column("m/z", "the peak’s mass over charge", rows["mz"], formats.mz, opens=opens)


def peak(rows: pd.DataFrame) -> list[Column]:
    """The name, the m/z or both, whichever the study has."""
    return filled(_name(rows, _opens(rows)), _mz(rows, _opens(rows)))


def identity(rows: pd.DataFrame) -> list[Column]:
    """The same, after the ID by which the full tables go, where that is not the name."""
    if (rows["id"] == rows["name"]).all():
        return peak(rows)
    ids = Column("ID", "the feature’s name in the tables", rows["id"], opens=_opens(rows))
    return filled(ids, _name(rows), _mz(rows))


def candidates(rows: pd.DataFrame, results: ClientResults) -> Column:
    found = results.naming.candidates if results.naming else {}
    texts = [
        "; ".join(f"{each.name} ({ppm(each.error_ppm)})" for each in found.get(id_, ()))
        for id_ in rows["id"]
    ]
    meaning = "each entry of the mass list that fits the m/z, with its error in ppm"
    return Column("Tentative identity", meaning, texts)


def ppm(error: float | None) -> str:
    return f"+{formats.whole(error)}" if error and error > 0.5 else formats.whole(error)


def comparison(rows: pd.DataFrame, results: ClientResults) -> list[Column]:
    """Names the two sides, in a study where they vary from row to row."""
    if len(results.markers.contrasts) < 2:
        return []
    if set(rows["group_1"]).isdisjoint(results.groups):
        return [Column("Group", "it is compared with all other groups, pooled", rows["group_2"])]
    return [Column("Group", "", rows["group_2"]), Column("Versus", "", rows["group_1"])]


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
        Column("Wilcoxon p", "from the two-sided rank test", rows["wilcoxon_p"], formats.p_value),
        Column("t p", "from the two-sided t-test", rows["t_p"], formats.p_value),
        *([p_value("Adjusted p", rows, results)] if results.markers.adjusted_for else []),
        q_value(rows),
    ]


def p_value(header: str, rows: pd.DataFrame, results: ClientResults) -> Column:
    meaning = f"how often chance alone would give so large a difference{_allowing(results)}"
    return Column(header, meaning, rows["adjusted_p"], formats.p_value)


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
    tested = as_tested(rows)
    if tested["unadjusted"].all() or not results.markers.adjusted_for:
        meaning += ", with nothing allowed for"
        return Column("Unadjusted fold change", meaning, tested["change"], formats.number)
    meaning += _allowing(results)
    if tested["unadjusted"].any():
        meaning += ". A star marks one that could not be adjusted, and is taken at face value"
    starred = list(tested["unadjusted"])
    return Column("Fold change", meaning, tested["change"], formats.number, starred=starred)


def fold_change_interval(rows: pd.DataFrame) -> Column:
    tested = as_tested(rows)
    return Column(
        "95 % interval",
        "the range of fold changes that fits the data",
        zip(tested["change_low"], tested["change_high"], strict=True),
        lambda ends: formats.interval(ends, formats.number),
    )
