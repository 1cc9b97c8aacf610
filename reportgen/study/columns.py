"""What the headers of a sheet mean: the standard columns, covariates and their usual names."""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache

from reportgen.study.settings import ColumnSettings
from reportgen.study.words import folded

_ID = "(id|ids|identifier|no|nr|num|number|code)?"
_MEASURED = "(acquisition|acq|acquired|measurement|measured|run)"
_SUBJECT = "(subject|patient|participant|individual|volunteer|donor|animal|mouse|rat)"
_USUAL_HEADERS = {
    "file": "files?|file(name|path)|path|spectrumfile",
    "group": "groups?|groupname",
    "sample": f"samples|sample(name|tag|{_ID})",
    "subject": f"{_SUBJECT}{_ID}|(pat|pt|subj)(id|no|nr)",
    "set": "set",
    "condition": "condition",
    "batch": f"(batch|(target|maldi)?plate)(name|{_ID})",
    "acquired": f"acquired(on|at)?|measured(on|at)|{_MEASURED}(day|date|time|date(and|/)?time)"
    f"|(date|time)(of)?{_MEASURED}",
    "order": f"(injection|{_MEASURED})(order|sequence)|order(of{_MEASURED})?",
    "exclude": "excluded?",
}
COLUMNS = tuple(_USUAL_HEADERS)
PREFERRED_HEADERS = (
    *COLUMNS,
    *("filename", "files", "filepath", "path", "spectrumfile", "groups", "groupname"),
    *("sampleid", "samplename", "samples", "subjectid", "patient", "patientid"),
    *("animal", "animalid", "donor", "donorid", "excluded"),
)
"""The order of rank among candidates. Earlier runs know a sample by the name in the first."""
_WITH_A_REMARK = re.compile(
    r"(\w+(?:id|no|nr|number|code|date|time|order))[(\[](?!(?:list|map|table|column\d+)\))[^()]*[)\]]"
)
"""As in `Run date (dd/mm/yyyy)`, but not `Mouse (strain)`, nor a column that `init` set aside."""
_COVARIATES = {
    "age": f"{_SUBJECT}?age(at[a-z]+)?(in)?(y|yrs?|years?|months?|weeks?|days?)?|alter|edad|âge",
    "sex": f"({_SUBJECT}|biological)?(sex|gender)(mf|fm)?|geschlecht|sexe|sexo",
    # A hospital number is a patient's, and so private.
    "site": "(study|collection|clinical|recruitment)?"
    f"((site|centre|center)(name|{_ID})|(hospital|clinic)(name)?)",
}
_LABEL = re.compile(
    r"(true|final|clinical|sample)?(groups?|diagnosis|dx|class(es|label)?|labels?|truth|phenotype"
    r"|(cancer|disease|tumou?r)(type|status|state)?|type|category)"
)


def column_key(header: str) -> str:
    """Return what the spellings of one header share: `Batch ID` and `batch_id` are `batchid`."""
    return re.sub(r"[\s_.#:*°-]", "", folded(header))


@lru_cache(maxsize=4096)
def role_of(header: str) -> str | None:
    """Return the standard column for which this is a usual header."""
    key = column_key(header)
    if remarked := _WITH_A_REMARK.fullmatch(key):
        role = role_of(remarked[1])
        return role if role in ("subject", "batch", "acquired", "order") else None
    return next((role for role, usual in _USUAL_HEADERS.items() if re.fullmatch(usual, key)), None)


def candidates(header: Sequence[str], chosen: ColumnSettings | None = None) -> dict[str, list[int]]:
    """Return where each standard column may be, best first.

    A column that `[columns]` names has no rival, and neither has one with the standard name.
    """
    keys = [column_key(name) for name in header]
    named = {role: column_key(name) for role, name in chosen or () if name is not None}
    found = {
        role: [i for i, key in enumerate(keys) if key and key == named[role]] for role in named
    }
    for i, name in enumerate(header):
        if (role := role_of(name)) and role not in named and keys[i] not in named.values():
            found.setdefault(role, []).append(i)
    rank = {key: place for place, key in enumerate(PREFERRED_HEADERS)}
    return {
        role: [i for i in positions if keys[i] == role]
        or sorted(positions, key=lambda i: rank.get(keys[i], len(rank)))
        for role, positions in found.items()
        if positions
    }


def standard_columns(header: Sequence[str], chosen: ColumnSettings | None = None) -> dict[str, int]:
    """Return the position of the best candidate for each standard column."""
    return {role: positions[0] for role, positions in candidates(header, chosen).items()}


def covariate_of(header: str) -> str | None:
    """Return "age", "sex" or "site" if the header is a usual one for it, as `Age (years)` is."""
    key = column_key(re.sub(r"\(.*\)|\[.*\]|[,/]", "", header))
    return next((name for name, usual in _COVARIATES.items() if re.fullmatch(usual, key)), None)


def is_label(header: str) -> bool:
    """Tell whether the header is one under which clients give the group, such as `Diagnosis`."""
    return bool(_LABEL.fullmatch(column_key(header)))


def find_header(name: str, headers: Iterable[str]) -> str | None:
    """Return the header that a setting or an option means, however it is spelled."""
    alike = [header for header in headers if column_key(header) == column_key(name)]
    return name if name in alike else next(iter(alike), None)
