"""The layout of model.json, and how older ones are brought up to it. See docs/formats.md."""

from typing import Any

from pydantic import Field

from reportgen.classify.classifier import Classifier, Recipe
from reportgen.classify.forest import Forest
from reportgen.classify.linear import Linear
from reportgen.classify.neighbours import Neighbours
from reportgen.classify.ridge import Ridge
from reportgen.model.fingerprint import METHOD_VERSION
from reportgen.model.model import Model
from reportgen.model.novelty import NoveltyCheck
from reportgen.model.stored_extractors import (
    Indices,
    Numbers,
    Part,
    StoredExtractor,
    StoredFeatures,
)
from reportgen.stats.scaling import Scaling
from reportgen.study.study import OutcomeName

FORMAT, FORMAT_VERSION = "reportgen model", 3


class StoredScaling(Part):
    stores = Scaling
    mean: Numbers
    sd: Numbers


class StoredLinear(Part):
    stores = Linear
    weights: Numbers
    intercepts: Numbers
    sharpness: float


class StoredNeighbours(Part):
    stores = Neighbours
    points: Numbers
    labels: Indices
    n_groups: int
    k: int
    kernel: bool


class StoredForest(Part):
    stores = Forest
    trees: int
    features: Indices
    thresholds: Numbers
    votes: Numbers
    group_shares: Numbers
    sharpness: float


class StoredRidge(Part):
    stores = Ridge
    weights: Numbers
    intercept: float
    log_shift: float | None


class StoredClassifier(Part):
    stores = Classifier
    recipe: Recipe
    columns: Indices
    scaling: StoredScaling
    rule: StoredLinear | StoredNeighbours | StoredForest | StoredRidge
    knees: Numbers | None = None
    cut_off: float | None = None


class StoredNoveltyCheck(Part):
    stores = NoveltyCheck
    scaling: StoredScaling
    points: Numbers
    typical: float
    limit: float
    least_correlation: float


class StoredModel(Part):
    stores = Model
    for_readers_only = ("format", "format_version", "method_version", "features")
    format: str = FORMAT
    format_version: int = FORMAT_VERSION
    method_version: int = METHOD_VERSION
    fingerprint: str
    verdict: str
    groups: tuple[str, ...]
    outcome: OutcomeName | None = None
    condition: str
    p_diff: float
    extractor: StoredExtractor
    features: StoredFeatures
    classifier: StoredClassifier
    novelty: StoredNoveltyCheck = Field(alias="familiar")
    training_spectra: tuple[str, ...] = ()


def migrated(document: dict[str, Any]) -> dict[str, Any]:
    """Bring a model up to the present format, so that it makes the calls that it made before."""
    if document["format_version"] == 1:
        document = document | {"format_version": 2}
        steps = document.pop("preprocessing")
        features = document["features"] = document["features"] | {"targets": [], "linear": True}
        document["extractor"] = {
            "kind": "profile",
            "preprocessing": steps,
            "median_sum": document.pop("median_sum"),
            "alignment": document.pop("alignment")
            | {"peak_width": steps["peak_width"], "isotopes": False, "match_ppm": 3000.0},
            "molecules": {"windows": features, "owners": list(range(len(features["mz"])))},
            "normalisation": {"method": steps["normalization"], "columns": [], "medians": []},
            "polarity": None,
        }
    return document
