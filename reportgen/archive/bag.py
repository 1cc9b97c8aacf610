"""A BagIt bag in one zip: packing it, and naming whatever has changed in it since."""

import hashlib
import os
import zlib
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path, PurePosixPath
from typing import BinaryIO
from zipfile import ZIP_DEFLATED, BadZipFile, ZipFile

from reportgen.errors import InputError, RunError

MAX_INDEX_BYTES = 200_000_000
_MANIFEST, _TAG_MANIFEST = "manifest-sha256.txt", "tagmanifest-sha256.txt"
_SEAL, _DIGEST_LENGTH = b"SHA-256 of all bytes before it: ", 64
_BLOCK_BYTES = 1 << 20
# Which of these a damaged zip raises depends on the byte that was hit.
_ZIP_DAMAGE = (BadZipFile, zlib.error, EOFError, RuntimeError, ValueError, OSError)


def _seal_digest(file: BinaryIO) -> bytes:
    """Hash all but the place of the digest at the end, and leave the file at that place."""
    left, digest = file.seek(-_DIGEST_LENGTH, os.SEEK_END), hashlib.sha256()
    file.seek(0)
    while block := file.read(min(left, _BLOCK_BYTES)):
        digest.update(block)
        left -= len(block)
    return digest.hexdigest().encode()


def pack(folder: Path, info: dict[str, str], path: Path) -> None:
    """Turn the folder into a bag, in place, and write that as a new zip."""
    import bagit

    bagit.make_bag(str(folder), info, checksums=["sha256"])
    # Higher levels take several times as long over spectra, for a few per cent.
    with ZipFile(path, "x", ZIP_DEFLATED, compresslevel=3, strict_timestamps=False) as archive:
        for file in sorted(p for p in folder.rglob("*") if p.is_file()):
            archive.write(file, file.relative_to(folder.parent))
        # The manifests cover the files; the seal covers the zip's own headers too.
        archive.comment = _SEAL + b"0" * _DIGEST_LENGTH
    with path.open("r+b") as sealed:
        sealed.write(_seal_digest(sealed))
        sealed.flush()
        os.fsync(sealed.fileno())


class Bag:
    """A zipped bag, read where it lies. Names are relative to the bag's own folder."""

    def __init__(self, path: Path, archive: ZipFile) -> None:
        self.path = path
        self._archive = archive
        files = [entry for entry in archive.infolist() if not entry.filename.endswith("/")]
        roots = Counter(entry.filename.partition("/")[0] + "/" for entry in files)
        root = max(roots, key=roots.__getitem__, default="")
        self.files = {
            e.filename.removeprefix(root): e for e in files if e.filename.startswith(root)
        }
        self._strays = [e.filename for e in files if self.files.get(e.filename[len(root) :]) != e]

    def read(self, name: str) -> bytes:
        """Return a manifest or another small file; ValueError if it is absent or damaged."""
        if name not in self.files or self.files[name].file_size > MAX_INDEX_BYTES:
            raise ValueError(f"no usable {name}")
        try:
            return self._archive.read(self.files[name])
        except _ZIP_DAMAGE as error:
            raise ValueError(f"{name} is damaged") from error

    def blocks(self, name: str) -> Iterator[bytes]:
        with self._archive.open(self.files[name]) as file:
            while block := file.read(_BLOCK_BYTES):
                yield block

    def _sha256(self, name: str) -> str | None:
        digest = hashlib.sha256()
        try:
            for block in self.blocks(name):
                digest.update(block)
        except _ZIP_DAMAGE:
            return None
        return digest.hexdigest()

    def _listed(self, manifest: str) -> dict[str, str]:
        lines = self.read(manifest).splitlines()
        return {name: sha256 for sha256, name in (n.decode().split(maxsplit=1) for n in lines)}

    def _seal_is_broken(self) -> bool:
        """A bag that another program zipped again has no seal, and its manifests decide alone."""
        with self.path.open("rb") as file:
            file.seek(-len(_SEAL) - _DIGEST_LENGTH, os.SEEK_END)
            sealed = self._archive.comment or file.read().startswith(_SEAL)
            return bool(sealed) and _seal_digest(file) != file.read()

    def damage(self) -> list[str]:
        """Return a line for each changed, missing or added file."""
        listed: dict[str, str] = {}
        for manifest in (_TAG_MANIFEST, _MANIFEST):
            try:
                listed |= self._listed(manifest)
            except ValueError:
                return [f"{'changed' if manifest in self.files else 'missing'}: {manifest}"]
        # As a manifest spells them.
        held = {n.replace("\r", "%0D").replace("\n", "%0A"): n for n in self.files}
        found = [
            f"changed: {n}" for n in listed if n in held and self._sha256(held[n]) != listed[n]
        ]
        found += [f"missing: {n}" for n in listed if n not in held]
        found += [f"added: {n}" for n in held if n not in listed and n != _TAG_MANIFEST]
        found += [f"added: {n}" for n in self._strays]
        found += [f"outside the bag: {n}" for n in held if ".." in PurePosixPath(n).parts]
        if not found and self._seal_is_broken():
            return ["changed: the zip's own headers (every file in it matches the manifests)"]
        return found

    def require_intact(self) -> None:
        if damage := self.damage():
            raise RunError("\n  ".join([f"{self.path} is damaged.", *damage]))


@contextmanager
def open_bag(path: Path) -> Iterator[Bag]:
    if not path.is_file():
        raise InputError(f"{path} is not a file. Name a bundle, as `archive list` shows them.")
    with path.open("rb") as file:
        try:
            archive = ZipFile(file)
        except _ZIP_DAMAGE as error:
            raise RunError(f"{path} is damaged, or is no bundle ({error}).") from None
        yield Bag(path, archive)
