"""A classifier on a few peaks, written out so that a reader can apply it by hand."""

import math
from dataclasses import dataclass

import numpy as np
from scipy.special import logit

from reportgen.classify.linear import Linear
from reportgen.report import formats
from reportgen.report.client_view import ClientResults
from reportgen.report.peak_words import peak_name
from reportgen.report.sections.samples import MOST_GROUP_COLUMNS
from reportgen.report.tables import Column, Table

_MOST_PEAKS, _SMALL_PANEL = 30, 10


@dataclass(frozen=True)
class PeakPanel:
    peaks: list[str]
    weights: Table | None = None
    """None for nearest neighbours and forests, which have no weights."""
    cut_offs: tuple[float, float, float] | None = None
    """With two groups: the cut-off, between the lowest and highest score with no call."""

    @property
    def is_small(self) -> bool:
        """A larger panel's weights are left to the technical record."""
        return len(self.peaks) <= _SMALL_PANEL


def describe_panel(results: ClientResults) -> PeakPanel | None:
    """Return None unless the model rests on a few peaks, and is of any use."""
    found, table = results.classification, results.markers.table.drop_duplicates("id")
    rows = table[table["selected"]]
    if (
        not found
        or results.outcome
        or len(rows) > _MOST_PEAKS
        or results.verdict.code == "no_difference"
    ):
        return None
    classifier, groups = found.model.classifier, found.model.groups
    peaks = [peak_name(row) for row in rows.itertuples()]
    rule, scaling, knees = classifier.rule, classifier.scaling, classifier.knees
    if not isinstance(rule, Linear) or knees is None:
        return PeakPanel(peaks)
    # The model standardises the asinh values. These weights apply to the values themselves.
    weights = rule.sharpness * rule.weights / scaling.sd[:, None]
    constants = rule.sharpness * rule.intercepts - scaling.mean @ weights
    meaning, divides = "multiplies asinh(size ÷ divisor)", "divides the peak’s size"
    if len(groups) == 2:
        middle = constants[0] - constants[1]
        if classifier.cut_off is not None:
            middle += logit(classifier.cut_off)
        margin = math.log((1 + found.model.p_diff) / (1 - found.model.p_diff))
        columns = [
            Column("Peak", "", peaks),
            Column("Divisor", divides, knees, formats.precise),
            Column("Weight", meaning, weights[:, 1] - weights[:, 0], formats.precise),
        ]
        cut_offs = (middle - margin, middle, middle + margin)
        return PeakPanel(peaks, Table("panel", "The panel and its weights", columns), cut_offs)
    terms, values = [*peaks, "constant"], np.vstack([weights, constants])
    meaning += "; the constant is added as it is"
    if len(groups) <= max(MOST_GROUP_COLUMNS, len(peaks)):
        divisors = Column("Divisor", divides, [*knees, None], formats.precise)
        columns = [Column("Peak", "", terms), divisors]
        for group, own in zip(groups, values.T, strict=True):
            columns.append(Column(group, meaning, own, formats.precise, "Weight"))
    else:
        whose = f"whose score this is; the divisor in the first row {divides}"
        columns = [Column("Group", whose, ["(divisor)", *groups])]
        for term, knee, own in zip(terms, [*knees, None], values, strict=True):
            columns.append(Column(term, meaning, [knee, *own], formats.precise, "Peak"))
    return PeakPanel(peaks, Table("panel", "The panel and its weights", columns, print_rows=100))
