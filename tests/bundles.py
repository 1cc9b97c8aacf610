"""Taking bundles apart and putting them together again."""

import shutil
from pathlib import Path

import bagit

from tests.commands import reportgen


def archived(study):
    return Path(reportgen("archive", "add", study).partition(": ")[2].strip())


def unzipped(bundle, scratch):
    shutil.unpack_archive(bundle, scratch / "unzipped")
    return scratch / "unzipped" / bundle.stem


def rezipped(folder):
    return Path(shutil.make_archive(folder.parent.with_name("rezipped"), "zip", folder.parent))


def resealed(folder):
    """Zip an edited bag with fresh manifests, so that it is intact."""
    bagit.Bag(str(folder)).save(manifests=True)
    return rezipped(folder)
