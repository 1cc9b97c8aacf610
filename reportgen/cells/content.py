"""A file's bytes, gzipped or not, and bytes as text."""

import gzip
import hashlib
import io
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from reportgen.errors import InputError

MB = 1_000_000
HEAD_BYTES = 16_384
_GZIP = b"\x1f\x8b"
_UNICODE = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32")
# Windows-1250 and Mac Roman are left out: on short text they are confused with Windows-1252.
CODE_PAGES = ("cp1251", "cp1252", "cp932", "gb18030", "cp949")
Hashes = dict[Path, str]
"""The SHA-256 of each file on disk, filled in from the bytes that are read."""


def check_size(size: int, limit: int) -> None:
    if size > limit:
        raise InputError(
            f"holds more than the limit of {limit // MB:,} MB. Check that it is the right file, "
            "or divide it."
        )


@contextmanager
def _reading(path: Path) -> Iterator[io.BufferedReader]:
    """Open a file, and turn what can go wrong with it into an input error."""
    try:
        if not path.is_file():
            raise InputError("there is no such file. Check the name and the folder.")
        with path.open("rb") as file:
            yield file
    except (EOFError, zlib.error, gzip.BadGzipFile):
        raise InputError("the gzip file is damaged or cut short. Copy it again.") from None
    except OSError as error:
        raise InputError(f"cannot be read ({error.strerror}).") from None


def read_head(path: Path, size: int = HEAD_BYTES) -> bytes:
    with _reading(path) as file:
        return (gzip.GzipFile(fileobj=file) if file.peek(2)[:2] == _GZIP else file).read(size)


def read_content(
    path: Path, limit: int, hashes: Hashes | None = None, *, may_be_gzip: bool = True
) -> bytes:
    """Read a file in one go, refusing content past the limit without ever holding it."""
    with _reading(path) as file:
        check_size(size := path.stat().st_size, limit)
        data = file.read(size)
        if hashes is not None:
            hashes[path] = hashlib.sha256(data).hexdigest()
        return _inflated(data, limit) if may_be_gzip and data.startswith(_GZIP) else data


def _inflated(data: bytes, limit: int) -> bytes:
    content = gzip.GzipFile(fileobj=io.BytesIO(data))
    start = content.read(MB)
    check_size(size := len(start), limit)
    while block := content.read(MB // 4):
        check_size(size := size + len(block), limit)
    return start if size == len(start) else gzip.decompress(data)


def is_workbook(head: bytes) -> bool:
    """Any zip archive counts, as only its list of contents tells."""
    return head.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0"))


def decode(data: bytes) -> tuple[str, str]:
    """Return the text and its encoding. One of `CODE_PAGES` is only a guess."""
    import chardet

    found = chardet.detect(
        data,
        include_encodings=[*_UNICODE, *CODE_PAGES],
        max_bytes=len(data) + 1,
        compat_names=False,
    )
    encoding = found["encoding"] or "utf-8"
    return data.decode(encoding, errors="replace"), encoding
