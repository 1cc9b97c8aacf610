"""Who was studied?"""

from collections import Counter
from collections.abc import Sequence
from typing import Any

from reportgen.report import formats
from reportgen.report.client_view import ClientResults
from reportgen.report.tables import Column, Table
from reportgen.report.vocabulary import set_name

MOST_GROUP_COLUMNS = 4


def build(results: ClientResults) -> dict[str, Any]:
    training, counts = results.table.training.samples, results.counts
    return {
        "n_subjects": len({sample.subject for sample in training}),
        "n_samples": len(training),
        "n_spectra": counts.loc[counts["set"] == "train", "spectra"].sum(),
        "n_batches": len({sample.batch for sample in training} - {None}),
        "n_excluded": int((results.spectra["excluded"] != "").sum()),
        "counts": _counts(results),
        "characteristics": _characteristics(results) if results.quality.columns else None,
    }


def _counts(results: ClientResults) -> Table:
    table = results.counts
    subjects = table["subjects"].mask(table["set"].isin(("qc", "blank")))
    columns = [
        Column("Set", "only training samples shape the results", map(set_name, table["set"])),
        Column("Group", "given for training samples", table["group"].replace("", None)),
        Column("Subjects", "patients, animals or cultures", subjects, formats.whole),
        Column("Samples", "specimens taken from them", table["samples"], formats.whole),
        Column("Spectra", "measurements, replicates included", table["spectra"], formats.whole),
    ]
    return Table("samples", "The samples that were analysed", columns, print_rows=24)


def _alike_groups(groups: Sequence[str], texts: Sequence[str]) -> list[tuple[str, str]]:
    """Give one row to what most groups have in common."""
    usual, times = Counter(texts).most_common(1)[0]
    rows = list(zip(groups, texts, strict=True))
    if times <= len(groups) / 2:
        return rows
    unusual = [row for row in rows if row[1] != usual]
    return [*unusual, ("each of the others" if unusual else "each", usual)]


def _characteristics(results: ClientResults) -> Table:
    summaries, groups = (
        results.quality.columns,
        (*results.groups, *results.set_aside) or ("all samples",),
    )
    meaning = "the median (and range), or the number of samples with each value"
    ps = [summary.association and summary.association.p for summary in summaries]
    names = [summary.name for summary in summaries]
    if len(groups) <= MOST_GROUP_COLUMNS:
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
    columns = [Column("Characteristic", "as it was given to the laboratory", names), *values]
    if len(groups) > 1:
        meaning = "a value under 0.05 suggests that the groups differ in this characteristic"
        columns.append(Column("p", meaning, ps, formats.p_value))
    return Table("other-columns", "Characteristics of the training samples", columns)
