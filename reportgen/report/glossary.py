"""The legends of the client's full tables, for the workbook."""

from collections.abc import Mapping, Sequence
from fnmatch import fnmatchcase

import pandas as pd

from reportgen.report.tables import Table
from reportgen.report.workbook import WorkbookSheet

_TITLES = {
    "parameters": "The settings, as really used",
    "spectra": "Every spectrum that was analysed or excluded",
    "features": "Every feature in every comparison",
    "feature_values": "Every feature’s value in every sample",
    "marker_ranges": "Features with q < 0.05 or in the model, merged where they overlap",
    "out_of_fold": "Each training sample, as predicted by models that had not seen it",
    "loo": "Leave-one-out results of the probabilistic kNN: for tuning, not an estimate",
    "classifiers": "Other classifiers on the same folds",
    "test": "Calls for the test samples",
    "conditions": "The conditions, best first",
    "clusters": "Each sample’s cluster, by method",
    "clustering_methods": "The clustering methods compared",
    "feature_clusters": "Features that rise and fall together",
    "unlabelled": "Calls for the unlabelled samples, by method",
    "semi_supervised": "Calling samples whose labels were hidden",
    "semi_supervised_curve": "Accuracy against the number of labelled samples, by method",
    "semi_supervised_steps": "Multi-step BB-LLGC with one step left out",
}

