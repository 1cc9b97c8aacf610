"""model.json: plain numbers and text under a checksum. docs/formats.md describes it."""

import json
import os
import re
from pathlib import Path

from reportgen.errors import InputError
from reportgen.model.fingerprint import METHOD_VERSION
from reportgen.model.model import Model
from reportgen.model.stored import FORMAT, FORMAT_VERSION, StoredModel, migrated
from reportgen.storage.hashing import hash_json

MAX_FILE_MB = 500


def model_bytes(model: Model) -> bytes:
    document = StoredModel.model_validate(model).model_dump(mode="json", by_alias=True)
    text = json.dumps({"checksum": hash_json(document), **document}, indent=1)
    # One line for a list of values, so that the structure can be read.
    return (re.sub(r'\n +(?=[-\d\]tf]|"",?\n)', " ", text) + "\n").encode()


def load_model(path: str | os.PathLike[str]) -> Model:
    """Read a model.json, or the one in a run's folder."""
    file = Path(path, "model.json") if Path(path).is_dir() else Path(path)
    mend = "Take model.json from the run's folder or from its archive."
    try:
        if file.stat().st_size > MAX_FILE_MB * 2**20:
            raise InputError(f"{file} is over {MAX_FILE_MB} MB, which no model is. {mend}")
        stored = json.loads(file.read_bytes())
        if not isinstance(stored, dict) or stored.get("format") != FORMAT:
            raise InputError(f"{file} is not a reportgen model. {mend}")
        if stored["format_version"] > FORMAT_VERSION:
            raise InputError(
                f"{file} has the newer model format {stored['format_version']}; this reportgen "
                f"reads up to {FORMAT_VERSION}. Upgrade reportgen."
            )
        if stored.pop("checksum") != hash_json(stored):
            raise InputError(f"{file} fails its checksum: it was edited or damaged. {mend}")
        if stored["method_version"] > METHOD_VERSION:
            raise InputError(
                f"{file} was trained by a newer reportgen (method version "
                f"{stored['method_version']}; this one has {METHOD_VERSION}), which may measure "
                "spectra differently. Upgrade reportgen."
            )
        model: Model = StoredModel.model_validate(migrated(stored)).restored()
        return model
    except OSError as error:
        raise InputError(f"{file} cannot be read: {error.strerror}. {mend}") from None
    except (ValueError, KeyError, TypeError, RecursionError) as error:
        raise InputError(f"{file} is damaged ({error}). {mend}") from None
