"""What a run was made from: the software and the inputs."""

import platform
import re
from contextlib import suppress
from functools import cache
from importlib import metadata
from typing import Any

import reportgen
from reportgen.model.fingerprint import METHOD_VERSION
from reportgen.stages.intake import Intake, measurements_of
from reportgen.storage.hashing import hash_json, hash_place


@cache
def versions() -> dict[str, str]:
    found = {"reportgen": reportgen.__version__, "python": platform.python_version()}
    for requirement in metadata.requires("reportgen") or []:
        name = re.split(r"[^\w.-]", requirement)[0]
        if "extra ==" not in requirement:
            with suppress(metadata.PackageNotFoundError):
                found[name] = metadata.version(name)
    return found


def provenance(intake: Intake) -> dict[str, Any]:
    study, earlier = intake.study, intake.ledger.earlier
    return {
        "seed": study.settings.study.seed,
        "versions": dict(versions()),
        "method_version": METHOD_VERSION,
        "settings": study.settings.portable(),
        "given_settings": dict(intake.given_settings),
        "study_toml": intake.study_toml,
        "inputs": dict(study.input_hashes),
        "spectra": dict(sorted(intake.readings.file_hashes.items())),
        "spectra_sha256": hash_json(sorted(intake.readings.file_hashes.values())),
        "measurements": sorted(set(measurements_of(intake.readings).values())),
        "folder_sha256": hash_place(study.folder),
        "report_columns_sha256": hash_json(
            [[row.extra.get(column) for column in study.report_columns] for row in study.rows]
        ),
        "earlier_runs": {run.folder.name: run.sha256 for run in earlier.own},
        "other_studies_runs": earlier.other_studies_numbers,
    }
