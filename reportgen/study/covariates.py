"""A column of the sheet as numbers or as categories, however its cells were typed."""

import re
from collections import Counter
from collections.abc import Sequence

from reportgen.cells.numbers import MAX_VALUE, cell_dialect
from reportgen.cells.words import folded, is_missing, number_in
from reportgen.study.columns import covariate_of

MOST_CATEGORIES = 6
"""A column with more different numbers than this is a quantity."""
_AMOUNT = re.compile(
    r"[<>≤≥~=]* ?([-+]?[.,]?\d(?:[\d.,'’ ]*\d)?(?:e[-+]?\d{1,3})?)\+?"
    r"( ?%| [^\W\d_]\D*|[^\W\d_]\D+)?"
)
_AGE = re.compile(r"[<>≤≥~=]* ?(-?\d+(?:[.,]\d+)?)\+? ?([^\W\d_]\D*)?")
_UNIT_IN_HEADER = re.compile(r"day|week|wk|month")
_YEAR_DAYS = 365.25
_DAYS_IN = {"d": 1, "w": 7, "m": _YEAR_DAYS / 12}
"""By a unit's first letter. Any other unit is years."""
_SEXES = {"male": "m", "man": "m", "female": "f", "woman": "f"}
_SYNONYMS = {
    **{"y": "yes", "true": "yes", "n": "no", "false": "no"},
    **{"pos": "positive", "+": "positive", "neg": "negative"},
}


def meaning(cell: str) -> str:
    """Return what the spellings of one value share: yes, Y and TRUE, or 1 and 1.0."""
    word = folded(cell)
    return _SYNONYMS.get(word) or re.sub(r"^(-?\d+)[.,]0+$", r"\1", word)


def categories_in(header: str, cells: Sequence[str | None]) -> list[str | None]:
    """Give `M`, `m` and `male` the commonest of their spellings. What is not known is None."""
    synonyms = _SEXES if covariate_of(header) == "sex" else {}
    counts = Counter(cell for cell in cells if cell)
    words = {
        cell: synonyms.get(folded(cell), meaning(cell))
        for cell in counts
        if not is_missing(cell) and folded(cell) not in ("#n/a", "nd")
    }
    if "+" in counts:  # Beside a plus, a minus is a result.
        words |= dict.fromkeys(counts.keys() & {"-", "–"}, "negative")
    commonest = {words[cell]: cell for cell in sorted(words, key=lambda c: (counts[c], c))}
    return [commonest[words[cell]] if cell and cell in words else None for cell in cells]


def numbers_in(header: str, cells: Sequence[str | None]) -> list[float | None]:
    """Read `1,5`, `1 210`, `12 ng/mL` and `>1210`. A cell in a rarer unit is not read."""
    if covariate_of(header) == "age":
        return ages_in(header, cells)
    matches = {c: _AMOUNT.fullmatch(folded(c).replace("−", "-")) for c in set(cells) if c}
    amounts = {cell: (m[1], (m[2] or "").strip()) for cell, m in matches.items() if m}
    dialect = cell_dialect([digits for digits, _ in amounts.values()])
    units = Counter(amounts[cell][1] for cell in cells if cell and cell in amounts)
    usual = max(sorted(filter(None, units)), key=units.__getitem__, default="")
    numbers: dict[str | None, float] = {}
    for cell, (digits, unit) in amounts.items():
        # Two people may have typed 2.5 and 2,5 into one column.
        number = float(dialect.plain(digits)) if dialect.is_number(digits) else number_in(digits)
        if number is not None and abs(number) < MAX_VALUE and unit in ("", usual):
            numbers[cell] = number
    return [numbers.get(cell) for cell in cells]


def is_limit(cell: str) -> bool:
    """Tell whether a value lay beyond what could be measured, as `>1210` and `<LOD` did."""
    return folded(cell).startswith(("<", ">", "≤", "≥"))


def is_quantity(header: str, numbers: Sequence[float | None]) -> bool:
    """A few numbers, such as `<=2 cm` and `>2 cm`, are categories. So are those of sites."""
    different = set(numbers) - {None}
    return len(different) > MOST_CATEGORIES and covariate_of(header) not in ("sex", "site")


def ages_in(header: str, cells: Sequence[str | None]) -> list[float | None]:
    """Read `45 y`, `045Y`, `>89` and `18 months`, all in the commonest of their units."""
    ages = [_age(header, cell or "") for cell in cells]
    units = Counter(age[1] for age in ages if age)
    usual = max(sorted(units), key=units.__getitem__, default=1)
    return [age[0] * (age[1] / usual) if age else None for age in ages]


def years_in(header: str, cell: str) -> float | None:
    return age[0] * age[1] / _YEAR_DAYS if (age := _age(header, cell)) else None


def _age(header: str, cell: str) -> tuple[float, float] | None:
    """Return the number, and the days in its unit."""
    if not (match := _AGE.fullmatch(folded(cell))):
        return None
    unsaid = found[0] if (found := _UNIT_IN_HEADER.search(folded(header))) else "years"
    return float(match[1].replace(",", ".")), _DAYS_IN.get((match[2] or unsaid)[0], _YEAR_DAYS)
