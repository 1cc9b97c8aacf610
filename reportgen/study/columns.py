"""What the headers of a sheet mean: the standard columns, covariates and their usual names."""

import re
from collections.abc import Iterable, Sequence

from reportgen.study.words import folded

_ID = "(id|ids|identifier|no|nr|num|number|code)?"
_MEASURED = "(acquisition|acq|acquired|measurement|measured|run)"
_USUAL_HEADERS = {
    "file": "files?|file(name|path)|path|spectrumfile",
    "group": "groups?|groupname",
    "sample": f"samples|sample(name|{_ID})",
    "subject": "(subject|patient|participant|proband|individual|volunteer|donor|animal|mouse|rat)"
    + _ID,
    "set": "set",
    "condition": "condition",
    "batch": f"(batch|(target|maldi)?plate)(name|{_ID})",
    "acquired": f"acquired(on|at)?|measured(on|at)|{_MEASURED}(date|time|dateandtime|datetime)"
    f"|(date|time)(of)?{_MEASURED}",
    "order": f"(injection|{_MEASURED})(order|sequence)|order(of{_MEASURED})?",
    "exclude": "excluded?",
}
COLUMNS = tuple(_USUAL_HEADERS)
_COVARIATES = {
    "age": r"(patient|subject|donor)?age(at[a-z]+)?(in)?(y|yrs?|years?|months?|weeks?|days?)?"
    "|alter|edad|âge",
    "sex": "(patient|subject|donor|biological)?(sex|gender)(mf|fm)?|geschlecht|sexe|sexo",
    "site": f"(study|collection|clinical|recruitment)?(site|centre|center|hospital|clinic)"
    f"(name|{_ID})",
}


def column_key(header: str) -> str:
    """Return what the spellings of one header share: `Batch ID` and `batch_id` are `batchid`."""
    return re.sub(r"[\s_.#:*°-]", "", folded(header))


def role_of(header: str) -> str | None:
    """Return the standard column for which this is a usual header."""
    key = column_key(header)
    return next((role for role, usual in _USUAL_HEADERS.items() if re.fullmatch(usual, key)), None)


def candidates(header: Sequence[str]) -> dict[str, list[int]]:
    """Return where each standard column may be. A column with the standard name has no rival."""
    found: dict[str, list[int]] = {}
    for i, name in enumerate(header):
        if role := role_of(name):
            found.setdefault(role, []).append(i)
    return {
        role: [i for i in positions if column_key(header[i]) == role] or positions
        for role, positions in found.items()
    }


def standard_columns(header: Sequence[str]) -> dict[str, int]:
    """Return the position of the first candidate for each standard column."""
    return {role: positions[0] for role, positions in candidates(header).items()}


def covariate_of(header: str) -> str | None:
    """Return "age", "sex" or "site" if the header is a usual one for it, as `Age (years)` is."""
    key = column_key(re.sub(r"\(.*\)|\[.*\]|[,/]", "", header))
    return next((name for name, usual in _COVARIATES.items() if re.fullmatch(usual, key)), None)


def find_header(name: str, headers: Iterable[str]) -> str | None:
    """Return the header that a setting or an option means, however it is spelled."""
    alike = [header for header in headers if column_key(header) == column_key(name)]
    return name if name in alike else next(iter(alike), None)
