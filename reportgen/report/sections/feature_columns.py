"""Columns of features.csv as the tables of features show them."""

from collections import Counter
from collections.abc import Sequence

import pandas as pd

from reportgen.findings import listing
from reportgen.report import formats
from reportgen.report.client_view import ClientResults
from reportgen.report.tables import Column, filled, open_feature

_MEAN = "the feature’s mean value in the training samples"
_CV = "the standard deviation divided by the mean; a dash where the mean is not positive"


def as_tested(rows: pd.DataFrame) -> pd.DataFrame:
    """Give each row `p`, `change`, `change_low` and `change_high`: adjusted, where they exist.

    The change is a fold change, a correlation or a hazard ratio. `unadjusted` marks the rows in
    which a plain fold change stands in.
    """
    ends, p = ("", "_low", "_high"), rows["adjusted_p"].fillna(rows["wilcoxon_p"])
    if name := next((name for name in ("correlation", "hazard_ratio") if name in rows), None):
        return rows.assign(p=p, unadjusted=False, **{f"change{e}": rows[name + e] for e in ends})
    plain = rows["adjusted_p"].isna()
    changes = {
        f"change{end}": rows[f"adjusted_fold_change{end}"].mask(plain, rows[f"fold_change{end}"])
        for end in ends
        if f"fold_change{end}" in rows
    }
    return rows.assign(p=p, unadjusted=plain, **changes)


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
        "; ".join(f"{each.name} ({ppm(each.error_ppm)}\u00a0ppm)" for each in found.get(id_, ()))
        for id_ in rows["id"]
    ]
    meaning = "each entry of the mass list that fits the m/z, with its error"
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


def _sides(results: ClientResults) -> dict[str, str]:
    """The heading of each side, by the number that its columns end in."""
    if len(contrasts := results.markers.contrasts) == 1:
        return {"1": contrasts[0].group_1, "2": contrasts[0].group_2}
    if contrasts:
        return {"2": "Group", "1": "Versus" if contrasts[0].group_1 in results.groups else "Others"}
    return {"1": results.groups[0] if results.groups else "all samples"}


def _samples(rows: pd.DataFrame, side: str, results: ClientResults) -> list[int]:
    """How many training samples each row has on this side."""
    sizes = Counter(sample.group for sample in results.table.training.samples)
    if not results.groups:
        return [sizes.total()] * len(rows)
    compared = sum(sizes[group] for group in results.groups)
    return [
        sizes[own] if own in results.groups else compared - sizes[other]
        for own, other in zip(rows[f"group_{side}"], rows["group_2"], strict=True)
    ]


def detected(rows: pd.DataFrame, results: ClientResults) -> list[Column]:
    meaning = "the training samples in which the peak was found, out of all"
    if results.table.training.filled_in.any():
        meaning += ". The others were given a low value, which makes the size of a change rough"
    elif results.resolved["input"] == "profile":
        meaning += ". In the others, the signal at that place was measured all the same"
    columns = []
    for side, header in _sides(results).items():
        counts = zip(rows[f"detected_{side}"], _samples(rows, side, results), strict=True)
        texts = [f"{found:.0f}\u00a0of\u00a0{n}" for found, n in counts]
        columns.append(Column(header, meaning, texts, over="Detected in"))
    return columns if len(columns) > 1 else [Column("Detected in", meaning, texts)]


def _mean(
    header: str, means: pd.Series, has_gaps: Sequence[bool], results: ClientResults
) -> Column:
    if not results.table.training.filled_in.any():
        return Column(header, _MEAN, means, formats.number, "Mean")
    meaning = f"{_MEAN}. A star marks one with values that were filled in for a missing peak"
    return Column(header, meaning, means, formats.number, "Mean", starred=has_gaps)


def means(rows: pd.DataFrame, results: ClientResults) -> list[Column]:
    return [
        _mean(
            header,
            rows[f"mean_{side}"],
            list(rows[f"detected_{side}"] < _samples(rows, side, results)),
            results,
        )
        for side, header in _sides(results).items()
    ]


def cvs(rows: pd.DataFrame, results: ClientResults) -> list[Column]:
    return [
        Column(header, _CV, rows[f"cv_{side}"], formats.percent, "CV")
        for side, header in _sides(results).items()
    ]


def by_group(ids: Sequence[str], results: ClientResults) -> list[Column]:
    markers, groups, training = results.markers, results.groups, results.table.training
    gaps = pd.DataFrame(training.filled_in, columns=results.features.ids)[list(ids)]
    gaps = gaps.groupby(training.labels(groups)).any()
    return [
        *(
            _mean(group, markers.group_means.loc[list(ids), group], list(gaps.loc[n]), results)
            for n, group in enumerate(groups)
        ),
        *(
            Column(group, _CV, markers.group_cvs.loc[list(ids), group], formats.percent, "CV")
            for group in groups
        ),
    ]


def tests(rows: pd.DataFrame, results: ClientResults) -> list[Column]:
    if results.outcome:
        return [p_value("p", rows, results), q_value(rows)]
    if not results.markers.tested:
        return []
    return [
        Column("Wilcoxon p", "from the two-sided rank test", rows["wilcoxon_p"], formats.p_value),
        Column("t-test p", "from the two-sided t-test", rows["t_p"], formats.p_value),
        *([p_value("Adjusted p", rows, results)] if results.markers.adjusted_for else []),
        q_value(rows),
    ]


def p_value(header: str, rows: pd.DataFrame, results: ClientResults) -> Column:
    found = "so strong a link" if results.outcome else "so large a difference"
    meaning = f"how often chance alone would give {found}{_allowing(results)}"
    return Column(header, meaning, rows["adjusted_p"], formats.p_value)


def q_value(rows: pd.DataFrame) -> Column:
    meaning = (
        "the p value, corrected for the number of peaks tested. Among peaks with q under 0.05, "
        "about one in twenty is expected to be false"
    )
    return Column("q", meaning, rows["q"], formats.p_value)


def change(rows: pd.DataFrame, results: ClientResults) -> Column:
    """The fold change or, for an outcome, the correlation or the hazard ratio."""
    if not (outcome := results.outcome):
        return _fold_change(rows, results)
    if outcome.kind == "survival":
        meaning = (
            f"how many times higher the risk is where the peak is one standard deviation "
            f"higher{_allowing(results)}. 1 is no link"
        )
        return Column("Hazard ratio", meaning, rows["hazard_ratio"], formats.score)
    meaning = (
        f"of the peak’s ranks with those of {outcome.name}{_allowing(results)}. 0 is no link, and "
        "−1 and 1 are perfect"
    )
    return Column("Correlation", meaning, rows["correlation"], formats.score)


def _fold_change(rows: pd.DataFrame, results: ClientResults) -> Column:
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


def change_interval(rows: pd.DataFrame, results: ClientResults) -> Column:
    tested, write = as_tested(rows), formats.score if results.outcome else formats.number
    return Column(
        "95 % interval",
        "the range of values that fits the data",
        zip(tested["change_low"], tested["change_high"], strict=True),
        lambda ends: formats.interval(ends, write),
    )
