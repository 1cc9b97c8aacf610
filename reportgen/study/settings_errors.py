"""Errors in a settings file, in plain words."""

import re
from collections import defaultdict
from typing import Any

from pydantic import TypeAdapter, ValidationError
from pydantic_core import ErrorDetails

from reportgen.errors import suggest
from reportgen.findings import listing
from reportgen.study.settings import Cells, Section, Settings, SmtpSettings

SECTIONS: dict[str, type[Section]] = {
    name: type(field.default)
    for name, field in Settings.model_fields.items()
    if isinstance(field.default, Section)
} | {"smtp": SmtpSettings}
_WINDOW = 'a width with its unit, such as "2000 ppm"'
_WITH_UNITS = {
    "background_window": _WINDOW,
    "noise_window": _WINDOW,
    "peak_width": f'{_WINDOW} (10 Da at m/z 5000), or "auto"',
    "tolerance": 'a share of m/z from "1 ppm" to "5 %", such as "2000 ppm" (10 Da at m/z 5000), '
    'or "auto"',
}
"""What a setting must be, where its type would not show the unit."""
_MZ = " It is an m/z, in Da, written without its unit."
_SHARE = " It is a share, so 20 % is written 0.2."
_UNITS = {
    **dict.fromkeys(("min_mz", "max_mz", "standard_mz", "panel_mz"), _MZ),
    **dict.fromkeys(("prevalence", "p_diff", "hidden_fraction"), _SHARE),
    "targets": " Give each name its m/z, in Da, as in targets = { SAA = 11683 }.",
    "exclude_where": ' Write it as exclude_where = { Haemolysed = "yes" }.',
    "timeout_s": " It is in seconds.",
    "max_message_mb": " It is in MB.",
}


def syntax_advice(text: str, error: str) -> str:
    # The line itself is never shown, since it might hold a password.
    number = re.search(r"at line (\d+)", error)
    line = text.split("\n")[int(number[1]) - 1] if number else ""
    if re.search("[“”„‘’]", line):
        return 'Replace the curly quotes by straight ones (").'
    if "\\" in line:
        return "Write a path with forward slashes, or between single quotes."
    if re.search(r"= *\d+,\d", line):
        return "Write numbers with a decimal point, and without separators."
    if "twice" in error or "overwrite" in error:
        return "Give each [section] and each setting once."
    return 'Write a setting as name = 12, name = true or name = "text".'


def errors_by_key(section: str, values: dict[str, Any]) -> dict[str, list[ErrorDetails]]:
    """Validate one section. The key is "" for a fault that lies between settings."""
    by_key = defaultdict(list)
    try:
        if section == "groups":
            TypeAdapter(dict[str, Cells]).validate_python(values)
        else:
            SECTIONS[section].model_validate(values)
    except ValidationError as invalid:
        for error in invalid.errors():
            by_key[str(error["loc"][0]) if error["loc"] else ""].append(error)
    return dict(by_key)


def explained(section: str, key: str, errors: list[ErrorDetails]) -> str:
    """Say in one sentence what pydantic says once for each type that a setting may have."""
    first = errors[0]
    if first["type"] == "extra_forbidden":
        return _unknown_key(section, key)
    if first["type"] == "missing":
        return f"needs {key}."
    if first["type"] == "value_error" and key != "tolerance":
        return f"{key}: {first['msg'].removeprefix('Value error, ')}".removeprefix(": ")
    errors = [error for error in errors if error["input"] == first["input"]]
    wanted = _WITH_UNITS.get(key) or " or ".join(dict.fromkeys(map(_expectation, errors)))
    choices = re.findall(r"'(\w+)'", wanted)
    hint = suggest(first["input"], choices) if isinstance(first["input"], str) else ""
    shown = (
        str(first["input"]).lower() if isinstance(first["input"], bool) else repr(first["input"])
    )
    return f"{key}: found {shown[:80]}, but it must be {wanted}.{hint or _UNITS.get(key, '')}"


def _expectation(error: ErrorDetails) -> str:
    kinds = {
        "float": "a number",
        "finite": "a finite number",
        "int": "a whole number",
        "bool": "true or false",
        "tuple": "a list in [square brackets]",
        "dict": 'a table such as { name = "value" }',
        "string_type": '"text in quotes"',
        "string_pattern": 'a colour such as "#1f3a5f"',
        "string_too_short": "filled in",
        "too_short": "a list of one or more",
    }
    known = (words for kind, words in kinds.items() if error["type"].startswith(kind))
    return next(known, error["msg"].removeprefix("Input should be "))


def _unknown_key(section: str, key: str) -> str:
    if section == "smtp" and re.search("pass|token|secret", key, re.IGNORECASE):
        return (
            f"{key}: secrets are never read from a file. Remove it, and set "
            "REPORTGEN_SMTP_PASSWORD or REPORTGEN_SMTP_TOKEN."
        )
    known = list(SECTIONS[section].model_fields)
    advice = _home_of(key) or suggest(key, known) or f" It has {listing(known, most=20)}."
    return f"has no setting {key!r}.{advice}"


def unknown_section(name: str) -> str:
    if home := _home_of(name):
        return f"{name} stands above every section.{home}"
    known = list(Settings.model_fields)
    advice = suggest(name, known) or f" There are {listing(known, most=20)}."
    return f"there is no section [{name}].{advice}"


def _home_of(key: str) -> str:
    homes = [f"[{name}]" for name, section in SECTIONS.items() if key in section.model_fields]
    return f" It belongs under {' or '.join(homes)}." if homes else ""
