"""What a bundle holds, and whether it is intact."""

import json
from pathlib import Path
from typing import Self

from pydantic import BaseModel, ConfigDict

from reportgen.errors import InputError, RunError
from reportgen.runs.record import RESULTS_NAME, Run
from reportgen.storage.bag import Bag, open_bag
from reportgen.storage.hashing import hash_bytes

FORMAT_VERSION = 2
SUMMARY_NAME, STUDY_NAME = "bundle.json", "study"


class BundleSummary(BaseModel):
    """What a bundle says of itself, in bundle.json. Format 1 lacked the keys with a default."""

    model_config = ConfigDict(frozen=True, defer_build=True)

    format_version: int
    study: str
    client: str
    project: str = ""
    run: int
    created: str
    verdict: str
    fingerprint: str | None
    results_sha256: str
    supersedes: int | None = None
    supersedes_sha256: str | None = None
    reason: str = ""

    @classmethod
    def of(cls, run: Run) -> Self:
        about, model = run.results.run, run.results.model
        return cls(
            format_version=FORMAT_VERSION,
            study=about.title,
            client=about.client,
            project=about.project,
            run=run.number,
            created=about.created,
            verdict=run.results.verdict,
            fingerprint=model.fingerprint if model else None,
            results_sha256=run.sha256,
            supersedes=about.supersedes,
            supersedes_sha256=run.results.provenance.earlier_runs.get(
                f"{about.supersedes or 0:03}"
            ),
            reason=about.reason,
        )


def read_summary(bag: Bag) -> BundleSummary:
    try:
        found = json.loads(bag.read(f"data/{SUMMARY_NAME}"))
        if found["format_version"] > FORMAT_VERSION:
            raise InputError(f"{bag.path} was written by a newer reportgen. Upgrade reportgen.")
        return BundleSummary.model_validate(found)
    except (ValueError, KeyError, TypeError):
        raise RunError(
            f"{bag.path} is damaged, or is no bundle (its {SUMMARY_NAME} cannot be read)."
        ) from None


def verify_bundle(path: Path) -> BundleSummary:
    """Check every file against the manifests; a RunError names each that differs."""
    with open_bag(path) as bag:
        bag.require_intact()
        return read_summary(bag)


def bundled_runs(path: Path, study_folder: Path) -> list[Run]:
    """Return the bundle's run and then those before it, or none if the bundle is damaged."""
    try:
        with open_bag(path) as bag:

            def read(name: str, sha256: str) -> Run:
                content = bag.read(f"data/{STUDY_NAME}/reports/{name}/{RESULTS_NAME}")
                if hash_bytes(content) != sha256:
                    raise ValueError(f"run {name} has changed")
                return Run.parse(content, study_folder, path)

            summary = read_summary(bag)
            run = read(f"{summary.run:03}", summary.results_sha256)
            return [run, *(read(*pair) for pair in run.results.provenance.earlier_runs.items())]
    except (RunError, OSError, ValueError):
        return []
