"""Tables as CSV that a spreadsheet opens without running anything."""

import codecs
import csv
import re
from collections.abc import Iterable
from types import SimpleNamespace

import numpy as np
import pandas as pd
from pydantic_core import to_json

from reportgen.arrays import Floats

_FORMULA = re.compile(r"\s*(?:[=@]|[+-](?!(?:[\d.]*|[+-]*)$))|[\t\r]")


def as_text(cell: object) -> object:
    return f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell) else cell


# This writer returns each row, where others write it to a file.
_WRITER = csv.writer(SimpleNamespace(write=str))


def _line(cells: Iterable[object], numbers: Floats) -> bytes:
    # A JSON writer gives the same shortest digits as Python does, twenty times as fast.
    digits = b"," + to_json(numbers.tolist())[1:-1].replace(b"NaN", b"") if len(numbers) else b""
    text: str = _WRITER.writerow(map(as_text, cells))
    return text.removesuffix("\r\n").encode() + digits + b"\n"


def csv_bytes(table: pd.DataFrame) -> bytes:
    """Return the table at full precision; text that would be a formula gets a leading `'`."""
    n_leading = max(np.flatnonzero(table.dtypes != "float64"), default=0) + 1
    leading, numbers = table.iloc[:, :n_leading], table.iloc[:, n_leading:].to_numpy(float)
    cells = leading.astype(object).where(leading.notna(), "").to_numpy().tolist()
    lines = [_line(table.columns, np.empty(0)), *map(_line, cells, numbers)]
    # Excel reads UTF-8 only behind a byte-order mark, which plain ASCII does not need.
    return b"".join(lines if all(map(bytes.isascii, lines)) else [codecs.BOM_UTF8, *lines])
