"""Classifier settings that the measured samples cannot meet."""

from collections.abc import Sequence

import numpy as np

from reportgen.arrays import Ints
from reportgen.errors import InputError
from reportgen.extract.extraction import Extraction, all_failed
from reportgen.extract.pooling import nearest
from reportgen.spectra.features import Features
from reportgen.study.remarks import toml
from reportgen.study.settings import ClassifierSettings
from reportgen.study.study import MIN_SUBJECTS, Study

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


def _check_question(wanted: ClassifierSettings, study: Study) -> None:
    if study.outcome and wanted.method != "auto":
        raise InputError(
            f"classifier.method is {wanted.method!r}, which is for groups. Take it out: "
            "an [outcome] is predicted by ridge regression."
        )
    aim = "specificity" if wanted.specificity else "sensitivity" if wanted.sensitivity else None
    if aim and (study.outcome or len(study.groups) > 2):
        raise InputError(
            f"classifier.{aim} needs two groups. Take it out, or choose two under [study] groups, "
            "or merge some under [groups]."
        )
    if aim and len(study.groups) == 2 and not study.reference_group:
        raise InputError(
            f"classifier.{aim} needs to know which group is the reference. Put one of these under "
            "[study]: " + " or ".join(f"reference_group = {toml(group)}" for group in study.groups)
        )


def unmet_requirements(conditions: Sequence[Extraction], study: Study) -> dict[str, str]:
    """Return the reason for each condition that falls short; raise if all do."""
    reasons = {}
    for extraction in conditions:
        try:
            _check_question(extraction.settings.classifier, study)
            _check(extraction)
        except InputError as error:
            reasons[extraction.condition] = " ".join(error.problems)
    if len(reasons) == len(conditions):
        raise all_failed(reasons)
    return reasons
