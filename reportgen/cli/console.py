"""What every command shares: messages, progress bars and exit codes."""

import sys
import traceback
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from reportgen.cli.problems import merge_findings, summarise
from reportgen.errors import InputError, RunError
from reportgen.findings import Finding, count, listing
from reportgen.work import Work

if TYPE_CHECKING:
    from reportgen.runs.record import Run

EXIT_FAILED, EXIT_BAD_INPUT = 1, 2
MOST_FILES = 20
EXPECTED = (InputError, RunError, OSError)
StudyFolder = Annotated[Path, typer.Argument(metavar="STUDY", help="The study folder.")]
RunNumber = Annotated[
    int | None, typer.Option("--run", metavar="N", help="Take this run instead of the latest.")
]
Jobs = Annotated[int | None, typer.Option(metavar="N", min=1, help="Cores to use; default all.")]


def say(text: str = "", *, error: bool = False) -> None:
    """Print a line. Names come from users' files, so control characters are made visible."""
    plain = text.replace("\u00a0", " ")
    shown = "".join(c if c.isprintable() or c == "\n" else repr(c)[1:-1] for c in plain)
    stream = sys.stderr if error else sys.stdout
    encoding = stream.encoding or "utf-8"
    print(shown.encode(encoding, "backslashreplace").decode(encoding), file=stream, flush=True)


def say_table(rows: Sequence[Iterable[str]]) -> None:
    cells = [[" ".join(cell.split()) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    say("\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in cells))


def say_findings(findings: Iterable[Finding]) -> None:
    for finding in merge_findings(findings):
        say(f"{'Warning' if finding.serious else 'Note'}: {finding.message}")
        if finding.code.startswith("excluded") and finding.files:
            say(f"  {listing(finding.files, MOST_FILES)}")


def explain(error: Exception) -> int:
    """Print a failure and return its exit code. Only a fault of ours gets a traceback."""
    if isinstance(error, InputError):
        say(f"{count(len(error.problems), 'problem')} to mend:", error=True)
        for problem in summarise(error.problems):
            say(f"  - {problem}", error=True)
        return EXIT_BAD_INPUT
    if not isinstance(error, EXPECTED):
        traceback.print_exception(error)
    say(f"Error: {error}", error=True)
    return EXIT_FAILED


@contextmanager
def exit_on_failure() -> Iterator[None]:
    try:
        yield
    except EXPECTED as error:
        raise typer.Exit(explain(error)) from None


def _progress_bar(items: Iterable[Any], description: str, total: int) -> Iterable[Any]:
    from rich.console import Console
    from rich.markup import escape
    from rich.progress import track

    return track(items, escape(description), total, console=Console(stderr=True), transient=True)


def work_with_progress(jobs: int | None = None) -> Work:
    return Work(jobs, _progress_bar if sys.stderr.isatty() else None)


def chosen_run(study: Path, number: int | None) -> "Run":
    from reportgen.runs.record import read_run, run_folders

    folders = run_folders(study)
    if not folders:
        raise InputError(f"{study} holds no run. Name a study, and `reportgen run` it first.")
    if number is not None and number not in folders:
        raise InputError(f"{study} has no run {number}. It has {', '.join(map(str, folders))}.")
    return read_run(folders[number or max(folders)])
