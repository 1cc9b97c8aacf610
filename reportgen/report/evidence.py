"""How the report writes the figures of held-out samples, for every kind of outcome."""

from dataclasses import dataclass

from reportgen.findings import count
from reportgen.outcomes.group_figures import GroupFigures
from reportgen.outcomes.quantity_figures import NumberFigures, SurvivalFigures
from reportgen.report import formats
from reportgen.report.client_view import ClientResults
from reportgen.report.tables import Column
from reportgen.runs.results_file import FIGURE_NAMES
from reportgen.stats.intervals import Estimate
from reportgen.validate.performance import Performance
from reportgen.verdict.words import Words, capital, source_name

MEANINGS = {
    "balanced_accuracy": "the share called correctly in each group, averaged over the groups",
    "auc": "the chance of ranking two samples of different groups correctly. Guessing gives 0.5",
    "r2": "the share of the variance that the predictions explain. Guessing the mean gives 0",
    "spearman": "how closely the predictions follow the stages, by Spearman. Guessing gives 0",
    "c_index": "the chance of putting two subjects in the right order. Guessing gives 0.5",
}


@dataclass(frozen=True)
class KeyFigure:
    """One of the large figures of page 1."""

    value: str
    name: str
    interval: str = ""

    @classmethod
    def of(cls, found: Estimate, name: str, write: formats.Format) -> "KeyFigure":
        return cls(write(found.value), name, formats.interval(found.interval, write))


def words_of(results: ClientResults) -> Words:
    return Words(results.groups, results.outcome)


def name_of(source: str, results: ClientResults) -> str:
    """Such as "the blinded test" or "cross-validation"."""
    return source_name(source, results.test)


def row_name(source: str, results: ClientResults) -> str:
    return capital(name_of(source, results).removeprefix("the "))


def writer(figure: str) -> formats.Format:
    return formats.percent if figure == "balanced_accuracy" else formats.score


def recall_name(group: str, results: ClientResults) -> str:
    """What a clinician calls the share of this group that is called correctly."""
    return "specificity" if group == results.reference_group else "sensitivity"


def estimates(
    header: str, meaning: str, found: list[Estimate | None], write: formats.Format
) -> Column:
    """A column of figures, each with its interval in brackets."""

    def cell(own: tuple[float, float, float] | None) -> str:
        return f"{write(own[0])} ({formats.interval(own[1:], write)})" if own else formats.MISSING

    return Column(header, meaning, [own and (own.value, *own.interval) for own in found], cell)


def figure_column(figure: str, found: list[Estimate | None]) -> Column:
    return estimates(capital(FIGURE_NAMES[figure]), MEANINGS[figure], found, writer(figure))


def in_unit(value: float, results: ClientResults) -> str:
    unit = results.outcome.unit if results.outcome else ""
    return f"{formats.number(value)}{formats.NO_BREAK}{unit}".strip()


def _recalls(figures: GroupFigures, results: ClientResults) -> list[KeyFigure]:
    """Of many groups, the hardest one and the reference stand for all."""
    recall = {g: own for g, own in zip(results.groups, figures.recall, strict=True) if own}
    shown = list(recall)[::-1]
    if len(shown) > 3:
        others = [group for group in shown if group != results.reference_group]
        shown = [min(others, key=lambda group: recall[group].value), *sorted({*shown} - {*others})]
    hardest = "the hardest group, " if len(recall) > 3 else ""
    return [
        KeyFigure.of(
            recall[group],
            f"{recall_name(group, results)} for {'' if n else hardest}{formats.shorten(group, 30)}",
            formats.percent,
        )
        for n, group in enumerate(shown)
    ]


def key_figures(lead: Performance, results: ClientResults) -> list[KeyFigure]:
    leading = KeyFigure.of(lead.leading, FIGURE_NAMES[lead.figure], writer(lead.figure))
    match details := lead.details:
        case GroupFigures():
            auc = [KeyFigure.of(lead.ranking, "AUC", formats.score)] if lead.ranking else []
            return [*_recalls(details, results), leading, *auc]
        case NumberFigures():
            return [
                leading,
                KeyFigure(in_unit(details.typical_error, results), "typical error"),
                KeyFigure(
                    in_unit(details.error_of_guess, results), "typical error of guessing the mean"
                ),
            ]
        case SurvivalFigures():
            events = sum(group.events for group in details.risk_groups)
            among = KeyFigure(
                f"{events:,}",
                f"events in {count(sum(g.subjects for g in details.risk_groups), 'subject')}",
            )
            name, ratio = "hazard ratio, high against low risk", details.hazard_ratio
            return [leading, *([KeyFigure.of(ratio, name, formats.score)] if ratio else []), among]
    right, commonest = details.counts.trace(), details.counts.sum(axis=1).max()
    return [
        leading,
        KeyFigure(formats.percent(right / lead.samples), "were given their exact stage"),
        KeyFigure(formats.percent(commonest / lead.samples), "by guessing the commonest stage"),
    ]
