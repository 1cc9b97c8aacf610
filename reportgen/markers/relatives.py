"""Features that are probably one molecule."""

import numpy as np

from reportgen.arrays import Floats, Ints
from reportgen.spectra.features import Features

PROTON_DA = 1.007
ISOTOPE_DA, ISOTOPE_STEPS = 1.00335, (-3, -2, -1, 1, 2, 3, 4, 5, 6)
ADDUCTS_DA = {
    "oxidised form": 15.995,
    "sodium adduct": 21.982,
    "potassium adduct": 37.956,
    "sinapinic acid adduct": 206.058,
}
MIN_CORRELATION = 0.7
SHOULDER_WIDTHS = 1.5
_BLOCK = 256


def _relation(mz: float, parent_mz: float, width_da: float) -> str | None:
    steps = round((mz - parent_mz) / ISOTOPE_DA)
    is_resolved = width_da < 1.5 and steps in ISOTOPE_STEPS
    if is_resolved and abs(mz - parent_mz - steps * ISOTOPE_DA) < min(width_da / 2, 0.1):
        return "isotope of"
    if abs(mz - parent_mz) < width_da / 2:
        return "same peak as"
    if abs(mz - (parent_mz + PROTON_DA) / 2) < width_da / 3:
        return "2+ ion of"
    if abs(mz - (2 * parent_mz - PROTON_DA)) < width_da / 3:
        return "1+ ion or dimer of"
    name, delta = min(ADDUCTS_DA.items(), key=lambda adduct: abs(mz - parent_mz - adduct[1]))
    # Where peaks are as wide as the adduct is heavy, any neighbour would fit.
    if abs(mz - parent_mz - delta) < min(width_da / 3, max(delta / 12, 1.5)):
        return f"{name} of"
    return "shoulder of" if abs(mz - parent_mz) < SHOULDER_WIDTHS * width_da else None


def note_relatives(features: Features, values: Floats, labels: Ints) -> list[str]:
    """Name, for each feature, a taller one that it follows and whose mass explains it."""
    # Within groups, or any two markers would seem to follow each other.
    residual = values.copy()
    for group in np.unique(labels):
        residual[labels == group] -= values[labels == group].mean(axis=0)
    residual /= np.maximum(np.linalg.norm(residual, axis=0), 1e-300)
    height = values.mean(axis=0) / (features.width_da if features.method == "integral" else 1)

    notes = [""] * len(features)
    if not features.has_mz or len(values) - len(np.unique(labels)) < 5:
        return notes
    for i, (mz, width_da) in enumerate(zip(features.mz, features.width_da, strict=True)):
        # In blocks: one feature at a time would read the whole table for each.
        if not i % _BLOCK:
            block = residual[:, i : i + _BLOCK].T @ residual
        correlation = block[i % _BLOCK]
        parents = np.flatnonzero((correlation >= MIN_CORRELATION) & (height > height[i]))
        for parent in parents[np.argsort(-height[parents], kind="stable")]:
            if relation := _relation(mz, features.mz[parent], width_da):
                notes[i] = f"{relation} m/z {features.mz[parent]:.1f}"
                break
    return notes


def overlapping_runs(features: Features, chosen: Ints) -> list[Ints]:
    """Group the chosen features into runs whose windows overlap."""
    chosen = np.sort(chosen)
    reach = np.maximum.accumulate(features.high_mz[chosen])
    gaps = np.flatnonzero(features.low_mz[chosen][1:] > reach[:-1]) + 1
    return np.split(chosen, gaps) if len(chosen) else []
