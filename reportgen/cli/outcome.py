"""A run's result in two lines."""

from reportgen.findings import count, p_text, percent
from reportgen.results import Results


def _test(results: Results) -> str:
    if not (test := results.test):
        return ""
    if test.status == "awaiting_labels":
        return f" {count(len(test.awaiting), 'test sample')} called, awaiting labels."
    tally = test.tally
    return (
        f" Test ({test.status.replace('_', ' ')}): {tally.correct} of {tally.n} correct, "
        f"{tally.errors} wrong, {tally.undefined} undefined."
    )


def describe(results: Results) -> tuple[str, str]:
    first = f"Verdict: {results.verdict.code}. {results.verdict.headline}"
    if not (found := results.classification):
        return first, results.verdict.evidence + _test(results)
    low, high = map(percent, found.performance.interval)
    return first, (
        f"Balanced accuracy {percent(found.performance.balanced_accuracy)} ({low} to {high}), "
        f"permutation {p_text(found.permutation.p)}.{_test(results)}"
    )
