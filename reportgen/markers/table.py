"""The table of features, with all that is needed to act on one."""

import warnings
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from reportgen.arrays import Floats, Mask
from reportgen.classify.classifier import LEADING_FEATURES
from reportgen.extract.extraction import Extraction
from reportgen.feature_table import FeatureTable
from reportgen.findings import Finding, count, listing
from reportgen.markers.relatives import note_relatives, overlapping_runs
from reportgen.markers.statistics import (
    SIGNIFICANT,
    Compared,
    Contrast,
    compare_features,
    follow_outcome,
    with_change,
)
from reportgen.model.training import TrainedCondition
from reportgen.outcomes.groups import Groups
from reportgen.spectra.features import Features
from reportgen.stats.design import LabelledTable
from reportgen.stats.variation import cv, replicate_cvs
from reportgen.study.contrasts import sides

BLANK_SHARE = 0.1
"""A peak in the blanks counts from this share of the samples' raw signal."""
_STATISTICS = (
    *("group_1", "group_2", "mean_1", "mean_2", "cv_1", "cv_2", "wilcoxon_p", "t_p", "q", "auc"),
    *(
        "fold_change",
        "fold_change_low",
        "fold_change_high",
        "detected_1",
        "detected_2",
        "direction",
    ),
)
_ADJUSTED = (
    *("adjusted_p", "adjusted_fold_change"),
    *("adjusted_fold_change_low", "adjusted_fold_change_high"),
)


@dataclass(frozen=True, eq=False)
class Markers:
    table: pd.DataFrame
    """features.csv, a row per feature and contrast: id, mz, width, group_1, group_2, mean_1,
    mean_2, cv_1, cv_2, wilcoxon_p, t_p, q, auc, fold_change, fold_change_low, fold_change_high,
    selected (the model uses it), selected_share (of the folds in which it was used or, where all
    are, among the leading 30), replicate_cv, in_blanks, note, target, adjusted_p (on which q
    rests), adjusted_fold_change with its _low and _high, detected_1 and detected_2 (in so many
    samples), direction (1 where it rises toward group_2, or with the outcome or the risk)."""
    contrasts: tuple[Contrast, ...]
    """Empty with fewer than two groups; the table then has means and CVs only."""
    tested: bool
    """True with contrasts, and with an outcome: the table then has `correlation` or
    `hazard_ratio`, with its _low and _high."""
    samples: int
    adjusted_for: tuple[str, ...]
    """What the adjusted figures allow for, such as "batch" and "age"."""
    leading: pd.DataFrame
    """At most 30 features, best first, each in its strongest contrast, with the same columns.
    The strongest signals where nothing is compared."""
    used: int
    """How many features the model uses; 0 without a model."""
    significant: int
    """Features with q < 0.05 in some contrast."""
    group_means: pd.DataFrame
    """Feature id by group; likewise the CVs."""
    group_cvs: pd.DataFrame
    ranges: pd.DataFrame | None
    """For cliques and for studies of conditions, features with q < 0.05 or selected by the model,
    merged where they overlap, best first: low_mz, high_mz, features, id (of the best one),
    wilcoxon_p, q, fold_change, group_1, group_2 and the adjusted figures."""


def as_compared(extraction: Extraction, table: FeatureTable, labelled: LabelledTable) -> Compared:
    """`labelled` holds the samples of `table`, row for row."""
    method = extraction.fit.parameters["preprocessing.normalization"]
    by_other_peaks = method not in (None, "standard", "none")
    return Compared(labelled, table.filled_in, table.features.linear, by_other_peaks)


def statistics(
    training: FeatureTable,
    compared: Compared,
    reference: str | None,
    change: LabelledTable | None = None,
) -> tuple[list[Contrast], pd.DataFrame]:
    """Return a row per feature and contrast, indexed by the feature's position."""
    values, outcome, columns = training.values, compared.table.outcome, [*_STATISTICS, *_ADJUSTED]
    detected = np.ones(values.shape, bool) if training.detected is None else training.detected
    present = {sample.group for sample in training.samples}
    groups = [g for g in outcome.names if g in present] if isinstance(outcome, Groups) else []
    if len(groups) < 2:
        alone = {"group_1": [*groups, None][0], "mean_1": values.mean(axis=0), "cv_1": cv(values)}
        alone["detected_1"] = detected.sum(axis=0)
        found = {} if isinstance(outcome, Groups) else follow_outcome(compared)
        table = pd.DataFrame(alone | found)
        return [], table.reindex(columns=list(dict.fromkeys([*columns, *table])))
    labels = training.labels(groups)
    own = replace(compared.table, outcome=Groups(labels, tuple(groups)))
    pairs = compare_features(values, replace(compared, table=own), groups, reference)
    if change and len(pairs) == 1:
        pairs = [(pairs[0][0], with_change(pairs[0][1], replace(compared, table=change)))]
        columns += ["change_p"] if "change_p" in pairs[0][1] else []
    tables = [
        pd.DataFrame({"group_1": name_1, "group_2": name_2, **figures}).assign(
            detected_1=detected[first].sum(axis=0), detected_2=detected[second].sum(axis=0)
        )
        for (name_1, name_2, first, second), (_, figures) in zip(
            sides(labels, groups, reference), pairs, strict=True
        )
    ]
    return [contrast for contrast, _ in pairs], pd.concat(tables)[columns]


