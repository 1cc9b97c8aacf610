"""results.json: its shape, and the one place where it is read. docs/formats.md describes it."""

import json
from typing import Any, Self

from pydantic import BaseModel, ConfigDict

from reportgen.errors import InputError
from reportgen.findings import percent

FORMAT_VERSION = 3
FIGURE_NAMES = {
    "balanced_accuracy": "balanced accuracy",
    "r2": "R²",
    "spearman": "rank correlation",
    "c_index": "C index",
    "auc": "AUC",
}
"""By their keys here."""
Figures = dict[str, Any]
"""Numbers that are written for other programs."""


def written(value: float, figure: str) -> str:
    if figure == "balanced_accuracy":
        return percent(value)
    return f"{round(value, 2) + 0:.2f}".replace("-", "−")


class _Part(BaseModel):
    model_config = ConfigDict(
        frozen=True, defer_build=True, ser_json_bytes="base64", val_json_bytes="base64"
    )


class About(_Part):
    number: int
    created: str
    title: str
    client: str
    project: str = ""
    analyst: str
    headline: str
    supersedes: int | None = None
    reason: str = ""
    pdf_sha256: str | None = None
    files: dict[str, str] | None = None
    """SHA-256 of every other file in the run's folder. Format 1 did not record them."""


class StoredFinding(_Part):
    code: str
    message: str
    files: tuple[str, ...] = ()
    serious: bool = False
    analyst_only: bool = False


class ModelName(_Part):
    method: str
    fingerprint: str


class TestScore(_Part):
    """Once it is scored, it also has the figures of `cross_validation`."""

    model_config = ConfigDict(extra="allow")
    __test__ = False

    status: str
    n: int
    correct: int | None
    errors: int | None
    undefined: int
    awaiting: int


class StoredCall(_Part):
    assigned: str
    probabilities: dict[str, float]
    reason: str
    score: float | None = None


class RecordedSample(_Part):
    """A sample that got a call in the run, or whose label was known by then."""

    sample: str
    spectra: tuple[str, ...]
    label: str | None
    call: StoredCall | None


class Provenance(_Part):
    seed: int = 1
    versions: dict[str, str]
    method_version: int
    settings: dict[str, Any]
    """All of them, as the run used them."""
    given_settings: dict[str, Any] = {}
    """Those that study.toml and the facility profile gave, as typed."""
    study_toml: bytes | None = None
    """Kept so that the run can be archived after the file is edited."""
    inputs: dict[str, str]
    spectra: dict[str, str]
    spectra_sha256: str = ""
    measurements: tuple[str, ...] = ()
    """The samples' spectra, as the blinding record knows them. QC spectra and blanks aside."""
    folder_sha256: str = ""
    """Of the study folder's path, by which a copy knows that the run was made elsewhere."""
    report_columns_sha256: str = ""
    """Of the sheet's cells that the client sees under `[report] columns`."""
    earlier_runs: dict[str, str]
    other_studies_runs: tuple[int, ...] = ()
    """Runs that came with the folder when it was copied from another study."""


class ResultsFile(_Part):
    format_version: int
    """As it was written, also after a migration."""
    run: About
    verdict: str
    groups: tuple[str, ...] = ()
    adjusted_for: tuple[str, ...] = ()
    findings: tuple[StoredFinding, ...] = ()
    model: ModelName | None
    outcome: Figures | None = None
    headline: Figures | None = None
    cross_validation: Figures | None
    pairs: list[Figures] | None = None
    new_batch: Figures | None = None
    reproduction: Figures | None = None
    replication: Figures | None = None
    added_value: Figures | None = None
    visits: Figures | None = None
    covariates_alone: Figures | None = None
    next_study: Figures | None = None
    confounding: Figures | None = None
    test: TestScore | None
    classifiers: Figures | None = None
    clustering: Figures | None = None
    semi_supervised: Figures | None = None
    conditions: list[Figures] | None = None
    changes: tuple[str, ...] | None = None
    blinding_record: tuple[RecordedSample, ...]
    provenance: Provenance

    @property
    def leading_figures(self) -> Figures:
        """Before format 3, there was no headline."""
        source = "new_batch" if self.new_batch else "cross_validation"
        return self.headline or {"source": source} | (getattr(self, source) or {})

    def with_files(self, hashes: dict[str, str]) -> Self:
        about = self.run.model_copy(
            update={"files": hashes, "pdf_sha256": hashes.get("report.pdf")}
        )
        return self.model_copy(update={"run": about})

    def to_bytes(self) -> bytes:
        return json.dumps(self.model_dump(mode="json"), indent=1, allow_nan=False).encode()


def _from_format_1(found: dict[str, Any]) -> dict[str, Any]:
    """Every other key that format 2 added has a default that is true of format 1."""
    return found | {
        "blinding_record": found["blinding_record"] or (),
        "provenance": found["provenance"] | {"method_version": 1},
    }


def parse_results(content: bytes, name: str) -> ResultsFile:
    """Read any format up to ours. ValueError says what is wrong with a damaged file."""
    try:
        found = json.loads(content)
        if found["format_version"] > FORMAT_VERSION:
            raise InputError(f"{name} was written by a newer reportgen. Upgrade reportgen.")
        if found["format_version"] == 1:
            found = _from_format_1(found)
        return ResultsFile.model_validate(found)
    except (KeyError, TypeError, ValueError) as error:
        raise ValueError("it is damaged") from error
