"""The first page: the answer, the leading figures, the few cautions that matter, one picture."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import accumulate
from typing import Any

from reportgen.findings import Finding
from reportgen.report import evidence
from reportgen.report.client_view import ClientResults
from reportgen.report.colours import GREY, INK, Style
from reportgen.report.figures.common import height_for, ranking
from reportgen.report.figures.description import Axis, Figure
from reportgen.report.peak_words import given_name, identity
from reportgen.report.sections import (
    classifier_plots,
    clustering,
    feature_plots,
    features,
    prediction_plots,
    preprocessing,
    quality,
    quality_confounding,
    targets,
    visits,
)
from reportgen.report.sections.feature_columns import as_tested
from reportgen.study.contrasts import MOST_GROUPS_IN_PAIRS

_EXPLAINED = {
    "balanced_accuracy": "Balanced accuracy is the mean of the groups’ shares of right calls. The "
    "AUC is the chance of ranking two samples of different groups correctly.",
    "r2": "R² is the share of the variance that the predictions explain. Half of the predictions "
    "missed by less than the typical error.",
    "spearman": "A rank correlation of 1 would put every sample in the order of its stage.",
    "c_index": "The C index is the chance of telling which of two subjects has the event first. "
    "The hazard ratio says how many times as fast it comes at high risk.",
}
_MOST_CAUTIONS, _CAUTION_LETTERS = 3, 600
"""So much leaves room for the picture."""


def build(results: ClientResults) -> dict[str, Any]:
    counts, lead = results.counts, results.accuracy.headline if results.accuracy else None
    cautions = [finding for finding in results.findings if finding.serious]
    first = _that_fit(cautions)
    return {
        "training": counts[counts["set"] == "train"],
        "other_sets": counts[counts["set"] != "train"].groupby("set", sort=False)["samples"].sum(),
        "n_excluded": int((results.spectra["excluded"] != "").sum()),
        "n_features": len(results.features),
        "cautions": first,
        "more_cautions": cautions[len(first) :],
        "lead": lead,
        "key_figures": lead and evidence.key_figures(lead, results),
        "explained": lead and _EXPLAINED[lead.figure],
        "markers": list(as_tested(features.significant(results).head(3)).itertuples()),
        "given_name": given_name,
        "identity": identity,
        "targets": list(targets.strongest(results).itertuples()),
        "plot": _plot(results),
    }


def _that_fit(findings: Sequence[Finding]) -> Sequence[Finding]:
    letters = accumulate(len(finding.message) for finding in findings[:_MOST_CAUTIONS])
    return findings[: max(sum(n <= _CAUTION_LETTERS for n in letters), 1)]


def _plot(results: ClientResults) -> Figure | None:
    """The one figure that best shows why the verdict is what it is."""
    audit, code = results.confounding, results.verdict.code
    few_groups = len(results.groups) <= MOST_GROUPS_IN_PAIRS
    if results.outcome and results.accuracy:
        return prediction_plots.picture("summary", results.accuracy.headline, results)
    if code == "difference" and results.courses is not None:
        return visits.courses("summary", results)
    if code == "confounded" and audit and audit.low_mass_differs:
        return _controls(results)
    if code == "confounded" and audit and audit.apart_in_time and few_groups and results.groups:
        return quality_confounding.run_order(results, "summary")
    if code == "confounded" and (batches := quality_confounding.batch_map(results)):
        return batches
    if code == "not_reproduced" and results.accuracy:
        return classifier_plots.by_evidence(results.accuracy, results)
    if code == "difference" and few_groups and len(rows := features.significant(results)):
        return feature_plots.sample_values(
            "summary",
            "The leading peaks, sample by sample",
            "These peaks were picked as the best, so expect more overlap in new samples.",
            rows.head(features.most_drawn(results)),
            results,
        )
    if len(results.groups) < 2 and results.clustering:
        return replace(clustering.views(results.clustering), id="summary")
    if results.quality.pca is None:
        return preprocessing.medians(results, "summary")
    return quality.pca(results, "summary", 160)


def _controls(results: ClientResults) -> Figure | None:
    found, audit = results.accuracy, results.confounding
    if not (found and audit):
        return None
    controls = {"Raw signal below m/z 10": audit.low_mass, "Raw totals and noise": audit.totals}
    accuracy = {"The peaks": found.headline.leading.value} | {
        name: control.balanced_accuracy or 0 for name, control in controls.items() if control
    }
    chance = found.headline.chance
    panel = ranking(
        list(accuracy),
        list(accuracy.values()),
        [(chance, value) for value in accuracy.values()],
        Axis.percent("Balanced accuracy"),
        chance,
        [Style(INK), *[Style(GREY)] * (len(accuracy) - 1)],
    )
    return Figure(
        "summary",
        "The groups can be told apart without their peaks",
        "Each dot is the accuracy of a classifier that saw only that part of the spectra. Nothing "
        "from the sample appears below m/z 10, so in a fair experiment that dot would lie near "
        "the dashed line, which is chance.",
        [panel],
        height=height_for(len(accuracy)),
    )
