"""SHA-256, as the records, models and bundles use it."""

import hashlib
import json
from pathlib import Path

HASH_LENGTH = 16
"""So many digits of its hash name a spectrum in a record or a model."""


def hash_bytes(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def hash_file(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def hash_json(value: object) -> str:
    text = json.dumps(value, sort_keys=True, separators=(",", ":"), allow_nan=False)
    return hashlib.sha256(text.encode()).hexdigest()


def hash_place(folder: Path) -> str:
    return hash_json(str(folder.resolve()))
