"""Reading bundles: what one holds, whether it is intact, and the study inside it."""

import json
import shutil
from dataclasses import dataclass
from pathlib import Path

from reportgen.archive.bag import Bag, open_bag
from reportgen.errors import InputError, RunError
from reportgen.runs.sent_log import LOG_NAME, log_beside

FORMAT_VERSION = 1
LABEL_NAME, STUDY_NAME = "bundle.json", "study"


@dataclass(frozen=True)
class BundleSummary:
    """What a bundle says of itself, in bundle.json."""

    study: str
    client: str
    run: int
    created: str
    verdict: str
    fingerprint: str | None
    results_sha256: str


def _label(bag: Bag) -> BundleSummary:
    try:
        found = json.loads(bag.read(f"data/{LABEL_NAME}"))
        if found["format_version"] > FORMAT_VERSION:
            raise InputError(f"{bag.path} was written by a newer reportgen. Upgrade reportgen.")
        return BundleSummary(**{name: found[name] for name in BundleSummary.__annotations__})
    except (ValueError, KeyError, TypeError):
        raise RunError(
            f"{bag.path} is damaged, or is no bundle (its {LABEL_NAME} cannot be read)."
        ) from None


def list_bundles(folder: Path) -> tuple[dict[Path, BundleSummary], list[str]]:
    """Return the bundles of an archive or a study, oldest first, and why any zip is left out."""
    if not folder.is_dir():
        raise InputError(f"{folder} is not a folder. Name an archive folder or a study.")
    labels, problems = {}, []
    for path in sorted([*folder.glob("archive/*.zip")] or folder.glob("*.zip")):
        try:
            with open_bag(path) as bag:
                labels[path] = _label(bag)
        except (InputError, RunError, OSError) as error:
            problems.append(str(error))
    return dict(sorted(labels.items(), key=lambda item: item[1].created)), problems


def verify_bundle(path: Path) -> BundleSummary:
    """Check every file against the manifests; a RunError names each that differs."""
    with open_bag(path) as bag:
        bag.require_intact()
        return _label(bag)


def _unpack_study(bag: Bag, destination: Path) -> None:
    prefix = f"data/{STUDY_NAME}/"
    names = [name for name in bag.files if name.startswith(prefix)]
    needed, free = sum(bag.files[n].file_size for n in names), shutil.disk_usage(destination).free
    if needed > free:
        raise RunError(f"The study needs {needed / 1e6:,.0f} MB; {free / 1e6:,.0f} MB are free.")
    for name in names:
        target = (destination / name.removeprefix(prefix)).resolve()
        if not target.is_relative_to(destination):
            raise RunError(f"{bag.path} holds {name}, which would lie outside the destination.")
        target.parent.mkdir(parents=True, exist_ok=True)
        # "x": where the file system ignores case, two names must not become one file.
        with target.open("xb") as file:
            file.writelines(bag.blocks(name))


def restore_bundle(path: Path, destination: Path) -> BundleSummary:
    """Verify a bundle and write its study into an empty folder, whole or not at all."""
    existed = destination.exists()
    if existed and (not destination.is_dir() or any(destination.iterdir())):
        raise InputError(f"{destination} is not empty. Name a new or an empty folder.")
    label = verify_bundle(path)
    destination.mkdir(parents=True, exist_ok=True)
    try:
        with open_bag(path) as bag:
            _unpack_study(bag, destination.resolve())
        # With its log, the restored study does not send the report to the same people again.
        if log_beside(path).exists():
            shutil.copyfile(log_beside(path), destination / LOG_NAME)
    except BaseException:
        for written in destination.iterdir():
            shutil.rmtree(written) if written.is_dir() else written.unlink()
        if not existed:
            destination.rmdir()
        raise
    return label
