"""Sealing a run, with all that it rests on, into a bundle."""

import json
import shutil
from dataclasses import asdict
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from reportgen import __version__
from reportgen.archive import bag
from reportgen.archive.bundle import (
    FORMAT_VERSION,
    LABEL_NAME,
    STUDY_NAME,
    BundleSummary,
    verify_bundle,
)
from reportgen.archive.contents import Source, restoration, unchanged_sources
from reportgen.archive.names import one_line, slug
from reportgen.errors import RunError
from reportgen.hashing import hash_file
from reportgen.runs import sent_log
from reportgen.runs.record import Run
from reportgen.study.restored import RESTORED_FILE
from reportgen.study.settings import Settings


def _label(run: Run) -> BundleSummary:
    about = run.results["run"]
    return BundleSummary(
        study=about["title"],
        client=about["client"],
        run=run.number,
        created=about["created"],
        verdict=run.results["verdict"],
        fingerprint=(run.results["model"] or {}).get("fingerprint"),
        results_sha256=hash_file(run.folder / "results.json"),
    )


def bundle_path(study_folder: Path, run: Run, settings: Settings) -> Path:
    """Return where a run's bundle belongs. The hash keeps studies of one name apart."""
    label = _label(run)
    title = slug(label.study) or "study"
    folder = Path(settings.archive.folder or study_folder / "archive")
    return folder / f"{title}-{run.number:03}-{label.results_sha256[:12]}.zip"


def _write_json(path: Path, content: dict[str, Any]) -> None:
    path.write_text(json.dumps(content, indent=2) + "\n", encoding="utf-8")


def _gather(payload: Path, study_folder: Path, run: Run, files: dict[str, Source]) -> None:
    study = payload / STUDY_NAME
    for name, source in files.items():
        (study / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(source.path, study / name)
        if source.sha256 and hash_file(study / name) != source.sha256:
            raise RunError(f"{source.path} changed while it was being archived. Try again.")
    _write_json(study / RESTORED_FILE, restoration(study_folder, run).model_dump())
    provenance = run.results["provenance"]
    _write_json(
        payload / LABEL_NAME,
        {"format_version": FORMAT_VERSION, **asdict(_label(run))}
        | {"versions": provenance["versions"], "settings": provenance["settings"]},
    )


def _write(path: Path, study_folder: Path, run: Run, files: dict[str, Source]) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    label = _label(run)
    info = {
        "Bag-Software-Agent": f"reportgen {__version__}",
        "External-Identifier": path.stem,
        "External-Description": one_line(f"{label.study}, report {run.number:03}"),
    }
    with TemporaryDirectory(prefix=".partial-", dir=path.parent) as scratch:
        # Beside its place, so that a rename makes it appear whole. Not in the scratch folder,
        # whose owner-only rights it would keep on Windows.
        folder, packed = Path(scratch, path.stem), Path(f"{scratch}.tmp")
        try:
            _gather(folder, study_folder, run, files)
            bag.pack(folder, info, packed)
            verify_bundle(packed)
            if not path.exists():
                packed.rename(path)
        finally:
            packed.unlink(missing_ok=True)


def _check_existing(path: Path, run: Run) -> None:
    try:
        if verify_bundle(path).results_sha256 != _label(run).results_sha256:
            raise RunError(f"{path} holds another run.")
    except RunError as error:
        raise RunError(
            f"{error}\nA bundle is never overwritten: move it away, then archive again."
        ) from None


def add_bundle(study_folder: Path, run: Run, settings: Settings) -> Path:
    """Write and verify the run's bundle. One that is already there is verified and kept."""
    files = unchanged_sources(study_folder, run)
    path = bundle_path(study_folder, run, settings)
    try:
        if path.exists():
            _check_existing(path, run)
        else:
            _write(path, study_folder, run, files)
        sent_log.copy_beside(path, study_folder, run)
    except OSError as error:
        raise RunError(
            f"Run {run.number:03} could not be archived in {path.parent} ({error})."
        ) from None
    return path
