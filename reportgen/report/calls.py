"""The calls of `predict` as a client gets them: a branded PDF, or a workbook."""

from datetime import datetime
from typing import Any

import pandas as pd

from reportgen.model.model import Model
from reportgen.report import branding, formats
from reportgen.report.blocks import Blocks
from reportgen.report.page import branded
from reportgen.report.pdf import Printer
from reportgen.report.tables import Column, Table
from reportgen.report.vocabulary import method_name
from reportgen.report.workbook import WorkbookSheet, workbook_bytes
from reportgen.stages.prediction import TRAINING, Predictions
from reportgen.storage.csv_file import csv_bytes
from reportgen.study.settings import BrandingSettings, Settings
from reportgen.study.study import UNDEFINED

TITLE = "Calls for new samples"
_NOT_SCORED = "a training sample, not scored"
_MOST_ROWS = 2000
_MOST_PROBABILITY_COLUMNS = 3
_VERDICTS = {
    "difference": (
        "The study behind this model found a difference.",
        "Its groups could be told apart better than by chance. That study’s report says how often "
        "a call is right.",
    ),
    "no_difference": (
        "Do not rely on these calls: the study behind this model found no difference.",
        "Its groups could not be told apart better than by chance, so a call is no better than a "
        "guess.",
    ),
    "confounded": (
        "These calls may not reflect biology: the study behind this model was confounded.",
        "Its groups also differed in something else, such as when or how they were measured. The "
        "model may have learnt that instead.",
    ),
    "not_reproduced": (
        "Do not rely on these calls: the model’s accuracy was not reproduced.",
        "It told its training samples apart, but failed on samples that were kept apart from them.",
    ),
}


def calls_workbook(predictions: Predictions, model: Model) -> bytes:
    legend = {
        "sample": "the sample’s name",
        "true_group": "its group, where the sheet gives one",
        "assigned": f"the call, or {UNDEFINED} where the model made none",
        **{f"p_{group}": f"the model’s probability for {group}" for group in model.groups},
        "reason": "why there is no call",
        "outcome": "whether the call matches the true group",
    }
    about = {
        "verdict": " ".join(_VERDICTS[model.verdict]),
        "drift": _drift(predictions),
        "method": method_name(model.classifier.recipe.name),
        "fingerprint": model.fingerprint,
    }
    sheets = [
        WorkbookSheet("calls", TITLE, _client_rows(predictions, model), legend),
        WorkbookSheet(
            "model", "The model", pd.DataFrame(about.items(), columns=["item", "value"]), {}
        ),
    ]
    return workbook_bytes(TITLE, sheets, legends_first=False)


def calls_pdf(
    predictions: Predictions, model: Model, brand: BrandingSettings, printer: Printer
) -> bytes:
    """The model's study is not named, because the new samples may be another client's."""
    rows, now = _client_rows(predictions, model), datetime.now().astimezone()
    attached = csv_bytes(rows)
    jinja = branded(brand)
    jinja.globals.update(
        study=Settings().study, title=TITLE, number="", date=f"{now.day} {now:%B %Y}", paper=True
    )
    counts = rows["assigned"].value_counts()
    is_new = rows["outcome"] != _NOT_SCORED
    labelled = rows[is_new & rows["true_group"].isin(model.groups)]
    variables: dict[str, Any] = {
        "created": now,
        "model": model,
        "verdict": _VERDICTS[model.verdict],
        "drift": _drift(predictions),
        "drifted": bool(predictions.drift and predictions.drift.drifted),
        "samples": len(rows),
        "called": {group: counts[group] for group in model.groups if group in counts},
        "no_call": counts.get(UNDEFINED, 0),
        "trained_on": int((~is_new).sum()),
        "labelled": len(labelled),
        "correct": (labelled["assigned"] == labelled["true_group"]).sum(),
        "left_out": predictions.left_out,
        "calls": _table(rows, model),
        "show": Blocks(jinja, True, {"calls": attached}).show,
    }
    with branding.blaming(brand.templates):
        html = jinja.get_template("calls.html").render(variables)
    return printer.pdf(html, {"calls.csv": attached})


def _client_rows(predictions: Predictions, model: Model) -> pd.DataFrame:
    """Under the samples' names, and without their files."""
    chances = [f"p_{group}" for group in model.groups]
    rows = predictions.table[["sample", "true_group", "assigned", *chances, "reason", "outcome"]]
    outcomes = rows["outcome"].mask(predictions.table["status"] == TRAINING, _NOT_SCORED)
    return rows.assign(sample=rows["sample"].map(predictions.names), outcome=outcomes)


def _drift(predictions: Predictions) -> str:
    if predictions.drift is None:
        return "Drift could not be checked, because too few new samples could be measured."
    return predictions.drift.sentence()


def _table(rows: pd.DataFrame, model: Model) -> Table:
    chances = rows[[f"p_{group}" for group in model.groups]]
    calls = rows["assigned"].replace(UNDEFINED, "no call")
    columns = [
        Column("Sample", "its name; replicates are averaged", rows["sample"]),
        Column("Call", "the group that the model gives it", calls),
    ]
    meaning = "how sure the model is, from 0 to 1; it does not allow for how common a group is"
    if len(model.groups) > _MOST_PROBABILITY_COLUMNS:
        columns.append(Column("Probability", meaning, chances.max(axis=1), formats.score))
    else:
        columns += [
            Column(group, meaning, chances[name], formats.score, "Probability")
            for group, name in zip(model.groups, chances, strict=True)
        ]
    if rows["true_group"].notna().any():
        columns.append(
            Column("True group", "as it was given to the laboratory", rows["true_group"])
        )
    is_close = (rows["reason"] != "") & chances.notna().all(axis=1)
    notes = rows["reason"].mask(is_close, "too close to call")
    notes = notes.mask(rows["outcome"] == _NOT_SCORED, _NOT_SCORED)
    if (notes != "").any():
        columns.append(Column("Note", "why there is no call, or no score", notes))
    return Table("calls", "The calls", columns, source="calls", print_rows=_MOST_ROWS)
