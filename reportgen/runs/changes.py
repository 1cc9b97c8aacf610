"""What changed since the last run, in sentences."""

from collections.abc import Iterator, Mapping
from typing import Any

from reportgen.findings import count, listing
from reportgen.runs.results_file import FIGURE_NAMES, Figures, Provenance, ResultsFile, written
from reportgen.study.settings import FACILITY_ONLY, Settings

SOURCES = {
    "test": "the test",
    "new_batch": "held-out batches",
    "cross_validation": "cross-validation",
}


def flatten(settings: Mapping[str, Any], prefix: str = "") -> dict[str, Any]:
    flat: dict[str, Any] = {}
    for key, value in settings.items():
        name = prefix + key
        flat |= flatten(value, f"{name}.") if isinstance(value, dict) else {name: value}
    return flat


def setting_text(value: object) -> str:
    if isinstance(value, list | tuple):
        return ", ".join(map(setting_text, value)) or "none"
    if isinstance(value, float):
        return f"{value:.12g}"
    return str(value).lower() if isinstance(value, bool) else str(value)


def changed_settings(before: Mapping[str, Any], now: Mapping[str, Any]) -> dict[str, str]:
    """Return a sentence for each setting that differs, by its dotted name. Recipients aside."""
    before, now = flatten(before), flatten(now)
    changed = {}
    for name in sorted(before.keys() | now.keys()):
        old, new = (setting_text(side.get(name, "")) or "not set" for side in (before, now))
        if old != new and not name.startswith("email."):
            changed[name] = f"The setting {name} went from {old} to {new}."
    return changed


def settings_changes(was: Provenance, now: Provenance) -> list[str]:
    """A setting that the earlier release did not have has changed only if somebody gave it."""
    known = flatten(was.settings).keys() | flatten(now.given_settings).keys()
    changed = changed_settings(was.settings, now.settings)
    return [sentence for name, sentence in changed.items() if name in known]


def _files(before: Mapping[str, str], now: Mapping[str, str], noun: str) -> Iterator[str]:
    for verb, names in (
        ("added", now.keys() - before.keys()),
        ("removed or left out", before.keys() - now.keys()),
        ("changed", {name for name in now.keys() & before.keys() if now[name] != before[name]}),
    ):
        if names:
            yield f"{count(len(names), noun)} {verb}: {listing(sorted(names))}."


def leading_key(figures: Figures) -> str | None:
    """A ranking figure may stand beside the leading one, which comes first."""
    return next((key for key in FIGURE_NAMES if figures.get(key) is not None), None)


def _headlines(results: ResultsFile) -> dict[str, str]:
    found, figures = {"verdict": f"“{results.verdict.replace('_', ' ')}”"}, results.leading_figures
    if key := leading_key(figures):
        found[FIGURE_NAMES[key]] = f"{written(figures[key], key)} in {SOURCES[figures['source']]}"
    return found


def _test(results: ResultsFile) -> dict[str, str]:
    test, result = results.test, "none"
    if test and test.correct is not None:
        result = f"{test.correct} of {test.n} correct"
    elif test and (key := leading_key(figures := test.model_dump())):
        result = f"{FIGURE_NAMES[key]} {written(figures[key], key)} in {count(test.n, 'sample')}"
    return {"test status": test.status.replace("_", " ") if test else "none", "test result": result}


def _origins(results: ResultsFile) -> dict[str, str]:
    model = results.model
    return {
        "model": f"{model.method} {model.fingerprint[:12]}" if model else "none",
        "version of reportgen": results.provenance.versions.get("reportgen", "unknown"),
    }


def _went(old: Mapping[str, str], new: Mapping[str, str]) -> list[str]:
    return [
        f"The {name} went from {old[name]} to {new[name]}."
        for name in new
        if old.get(name, new[name]) != new[name]
    ]


def headline_changes(before: ResultsFile, now: ResultsFile) -> list[str]:
    return _went(_headlines(before), _headlines(now))


def changes_for_client(before: ResultsFile, now: ResultsFile) -> list[str]:
    """Return sentences that hold nothing that a user typed."""
    old, new = _test(before)["test result"], _test(now)["test result"]
    if old == "none" != new:
        of_test = [f"The test samples have now been scored: {new}."]
    else:
        of_test = _went({"test result": old}, {"test result": new})
    return [*headline_changes(before, now), *of_test]


def changes_for_analyst(before: ResultsFile, now: ResultsFile) -> list[str]:
    """Return all that changed: the results, the software, the settings and the files."""
    was, is_now = before.provenance, now.provenance
    return [
        *headline_changes(before, now),
        *_went(_test(before), _test(now)),
        *_went(_origins(before), _origins(now)),
        *settings_changes(was, is_now),
        *_files(was.inputs, is_now.inputs, "study file"),
        *_files(was.spectra, is_now.spectra, "spectrum file"),
    ]


def given_settings(settings: Settings) -> dict[str, Any]:
    """Return those that study.toml and the profile give, without the defaults."""
    return settings.model_dump(mode="json", exclude=set(FACILITY_ONLY), exclude_unset=True)
