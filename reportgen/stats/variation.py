"""Coefficients of variation, between samples and between replicates."""

import numpy as np

from reportgen.arrays import Floats
from reportgen.feature_table import FeatureTable


def cv(values: Floats) -> Floats:
    """Return each column's SD over its mean; NaN where the mean is not positive."""
    if len(values) < 2:
        return np.full(values.shape[1], np.nan)
    mean = values.mean(axis=0)
    return np.asarray(values.std(axis=0, ddof=1) / np.where(mean > 0, mean, np.nan))


def replicate_cvs(table: FeatureTable) -> dict[str, Floats]:
    """Return the CV of every feature, for each sample that has replicates."""
    return {
        sample.name: cv(np.array([r.measurement.values for r in sample.replicates]))
        for sample in table.samples
        if len(sample.replicates) > 1
    }
