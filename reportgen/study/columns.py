"""What the headers of a sheet mean: the standard columns, covariates and their usual names."""

import re
import tomllib
from collections.abc import Collection, Iterable, Sequence
from functools import cache, lru_cache
from itertools import product
from pathlib import Path

from reportgen.cells.words import folded
from reportgen.study.settings import ColumnSettings

_USUAL = tomllib.loads(Path(__file__).with_name("headers.toml").read_text(encoding="utf-8"))
COLUMNS: tuple[str, ...] = tuple(_USUAL["roles"])
_WITH_A_REMARK = re.compile(
    r"(\w+(?:id|no|nr|number|code|date|time|order))[(\[](?!(?:list|map|table|column\d+)\))[^()]*[)\]]"
)
"""As in `Run date (dd/mm/yyyy)`, but not `Mouse (strain)`, nor a column that `init` set aside."""
_TIME_UNIT = r"(?i:min|minutes?|h|hours?|d|days?|wks?|weeks?|mo|months?|y|yrs?|years?)"
_WITH_A_UNIT = re.compile(
    rf"(?:(.+?)(?: in |[ _,.]+[(\[]?|[(\[]))?"
    rf"({_TIME_UNIT}|%|[^\W\d_]{{1,5}}/[^\W\d_]{{1,3}}[23²³]?|[pnµμumkc]?(?:g|[lL]|mol|Gy)"
    r"|[pnµμumkc][mM]|mmHg|ppm)[)\]]?"
)


def column_key(header: str) -> str:
    """Return what the spellings of one header share: `Batch ID` and `batch_id` are `batchid`."""
    return re.sub(r"[\s_.#:*°-]", "", folded(header))


@cache
def _usual_keys(name: str) -> frozenset[str]:
    """Return the keys of all the headers that headers.toml lists under this name."""
    keys: set[str] = set()
    for phrase in (_USUAL["roles"] | _USUAL["covariates"] | _USUAL["others"])[name]:
        choices = [_USUAL["words"][w[1:-1]] if w[0] == "{" else [w] for w in phrase.split()]
        keys.update(column_key("".join(words)) for words in product(*choices))
    return frozenset(keys)


def is_header(header: str, name: str) -> bool:
    """Tell whether this is a usual header for `name`, such as "well" or "replicate"."""
    return column_key(header) in _usual_keys(name)


@lru_cache(maxsize=4096)
def role_of(header: str) -> str | None:
    """Return the standard column for which this is a usual header."""
    key = column_key(header)
    if remarked := _WITH_A_REMARK.fullmatch(key):
        role = role_of(remarked[1])
        return role if role in ("subject", "batch", "acquired", "order") else None
    return next((role for role in COLUMNS if key in _usual_keys(role)), None)


def candidates(header: Sequence[str], chosen: ColumnSettings | None = None) -> dict[str, list[int]]:
    """Return where each standard column may be, best first.

    A column that `[columns]` names has no rival. Nor has one with the standard name, unless it is
    the subject or the batch, where a wrong choice would go unseen.
    """
    keys = [column_key(name) for name in header]
    named = {role: column_key(name) for role, name in chosen or () if name is not None}
    found = {
        role: [i for i, key in enumerate(keys) if key and key == named[role]] for role in named
    }
    for i, name in enumerate(header):
        if (role := role_of(name)) and role not in named and keys[i] not in named.values():
            found.setdefault(role, []).append(i)
    rank = {column_key(name): place for place, name in enumerate(_USUAL["preferred"])}
    for role, positions in found.items():
        positions.sort(key=lambda i: rank.get(keys[i], len(rank)))
        if standard := [i for i in positions if keys[i] == column_key(role)]:
            rivals = [i for i in positions if i not in standard and role in ("subject", "batch")]
            found[role] = standard + rivals
    return {role: positions for role, positions in found.items() if positions}


def standard_columns(header: Sequence[str], chosen: ColumnSettings | None = None) -> dict[str, int]:
    """Return the position of the best candidate for each standard column."""
    return {role: positions[0] for role, positions in candidates(header, chosen).items()}


def covariate_of(header: str) -> str | None:
    """Return "age", "sex" or "site" if the header is a usual one for it, as `Age (years)` is."""
    key = column_key(re.sub(r"\(.*\)|\[.*\]|[,/]", "", header))
    key = re.sub("(?<=age)at[a-z]+$", "", key)  # Age at diagnosis.
    return next((name for name in _USUAL["covariates"] if key in _usual_keys(name)), None)


def is_label(header: str) -> bool:
    """Tell whether the header is one under which clients give the group, such as `Diagnosis`."""
    return is_header(header, "label")


def names_the_group(header: str) -> bool:
    """A sample's type may as well be serum or plasma."""
    return is_label(header) and "type" not in header.lower()


def find_header(name: str, headers: Iterable[str]) -> str | None:
    """Return the header that a setting or an option means, however it is spelled."""
    alike = [header for header in headers if column_key(header) == column_key(name)]
    return name if name in alike else next(iter(alike), None)


def name_and_unit(header: str) -> tuple[str, str]:
    """Divide `Albumin (g/L)`, `dose_uM` or `OS_MONTHS`. The unit may be empty."""
    if not (match := _WITH_A_UNIT.fullmatch(header)):
        return header, ""
    name, unit = match.groups()
    is_time = re.fullmatch(_TIME_UNIT, unit)
    is_bare_letter = len(unit) == 1 and unit.isalpha() and not header.endswith((")", "]"))
    if is_bare_letter or not (name or is_time):  # Vitamin D.
        return header, ""
    return name or "time", unit.lower() if is_time else unit


def find_column(name: str, headers: Collection[str]) -> str | None:
    """As `find_header`, but the name or the header may leave out the unit."""
    bare, unit = map(column_key, name_and_unit(name))
    alike = [
        header
        for header, (own, own_unit) in zip(headers, map(name_and_unit, headers), strict=True)
        if column_key(own) == bare and (column_key(own_unit) == unit or not (unit and own_unit))
    ]
    return find_header(name, headers) or (alike[0] if len(alike) == 1 else None)
