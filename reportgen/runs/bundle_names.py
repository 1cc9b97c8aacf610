"""Where bundles lie, what they are called, and the log beside each."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from reportgen.runs import sent_log
from reportgen.runs.record import Run
from reportgen.runs.sent_log import LOG_NAME, Attempt
from reportgen.storage.names import slug
from reportgen.study.settings import Settings

_HASH_DIGITS = 12
_NAME = re.compile(rf"((.+)-(\d{{3,}})-([0-9a-f]{{{_HASH_DIGITS}}}))\.(?:zip|sent\.jsonl)")


@dataclass(frozen=True)
class BundleName:
    """A bundle as its name describes it. Only the log beside it may be left."""

    path: Path
    words: str
    run: int
    hash_start: str

    def is_of(self, results_sha256: str | None) -> bool:
        return (results_sha256 or "")[:_HASH_DIGITS] == self.hash_start

    def has_title(self, title: str) -> bool:
        return self.words.endswith(slug(title) or "study")


def own_archive(study_folder: Path) -> Path:
    return study_folder / "archive"


def archive_folder(study_folder: Path, settings: Settings) -> Path:
    return Path(settings.archive.folder or own_archive(study_folder))


def bundle_names(study_folder: Path, settings: Settings) -> list[BundleName]:
    """Return all in the facility's archive and in the study's own, without opening any."""
    folders = dict.fromkeys([archive_folder(study_folder, settings), own_archive(study_folder)])
    names = (
        BundleName(path.with_name(f"{found[1]}.zip"), found[2], int(found[3]), found[4])
        for folder in folders
        for path in sorted(folder.glob("*"))
        if (found := _NAME.fullmatch(path.name))
    )
    return list(dict.fromkeys(names))


def bundle_path(study_folder: Path, run: Run, settings: Settings) -> Path:
    """Return the run's bundle, or where it belongs. The hash keeps studies of one name apart."""
    folder, about = archive_folder(study_folder, settings), run.results.run
    # Earlier releases named bundles otherwise.
    for name in bundle_names(study_folder, settings):
        if name.is_of(run.sha256) and name.path.parent == folder:
            return name.path
    whose = slug(about.project, keep_case=True) or slug(about.client)
    words = [whose, slug(about.title) or "study", f"{run.number:03}", run.sha256[:_HASH_DIGITS]]
    return folder / f"{'-'.join(filter(None, words))}.zip"


def log_beside(bundle: Path) -> Path:
    return bundle.with_suffix(f".{LOG_NAME}")


def copy_beside(bundle: Path, run: Run, attempts: Iterable[Attempt]) -> None:
    """Bring the log beside a bundle up to date, for its run and the study's earlier ones."""
    copied, _ = sent_log.read_log(log_beside(bundle))
    earlier = {int(name) for name in run.results.provenance.earlier_runs}
    if new := [a for a in attempts if (a.concerns(run) or a.run in earlier) and a not in copied]:
        sent_log.append(log_beside(bundle), new)
