"""Can a new sample be assigned to its group?"""

from collections.abc import Sequence
from typing import Any

from reportgen.classify.leave_one_out import LeaveOneOut
from reportgen.report import formats
from reportgen.report.sections import classifier_evidence as evidence
from reportgen.report.tables import Column, Table
from reportgen.results import Results

TITLE = "Classifier"
_ERRORS = "samples assigned to a wrong group"
_MISSES = "samples left UNDEFINED"


def build(results: Results) -> dict[str, Any] | None:
    found, groups = results.classification, results.groups
    if found is None:
        return None
    performance, comparison = found.performance, found.comparison
    many = len(groups) > evidence.MOST_GROUP_COLUMNS
    # Under no_difference, the summary already shows the shuffles.
    in_summary = results.verdict.code == "no_difference"
    return {
        "found": found,
        "by_group": evidence.by_group(performance, groups, results.reference_group is not None),
        "confusion_map": evidence.confusion_map(performance, groups),
        "curves": evidence.curves(performance, groups, found.model.p_diff),
        "shuffles": None if in_summary else evidence.shuffles(found.permutation, "shuffles"),
        "leave_one_out": _leave_one_out(found.leave_one_out, groups, per_group=not many),
        "leave_one_out_by_group": _by_group(found.leave_one_out, groups) if many else None,
        "comparison_table": comparison and evidence.comparison_table(comparison),
        "comparison_figure": comparison
        and evidence.comparison_figure(comparison, performance.chance),
    }


def _leave_one_out(loo: LeaveOneOut, groups: Sequence[str], per_group: bool) -> Table:
    columns = [Column("k", "how many neighbours vote", loo.k, formats.whole)]
    for over, meaning, counts in (("Errors", _ERRORS, loo.errors), ("Misses", _MISSES, loo.misses)):
        columns.append(Column("All", meaning, counts.sum(axis=1), formats.whole, over))
        if per_group:
            columns += [
                Column(group, meaning, counts[:, i], formats.whole, over)
                for i, group in enumerate(groups)
            ]
    meaning = "errors when every sample must be assigned; the best k has the fewest"
    columns.append(Column("Forced errors", meaning, loo.forced_errors, formats.whole))
    sizes = ", ".join(f"{group} ({n:,})" for group, n in zip(groups, loo.samples, strict=True))
    note = f"p-diff is {loo.p_diff:g}. Samples: {sizes if per_group else f'{loo.samples.sum():,}'}."
    return Table(
        "loo", "Leave-one-out results of the probabilistic kNN, by k", columns, note, "loo"
    )


def _by_group(loo: LeaveOneOut, groups: Sequence[str]) -> Table:
    columns = [
        Column("Group", "the true one", groups),
        Column("Samples", "its size", loo.samples, formats.whole),
    ]
    for over, meaning, counts in (("Errors", _ERRORS, loo.errors), ("Misses", _MISSES, loo.misses)):
        columns += [
            Column(str(k), meaning, row, formats.whole, f"{over} at k")
            for k, row in zip(loo.k, counts, strict=True)
        ]
    return Table("loo-by-group", "The same, group by group", columns, source="loo")
