"""The first page: the verdict, what could mislead, and the figures that a clinician asks for."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from reportgen.findings import Finding
from reportgen.report.accuracy import recall_name, strongest_first
from reportgen.report.client_view import ClientResults
from reportgen.report.colours import GREY, INK, Style
from reportgen.report.figures.common import height_for, ranking
from reportgen.report.figures.description import Axis, Figure
from reportgen.report.sections import (
    clustering,
    feature_plots,
    features,
    preprocessing,
    quality,
    quality_confounding,
    targets,
)
from reportgen.report.sections.feature_columns import as_tested
from reportgen.report.sections.panel import describe_panel
from reportgen.study.contrasts import MOST_GROUPS_IN_PAIRS

_ROUTINE = ("outliers", "saturated", "not_aligned", "repaired", "run_order_unknown")
"""Unless serious, these are left to the technical record. The last is among `unchecked` too."""
_CAUTION_LETTERS = 1100
"""So much fits between the verdict and the key figures, with both still on the first page."""


def build(results: ClientResults) -> dict[str, Any]:
    counts, audit = results.counts, results.confounding
    cautions = [f for f in results.findings if f.serious or f.code not in _ROUTINE]
    cautions.sort(key=lambda finding: (not finding.serious, finding.code != "group_follows_column"))
    first = _that_fit(cautions)
    checks = quality_confounding.checks(audit) if audit else []
    if results.resolved["unchecked"]:
        # That list already names the checks that need raw spectra.
        checks = [check for check in checks if not check.needs_spectra]
    return {
        "training": counts[counts["set"] == "train"],
        "other_sets": counts[counts["set"] != "train"].groupby("set", sort=False)["samples"].sum(),
        "n_excluded": int((results.spectra["excluded"] != "").sum()),
        "n_features": len(results.features),
        "cautions": first,
        "more_cautions": cautions[len(first) :],
        "routine": [finding for finding in results.findings if finding not in cautions],
        "n_batches": len({sample.batch for sample in results.table.training.samples} - {None}),
        "unchecked": [check.in_plain_words for check in checks if check.p is None],
        "evidence": strongest_first(results),
        "recall_name": recall_name,
        "markers": list(as_tested(features.significant(results).head(3)).itertuples()),
        "targets": list(targets.strongest(results).itertuples()),
        "panel": describe_panel(results),
        "plot": _plot(results),
    }


def _that_fit(findings: Sequence[Finding]) -> Sequence[Finding]:
    letters = 0
    for n, finding in enumerate(findings):
        letters += len(finding.message) + 50
        if n and letters > _CAUTION_LETTERS:
            return findings[:n]
    return findings


def _plot(results: ClientResults) -> Figure | None:
    """The one figure that best shows why the verdict is what it is."""
    audit, code = results.confounding, results.verdict.code
    few_groups = len(results.groups) <= MOST_GROUPS_IN_PAIRS
    if code == "confounded" and audit and audit.low_mass_differs:
        return _controls(results)
    if code == "confounded" and audit and audit.apart_in_time and few_groups:
        return quality_confounding.run_order(results, "summary")
    if code == "difference" and few_groups and len(rows := features.significant(results)):
        return feature_plots.sample_values(
            "summary",
            "The leading peaks, sample by sample",
            "These peaks were picked as the best, so expect more overlap in new samples.",
            rows.head(3 if max(map(len, results.groups)) <= 10 else 2),
            results,
        )
    if len(results.groups) < 2 and results.clustering:
        return replace(clustering.views(results.clustering), id="summary")
    if results.quality.pca is None:
        return replace(preprocessing.medians(results), id="summary")
    return quality.pca(results, "summary", 160)


def _controls(results: ClientResults) -> Figure | None:
    found, audit = results.classification, results.confounding
    if not (found and audit):
        return None
    controls = {"Raw signal below m/z 10": audit.low_mass, "Raw totals and noise": audit.totals}
    accuracy = {"The peaks": found.performance.balanced_accuracy} | {
        name: control.balanced_accuracy for name, control in controls.items() if control
    }
    chance = found.performance.chance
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
