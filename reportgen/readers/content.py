"""A file's bytes, gzipped or not, and bytes as text."""

import gzip
import io
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from reportgen.errors import InputError
from reportgen.readers.limits import MB, check_size

HEAD_BYTES = 16_384
_UNICODE = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32")
# Windows-1250 and Mac Roman are left out: on short text they are confused with Windows-1252.
_CODE_PAGES = {
    "cp1251": "Windows-1251 (Cyrillic)",
    "cp1252": "Windows-1252 (Western European)",
    "cp932": "Windows-932 (Japanese)",
    "gb18030": "Windows-936 (Chinese)",
    "cp949": "Windows-949 (Korean)",
}


@contextmanager
def opened(path: Path) -> Iterator[io.BufferedIOBase]:
    """Open the content of a file, and turn what can go wrong with it into an input error."""
    try:
        if not path.is_file():
            raise InputError("there is no such file. Check the name and the folder.")
        with path.open("rb") as file:
            yield gzip.GzipFile(fileobj=file) if file.peek(2)[:2] == b"\x1f\x8b" else file
    except (EOFError, zlib.error, gzip.BadGzipFile):
        raise InputError("the gzip file is damaged or cut short. Copy it again.") from None
    except OSError as error:
        raise InputError(f"cannot be read ({error.strerror}).") from None


def read_head(path: Path) -> bytes:
    with opened(path) as content:
        return content.read(HEAD_BYTES)


def checked_size(path: Path, limit: int) -> int:
    """Return the size of the content, refusing one past the limit without ever holding it."""
    with opened(path) as content:
        check_size(path.stat().st_size, limit)
        if not isinstance(content, gzip.GzipFile):
            return path.stat().st_size
        size = 0
        while block := content.read(MB):
            size += len(block)
            check_size(size, limit)
        return size


def read_content(path: Path, limit: int) -> bytes:
    size = checked_size(path, limit)
    with opened(path) as content:
        return content.read(size)


class Text(NamedTuple):
    text: str
    code_page: str | None
    """Such as "Windows-1251 (Cyrillic)", for a file that is not Unicode. It is then a guess."""


def decode_text(data: bytes) -> Text:
    import chardet

    encoding = chardet.detect(
        data,
        include_encodings=[*_UNICODE, *_CODE_PAGES],
        max_bytes=len(data) + 1,
        compat_names=False,
        no_match_encoding=None,
    )["encoding"]
    try:
        return Text(data.decode(encoding or "utf-8"), _CODE_PAGES.get(encoding or ""))
    except UnicodeDecodeError:
        raise InputError("is not text in an encoding that can be read. Save it as UTF-8.") from None


def decode(data: bytes) -> str:
    return decode_text(data).text
