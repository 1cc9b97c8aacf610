"""Cells as people type them: what counts as the same word, as a number, and as nothing."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from datetime import date, datetime
from functools import lru_cache
from typing import TypeVar

Cell = TypeVar("Cell")
_MISSING = {
    *("", "-", "--", "---", "–", "—", ".", "?", "na", "n/a", "n.a", "n.a.", "nan", "nat", "null"),
    *("unknown", "unk", "not known", "missing", "not available", "not given", "not provided"),
}
MISSING_NUMBERS = _MISSING | {
    *("none", "nd", "n/d", "n.d.", "#n/a", "#nv", "<lod", "< lod", "<loq", "< loq", "bdl")
}
SPREADSHEET_ERROR = re.compile(
    r"#(N/A|REF!|VALUE!|NAME\?|DIV/0!|NUM!|NULL!|SPILL!|CALC!|UNCALCULATED!)"
)


def text_of(cell: object) -> str:
    """Write a worksheet's number or date as it is shown."""
    if isinstance(cell, str):
        return cell.strip()
    if isinstance(cell, bool):
        return str(cell).upper()
    if isinstance(cell, float):
        return str(int(cell)) if cell.is_integer() else f"{cell:.15g}"
    if isinstance(cell, datetime):
        return cell.isoformat(" ")
    return cell.isoformat() if isinstance(cell, date) else str(cell)


def tidy(cell: str) -> str:
    """Remove what a spreadsheet does not show: outer spaces, and the ' that disarms a formula."""
    text = cell.strip() if cell.isascii() else re.sub("[\ufeff\u200b]", "", cell).strip()
    return text[1:] if text.startswith(("'=", "'+", "'-", "'@")) else text


@lru_cache(maxsize=1024)
def folded(text: str) -> str:
    """Return what the spellings of one word share, whatever their case and spacing."""
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split())


def is_missing(cell: str) -> bool:
    """Is this what people and programs put in a cell that has no value?"""
    return folded(cell) in _MISSING


def is_missing_number(cell: str) -> bool:
    """Among numbers, further words mean that: elsewhere `ND` or `None` may name a group."""
    return folded(cell) in MISSING_NUMBERS


def number_in(cell: str) -> float | None:
    """Return the number that a cell holds, with a decimal point or comma."""
    is_number = re.fullmatch(r"[-+]?[0-9]{1,30}([.,][0-9]+)?", cell)
    return float(cell.replace(",", ".")) if is_number else None


def whole_numbers(cells: Iterable[str]) -> dict[str, str]:
    """Return what each name stands for: programs write 7 as 7.0 in a column with empty cells."""
    names = list(cells)
    are_whole = all(re.fullmatch(r"[0-9]+\.0", name) for name in names if name[:1].isdecimal())
    return {name: re.sub(r"^([0-9]+)\.0$", r"\1", name) if are_whole else name for name in names}


def are_row_numbers(cells: Sequence[str]) -> bool:
    """Tell whether the cells only number their rows, from 0 or from 1."""
    numbers = list(map(number_in, cells))
    return any(numbers == list(range(first, first + len(numbers))) for first in (0, 1))


def padded(row: Sequence[Cell], width: int) -> list[Cell | str]:
    return [*row, *[""] * (width - len(row))]
