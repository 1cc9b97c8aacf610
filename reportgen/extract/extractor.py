"""What every extractor is: fitted on training spectra, then applied to any spectrum."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from reportgen.arrays import Floats
from reportgen.extract.pictures import Example, Gel, Profiles
from reportgen.extract.reading import Reading
from reportgen.feature_table import FeatureTable
from reportgen.features import Features
from reportgen.findings import Finding
from reportgen.measurement import Exclusion, Measurement
from reportgen.spectrum import Spectrum


class Extractor(Protocol):
    @property
    def features(self) -> Features: ...

    def measure(self, spectrum: Spectrum) -> Measurement | Exclusion:
        """Measure one spectrum, whatever others are measured with it."""


class Details(Protocol):
    """What the spectra show beyond their feature values; None where such input cannot."""

    def example(self, table: FeatureTable) -> Example | None: ...

    def gel(self, table: FeatureTable, groups: Sequence[str]) -> Gel: ...

    def profiles(self, table: FeatureTable, groups: Sequence[str]) -> Profiles: ...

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
    """What each setting came to, such as "preprocessing.min_mz"; None if it played no part."""
    findings: Sequence[Finding]
    details: Details
