"""How the classifier was chosen, and how other classifiers compare."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from reportgen.report import formats
from reportgen.report.client_view import ClientResults
from reportgen.report.evidence import MEANINGS, figure_column, name_of
from reportgen.report.sections import classifier_plots as plots
from reportgen.report.sections.classifier import recall_header
from reportgen.report.sections.panel import describe_panel
from reportgen.report.sections.samples import MOST_GROUP_COLUMNS
from reportgen.report.tables import Column, Table
from reportgen.report.vocabulary import method_name
from reportgen.validate.leave_one_out import LeaveOneOut
from reportgen.validate.performance import Part
from reportgen.validate.rival_scores import Rivals

_ERRORS = "samples assigned to a wrong group"
_MISSES = "samples with no call (UNDEFINED)"


def build(results: ClientResults) -> dict[str, Any] | None:
    found, accuracy, groups = results.classification, results.accuracy, results.groups
    if not (found and accuracy):
        return None
    lead, rivals, loo = accuracy.headline, found.rivals, found.leave_one_out
    many, where = len(groups) > MOST_GROUP_COLUMNS, name_of(lead.source, results)
    batches = {
        name if each.source == "new_batch" else f"{name} (test)": part
        for each in (accuracy.new_batch, accuracy.test)
        if each
        for name, part in each.by_batch.items()
    }
    subgroups = {
        f"{column}: {value}": part
        for column, parts in results.subgroups.items()
        for value, part in parts.items()
    }
    return {
        "found": found,
        "panel": describe_panel(results),
        "by_batch": _parts(
            "held-out-batches",
            "Results in each batch, from a model that had not seen it",
            "Batch",
            batches,
            results,
        ),
        "subgroups": _parts(
            "subgroups", f"Results by kind of subject, in {where}", "Subjects", subgroups, results
        ),
        "calibration": lead.groups and plots.calibration(lead.groups, found.model.p_diff, where),
        "leave_one_out": loo and _leave_one_out(loo, groups, per_group=not many),
        "leave_one_out_by_group": _leave_one_out_by_group(loo, groups) if loo and many else None,
        "comparison_table": rivals and _comparison(rivals),
        "comparison_figure": rivals and plots.comparison_figure(rivals, lead.chance),
    }


def _parts(
    table_id: str, title: str, header: str, parts: Mapping[str, Part], results: ClientResults
) -> Table | None:
    if not (parts and results.accuracy):
        return None
    lead, rows = results.accuracy.headline, list(parts.values())
    columns = [
        Column(header, "", parts),
        Column("Samples", "", [p.samples for p in rows], formats.whole),
    ]
    for i in (1, 0) if len(results.groups) == 2 else ():
        shares = [None if part.recall is None else part.recall[i] for part in rows]
        columns.append(
            Column(recall_header(results.groups[i], results), "", shares, formats.percent)
        )
    columns.append(figure_column(lead.figure, [part.leading for part in rows]))
    if lead.groups:
        columns.append(Column("AUC", MEANINGS["auc"], [p.ranking for p in rows], formats.score))
    lacks_one = any(part.recall is not None and np.isnan(part.recall).any() for part in rows)
    note = "A row that lacks a group is scored on the groups that it has." if lacks_one else ""
    return Table(table_id, title, columns, note, print_rows=20)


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


def _leave_one_out_by_group(loo: LeaveOneOut, groups: Sequence[str]) -> Table:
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


def _comparison(comparison: Rivals) -> Table:
    scores = comparison.scores
    standing = [
        "within its interval" if s.within_noise_of_best else "below its interval"
        for s in scores[1:]
    ]
    columns = [
        Column("Method", "the classifier, untuned", [method_name(s.method) for s in scores]),
        Column("Given", "what it learned from", [s.inputs for s in scores]),
        Column(
            "Accuracy",
            "balanced, on the same folds for all",
            [s.balanced_accuracy for s in scores],
            formats.percent,
        ),
        Column("95 % interval", "of that accuracy", [s.interval for s in scores], formats.interval),
        Column(
            "Against the top",
            "where its accuracy lies against the first row’s interval",
            [None, *standing],
        ),
    ]
    return Table("comparison", "Classifiers compared", columns, source="classifiers")
