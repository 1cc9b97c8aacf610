"""The layout of model.json. docs/formats.md describes it."""

from typing import Annotated, Any, Literal

import numpy as np
from pydantic import BaseModel, ConfigDict, PlainSerializer, PlainValidator

from reportgen.arrays import Floats, Ints
from reportgen.classify.classifier import Recipe
from reportgen.windows import Window

FORMAT_VERSION = 1
_AS_LIST = PlainSerializer(np.ndarray.tolist)
Numbers = Annotated[Floats, PlainValidator(lambda v: np.asarray(v, dtype=float)), _AS_LIST]
Indices = Annotated[Ints, PlainValidator(lambda v: np.asarray(v, dtype=np.intp)), _AS_LIST]


def _window(value: Any) -> Window:
    return value if isinstance(value, Window) else Window.parse(str(value))


WindowText = Annotated[Window, PlainValidator(_window), PlainSerializer(str)]


class Part(BaseModel):
    """Each part has the fields of the class that it stores."""

    model_config = ConfigDict(extra="forbid", from_attributes=True, defer_build=True)


class StoredPreprocessing(Part):
    min_mz: float
    max_mz: float
    background_window: WindowText
    noise_window: WindowText
    peak_width: WindowText
    subtract_background: bool
    normalization: Literal["tic", "median_tic", "none"]
    snr: float


class StoredAlignment(Part):
    required: bool
    references_mz: Numbers


class StoredFeatures(Part):
    method: Literal["integral", "clique"]
    mz: Numbers
    width_da: Numbers


class StoredScaling(Part):
    mean: Numbers
    sd: Numbers


class StoredLinear(Part):
    weights: Numbers
    intercepts: Numbers
    sharpness: float


class StoredNeighbours(Part):
    points: Numbers
    labels: Indices
    n_groups: int
    k: int
    kernel: bool


class StoredClassifier(Part):
    recipe: Recipe
    columns: Indices
    scaling: StoredScaling
    rule: StoredLinear | StoredNeighbours


class StoredNoveltyCheck(Part):
    scaling: StoredScaling
    points: Numbers
    typical: float
    limit: float
    least_correlation: float


class StoredModel(Part):
    format: Literal["reportgen model"] = "reportgen model"
    format_version: int = FORMAT_VERSION
    method_version: int
    fingerprint: str
    verdict: str
    groups: tuple[str, ...]
    condition: str
    p_diff: float
    preprocessing: StoredPreprocessing
    median_sum: float
    alignment: StoredAlignment
    features: StoredFeatures
    classifier: StoredClassifier
    familiar: StoredNoveltyCheck
