"""How the classifier was chosen, and how other classifiers compare."""

from collections.abc import Sequence
from typing import Any

from reportgen.report import formats
from reportgen.report.client_view import ClientResults
from reportgen.report.sections import classifier_plots as plots
from reportgen.report.sections.classifier import by_group
from reportgen.report.sections.panel import describe_panel
from reportgen.report.sections.samples import MOST_GROUP_COLUMNS
from reportgen.report.tables import Column, Table
from reportgen.report.vocabulary import method_name
from reportgen.validate.leave_one_out import LeaveOneOut
from reportgen.validate.reproduction import NewBatch
from reportgen.validate.rival_scores import Comparison

_ERRORS = "samples assigned to a wrong group"
_MISSES = "samples with no call (UNDEFINED)"


def build(results: ClientResults) -> dict[str, Any] | None:
    found, groups = results.classification, results.groups
    if found is None:
        return None
    performance, comparison = found.performance, found.comparison
    many = len(groups) > MOST_GROUP_COLUMNS
    return {
        "found": found,
        "by_group": by_group(performance, results) if len(groups) == 2 else None,
        "panel": describe_panel(results),
        "by_batch": found.new_batch and _by_batch(found.new_batch),
        "confusion_map": plots.confusion_map(performance, groups),
        "curves": plots.curves(performance, groups, found.model.p_diff),
        "leave_one_out": _leave_one_out(found.leave_one_out, groups, per_group=not many),
        "leave_one_out_by_group": _leave_one_out_by_group(found.leave_one_out, groups)
        if many
        else None,
        "comparison_table": comparison and _comparison(comparison),
        "comparison_figure": comparison and plots.comparison_figure(comparison, performance.chance),
    }


def _by_batch(held_out: NewBatch) -> Table:
    samples, accuracy = zip(*held_out.by_batch.values(), strict=True)
    meaning = "of a classifier built without this batch, over the groups that the batch holds"
    columns = [
        Column("Batch", "the one that was held out", held_out.by_batch),
        Column("Samples", "how many it holds", samples, formats.whole),
        Column("Balanced accuracy", meaning, accuracy, formats.percent),
    ]
    return Table("held-out-batches", "Accuracy in each held-out batch", columns, print_rows=20)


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


def _comparison(comparison: Comparison) -> Table:
    scores = comparison.scores
    standing = ["not clearly worse" if s.within_noise_of_best else "worse" for s in scores[1:]]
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
            "whether the gap to the first row is larger than the scatter between folds",
            [None, *standing],
        ),
    ]
    return Table("comparison", "Classifiers compared", columns, source="classifiers")
