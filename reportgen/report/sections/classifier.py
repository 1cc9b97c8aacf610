"""How often will a new sample be assigned to its own group?"""

from collections.abc import Sequence
from typing import Any

from reportgen.report import formats
from reportgen.report.accuracy import Accuracy, recall_name, strongest_first
from reportgen.report.client_view import ClientResults
from reportgen.report.sections.panel import describe_panel
from reportgen.report.sections.samples import MOST_GROUP_COLUMNS
from reportgen.report.tables import Column, Table
from reportgen.validate.performance import Performance

_NO_CALL = "the classifier was too unsure to name a group"


def build(results: ClientResults) -> dict[str, Any] | None:
    found = results.classification
    if found is None:
        return None
    evidence = strongest_first(results)
    return {
        "found": found,
        "evidence": evidence,
        "accuracy": _accuracy(evidence, results),
        "by_group": by_group(found.performance, results) if len(results.groups) > 2 else None,
        "panel": describe_panel(results),
    }


def _recall(group: str, evidence: Sequence[Accuracy], results: ClientResults) -> list[Column]:
    over = (
        recall_name(group, results).capitalize()
        if results.reference_group
        else f"Sensitivity for {group}"
    )
    meaning = f"the share of {group} samples that were called {group}, with its 95 % interval"
    shares = [each.recall.get(group) for each in evidence]
    intervals = [each.recall_intervals.get(group) for each in evidence]
    return [
        Column("Share", meaning, shares, formats.percent, over),
        Column("Interval", meaning, intervals, formats.interval, over),
    ]


def _accuracy(evidence: Sequence[Accuracy], results: ClientResults) -> Table:
    two_groups = results.groups[::-1] if len(results.groups) == 2 else ()
    meaning = "the share called correctly in each group, averaged over the groups"
    over = "Balanced accuracy"
    columns = [
        Column("Measured in", "the kind of evidence", [e.name.capitalize() for e in evidence]),
        Column("Samples", "how many were scored", [e.samples for e in evidence], formats.whole),
        *(column for group in two_groups for column in _recall(group, evidence, results)),
        Column("Share", meaning, [e.balanced_accuracy for e in evidence], formats.percent, over),
        Column("Interval", meaning, [e.interval for e in evidence], formats.interval, over),
        Column("No call", _NO_CALL, [e.no_call for e in evidence], formats.percent),
    ]
    note = "A sample with no call is counted in its likeliest group"
    note += (
        ", except in the test, where it counts as missed."
        if any(each.is_test for each in evidence)
        else "."
    )
    if results.classification and results.classification.performance.within_batches:
        note += " Cross-validation is scored within each batch, and then averaged."
    return Table("accuracy", "Accuracy on samples that the classifier had not seen", columns, note)


def _samples(value: float | None) -> str:
    return f"{value:,.1f}" if value else "0"


def by_group(performance: Performance, results: ClientResults) -> Table:
    groups, confusion = results.groups, performance.confusion
    if len(groups) <= MOST_GROUP_COLUMNS:
        counts = list(zip([*groups, "No call"], confusion.T, strict=True))
    else:
        right, no_call = confusion.diagonal(), confusion[:, -1]
        wrong = (confusion.sum(axis=1) - right - no_call).round(6)
        counts = [("This group", right), ("Another", wrong), ("No call", no_call)]
    called = "the number of samples, averaged over the rounds of cross-validation"
    columns = [
        Column("True group", "as it was given to the laboratory", groups),
        *(Column(call, called, n, _samples, over="Called as") for call, n in counts),
    ]
    if len(groups) > 2:
        meaning = "the share called correctly, with each sample counted in its likeliest group"
        if reference := results.reference_group:
            meaning += f". For {reference}, this is the specificity"
        over = "Sensitivity"
        columns += [
            Column("Share", meaning, performance.recall, formats.percent, over),
            Column("95 % interval", meaning, performance.recall_intervals, formats.interval, over),
            Column(
                "AUC",
                "how well this group is separated from the rest. 0.5 is chance, and 1 is perfect",
                performance.group_auc,
                formats.score,
            ),
        ]
    return Table("confusion", "Calls in cross-validation, by true group", columns)
