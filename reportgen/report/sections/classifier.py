"""How well will a new sample be predicted?"""

from collections.abc import Sequence
from typing import Any

from reportgen.findings import listing
from reportgen.outcomes.group_figures import GroupFigures
from reportgen.outcomes.quantity_figures import NumberFigures, StageFigures, SurvivalFigures
from reportgen.report import formats
from reportgen.report.client_view import ClientResults
from reportgen.report.evidence import estimates, figure_column, name_of, recall_name, row_name
from reportgen.report.figures.description import Figure
from reportgen.report.sections import classifier_plots, prediction_plots
from reportgen.report.sections.panel import describe_panel
from reportgen.report.sections.samples import MOST_GROUP_COLUMNS
from reportgen.report.tables import Column, Table
from reportgen.validate.accuracy import Accuracy
from reportgen.validate.performance import Performance


def build(results: ClientResults) -> dict[str, Any] | None:
    if not (accuracy := results.accuracy):
        return None
    lead, prevalence = accuracy.headline, results.settings.study.prevalence
    is_diagnostic = results.groups[:-1] == (results.reference_group,)
    return {
        "found": results.classification,
        "lead": lead,
        "accuracy": _accuracy(accuracy.strongest_first, results),
        "calls": _calls(lead, results),
        "predictive_values": lead.groups.predictive_values(prevalence)
        if lead.groups and prevalence and is_diagnostic
        else None,
        "pictures": _pictures(accuracy, results),
        "panel": describe_panel(results),
    }


def _pictures(accuracy: Accuracy, results: ClientResults) -> list[Figure | None]:
    if not (calls := accuracy.headline.groups):
        return [
            prediction_plots.picture(f"predictions-{each.source}", each, results)
            for each in accuracy.strongest_first[:2]
            if each.is_whole
        ]
    if len(results.groups) > MOST_GROUP_COLUMNS:
        return [classifier_plots.confusion_map(calls, results.groups)]
    return [classifier_plots.roc_curves(accuracy, results)]


def recall_header(group: str, results: ClientResults) -> str:
    if results.reference_group and len(results.groups) == 2:
        return recall_name(group, results).capitalize()
    return f"Sensitivity for {formats.shorten(group, 20)}"


def _accuracy(evidence: Sequence[Performance], results: ClientResults) -> Table:
    lead, details = evidence[0], [each.details for each in evidence]
    columns = [
        Column("Measured in", "", [row_name(each.source, results) for each in evidence]),
        Column("Samples", "", [each.samples for each in evidence], formats.whole),
    ]
    for i in (1, 0) if len(results.groups) == 2 else ():
        group, recall = (
            results.groups[i],
            [e.groups.recall[i] if e.groups else None for e in evidence],
        )
        meaning = f"the share of {group} samples that were called {group}"
        columns.append(estimates(recall_header(group, results), meaning, recall, formats.percent))
    columns.append(
        figure_column(lead.figure, [e.leading if e.is_whole else None for e in evidence])
    )
    if lead.groups:
        columns.append(figure_column("auc", [each.ranking for each in evidence]))
    if numbers := [own for own in details if isinstance(own, NumberFigures)]:
        unit = f", in {results.outcome.unit}" if results.outcome and results.outcome.unit else ""
        meaning, over = f"half of the predictions were closer than this{unit}", "Typical error"
        columns += [
            Column("Model", meaning, [own.typical_error for own in numbers], formats.number, over),
            Column(
                "Guessing the mean",
                meaning,
                [n.error_of_guess for n in numbers],
                formats.number,
                over,
            ),
        ]
    if times := [own for own in details if isinstance(own, SurvivalFigures)]:
        meaning = "how many times as fast the event comes"
        columns += [
            estimates(
                "Hazard ratio, high risk",
                f"{meaning} at high risk as at low risk",
                [own.hazard_ratio for own in times],
                formats.score,
            ),
            estimates(
                "Hazard ratio, one SD",
                f"{meaning} for each standard deviation of the risk score",
                [own.hazard_ratio_per_sd for own in times],
                formats.score,
            ),
        ]
    note = "Brackets give 95 % intervals."
    note += " Quote the first row, which is the strongest evidence." if len(evidence) > 1 else ""
    return Table("accuracy", "Results for samples that the model had not seen", columns, note)


def _calls(lead: Performance, results: ClientResults) -> Table | None:
    where = name_of(lead.source, results)
    if isinstance(details := lead.details, GroupFigures):
        return Table("confusion", f"Calls in {where}", _group_calls(details, lead, results))
    if isinstance(details, StageFigures) and results.outcome:
        stages, meaning = results.outcome.levels, "the stage that lies nearest to the prediction"
        counts = zip(stages, details.counts.T, strict=True)
        calls = [Column(stage, meaning, n, formats.whole, "Predicted as") for stage, n in counts]
        columns = [Column("True stage", "", stages), *calls]
        return Table("confusion", f"Stages predicted in {where}", columns)
    return None


def _group_calls(found: GroupFigures, lead: Performance, results: ClientResults) -> list[Column]:
    groups, counts, right = results.groups, found.counts, found.counts.diagonal()
    sizes, calls = counts.sum(axis=1), list(zip(groups, counts.T, strict=False))
    if len(groups) > MOST_GROUP_COLUMNS:
        calls = [("This group", right), ("Another", counts[:, :-1].sum(axis=1) - right)]
    if counts[:, -1].any():
        calls.append(("No call", counts[:, -1]))
    columns = [
        Column("True group", "", groups),
        Column("Samples", "", sizes, formats.whole),
        *(Column(call, "", n, formats.whole, over="Called as") for call, n in calls),
        Column("Right", "", right / sizes, formats.percent),
    ]
    if lead.weighted_for:
        meaning = f"the share of right calls, allowing for {listing(lead.weighted_for, 6)}"
        columns.append(estimates("Weighted", meaning, list(found.recall), formats.percent))
    elif len(groups) > 2:
        ends = [own and own.interval for own in found.recall]
        columns.append(Column("95 % interval", "", ends, formats.interval))
    if found.too_close.any():
        meaning = "samples that would get no call in use. Here, each counts in its likeliest group"
        columns.append(Column("Too close", meaning, found.too_close, formats.whole))
    return columns
