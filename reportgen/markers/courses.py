"""The leading peaks' courses over the visits, arm by arm."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from reportgen.feature_table import FeatureTable

MOST_PEAKS = 3


def courses(training: FeatureTable, leading: pd.DataFrame, visits: Sequence[str]) -> pd.DataFrame:
    """Return id, group, visit, samples and the quartiles low, median and high.

    A quartile is NaN where it falls among values that were filled in.
    """
    values = np.where(training.filled_in, -np.inf, training.values)
    cells = pd.Series([(sample.group, sample.visit) for sample in training.samples])
    rows = [
        (name, group, visit, len(own), *np.quantile(own, [0.25, 0.5, 0.75], method="lower"))
        for name in leading["id"].head(MOST_PEAKS)
        for (group, visit), members in cells.groupby(cells).indices.items()
        if visit in visits
        for own in [values[members, training.features.ids.index(name)]]
    ]
    columns = ["id", "group", "visit", "samples", "low", "median", "high"]
    return pd.DataFrame(rows, columns=columns).replace(-np.inf, np.nan)
