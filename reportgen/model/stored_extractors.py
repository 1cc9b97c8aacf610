"""How the extractors are laid out in model.json, and what all its parts share."""

from typing import Annotated, Any, ClassVar, Literal

import numpy as np
from pydantic import BaseModel, ConfigDict, Field, PlainSerializer, PlainValidator

from reportgen.arrays import Floats, Ints, Mask
from reportgen.extract.alignment import Alignment
from reportgen.extract.isotopes import Molecules
from reportgen.extract.normalisation import Method, Normalisation
from reportgen.extract.peak_lists.extractor import PeakListExtractor
from reportgen.extract.peak_tables.extractor import PeakTableExtractor
from reportgen.extract.peak_tables.scale import Scale, UsualRows
from reportgen.extract.profiles.clean import Preprocessing
from reportgen.extract.profiles.extractor import ProfileExtractor
from reportgen.spectra.features import FeatureMethod, Features
from reportgen.spectra.spectrum import Mode, Polarity
from reportgen.spectra.windows import Window
from reportgen.study.settings import TableSettings

_AS_LIST = PlainSerializer(np.ndarray.tolist)
Numbers = Annotated[Floats, PlainValidator(lambda v: np.asarray(v, dtype=float)), _AS_LIST]
Indices = Annotated[Ints, PlainValidator(lambda v: np.asarray(v, dtype=np.intp)), _AS_LIST]
Flags = Annotated[Mask, PlainValidator(lambda v: np.asarray(v, dtype=bool)), _AS_LIST]


def _window(value: Any) -> Window:
    return value if isinstance(value, Window) else Window.parse(str(value))


WindowText = Annotated[Window, PlainValidator(_window), PlainSerializer(str)]


class Part(BaseModel):
    """Each part has the fields of the class that it stores."""

    model_config = ConfigDict(
        extra="forbid", from_attributes=True, populate_by_name=True, defer_build=True
    )
    stores: ClassVar[type]
    for_readers_only: ClassVar[tuple[str, ...]] = ("kind",)

    def restored(self) -> Any:
        fields = {name: value for name, value in self if name not in self.for_readers_only}
        parts = {name: part.restored() for name, part in fields.items() if isinstance(part, Part)}
        return self.stores(**fields | parts)


class StoredPreprocessing(Part):
    stores = Preprocessing
    min_mz: float
    max_mz: float
    background_window: WindowText
    noise_window: WindowText
    peak_width: WindowText
    subtract_background: bool
    normalization: Method
    snr: float


class StoredAlignment(Part):
    stores = Alignment
    references_mz: Numbers
    peak_width: WindowText
    isotopes: bool
    match_ppm: float
    required: bool


class StoredFeatures(Part):
    stores = Features
    method: FeatureMethod
    mz: Numbers
    width_da: Numbers
    targets: tuple[str, ...]
    linear: bool
    names: tuple[str, ...] = ()


class StoredMolecules(Part):
    stores = Molecules
    windows: StoredFeatures
    owners: Indices
    anchors: Indices | None = None


class StoredNormalisation(Part):
    stores = Normalisation
    method: Method
    columns: Indices
    medians: Numbers
    slack: float = 0.0


class StoredProfileExtractor(Part):
    stores = ProfileExtractor
    kind: Literal["profile"]
    preprocessing: StoredPreprocessing
    median_sum: float
    alignment: StoredAlignment
    molecules: StoredMolecules
    normalisation: StoredNormalisation
    polarity: Polarity | None
    mode: Mode | None = None


class StoredPeakListExtractor(Part):
    stores = PeakListExtractor
    kind: Literal["peak_list"]
    min_mz: float
    max_mz: float | None
    median_sum: float
    alignment: StoredAlignment
    molecules: StoredMolecules
    normalisation: StoredNormalisation
    is_rare: Flags
    usual_weakest: float
    polarity: Polarity | None


class StoredUsualRows(Part):
    stores = UsualRows
    level: tuple[float, float]
    spread: tuple[float, float]
    negative_share: float


class StoredPeakTableExtractor(Part):
    stores = PeakTableExtractor
    kind: Literal["peak_table"]
    features: StoredFeatures
    scale: Scale
    median_sum: float
    normalisation: StoredNormalisation
    is_rare: Flags
    stand_ins: Numbers
    zero_is_missing: bool = True
    usual: StoredUsualRows | None = None
    table: TableSettings = TableSettings()


StoredExtractor = Annotated[
    StoredProfileExtractor | StoredPeakListExtractor | StoredPeakTableExtractor,
    Field(discriminator="kind"),
]
