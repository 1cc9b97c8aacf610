"""What the report calls a peak: by its m/z, its name, and its tentative identity."""

from typing import Any

import pandas as pd

from reportgen.report import formats


def peak_name(row: Any) -> str:
    """A row of features.csv in words: "SAA, m/z 11683.0", or "m/z 1663.4 (tentatively H5N4)"."""
    return f"{given_name(row)} ({guess})" if (guess := identity(row)) else given_name(row)


def identity(row: Any) -> str:
    """Such as "tentatively H5N4 or 2 others"; "" if no entry of the mass list fits."""
    first, *others = _candidates(row) or [""]
    rivals = f" or {others[0] if len(others) == 1 else f'{len(others)} others'}" if others else ""
    return f"tentatively {first}{rivals}" if first else ""


def peak_title(row: Any) -> str:
    """A peak's name above a plot, where a question mark stands for "tentatively"."""
    return ", ".join([given_name(row), *(f"{name}?" for name in _candidates(row)[:1])])


def peak_label(row: Any) -> str:
    """The same beside a point."""
    guess = [f"{name}?" for name in _candidates(row)[:1]]
    return formats.shorten(row.target or row.name or " ".join([formats.mz(row.mz), *guess]), 22)


def given_name(row: Any) -> str:
    mass = "" if pd.isna(row.mz) else f"m/z {formats.mz(row.mz)}"
    return ", ".join(filter(None, [row.target or row.name, mass]))


def _candidates(row: Any) -> list[str]:
    return [name for name in row.candidates.split("; ") if name not in ("", row.target, row.name)]


def tentative_note(rows: pd.DataFrame) -> str:
    """For the caption of a figure that names these peaks."""
    has_guesses = any(map(_candidates, rows.itertuples()))
    return " A name with a question mark is the nearest tentative identity." if has_guesses else ""
