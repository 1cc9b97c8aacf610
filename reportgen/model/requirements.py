"""Classifier settings that the measured samples cannot meet."""

from collections.abc import Sequence

import numpy as np

from reportgen.arrays import Ints
from reportgen.errors import InputError
from reportgen.extract.extraction import Extraction, all_failed
from reportgen.extract.pooling import nearest
from reportgen.spectra.features import Features
from reportgen.study.study import MIN_SUBJECTS

PANEL_MATCH_PPM = 2000


def panel_columns(features: Features, panel_mz: Sequence[float]) -> Ints:
    """Return the features that the client named, or all of them where none is."""
    if not panel_mz:
        return np.arange(len(features))
    if not features.has_mz:
        raise InputError("classifier.panel_mz: this table has names, and no m/z. Take it out.")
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


def _check(extraction: Extraction) -> None:
    wanted, samples = extraction.settings.classifier, len(extraction.table.training)
    panel_columns(extraction.table.features, wanted.panel_mz)
    has_neighbours = wanted.method in ("auto", "knn", "kernel_knn") and samples >= 2 * MIN_SUBJECTS
    if has_neighbours and wanted.k != "auto" and wanted.k > samples // 2:
        raise InputError(
            f"classifier.k is {wanted.k}, too many neighbours for {samples} training samples in "
            f"cross-validation. Make it {samples // 2} or less."
        )


def unmet_requirements(conditions: Sequence[Extraction]) -> dict[str, str]:
    """Return the reason for each condition that falls short; raise if all do."""
    reasons = {}
    for extraction in conditions:
        try:
            _check(extraction)
        except InputError as error:
            reasons[extraction.condition] = " ".join(error.problems)
    if len(reasons) == len(conditions):
        raise all_failed(reasons)
    return reasons
