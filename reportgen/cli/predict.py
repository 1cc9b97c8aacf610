"""The command that calls new spectra."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from reportgen.cli.console import (
    Jobs,
    exit_on_failure,
    say,
    say_findings,
    say_table,
    work_with_progress,
)
from reportgen.cli.out_file import check_out, write_table
from reportgen.storage.disk import write_whole

if TYPE_CHECKING:
    from reportgen.model.model import Model
    from reportgen.stages.prediction import Predictions

app = typer.Typer()


@app.command()
def predict(
    model_file: Annotated[Path, typer.Argument(metavar="MODEL", help="A run's model.json.")],
    paths: Annotated[
        list[Path], typer.Argument(metavar="PATH...", help="Spectra, folders or one sheet.")
    ],
    out: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Save the calls, as .csv, .xlsx or .pdf.")
    ] = None,
    jobs: Jobs = None,
) -> None:
    """Call new spectra with a locked model."""
    from reportgen.model.file import load_model
    from reportgen.stages.prediction import call_spectra

    with exit_on_failure():
        if out:
            check_out(out, (".csv", ".xlsx", ".pdf"))
        model = load_model(model_file)
        predictions = call_spectra(model, paths, work_with_progress(jobs))
        if out:
            _save(predictions, model, out)
    shown = predictions.table.loc[:, :"reason"].round(3)
    shown = shown.loc[:, ~shown.columns.str.fullmatch("true_.*|time|event")]
    say_table([shown.columns, *shown.astype(object).fillna("").map(str).to_numpy()])
    for note in predictions.notes:
        say(f"Note: {note}")
    if model.groups and (cut_off := model.classifier.cut_off) is not None:
        say(f"A sample is called {model.groups[1]} if that probability is above {cut_off:.3g}.")
    if not model.outcome:
        say("The probabilities assume that the groups are equally common.")
    saved = f" Saved as {out}" if out else ""
    say(f"Model {model.fingerprint[:12]} ({model.method}).{saved}")


def _save(predictions: "Predictions", model: "Model", out: Path) -> None:
    if out.suffix.lower() == ".csv":
        write_table(predictions.table, out)
        return
    from reportgen.report.calls import calls_pdf, calls_workbook
    from reportgen.report.pdf import Printer
    from reportgen.study.config import load_profile

    if out.suffix.lower() == ".xlsx":
        write_whole({out: calls_workbook(predictions, model)})
    else:
        printer = Printer()
        write_whole({out: calls_pdf(predictions, model, load_profile().branding, printer)})
        say_findings(printer.warnings)
