"""Pictures of how a number, stages or survival were predicted for held-out samples."""

import numpy as np

from reportgen.outcomes.quantity_figures import NumberFigures, StageFigures, SurvivalFigures
from reportgen.report.client_view import ClientResults
from reportgen.report.colours import INK, Style, group_styles
from reportgen.report.evidence import name_of
from reportgen.report.figures.common import dot_plot, scatter, steps, with_counts_below
from reportgen.report.figures.description import Axis, Figure, Panel, line_key
from reportgen.report.figures.scales import Scale
from reportgen.study.study import OutcomeName
from reportgen.validate.performance import Performance
from reportgen.verdict.words import capital

_HEIGHT = 225


def _against_truth(found: NumberFigures, outcome: OutcomeName) -> Panel:
    both = np.r_[found.true, found.predicted]
    x, y = (
        Scale.of(f"{side} {outcome.name}", both, outcome.unit) for side in ("True", "Predicted")
    )
    places = x.place(found.true), y.place(found.predicted)
    return scatter(*places, [""] * len(found.true), x.axis, y.axis, diagonal=True)


def _by_stage(found: StageFigures, outcome: OutcomeName) -> Panel:
    names, ends = outcome.levels, Axis.around("", found.predicted, [0, len(outcome.levels) - 1])
    axis = Axis(f"Predicted {outcome.name}", ends.start, ends.end, dict(enumerate(names)))
    stages, styles = [names[i] for i in found.true], dict.fromkeys(names, Style(INK))
    return dot_plot(found.predicted, stages, styles, [""] * len(stages), Scale(axis))


def _risk_styles() -> dict[str, Style]:
    return group_styles(["low risk", "high risk"])


def _kaplan_meier(found: SurvivalFigures, outcome: OutcomeName) -> Panel:
    groups, styles = {f"{own.name} risk": own for own in found.risk_groups}, _risk_styles()
    marks = [
        mark
        for name, own in groups.items()
        for mark in steps(
            found.times[: len(own.event_free)], own.event_free, styles[name], own.band, name
        )
    ]
    title = capital(outcome.name) + (f" ({outcome.unit})" if outcome.unit else "")
    ticks, longest = {float(tick): f"{tick:g}" for tick in found.ticks}, found.ticks[-1]
    panel = Panel(
        Axis(title, -0.04 * longest, 1.03 * longest, ticks),
        Axis.percent("Free of the event"),
        marks,
    )
    at_risk = {name: own.at_risk.tolist() for name, own in groups.items()}
    return with_counts_below(panel, found.ticks.tolist(), at_risk, "At risk")


def picture(figure_id: str, found: Performance, results: ClientResults) -> Figure | None:
    outcome, where = results.outcome, name_of(found.source, results)
    assert outcome
    match details := found.details:
        case NumberFigures():
            caption = (
                "Each point is a sample that the model had not seen. A perfect prediction lies "
                "on the dashed line."
            )
            title = f"Predicted against true {outcome.name}, in {where}"
            panels = [_against_truth(details, outcome)]
            return Figure(figure_id, title, caption, panels, columns=2, height=_HEIGHT)
        case StageFigures():
            caption = (
                "Each point is a sample that the model had not seen, in the row of its true stage. "
                "A bar marks the median."
            )
            title = f"Predicted against true {outcome.name}, in {where}"
            height = min(70 + 36 * len(outcome.levels), _HEIGHT)
            return Figure(figure_id, title, caption, [_by_stage(details, outcome)], height=height)
        case SurvivalFigures():
            caption = (
                "Kaplan-Meier curves with 95 % bands. Each subject was put in a risk group by "
                "a model that had not seen it."
            )
            panels, key = [_kaplan_meier(details, outcome)], line_key(_risk_styles())
            title = f"Survival by risk group, in {where}"
            return Figure(figure_id, title, caption, panels, key, height=_HEIGHT)
    return None
