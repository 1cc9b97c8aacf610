"""Putting every spectrum on one scale, by what was learned from the training spectra alone."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

import numpy as np

from reportgen.arrays import Floats, Ints
from reportgen.errors import InputError
from reportgen.extract.targets import feature_at
from reportgen.findings import Finding
from reportgen.spectra.features import Features
from reportgen.spectra.measurement import Exclusion, Measurement
from reportgen.study.settings import PreprocessingSettings

Method = Literal["pqn", "tic", "median_tic", "standard", "none"]
LEAST_FOR_PQN = 5
"""Of fewer features, one or two markers would sway the median."""
MOST_SPECTRA = 2000
"""More than this add nothing to a median."""


def total_factor(method: Method, area: float, total: float, median_total: float) -> float:
    """Return the first step of normalisation, which needs only a spectrum's whole signal."""
    if method == "none":
        return 1.0
    return median_total / total if method == "median_tic" else 100 / area


@dataclass(frozen=True, eq=False)
class Normalisation:
    """The second step: dividing by the median ratio of some features to their training medians.

    Under `pqn` these are the stronger features (Dieterle et al. 2006), so that one tall marker
    makes no others. Under `standard` it is one feature. The other methods have none.
    """

    method: Method
    columns: Ints = field(default_factory=lambda: np.empty(0, dtype=np.intp))
    medians: Floats = field(default_factory=lambda: np.empty(0))
    slack: float = 0.0
    """A quotient this close to 1 is not applied: for a table that was normalised already."""

    def parameters(self, settings: PreprocessingSettings) -> dict[str, object]:
        standard_mz = settings.standard_mz if self.method == "standard" else None
        return {
            "preprocessing.normalization": self.method,
            "preprocessing.standard_mz": standard_mz,
        }

    def apply(self, measured: Measurement, features: Features) -> Measurement | Exclusion:
        """A value of NaN, for a missing peak, stays NaN and has no say."""
        ratios = np.sort(measured.values[self.columns] / self.medians)
        known = len(ratios) - np.count_nonzero(np.isnan(ratios))
        quotient = float(ratios[(known - 1) // 2] + ratios[known // 2]) / 2 if known else np.nan
        if self.method == "standard":
            (column,) = self.columns
            if not (quotient > 0 and np.asarray(measured.detected)[column]):
                reason = f"no peak of the internal standard at m/z {features.mz[column]:.1f}"
                return Exclusion("no_standard", reason)
        if not quotient > 0 or abs(quotient - 1) < self.slack:
            return measured
        values = measured.values / quotient
        if self.method == "standard":
            values[self.columns] = self.medians  # Or its rounding errors would be tested.
        return replace(
            measured,
            values=values,
            norm_factor=measured.norm_factor / quotient,
            background=measured.background / quotient,
            noise=measured.noise / quotient,
        )


def fit_normalisation(
    training: Sequence[Measurement],
    features: Features,
    settings: PreprocessingSettings,
    findings: list[Finding],
) -> Normalisation:
    """`training` has had the first step only."""
    if settings.normalization not in ("pqn", "standard"):
        return Normalisation(settings.normalization)
    training = training[:: 1 + len(training) // MOST_SPECTRA]
    values = np.array([measured.values for measured in training])
    medians = np.zeros(len(features))
    if (known := np.mean(np.isnan(values), axis=0) < 0.5).any():
        medians[known] = np.nanmedian(values[:, known], axis=0)
    found = np.array([measured.detected for measured in training]).mean(axis=0)
    shared = np.flatnonzero((found > 0.5) & (medians > 0))

    if settings.normalization == "standard" and settings.standard_mz:
        column = feature_at(features, settings.standard_mz)
        if column is None or column not in shared:
            raise InputError(_no_standard(settings.standard_mz, features.mz[shared]))
        # In single precision, so that a mean of replicates gives it back exactly.
        usual = medians[[column]].astype(np.float32).astype(float)
        return Normalisation("standard", np.array([column]), usual)
    if len(shared) < LEAST_FOR_PQN:
        message = (
            "The spectra share too few peaks for probabilistic quotient normalisation, so each was "
            "scaled by its total signal. If one tall peak rises, the others then seem to fall."
        )
        findings.append(Finding("normalised_by_total", message))
        return Normalisation("tic")
    columns = np.flatnonzero(medians > 0)
    columns = np.sort(columns[np.argsort(medians[columns], kind="stable")[len(columns) // 4 :]])
    # Among unlike organisms most features are noise in any one spectrum, and must not scale it.
    if len(shared) < len(columns) / 4:
        columns = shared
    return Normalisation("pqn", columns, medians[columns])


def _no_standard(standard_mz: float, shared_mz: Floats) -> str:
    closest = sorted(shared_mz[~np.isnan(shared_mz)], key=lambda mz: abs(mz - standard_mz))[:1]
    return (
        f"preprocessing.standard_mz: most training spectra have no peak at m/z {standard_mz:g}."
        + "".join(f" The nearest that they share is at {mz:.1f}." for mz in closest)
        + " Correct the value, or choose another normalization."
    )
