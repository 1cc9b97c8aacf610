"""The settings of a run, as they were really used."""

import pandas as pd

from reportgen.extract.extraction import Extraction
from reportgen.model.classification import Classification
from reportgen.runs.changes import flatten, setting_text
from reportgen.study.settings import Settings

_SECTIONS = (
    "preprocessing",
    "features",
    "classifier",
    "comparison",
    "clustering",
    "semi_supervised",
)


def _resolved(extraction: Extraction, classification: Classification | None) -> dict[str, object]:
    """Return what each "auto" came to; None for a setting that played no part."""
    values = dict(extraction.fit.parameters)
    if classification:
        classifier = classification.model.classifier
        values |= {
            "classifier.method": classifier.recipe.method,
            "classifier.k": classifier.recipe.k or None,
            "classifier.selection": classifier.recipe.selection.rule,
            "classifier.max_features": len(classifier.columns),
            "classifier.panel_mz": classification.panel_mz or None,
            "classifier.folds": classification.n_folds,
            "classifier.p_diff": classification.model.p_diff
            if classification.model.groups
            else None,
        }
    return values


def parameters_table(
    extraction: Extraction,
    groups: tuple[str, ...],
    reference: str | None,
    classification: Classification | None,
    adjust_for: tuple[str, ...],
    shuffles: int | None,
    ran: set[str],
) -> pd.DataFrame:
    """`ran` names the optional sections that did run."""
    given, defaults = (
        flatten(settings.model_dump(include={"study", *_SECTIONS}))
        for settings in (extraction.settings, Settings())
    )
    study = {
        "study.groups": groups or None,
        "study.reference_group": reference,
        "study.adjust_for": adjust_for or None,
    }
    resolved = study | _resolved(extraction, classification)
    resolved["classifier.permutations"] = shuffles or None
    used = {name: resolved.get(name, value) for name, value in given.items()}
    shown = {"preprocessing", "features", *ran, *(["classifier"] if classification else [])}
    codes = {finding.code for finding in extraction.fit.findings}

    def source(name: str, value: object) -> str:
        if value == given[name]:
            return "default" if value == defaults.get(name) else "set"
        if f"{name.partition('.')[2]}_assumed" in codes:
            return "assumed"
        return "from the data" if given[name] in ("auto", None, ()) else "adjusted"

    rows = [
        (name, setting_text(value), source(name, value))
        for name, value in used.items()
        if (name.partition(".")[0] in shown or name in (*study, "study.seed", "study.prevalence"))
        and value not in (None, {})
        and not name.endswith(".enabled")
    ]
    return pd.DataFrame(rows, columns=["name", "value", "source"])
