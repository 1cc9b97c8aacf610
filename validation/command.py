"""The command line that the validation scripts share."""

import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from tempfile import TemporaryDirectory


def run_checks(*checks: Callable[[Path], Iterator[str]]) -> None:
    """Print the lines of the checks that the command names, or of all; each gets a folder."""
    by_name = {check.__name__: check for check in checks}
    if unknown := [name for name in sys.argv[1:] if name not in by_name]:
        sys.exit(f"There is no check {unknown[0]}. Choose among {', '.join(by_name)}.")
    for name in sys.argv[1:] or by_name:
        with TemporaryDirectory() as folder:
            for line in by_name[name](Path(folder)):
                print(line, flush=True)
