"""A report lists the earlier verdicts on its training spectra when they disagree with its own."""

from pathlib import Path
from types import SimpleNamespace

import pytest

from reportgen.blinding.basis import Basis
from reportgen.blinding.record_findings import earlier_verdicts
from reportgen.runs.earlier import EarlierRuns
from reportgen.runs.record import Run
from tests.made_up_runs import results_of


def trained_on(number, verdict, spectra=range(10)):
    record = [{"sample": f"s{i}", "spectra": [str(i)], "label": "a", "call": None} for i in spectra]
    return Run(Path(), b"", results_of(number, verdict=verdict, blinding_record=record))


def findings(verdict, *runs):
    ledger = SimpleNamespace(earlier=EarlierRuns(runs), basis=Basis.of_run(trained_on(9, verdict)))
    return list(earlier_verdicts(ledger, verdict))


def test_all_are_listed_when_one_disagrees():
    verdicts = ["no_difference", "difference", "no_difference"]
    (finding,) = findings("difference", *(trained_on(n, v) for n, v in enumerate(verdicts, 1)))
    assert finding.serious and "of the same training spectra" in finding.message
    assert "runs 001 and 003 found no difference; run 002 found a difference." in finding.message


def test_leaving_out_a_few_samples_is_the_same_study():
    (finding,) = findings("difference", trained_on(1, "confounded", range(12)))
    assert "nearly the same" in finding.message


def test_a_test_that_fails_is_no_sign_of_trying():
    (finding,) = findings("not_reproduced", trained_on(1, "difference"))
    assert not finding.serious


@pytest.mark.parametrize(
    "run",
    [
        trained_on(1, "difference"),
        trained_on(1, "descriptive"),
        trained_on(1, "no_difference", range(5, 15)),
    ],
)
def test_nothing_is_said_of_agreement_or_of_other_spectra(run):
    assert findings("difference", run) == []
