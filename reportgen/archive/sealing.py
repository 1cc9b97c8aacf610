"""Sealing a run, with all that it rests on, into a bundle."""

import json
import secrets
from pathlib import Path

from reportgen import __version__
from reportgen.archive.contents import BundleContents, settings_edits
from reportgen.errors import InputError, RunError
from reportgen.runs.bundle_names import bundle_path, copy_beside
from reportgen.runs.bundles import STUDY_NAME, SUMMARY_NAME, BundleSummary, verify_bundle
from reportgen.runs.earlier import EarlierRuns, find_earlier_runs
from reportgen.runs.record import Run
from reportgen.runs.sent_log import LOG_NAME, read_log
from reportgen.runs.writing import sweep
from reportgen.storage import bag
from reportgen.storage.disk import check_writable, flush_folder, make_shared_folder, writing_to
from reportgen.storage.names import one_line
from reportgen.study.restored import RESTORED_FILE
from reportgen.study.settings import Settings

_UNFINISHED = ".partial-"


def contents_of(
    study_folder: Path, run: Run, settings: Settings, runs: EarlierRuns
) -> BundleContents:
    contents = BundleContents(study_folder, run, runs.own)
    if run.results.provenance.study_toml is None and not settings_edits(
        study_folder, run, settings
    ):
        contents.keep_present_settings_file()
    return contents


def _json(content: object) -> bytes:
    return (json.dumps(content, indent=2) + "\n").encode()


def _write(path: Path, run: Run, contents: BundleContents) -> None:
    summary, provenance = BundleSummary.of(run), run.results.provenance
    files = {f"{STUDY_NAME}/{name}": source for name, source in contents.files.items()}
    payload: dict[str, Path | bytes] = {
        **{name: s.path if s.kept is None else s.kept for name, s in files.items()},
        f"{STUDY_NAME}/{RESTORED_FILE}": _json(contents.restoration().model_dump()),
        SUMMARY_NAME: _json(
            summary.model_dump()
            | {"versions": provenance.versions, "settings": provenance.settings}
        ),
    }
    info = {
        "Bag-Software-Agent": f"reportgen {__version__}",
        "External-Identifier": path.stem,
        "External-Description": one_line(f"{summary.study}, report {run.number:03}"),
    }
    # Beside its place, so that a rename makes it appear whole.
    packed = path.with_name(_UNFINISHED + secrets.token_hex(6))
    try:
        hashes = bag.pack(payload, path.stem, info, packed)
        for name, source in files.items():
            if source.sha256 not in (None, hashes[name]):
                raise RunError(f"{source.path} changed while it was being archived. Try again.")
        verify_bundle(packed)
        if not path.exists():
            packed.rename(path)
            flush_folder(path.parent)
    finally:
        packed.unlink(missing_ok=True)


def _check_existing(path: Path, run: Run) -> None:
    try:
        if verify_bundle(path).results_sha256 != run.sha256:
            raise RunError(f"{path} holds another run.")
    except (InputError, RunError) as error:
        raise RunError(
            f"{error}\nA bundle is never overwritten: move it away, then archive again."
        ) from None


def _seal(path: Path, run: Run, contents: BundleContents) -> None:
    if changes := contents.changes():
        advice = "To archive the run, put it back as it was; or run the study again."
        raise InputError(*(f"{change} {advice}" for change in changes))
    try:
        check_writable(path.parent)
        with writing_to(path.parent):
            make_shared_folder(path.parent)
            sweep(path.parent, _UNFINISHED)
            _write(path, run, contents)
    except RunError as error:
        raise RunError(f"Run {run.number:03} could not be archived. {error}") from None


def add_bundle(study_folder: Path, run: Run, settings: Settings) -> Path:
    """Write and verify the run's bundle. One that is already there is verified and kept."""
    path = bundle_path(study_folder, run, settings)
    if path.exists():
        _check_existing(path, run)
    else:
        runs = find_earlier_runs(study_folder, [])
        _seal(path, run, contents_of(study_folder, run, settings, runs))
    copy_beside(path, run, read_log(study_folder / LOG_NAME)[0])
    return path
