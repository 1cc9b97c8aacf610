"""Read study.toml and the facility profile beneath it."""

import os
import re
import tomllib
from pathlib import Path
from typing import Any

from platformdirs import user_config_path

from reportgen.errors import InputError, suggest
from reportgen.findings import listing
from reportgen.study.remarks import Remarks
from reportgen.study.restored import RESTORED_FILE, read_restored
from reportgen.study.settings import FACILITY_ONLY, PER_CONDITION, Settings
from reportgen.study.settings_errors import (
    SECTIONS,
    errors_by_key,
    explained,
    syntax_advice,
    unknown_section,
)
from reportgen.study.sheet import read_text

SETTINGS_FILE = "study.toml"
_PROFILE_PATHS = {"branding": ("logo", "templates"), "archive": ("folder",), "smtp": ("ca_file",)}
Tables = dict[str, Any]


def profile_path() -> Path:
    named = os.environ.get("REPORTGEN_CONFIG")
    return Path(named) if named else user_config_path("reportgen", appauthor=False) / "config.toml"


def load_profile() -> Settings:
    """Return the facility profile alone."""
    return _or_raise(None)


def load_settings(study_folder: Path) -> Settings:
    """Return the study's settings, laid over the facility profile."""
    return _or_raise(study_folder)


def own_tables(study_folder: Path, remarks: Remarks | None = None) -> Tables:
    """Return what study.toml itself gives, unchecked."""
    path = study_folder / SETTINGS_FILE
    return _read(path, SETTINGS_FILE, remarks or Remarks()) if path.exists() else {}


def _or_raise(study_folder: Path | None) -> Settings:
    problems: list[str] = []
    settings = usable_settings(study_folder, problems)
    if problems:
        raise InputError(*problems)
    return settings


def usable_settings(study_folder: Path | None, problems: list[str]) -> Settings:
    """Append every problem, and return the settings without the values that have one."""
    return read_settings(study_folder, Remarks(problems))


def read_settings(study_folder: Path | None, remarks: Remarks) -> Settings:
    problems = remarks.problems
    tables = _profile(problems)
    if study_folder is not None and (restored := read_restored(study_folder)):
        facility = {name: values for name, values in tables.items() if name in FACILITY_ONLY}
        analysis = {name: v for name, v in restored.settings.items() if name not in FACILITY_ONLY}
        tables = _laid_over(facility, analysis, RESTORED_FILE, problems)
    if study_folder is not None:
        own = own_tables(study_folder, remarks)
        for section in FACILITY_ONLY:
            if own.pop(section, None) is not None:
                problems.append(
                    f"{SETTINGS_FILE}: [{section}] is refused here, because study folders travel "
                    f"between people. Move it to the facility profile, {profile_path()}."
                )
        tables = _laid_over(tables, own, SETTINGS_FILE, problems)
    return Settings.model_validate(tables)


def _profile(problems: list[str]) -> Tables:
    path = profile_path()
    if not path.exists() and not os.environ.get("REPORTGEN_CONFIG"):
        return {}
    name = f"The facility profile {path}"
    own = _read(path, name, Remarks(problems))
    if isinstance(own.get("email"), dict) and own["email"].pop("to", None) is not None:
        problems.append(
            f"{name}: [email] to is refused here, because it would receive every client's "
            f"report. Move it to the {SETTINGS_FILE} of the study."
        )
    tables = _laid_over({}, own, name, problems)
    for section, keys in _PROFILE_PATHS.items():
        for key in keys:
            if value := tables.get(section, {}).get(key):
                tables[section][key] = str(path.absolute().parent / Path(value).expanduser())
    return tables


def _read(path: Path, name: str, remarks: Remarks) -> Tables:
    text, problems = "", remarks.problems
    try:
        text = read_text(path, remarks)
        text = re.sub(r"\r+\n?", "\n", text).replace("\u00a0", " ")
        return tomllib.loads(text)
    except InputError as error:
        problems.append(f"{name}: {error}")
    except (ValueError, RecursionError) as error:
        problems.append(f"{name}: is not valid TOML: {error}. {syntax_advice(text, str(error))}")
    return {}


def _laid_over(beneath: Tables, own: Tables, name: str, problems: list[str]) -> Tables:
    merged = dict(beneath)
    found: list[str] = []
    for section, values in own.items():
        if section not in SECTIONS and section not in ("conditions", "groups"):
            found.append(unknown_section(section))
        elif not isinstance(values, dict):
            found.append(f"{section} is a section. Write [{section}], and its settings below.")
        elif section == "groups":
            merged[section] = _valid(section, "[groups]", {}, values, found)
        elif section in SECTIONS:
            under = beneath.get(section, {})
            if usable := _valid(section, f"[{section}]", under, values, found):
                merged[section] = {**under, **usable}
    if isinstance(conditions := own.get("conditions", {}), dict):
        merged["conditions"] = _conditions(merged, conditions, found)
    problems.extend(f"{name}: {problem}" for problem in found)
    return merged


def _conditions(tables: Tables, own: Tables, found: list[str]) -> Tables:
    merged = {name: dict(sections) for name, sections in tables.get("conditions", {}).items()}
    for condition, sections in own.items():
        for section, values in sections.items() if isinstance(sections, dict) else [("", None)]:
            if section not in PER_CONDITION or not isinstance(values, dict):
                found.append(
                    f'[conditions."{condition}"] cannot set {section or "a value"!r}. A condition '
                    f"has its own {listing(PER_CONDITION)} sections only, as in "
                    f'[conditions."{condition}".preprocessing].{suggest(section, PER_CONDITION)}'
                )
                continue
            merged.setdefault(condition, {}).setdefault(section, {})
            merged[condition][section] = {**merged[condition][section], **values}
    return {
        condition: {
            section: _valid(
                section, f'[conditions."{condition}".{section}]', tables.get(section, {}), v, found
            )
            for section, v in sections.items()
        }
        for condition, sections in merged.items()
    }


def _valid(section: str, title: str, beneath: Tables, values: Tables, found: list[str]) -> Tables:
    """Return the values of one section, or none of them if any has a problem."""
    refused = errors_by_key(section, {**beneath, **values})
    meant = {key: _as_meant(value) if key in refused else value for key, value in values.items()}
    errors = errors_by_key(section, {**beneath, **meant}) if refused else {}
    found.extend(f"{title} {explained(section, k, refused.get(k, e))}" for k, e in errors.items())
    return {} if errors else meant


def _as_meant(value: object) -> object:
    """Take "1500" for 1500 and "Auto" for "auto", where they are refused as typed."""
    if not isinstance(value, str):
        return value
    if re.fullmatch(r"[0-9]{1,20}(\.[0-9]+)?", text := value.strip().lower()):
        return float(text) if "." in text else int(text)
    return text