# A column's name, or a pattern for several. "table.column" holds for that table only.
_MEANINGS = {
    "parameters.name": "the setting",
    "value": "as really used",
    "source": "set by the analyst, the default, from the data, assumed, or adjusted to the study",
    "spectra.name": "the sample’s name, followed by a number where it has replicates",
    "test.spectra": "the sample’s spectra",
    "sample": "the specimen",
    "subject": "the number of the patient or animal",
    "group": "the class label",
    "set": "the role of the sample; only train shapes the model",
    "feature_values.*": "that feature’s value, averaged over replicates; empty if not detected",
    "condition": "the experimental protocol",
    "batch": "the plate, site or run",
    "acquired": "when it was measured",
    "background": "the area under the background, after normalisation",
    "noise": "the area under the noise, after normalisation",
    "norm_factor": "what normalisation multiplied the spectrum by",
    "peaks": "how many were detected",
    "excluded": "why the spectrum took no part; empty if it did",
    "shift_ppm": "the median correction of its mass scale; empty if not aligned",
    "matches": "reference peaks that its alignment rests on",
    "saturated_points": "points at which the detector was clipped",
    "spectra.distance": "from its group’s median, or from the nearest other QC spot; 1 is usual",
    "outlier": "unlike the rest; a training spectrum is kept, a QC spot is left out of the CV",
    "averaged": "it went into its sample’s values",
    "repairs": "what was mended on reading",
    "marker_ranges.id": "the range’s best feature, which the statistics are of",
    "id": "the feature’s name",
    "mz": "its centre",
    "features.name": "as the table of peaks gave it",
    "candidates": "tentative identities from the mass list, the nearest first",
    "ppm_error": "the peak’s distance from each of those, after any offset of the mass scale",
    "detected_[12]": "the samples on that side in which the peak was found",
    "width": "of the stretch of the mass axis that is measured",
    "group_[12]": "the two sides of the comparison",
    "mean_[12]": "the mean value on that side",
    "cv_[12]": "standard deviation over mean; empty where the mean is not positive",
    "wilcoxon_p": "two-sided, from ranks",
    "t_p": "two-sided, from the t-test",
    "q": "adjusted_p, corrected for the false discovery rate within the comparison",
    "adjusted_p": "the p value after allowing for what the report names, such as batch and age",
    "change_p": "that the arms’ difference changes over the visits; adjusted_p takes it in",
    "adjusted_fold_change": "the fold change after allowing for the same",
    "adjusted_fold_change_*": "the ends of its 95 % interval",
    "features.correlation": "its partial rank correlation with the outcome",
    "hazard_ratio": "for one standard deviation, after allowing for what the report names",
    "correlation_*": "the ends of its 95 % interval",
    "hazard_ratio_*": "the ends of its 95 % interval",
    "target": "the name of a peak that was asked about",
    "auc": "area under the ROC curve; 0.5 is chance",
    "fold_change": "the mean of group_2 over that of group_1",
    "fold_change_*": "the ends of its 95 % interval",
    "selected": "the model uses it",
    "selected_share": "the share of folds in which it was used or, if all are, among the leading",
    "replicate_cv": "its scatter between replicates",
    "in_blanks": "it is also present in the blanks",
    "note": "another feature that is probably the same molecule",
    "*_mz": "the ends of the range",
    "features": "how many features",
    "loo.k": "how many neighbours vote",
    "errors": "samples assigned to a wrong group",
    "misses": "samples left UNDEFINED",
    "errors_*": "errors among the samples of that group",
    "misses_*": "misses among the samples of that group",
    "forced_errors": "errors when every sample must be assigned",
    "method": "its name in the settings",
    "balanced_accuracy": "the share called correctly within each group, averaged over the groups",
    "interval_*": "the ends of its 95 % interval",
    "within_noise_of_best": "it lies within the first row’s interval",
    "inputs": "what it learned from",
    "out_of_fold.assigned": "its likeliest group, or that which the cut-off gives",
    "weight": "what it counts for in the figures, so that the design earns nothing",
    "new_batch_*": "the same, from a model that had not seen its batch",
    "true_value": "from the key or the sheet; empty while unknown",
    "true_stage": "from the key or the sheet; empty while unknown",
    "predicted": "what the model says",
    "score": "the prediction, with the stages numbered from 0",
    "risk": "the higher, the sooner the event is expected",
    "risk_group": "which side of the model’s cut-off",
    "r2": "the share of the variance that the predictions explain",
    "spearman": "the rank correlation of prediction and stage",
    "c_index": "the chance of putting two subjects in the right order",
    "true_group": "from the key or the sheet; empty while unknown",
    "assigned": "the call of record: a group, or UNDEFINED",
    "p_*": "the model’s probability of that group",
    "reason": "why there is no result",
    "status": "awaiting_labels, blinded, held_out, model_changed or other_group",
    "outcome": "correct, error or undefined",
    "called_in_run": "the report that made the blind call",
    "present_*": "what the present model says, which is not blind",
    "name": "the condition",
    "spectra": "how many spectra",
    "samples": "how many samples",
    "significant_p": "features with a Wilcoxon p under 0.05",
    "significant": "features with q under 0.05 within the condition",
    "significant_overall": "features with q under 0.05 over the tests of all conditions",
    "features_used": "by its classifier",
    "tolerance": "for matching peaks, as a fraction of m/z",
    "times_chosen": "the share of folds in which it was picked",
    "pc_[12]": "the sample’s place on that principal component",
    "clusters.*": "the sample’s cluster by that method; 1 is the largest",
    "distance": "the measure of unlikeness",
    "k": "how many clusters",
    "silhouette": "how well separated they are, from −1 to 1",
    "adjusted_rand": "agreement with the groups; 0 is chance, 1 is perfect",
    "batch_adjusted_rand": "the same, with the batches",
    "stability": "mean Jaccard overlap with the clusters of resamples",
    "null_stability": "the same, on a single cloud that has no clusters",
    "only_outliers": "it split off nothing but outliers",
    "separated": "gaps part the clusters, which are not slices of a continuum",
    "stable": "the data are not one cloud, and these clusters hold",
    "cluster": "the set of features that it moves with",
    "feature_clusters.correlation": "the mean over the pairs of that set",
    "*_score": "the called group’s share of the evidence; not a probability",
    "unlabelled.*": "the call of that method",
    "accuracy": "the share of hidden samples called correctly",
    "sensitivity": "that share outside the reference group, averaged over the groups",
    "specificity": "that share in the reference group",
    "undefined": "the share that no label reached",
    "gain": "balanced accuracy minus the supervised model’s",
    "gain_margin": "a gain or loss smaller than this is within noise",
    "helps": "the gain exceeds its margin",
    "hurts": "the loss exceeds its margin",
    "labelled": "how many labelled samples the methods were given",
    "semi_supervised_curve.*": "the accuracy of that method",
    "steps": "which were applied to the profiles",
    "change": "accuracy minus that with all steps",
    "within_noise": "the scatter of the folds explains the change",
}


def _legend(stem: str, columns: Sequence[str]) -> dict[str, str]:
    """The first pattern that fits explains a column; one that fits many is listed once."""
    found: dict[str, list[str]] = {}
    for column in columns:
        for pattern in _MEANINGS:
            if fnmatchcase(f"{stem}.{column}" if "." in pattern else column, pattern):
                found.setdefault(pattern, []).append(column)
                break
    return {
        ", ".join(names) if len(names) <= 8 else f"{names[0]} to {names[-1]}": _MEANINGS[pattern]
        for pattern, names in found.items()
    }


def sheets(tables: Mapping[str, pd.DataFrame], shown: Sequence[Table]) -> list[WorkbookSheet]:
    """A sheet for each full table, then for each table that only the report has."""
    return [
        *(
            WorkbookSheet(stem, _TITLES.get(stem, stem), frame, _legend(stem, frame.columns))
            for stem, frame in tables.items()
        ),
        *(WorkbookSheet(t.id, t.title, t.frame(), t.legend()) for t in shown if not t.source),
    ]
