"""The calls of `predict` as a client gets them: a branded PDF, or a workbook."""

from collections.abc import Iterator
from datetime import datetime
from typing import Any

import pandas as pd

from reportgen.findings import listing
from reportgen.model.model import Model
from reportgen.outcomes.survival import RISK_GROUPS
from reportgen.report import branding, formats
from reportgen.report.blocks import Blocks
from reportgen.report.page import branded
from reportgen.report.pdf import Printer
from reportgen.report.sections.calls import prediction_columns
from reportgen.report.tables import Column, Table, filled
from reportgen.report.vocabulary import method_name
from reportgen.report.workbook import WorkbookSheet, workbook_bytes
from reportgen.stages.prediction import TRAINING, Predictions, study_verdict
from reportgen.storage.csv_file import csv_bytes
from reportgen.study.settings import BrandingSettings, Settings
from reportgen.study.study import UNDEFINED

TITLE = "Calls for new samples"
_NOT_SCORED = "a training sample, not scored"
_MOST_ROWS = 2000
_MOST_PROBABILITY_COLUMNS = 3


def _legend(model: Model) -> dict[str, str]:
    """The columns that a client sees. Files and survival times are not among them."""
    outcome, no_call = model.outcome, f"or {UNDEFINED} where the model made no call"
    if not outcome:
        own = {
            "true_group": "its group, where the sheet gives one",
            "assigned": f"the group, {no_call}",
            **{f"p_{group}": f"the model’s probability for {group}" for group in model.groups},
        }
    elif outcome.kind == "survival":
        own = {
            "risk": "the higher, the sooner the event is expected",
            "risk_group": f"low or high, {no_call}",
        }
    elif outcome.kind == "stages":
        own = {
            "true_stage": "its stage, where the sheet gives one",
            "predicted": f"the stage, {no_call}",
            "score": "its place among the stages before rounding, counted from 0",
        }
    else:
        name = f"{outcome.name} in {outcome.unit}" if outcome.unit else outcome.name
        own = {"true_value": f"{name}, where the sheet gives it", "predicted": f"predicted {name}"}
    scored = {} if outcome else {"outcome": "whether the call matches the true group"}
    return {
        "sample": "the sample’s name",
        **own,
        "reason": "why there is no call, or no score",
    } | scored


def _client_rows(predictions: Predictions, model: Model) -> pd.DataFrame:
    table = predictions.table
    is_known = (table["status"] == TRAINING) & (table["reason"] == "")
    return table[list(_legend(model))].assign(
        sample=table["sample"].map(predictions.names),
        reason=table["reason"].mask(is_known, _NOT_SCORED),
    )


def _how_it_calls(model: Model) -> Iterator[str]:
    outcome, cut_off = model.outcome, model.classifier.cut_off
    if not outcome:
        yield (
            f"It chooses between {listing(model.groups, 8)}. It knows no other group, so a sample "
            "of another kind may still get one of these calls. Its probabilities assume that the "
            "groups are equally common."
        )
        if cut_off is not None:
            yield (
                f"It calls a sample {model.groups[1]} if that probability is above "
                f"{formats.number(cut_off)}, which is the cut-off that its study chose."
            )
        elif model.p_diff:
            yield (
                "It makes no call when the two likeliest groups differ in probability by less "
                f"than {model.p_diff:g}."
            )
    elif outcome.kind == "survival":
        yield (
            f"It ranks subjects by risk, and calls a score above {formats.score(cut_off)} high. "
            "It does not say when an event will happen."
        )
    elif outcome.levels:
        yield f"It predicts {outcome.name} as one of {listing(outcome.levels, 8)}."
    else:
        yield f"It predicts {outcome.name}. Predictions lean towards its study’s average."
    if model.condition:
        yield f"It holds only for spectra measured as {model.condition}."
    yield "A sample that is unlike all that it was trained on gets no call."


def _drift(predictions: Predictions) -> str:
    if predictions.drift is None:
        return "Drift could not be checked, because too few new samples could be measured."
    return predictions.drift.sentence()


def calls_workbook(predictions: Predictions, model: Model) -> bytes:
    about = {
        "verdict": " ".join(study_verdict(model)),
        "drift": _drift(predictions),
        "method": method_name(model.classifier.recipe.name),
        "calls": " ".join(_how_it_calls(model)),
        "fingerprint": model.fingerprint,
    }
    sheets = [
        WorkbookSheet("calls", TITLE, _client_rows(predictions, model), _legend(model)),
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
    counts = pd.Series([call.assigned for call in predictions.calls]).value_counts()
    kinds = model.groups
    if model.outcome:
        kinds = model.outcome.levels or (RISK_GROUPS if model.outcome.kind == "survival" else ())
    scored = [] if model.outcome else rows["outcome"][rows["true_group"].isin(kinds)].dropna()
    variables: dict[str, Any] = {
        "created": now,
        "model": model,
        "how_it_calls": " ".join(_how_it_calls(model)),
        "verdict": study_verdict(model),
        "drift": _drift(predictions),
        "drifted": bool(predictions.drift and predictions.drift.drifted),
        "samples": len(rows),
        "called": {kind: counts[kind] for kind in kinds if kind in counts},
        "no_call": counts.get(UNDEFINED, 0),
        "trained_on": (predictions.table["status"] == TRAINING).sum(),
        "labelled": len(scored),
        "correct": [*scored].count("correct"),
        "left_out": predictions.left_out,
        "calls": _table(rows, predictions, model),
        "show": Blocks(jinja, True, {"calls": attached}).show,
    }
    with branding.blaming(brand.templates):
        html = jinja.get_template("calls.html").render(variables)
    return printer.pdf(html, {"calls.csv": attached})


def _group_columns(rows: pd.DataFrame, groups: tuple[str, ...]) -> Iterator[Column]:
    calls = rows["assigned"].replace(UNDEFINED, "no call")
    yield Column("Call", "the group that the model gives it", calls)
    chances = rows[[f"p_{group}" for group in groups]]
    meaning = "how sure the model is, from 0 to 1; it does not allow for how common a group is"
    if len(groups) > _MOST_PROBABILITY_COLUMNS:
        yield Column("Probability", meaning, chances.max(axis=1), formats.score)
    else:
        for group, name in zip(groups, chances, strict=True):
            yield Column(group, meaning, chances[name], formats.score, "Probability")
    yield from filled(Column("True group", "as it was given to the laboratory", rows["true_group"]))


def _table(rows: pd.DataFrame, predictions: Predictions, model: Model) -> Table:
    is_close = [bool(call.reason and call.is_judged) for call in predictions.calls]
    notes = rows["reason"].mask(is_close, "too close to call")
    outcome = model.outcome
    columns = [
        Column("Sample", "its name; replicates are averaged", rows["sample"]),
        *(prediction_columns(rows, outcome) if outcome else _group_columns(rows, model.groups)),
        *filled(Column("Note", "why there is no call, or no score", notes)),
    ]
    return Table("calls", "The calls", columns, source="calls", print_rows=_MOST_ROWS)
