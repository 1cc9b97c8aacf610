"""A BagIt bag in one zip: packing it, and naming whatever has changed in it since."""

import hashlib
import os
import stat
import time
import zlib
from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from datetime import date
from io import BytesIO
from pathlib import Path, PurePosixPath
from typing import BinaryIO
from zipfile import ZIP_DEFLATED, BadZipFile, ZipFile, ZipInfo

from isal import isal_zlib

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


def _listed_as(name: str) -> str:
    return name.replace("\r", "%0D").replace("\n", "%0A")


def _manifest(hashes: Mapping[str, str]) -> bytes:
    return "".join(f"{hashes[name]}  {_listed_as(name)}\n" for name in sorted(hashes)).encode()


def _add(archive: ZipFile, name: str, content: Path | bytes) -> str:
    """Write one file into the zip, and return the SHA-256 of the bytes that went in."""
    if isinstance(content, Path):
        entry = ZipInfo.from_file(content, name, strict_timestamps=False)
    else:
        entry = ZipInfo(name, time.localtime()[:6])
        entry.file_size = len(content)
    entry.compress_type, entry.external_attr = ZIP_DEFLATED, (stat.S_IFREG | 0o644) << 16
    digest = hashlib.sha256()
    source = content.open("rb") if isinstance(content, Path) else BytesIO(content)
    with source, archive.open(entry, "w") as packed:
        # ISA-L writes the same format as zlib in a sixth of the time. zipfile has no public way
        # to choose it; should this attribute ever go, zlib does the work.
        packed._compressor = isal_zlib.compressobj(2, wbits=-15)  # type: ignore[attr-defined]
        while block := source.read(_BLOCK_BYTES):
            digest.update(block)
            packed.write(block)
    return digest.hexdigest()


def pack(
    payload: Mapping[str, Path | bytes], root: str, info: Mapping[str, str], path: Path
) -> dict[str, str]:
    """Write the files as a bag in a new zip, and return the SHA-256 of each."""
    with ZipFile(path, "x") as archive:
        hashes = {n: _add(archive, f"{root}/data/{n}", payload[n]) for n in sorted(payload)}
        size = sum(entry.file_size for entry in archive.infolist())
        info = {**info, "Bagging-Date": str(date.today()), "Payload-Oxum": f"{size}.{len(hashes)}"}
        tags = {
            "bagit.txt": b"BagIt-Version: 0.97\nTag-File-Character-Encoding: UTF-8\n",
            "bag-info.txt": "".join(f"{key}: {info[key]}\n" for key in sorted(info)).encode(),
            _MANIFEST: _manifest({f"data/{name}": sha256 for name, sha256 in hashes.items()}),
        }
        tag_hashes = {name: _add(archive, f"{root}/{name}", tags[name]) for name in tags}
        _add(archive, f"{root}/{_TAG_MANIFEST}", _manifest(tag_hashes))
        # The manifests cover the files; the seal covers the zip's own headers too.
        archive.comment = _SEAL + b"0" * _DIGEST_LENGTH
    with path.open("r+b") as sealed:
        sealed.write(_seal_digest(sealed))
        sealed.flush()
        os.fsync(sealed.fileno())
    return hashes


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
        held = {_listed_as(name): name for name in self.files}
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
