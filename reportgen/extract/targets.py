"""Peaks that the settings name by m/z. They are measured whether or not a peak was found there."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace

import numpy as np

from reportgen.arrays import Floats
from reportgen.errors import InputError
from reportgen.extract.offset import calibrate
from reportgen.spectra.features import Features
from reportgen.study.library import Library
from reportgen.study.settings import FeatureSettings

CALIBRATION_PPM = 200
"""However narrow a peak is, it may read this far from its true mass."""
LIST_WIDTHS, MOST_LIST_PPM = 2, 2000
"""A list's feature is only as wide as its peak strays, which is less than a calibration errs."""


def feature_at(features: Features, mz: float) -> int | None:
    if not len(features) or not features.has_mz:
        return None
    closest = int(np.abs(features.mz - mz).argmin())
    width_da = features.width_da[closest]
    reach_da = max(width_da / 2, mz * CALIBRATION_PPM * 1e-6)
    if features.method == "height":
        reach_da = max(reach_da, min(LIST_WIDTHS * width_da, mz * MOST_LIST_PPM * 1e-6))
    return closest if abs(features.mz[closest] - mz) <= reach_da else None


def joined_names(*names: str) -> str:
    return ", ".join(filter(None, names))


def check_targets(targets: Mapping[str, float], low_mz: float, high_mz: float) -> None:
    if outside := [
        f"features.targets: {name} (m/z {mz:g}) lies outside the range that can be measured, m/z "
        f"{low_mz:.1f} to {high_mz:.1f}. Correct its m/z, take it out, or widen "
        "preprocessing.min_mz and max_mz if the spectra reach that far."
        for name, mz in targets.items()
        if not low_mz <= mz <= high_mz
    ]:
        raise InputError(*outside)


@dataclass(frozen=True)
class Targets:
    settings: FeatureSettings
    library: Library | None

    @property
    def mz(self) -> Mapping[str, float]:
        return self.settings.targets

    def on_scale_of(self, peaks: Features) -> dict[str, float]:
        """Return where they read, by the library's offset or else by one that they agree on."""
        lists = [self.library.mz] if self.library else []
        lists.append(np.array([*self.mz.values()]))
        for known_mz in lists if self.mz and len(peaks) else ():
            if offset_ppm := calibrate(peaks, known_mz, self.settings.tolerance != "auto")[0]:
                return {name: mz * (1 + 1e-6 * offset_ppm) for name, mz in self.mz.items()}
        return dict(self.mz)


def with_targets(
    features: Features, wanted: Targets, width_da: Callable[[Floats], Floats]
) -> Features:
    """Name the feature at each target, and add one where there is none or it has a name."""
    targets = wanted.on_scale_of(features)

    def distance_da(name: str) -> float:
        return float(np.abs(features.mz - targets[name]).min(initial=np.inf))

    mz, names = features.mz.tolist(), list(features.targets)
    for name in sorted(targets, key=lambda name: (distance_da(name), name)):
        at = feature_at(features, targets[name])
        if targets[name] in mz:
            at = mz.index(targets[name])
        elif at is None or names[at]:
            at, mz, names = len(mz), [*mz, targets[name]], [*names, ""]
        names[at] = joined_names(names[at], name)
    widths = np.append(features.width_da, width_da(np.array(mz[len(features) :])))
    added = replace(features, mz=np.array(mz), width_da=widths, targets=tuple(names), names=())
    return added.where(np.argsort(mz))
