"""The bytes and the text of the small files that people type: sheets, keys and settings."""

import hashlib
import re
from pathlib import Path

from reportgen.findings import listing
from reportgen.readers.content import decode_text, read_content
from reportgen.study.remarks import Remarks


def read_bytes(path: Path, limit: int, remarks: Remarks) -> bytes:
    data = read_content(path, limit)
    remarks.hashes[path.name] = hashlib.sha256(data).hexdigest()
    return data


def as_text(data: bytes, name: str, remarks: Remarks) -> str:
    """Decode a file. A code page can only be guessed, so the analyst is shown the result."""
    text, code_page = decode_text(data)
    if code_page:
        cells = (cell.strip()[:30] for cell in re.split(r'[,;\t|\r\n"=]', text))
        examples = list(dict.fromkeys(cell for cell in cells if not cell.isascii()))
        remarks.note(
            "code_page",
            f"{name} is not Unicode, and was read as {code_page}: {listing(examples, 8)}. If that "
            "is not what was typed, save it as UTF-8.",
        )
    return text
