"""The command line, as tests call it."""

from unittest import mock

from typer.testing import CliRunner

from reportgen.cli import app

ONE_CORE = {"OMP_NUM_THREADS": "1", "LOKY_MAX_CPU_COUNT": "1"}
"""The environment of a test, since every core has a worker of its own. `--jobs` overrides it."""


def reportgen(*arguments, expect=0):
    """Run a command, check its exit code and return all that it printed."""
    result = CliRunner().invoke(app, [str(a) for a in arguments], catch_exceptions=False)
    assert result.exit_code == expect, result.output
    return result.output


def run_without_report(folder, *options):
    """Write a run's tables, model and record, for the tests that read nothing else."""
    with mock.patch("reportgen.driver.write_report", return_value=None):
        return reportgen("run", folder, "--no-pdf", *options)
