"""Tables as CSV that a spreadsheet opens without running anything."""

import re

import pandas as pd

_FORMULA = re.compile(r"\s*(?:[=@]|[+-](?!(?:[\d.]*|[+-]*)$))|[\t\r]")


def as_text(cell: object) -> object:
    return f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell) else cell


def csv_bytes(table: pd.DataFrame) -> bytes:
    """Return the table at full precision; text that would be a formula gets a leading `'`."""
    text_columns = table.select_dtypes(exclude=["number", "bool"]).columns
    safe = table.assign(**{name: table[name].map(as_text) for name in text_columns})
    text: str = safe.rename(columns=as_text).to_csv(index=False, lineterminator="\n")
    # Excel reads UTF-8 only behind a byte-order mark, which plain ASCII does not need.
    return text.encode("utf-8" if text.isascii() else "utf-8-sig")
