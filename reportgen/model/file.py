"""model.json: plain numbers and text under a checksum. docs/formats.md describes it."""

import json
import os
import re
from pathlib import Path

from reportgen.classify.classifier import Classifier
from reportgen.classify.linear import Linear
from reportgen.classify.neighbours import Neighbours
from reportgen.classify.scaling import Scaling
from reportgen.errors import InputError
from reportgen.extract.profiles.clean import Preprocessing
from reportgen.extract.profiles.extractor import ProfileExtractor
from reportgen.features import Features
from reportgen.hashing import hash_json
from reportgen.model.fingerprint import METHOD_VERSION
from reportgen.model.model import Model
from reportgen.model.novelty import NoveltyCheck
from reportgen.model.stored import FORMAT_VERSION, StoredClassifier, StoredLinear, StoredModel

MAX_FILE_MB = 500


def _stored(model: Model) -> StoredModel:
    extractor = model.extractor
    assert isinstance(extractor, ProfileExtractor)
    alignment = {"required": extractor.needs_alignment, "references_mz": extractor.references_mz}
    return StoredModel.model_validate(
        {
            "method_version": METHOD_VERSION,
            "fingerprint": model.fingerprint,
            "verdict": model.verdict,
            "groups": model.groups,
            "condition": model.condition,
            "p_diff": model.p_diff,
            "preprocessing": extractor.preprocessing,
            "median_sum": extractor.median_sum,
            "alignment": alignment,
            "features": extractor.features,
            "classifier": model.classifier,
            "familiar": model.novelty,
        }
    )


def _classifier(stored: StoredClassifier) -> Classifier:
    rule = Linear if isinstance(stored.rule, StoredLinear) else Neighbours
    scaling = Scaling(**dict(stored.scaling))
    return Classifier(stored.recipe, stored.columns, scaling, rule(**dict(stored.rule)))


def _model(stored: StoredModel) -> Model:
    novelty = dict(stored.familiar)
    novelty["scaling"] = Scaling(**dict(stored.familiar.scaling))
    return Model(
        fingerprint=stored.fingerprint,
        groups=stored.groups,
        condition=stored.condition,
        extractor=ProfileExtractor(
            Preprocessing(**dict(stored.preprocessing)),
            stored.median_sum,
            stored.alignment.references_mz,
            stored.alignment.required,
            Features(**dict(stored.features)),
        ),
        novelty=NoveltyCheck(**novelty),
        classifier=_classifier(stored.classifier),
        p_diff=stored.p_diff,
        verdict=stored.verdict,
    )


def model_bytes(model: Model) -> bytes:
    document = _stored(model).model_dump(mode="json")
    text = json.dumps({"checksum": hash_json(document), **document}, indent=1)
    # One line for a list of numbers, so that the structure can be read.
    return (re.sub(r"\n +(?=[-\d\]])", " ", text) + "\n").encode()


def load_model(path: str | os.PathLike[str]) -> Model:
    """Read a model.json, or the one in a run's folder."""
    file = Path(path, "model.json") if Path(path).is_dir() else Path(path)
    mend = "Take model.json from the run's folder or from its archive."
    try:
        if file.stat().st_size > MAX_FILE_MB * 2**20:
            raise InputError(f"{file} is over {MAX_FILE_MB} MB, which no model is. {mend}")
        stored = json.loads(file.read_bytes())
        if (
            not isinstance(stored, dict)
            or stored.get("format") != StoredModel.model_fields["format"].default
        ):
            raise InputError(f"{file} is not a reportgen model. {mend}")
        if stored["format_version"] > FORMAT_VERSION:
            raise InputError(
                f"{file} has the newer model format {stored['format_version']}; this reportgen "
                f"reads up to {FORMAT_VERSION}. Upgrade reportgen."
            )
        if stored.pop("checksum") != hash_json(stored):
            raise InputError(f"{file} fails its checksum: it was edited or damaged. {mend}")
        return _model(StoredModel.model_validate(stored))
    except OSError as error:
        raise InputError(f"{file} cannot be read: {error.strerror}. {mend}") from None
    except (ValueError, KeyError, TypeError, RecursionError) as error:
        raise InputError(f"{file} is damaged ({error}). {mend}") from None
