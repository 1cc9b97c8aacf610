"""Tables as CSV that a spreadsheet opens without running anything."""

import csv
import io
import re

import numpy as np
import pandas as pd
from pydantic_core import to_json

from reportgen.arrays import Floats

_FORMULA = re.compile(r"\s*(?:[=@]|[+-](?!(?:[\d.]*|[+-]*)$))|[\t\r]")


def as_text(cell: object) -> object:
    return f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell) else cell


def _numbers(row: Floats) -> list[str]:
    # A JSON writer gives the same shortest digits as Python does, twenty times as fast.
    return to_json(row.tolist()).decode()[1:-1].replace("NaN", "").split(",")


def csv_bytes(table: pd.DataFrame) -> bytes:
    """Return the table at full precision; text that would be a formula gets a leading `'`."""
    n_leading = max(np.flatnonzero(table.dtypes != "float64"), default=0) + 1
    leading, numbers = table.iloc[:, :n_leading], table.iloc[:, n_leading:].to_numpy(float)
    cells = leading.astype(object).where(leading.notna(), "").to_numpy().tolist()
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(map(as_text, table.columns))
    for first, rest in zip(cells, numbers, strict=True):
        writer.writerow([*map(as_text, first), *(_numbers(rest) if len(rest) else ())])
    content = text.getvalue()
    # Excel reads UTF-8 only behind a byte-order mark, which plain ASCII does not need.
    return content.encode("utf-8" if content.isascii() else "utf-8-sig")
