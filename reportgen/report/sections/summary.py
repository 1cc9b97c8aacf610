"""The first page, which stands alone."""

from dataclasses import dataclass, replace
from typing import Any

from reportgen.contrasts import MOST_GROUPS_IN_PAIRS
from reportgen.findings import Finding
from reportgen.markers.statistics import SIGNIFICANT
from reportgen.report import formats
from reportgen.report.colours import GREY, INK, Style, group_styles
from reportgen.report.figures.common import height_for, ranking, strips
from reportgen.report.figures.description import Axis, Figure
from reportgen.report.sections import classifier_evidence, clustering, preprocessing, quality
from reportgen.report.sections.quality_confounding import run_order
from reportgen.results import Results

TITLE = "Summary"
_MOST_FINDINGS = 10


@dataclass(frozen=True)
class Room:
    """How much the first page holds. What it does not is on the pages after it."""

    findings: int
    plot: bool = True
    notes: bool = True
    """The analyst's commentary, and the changes since the last report."""
    large_type: bool = False


def rooms(results: Results) -> list[Room]:
    """From the fullest first page to the barest; paper takes the first that fits."""
    most = min(len(results.findings), _MOST_FINDINGS)
    vital = min(sum(map(_is_vital, results.findings)), most)
    ladder = [Room(most, large_type=True), Room(most), Room(most, notes=False)]
    ladder += [Room(n, notes=False) for n in (6, 4, 2, vital) if max(vital, 1) <= n < most]
    ladder += [Room(n, False, False) for n in (most, 7, 5, 3, 2, 1, 0) if n <= most]
    return list(dict.fromkeys(ladder))


def _is_vital(finding: Finding) -> bool:
    """The plot gives way to these."""
    return finding.serious or finding.code.startswith("excluded_")


def build(results: Results) -> dict[str, Any]:
    used = preprocessing.used_spectra(results)
    counts, leading = results.counts, results.markers.leading
    significant = leading[leading["q"] < SIGNIFICANT] if results.markers.contrasts else leading[:0]
    other_sets = counts[counts["set"] != "train"].groupby("set", sort=False)["samples"].sum()
    if results.test:
        # Those without a usable spectrum count too.
        other_sets["test"] = len(results.test.samples)
    return {
        "training": counts[counts["set"] == "train"],
        "n_subjects": used.loc[used["set"] == "train", "subject"].nunique(),
        "other_sets": other_sets,
        "n_excluded": int((results.spectra["excluded"] != "").sum()),
        "n_features": len(results.features),
        "markers": list(significant.head(4).itertuples()),
        "findings": sorted(results.findings, key=lambda finding: not _is_vital(finding)),
        "plot": _plot(results),
    }


def _plot(results: Results) -> Figure | None:
    """The one figure that best shows why the verdict is what it is."""
    found, audit, code = results.classification, results.confounding, results.verdict.code
    few_groups = len(results.groups) <= MOST_GROUPS_IN_PAIRS
    if found and code == "no_difference":
        return classifier_evidence.shuffles(found.permutation, "summary")
    if code == "confounded" and audit and audit.low_mass_differs:
        return _controls(results)
    if code == "confounded" and audit and audit.apart_in_time and few_groups:
        return run_order(results, "summary")
    if code == "difference" and few_groups:
        return _leading_values(results)
    if len(results.groups) < 2 and results.clustering:
        return replace(clustering.views(results.clustering), id="summary")
    if code == "descriptive" and (len(results.groups) <= 2 or results.quality.pca is None):
        return replace(preprocessing.medians(results), id="summary")
    return quality.pca(results, "summary", 170)


def _controls(results: Results) -> Figure | None:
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
        "Accuracy of classifiers given different parts of the spectra. No analyte flies below "
        "m/z 10, so in a fair experiment that dot would lie near the dashed line, which is chance.",
        [panel],
        height=height_for(len(accuracy)),
    )


def _leading_values(results: Results) -> Figure:
    values, styles = results.table.to_frame(), group_styles(results.groups)
    values = values[values["set"] == "train"]
    groups, names = list(values["group"]), list(values["sample"])
    columns = 3 if max(map(len, results.groups)) <= 10 else 2
    panels = [
        strips(
            values[row.id],
            groups,
            styles,
            names,
            Axis.around("Feature value (a.u.)", values[row.id], margin=0.08),
            f"m/z {formats.mz(row.mz)}",
        )
        for row in results.markers.leading.head(columns).itertuples()
    ]
    return Figure(
        "summary",
        "The leading features, sample by sample",
        "Each point is a training sample. These features were picked for parting the groups best, "
        "so new samples will overlap more.",
        panels,
        columns=len(panels),
        height=90 + 26 * len(styles),
    )
