"""What every extractor is: fitted on training spectra, then applied to any spectrum."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, Protocol

import numpy as np
from numpy.typing import NDArray

from reportgen.arrays import Floats
from reportgen.errors import InputError
from reportgen.extract.pictures import Example, Gel, Profiles
from reportgen.extract.reading import Reading
from reportgen.feature_table import FeatureTable
from reportgen.findings import Finding, listing
from reportgen.spectra.features import Features
from reportgen.spectra.measurement import Exclusion, Measurement
from reportgen.spectra.spectrum import KIND_NAMES, Kind, Mode, Polarity, Spectrum

WITHOUT_RAW_SPECTRA: dict[str, Any] = {
    "unchecked": (
        "the background and the noise",
        "saturation of the detector",
        "whether the peaks were picked alike in all spectra",
        "differences in raw signal that cannot be biology",
    ),
    "preprocessing.background_window": None,
    "preprocessing.noise_window": None,
    "preprocessing.peak_width": None,
    "preprocessing.subtract_background": None,
    "preprocessing.peak_finder": None,
    "preprocessing.snr": None,
    "features.method": None,
}
"""What peak lists and peak tables have in common in `Fit.parameters`."""


class Extractor(Protocol):
    kind: ClassVar[Kind]

    @property
    def features(self) -> Features: ...

    def measure(self, spectrum: Spectrum) -> Measurement | Exclusion:
        """Measure one spectrum, whatever others are measured with it."""


def unlike_training(
    spectrum: Spectrum, kind: Kind, polarity: Polarity | None = None, mode: Mode | None = None
) -> Exclusion | None:
    if spectrum.kind != kind:
        reason = f"the model was trained on {KIND_NAMES[kind]}, not {KIND_NAMES[spectrum.kind]}"
        return Exclusion("other_kind", reason)
    if polarity and spectrum.polarity and spectrum.polarity != polarity:
        reason = f"the model was trained on {polarity} ions, not {spectrum.polarity} ones"
        return Exclusion("other_polarity", reason)
    if mode and spectrum.mode and spectrum.mode != mode:
        reason = f"the model was trained on {mode} spectra, not {spectrum.mode} ones"
        return Exclusion("other_mode", reason)
    return None


def none_usable(excluded: Mapping[Reading, Exclusion]) -> InputError:
    reasons = sorted(f"{reading.row.name}: {why.reason}" for reading, why in excluded.items())
    return InputError(
        f"No training spectrum is usable ({listing(reasons, 2)}). Check the spectra, and the "
        "settings under [preprocessing]."
    )


class Details(Protocol):
    """What the spectra show beyond their feature values; None where such input cannot."""

    def example(self, table: FeatureTable) -> Example | None: ...

    def gel(self, table: FeatureTable, groups: Sequence[str]) -> Gel | None: ...

    def profiles(
        self, table: FeatureTable, groups: Sequence[str], reference: str | None = None
    ) -> Profiles | None: ...

    def whole_spectra(self, table: FeatureTable) -> NDArray[np.float32]:
        """Return a row per sample, in as much detail as the input has."""

    def raw_signals(self, table: FeatureTable) -> Mapping[str, Sequence[Floats | None]]:
        """Return "low_mass" and "totals" for each sample: what need not be biology."""


@dataclass(frozen=True, eq=False)
class Fit:
    """An extractor, with what it made of the spectra of the study that it was fitted on."""

    extractor: Extractor
    measured: Mapping[str, Measurement | Exclusion]
    """By file, for every reading."""
    shaped_by: Sequence[Reading]
    """The spectra that had a say in the extractor."""
    parameters: Mapping[str, Any]
    """What each setting came to, such as "preprocessing.min_mz"; None if it played no part.

    Names without a dot are facts for the methods text: "input" (the kind), "references" (peaks
    aligned on), "isotopes" (were they summed?), "missing_values" (how many were filled in) and
    "unchecked" (what only raw spectra can show).
    """
    findings: Sequence[Finding]
    details: Details
