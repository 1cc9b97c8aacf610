"""What the earlier runs say about this one: other verdicts, and gaps in the record."""

from collections.abc import Iterable, Iterator, Sequence

from reportgen.blinding.basis import Basis
from reportgen.blinding.ledger import Ledger
from reportgen.findings import Finding, count, listing
from reportgen.runs.earlier import EarlierRuns
from reportgen.runs.record import edited_runs
from reportgen.study.study import Study

MIN_SHARED_SPECTRA = 0.8
"""Leaving a few samples out is one more way of trying, and does not make a new study."""
_VERDICTS = {
    "difference": "found a difference",
    "no_difference": "found no difference",
    "confounded": "found the comparison confounded",
    "not_reproduced": "found a difference that was not reproduced",
}


def _runs(numbers: Iterable[int], most: int = 6) -> str:
    names = [f"{number:03}" for number in numbers]
    return f"{'run' if len(names) == 1 else 'runs'} {listing(names, most)}"


def earlier_verdicts(ledger: Ledger, verdict: str) -> Iterator[Finding]:
    """List the verdicts on the same training spectra, if any disagrees with this one."""
    by_verdict: dict[str, list[int]] = {}
    shares = []
    for run in ledger.earlier.own:
        share = ledger.basis.share_of_spectra(Basis.of_run(run))
        if run.results.verdict in _VERDICTS and share >= MIN_SHARED_SPECTRA:
            by_verdict.setdefault(run.results.verdict, []).append(run.number)
            shares.append(share)
    if verdict in _VERDICTS and by_verdict.keys() - {verdict}:
        found = "; ".join(f"{_runs(runs)} {_VERDICTS[code]}" for code, runs in by_verdict.items())
        same = "the same" if min(shares) == 1 else "nearly the same"
        # A test that fails is news, and no sign that the analysis was tried in several ways.
        is_news = verdict == "not_reproduced" and by_verdict.keys() <= {"difference", verdict}
        advice = " A verdict that changes with the analysis is less certain than one that holds."
        yield Finding(
            "earlier_verdicts",
            f"Earlier analyses of {same} training spectra did not all reach this verdict: "
            f"{found}.{'' if is_news else advice}",
            serious=not is_news,
        )


def withdrawal_findings(study: Study, withdrawn: Sequence[str]) -> Iterator[Finding]:
    if withdrawn:
        trained = {row.sample for row in study.rows if row.set == "train"}
        # They may no longer be this study's samples; report/left_out.py tells the client.
        yield Finding(
            "test_samples_withdrawn",
            f"An earlier run called {count(len(withdrawn), 'test sample')} that this report does "
            "not test. Those calls are not part of its score.",
            tuple(withdrawn),
            serious=not trained.issuperset(withdrawn),
            analyst_only=True,
        )


def gap_findings(earlier: EarlierRuns, has_test: bool) -> Iterator[Finding]:
    """Without a test, a gap in the record changes nothing for the client."""
    if lost := earlier.lost:
        yield Finding(
            "runs_missing",
            f"The study's folder no longer holds {_runs(lost)}, and no copy was found. The labels "
            "of test samples may have been known then, so later calls of those samples do not "
            "count as blind.",
            serious=True,
            analyst_only=not has_test,
        )
    if traced := [number for number in earlier.deleted if number not in lost]:
        yield Finding(
            "runs_missing",
            f"The study's folder no longer holds {_runs(traced)}. Other records show which labels "
            "were known then, and this report allows for them.",
            analyst_only=not has_test,
        )
    if edited := edited_runs(earlier.own):
        yield Finding(
            "runs_edited",
            f"The stored results of {_runs(edited)} were altered after they were written, so the "
            "record of the blind calls cannot be trusted until they are restored from an archive.",
            serious=True,
            analyst_only=not has_test,
        )
    if others := [run.number for run in earlier.of_other_studies]:
        yield Finding(
            "other_studies_runs",
            f"The folder holds {_runs(others)} of another study, with other spectra and another "
            "client, project or title. This report and its bundle take nothing from there. Check "
            "that study.toml and commentary.md no longer speak of that study.",
            analyst_only=True,
        )