def _in_blanks(table: FeatureTable, blanks: int) -> Mask:
    """Mark features with a peak of some size in at least half of the blanks."""
    features = table.features
    if not (with_peaks := table.in_sets("blank").replicates):
        return np.zeros(len(features), dtype=bool)
    usual = np.mean(
        [r.measurement.values / r.measurement.norm_factor for r in table.training.replicates],
        axis=0,
    )
    hits = np.zeros(len(features))
    for blank in with_peaks:
        own = blank.measurement
        has_peak = True if own.detected is None else own.detected
        hits += has_peak & (own.values / own.norm_factor >= BLANK_SHARE * usual)
    return hits >= max(blanks / 2, 1)


def _replicate_cv(training: FeatureTable) -> Floats | float:
    if not (cvs := replicate_cvs(training)):
        return np.nan
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):
        return np.asarray(np.nanmedian([*cvs.values()], axis=0))


def _ranges(features: Features, strongest: pd.DataFrame) -> pd.DataFrame:
    selects = not strongest["selected"].all()
    chosen = strongest.index[(strongest["q"] < SIGNIFICANT) | (strongest["selected"] & selects)]
    kept = ["id", "wilcoxon_p", "q", "fold_change", "group_1", "group_2", *_ADJUSTED]
    rows = [
        [
            *(features.low_mz[run].min(), features.high_mz[run].max(), len(run)),
            *strongest.loc[strongest.index.isin(run), kept].iloc[0],
        ]
        for run in overlapping_runs(features, chosen.to_numpy())
    ]
    table = pd.DataFrame(rows, columns=["low_mz", "high_mz", "features", *kept])
    return table.sort_values(["q", "adjusted_p", "wilcoxon_p"], kind="stable", ignore_index=True)


def find_markers(
    extraction: Extraction,
    compared: LabelledTable,
    groups: Sequence[str],
    reference: str | None,
    trained: TrainedCondition | None,
    change: LabelledTable | None = None,
) -> Markers:
    """`compared` holds the training samples, row for row, as the tests are to see them.

    With visits, `change` holds them as they show a change over time.
    """
    features, training = extraction.table.features, extraction.table.training
    values, labels = training.values, training.labels(groups)
    used = trained.classifier.columns if trained else np.empty(0, dtype=np.intp)
    per_feature = pd.DataFrame(
        {
            "id": features.ids,
            "mz": features.mz,
            "width": features.width_da,
            "selected": np.isin(np.arange(len(features)), used),
            "selected_share": trained.selected_share if trained else np.nan,
            "replicate_cv": _replicate_cv(training),
            "in_blanks": _in_blanks(extraction.table, extraction.blanks),
            "note": note_relatives(features, values, compared.outcome.strata),
            "target": features.targets or "",
        }
    )
    contrasts, tests = statistics(
        training, as_compared(extraction, training, compared), reference, change
    )
    tested = bool(contrasts) or not isinstance(compared.outcome, Groups)
    names = list(per_feature.columns)
    table = pd.concat([per_feature.loc[tests.index], tests], axis=1)
    table = table[[*names[:3], *_STATISTICS, *names[3:], *tests.columns.drop([*_STATISTICS])]]
    if not features.linear:
        # A ratio of logged or centred values means nothing.
        table[table.filter(regex="fold_change|cv").columns] = np.nan

    ranked = table.sort_values(["q", "adjusted_p", "wilcoxon_p", "t_p"], kind="stable")
    strongest = ranked[~ranked.index.duplicated()]
    leading = (strongest.index if tested else np.argsort(-values.mean(axis=0)))[:LEADING_FEATURES]
    shown = 1 if features.linear else np.nan
    members = {group: values[labels == i] for i, group in enumerate(groups)}
    merges = tested and features.has_mz and (extraction.condition or features.method == "clique")
    return Markers(
        table=table.reset_index(drop=True),
        contrasts=tuple(contrasts),
        tested=tested,
        samples=len(training),
        adjusted_for=compared.design.allowed_for(compared.outcome.strata) if tested else (),
        leading=strongest.loc[leading].reset_index(drop=True),
        used=len(used),
        significant=table.loc[table["q"] < SIGNIFICANT, "id"].nunique(),
        group_means=pd.DataFrame({g: v.mean(axis=0) for g, v in members.items()}, features.ids),
        group_cvs=pd.DataFrame({g: shown * cv(v) for g, v in members.items()}, features.ids),
        ranges=_ranges(features, strongest) if merges else None,
    )


def by_position(markers: Markers, features: Features) -> pd.DataFrame:
    """Return the leading features, indexed by their position among all."""
    return markers.leading.set_axis([features.ids.index(name) for name in markers.leading["id"]])


def marker_findings(
    markers: Markers, features: Features, panel_mz: Sequence[float]
) -> Iterator[Finding]:
    table = markers.table
    suspect = table[table["in_blanks"] & (table["q"] < SIGNIFICANT)].drop_duplicates("id")
    if len(suspect):
        yield Finding(
            "markers_in_blanks",
            f"The blanks too have a peak at {count(len(suspect), 'marker')} "
            f"({listing([features.label(features.ids.index(i)) for i in suspect['id']])}), which "
            "points to a contaminant or to carry-over.",
            serious=True,
        )
    if panel_mz and markers.used:
        yield Finding(
            "named_panel",
            "The classifier was limited to named m/z values. If those peaks were picked from these "
            "same data, its accuracy is flattered.",
            serious=True,
        )
    if partly := [contrast for contrast in markers.contrasts if contrast.left_out]:
        first = partly[0]
        kind = "only one group" if first.unit == "pair" else "both groups"
        yield Finding(
            "partly_paired",
            f"The design is partly paired. In the plain Wilcoxon and t tests of {first.group_2} "
            f"against {first.group_1}, {count(first.left_out, 'subject')} measured in {kind} "
            "did not count. The verdict and the q values use every subject.",
        )
