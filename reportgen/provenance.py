"""What a run was made from: the software and the inputs."""

import platform
import re
from contextlib import suppress
from importlib import metadata
from typing import Any

import reportgen
from reportgen.hashing import hash_json
from reportgen.intake import Intake


def versions() -> dict[str, str]:
    found = {"reportgen": reportgen.__version__, "python": platform.python_version()}
    for requirement in metadata.requires("reportgen") or []:
        name = re.split(r"[^\w.-]", requirement)[0]
        if "extra ==" not in requirement:
            with suppress(metadata.PackageNotFoundError):
                found[name] = metadata.version(name)
    return found


def provenance(intake: Intake) -> dict[str, Any]:
    study = intake.study
    return {
        "seed": study.settings.study.seed,
        "versions": versions(),
        "settings": study.settings.portable(),
        "inputs": dict(study.input_hashes),
        "spectra": dict(sorted(intake.readings.file_hashes.items())),
        "spectra_sha256": hash_json(sorted(intake.readings.file_hashes.values())),
        "earlier_runs": {run.folder.name: run.sha256 for run in intake.ledger.runs},
    }
