"""Finding the features that a client names by m/z."""

from collections.abc import Sequence

import numpy as np

from reportgen.arrays import Ints
from reportgen.errors import InputError
from reportgen.extract.pooling import nearest
from reportgen.spectra.features import Features

PANEL_MATCH_PPM = 2000


def panel_columns(features: Features, panel_mz: Sequence[float]) -> Ints:
    """Return the features that the client named, or all of them where none is."""
    if not panel_mz:
        return np.arange(len(features))
    columns = nearest(features.mz, np.array(panel_mz))
    unmatched = [
        f"classifier.panel_mz: no feature lies at m/z {mz:g}; the nearest is at "
        f"{features.mz[i]:.1f}. Correct the value, or take it out."
        for mz, i in zip(panel_mz, columns, strict=True)
        if abs(mz - features.mz[i]) > max(features.width_da[i] / 2, mz * PANEL_MATCH_PPM * 1e-6)
    ]
    if unmatched:
        raise InputError(*unmatched)
    return np.unique(columns)
