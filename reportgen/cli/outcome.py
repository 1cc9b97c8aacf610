"""A run's result in two lines."""

from reportgen.findings import count
from reportgen.results import Results


def describe(results: Results) -> tuple[str, str]:
    verdict, test = results.verdict, results.test
    awaiting = len(test.awaiting) if test else 0
    note = f" {count(awaiting, 'test sample')} called, awaiting labels." * bool(awaiting)
    if test and test.tally.n:
        status, tally = test.status.replace("_", " "), test.tally
        note = f" Test ({status}): {tally.errors} wrong, {tally.undefined} undefined.{note}"
    return f"Verdict: {verdict.code}. {verdict.headline}", verdict.evidence + note
