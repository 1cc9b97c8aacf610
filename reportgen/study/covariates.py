"""Age, sex and the like, however their cells were typed."""

import re
from collections import Counter
from collections.abc import Sequence

from reportgen.cells.words import folded, is_missing_number
from reportgen.study.columns import covariate_of

_AGE = re.compile(r"[<>≤≥~=]* ?(\d+(?:[.,]\d+)?)\+? ?([^\W\d_]\D*)?")
_UNIT_IN_HEADER = re.compile(r"day|week|wk|month")
_YEAR_DAYS = 365.25
_DAYS_IN = {"d": 1, "w": 7, "m": _YEAR_DAYS / 12}
"""By a unit's first letter. Any other unit is years."""
_SEXES = {"male": "m", "man": "m", "female": "f", "woman": "f"}


def categories_in(header: str, cells: Sequence[str | None]) -> list[str | None]:
    """Give `M`, `m` and `male` the commonest of their spellings. What is not known is None."""
    synonyms = _SEXES if covariate_of(header) == "sex" else {}
    counts = Counter(
        cell for cell in cells if cell and not (is_missing_number(cell) and folded(cell) != "none")
    )
    words = {cell: synonyms.get(folded(cell), folded(cell)) for cell in counts}
    commonest = {words[cell]: cell for cell in sorted(counts, key=lambda c: (counts[c], c))}
    return [commonest[words[cell]] if cell and cell in words else None for cell in cells]


def ages_in(header: str, cells: Sequence[str | None]) -> list[float | None]:
    """Read `45 y`, `045Y`, `>89` and `18 months`, all in the commonest of their units."""
    unsaid = found[0] if (found := _UNIT_IN_HEADER.search(folded(header))) else "years"
    matches = [_AGE.fullmatch(folded(cell or "")) for cell in cells]
    days = [_DAYS_IN.get((m[2] or unsaid)[0], _YEAR_DAYS) if m else 0 for m in matches]
    units = Counter(filter(None, days))
    usual = max(sorted(units), key=units.__getitem__, default=1)
    return [
        float(match[1].replace(",", ".")) * (unit / usual) if match else None
        for match, unit in zip(matches, days, strict=True)
    ]
