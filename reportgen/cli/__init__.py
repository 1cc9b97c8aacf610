"""The command line. Each command imports what it needs, so that `--help` is quick."""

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
