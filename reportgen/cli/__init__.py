"""The command line. Each command imports what it needs, so that `--help` is quick."""

import gc
import os

import typer

from reportgen.cli import deliver, export, features, predict, prepare, run

app = typer.Typer(
    help="Analyse MALDI-TOF or SELDI-TOF spectra and write a report for the client.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)
for commands in (prepare, run, features, predict, export, deliver):
    app.add_typer(commands.app)


def main() -> None:
    """Set the process up for one command, and run it."""
    # The analysis uses one thread for linear algebra, so more would only be started to idle.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Imports and layout make millions of objects that all stay alive. Searching them for garbage
    # as often as usual, and once more on leaving, takes a tenth of a run.
    gc.set_threshold(500_000, 10)
    try:
        app(prog_name="reportgen")
    finally:
        gc.freeze()
