"""Samples that an earlier report called, and that this one leaves out."""

from collections import Counter
from collections.abc import Iterator, Sequence

from reportgen.findings import Finding, count, listing
from reportgen.report.client_view import rows_of_this_study
from reportgen.results import Results
from reportgen.runs.record import Run
from reportgen.runs.results_file import RecordedSample

_TRAINING = "now in the training set"
_OTHER_GROUP = "in a group that this report does not compare"
_NOT_LISTED = "not in your list"


def _called_in(run: Run) -> Iterator[RecordedSample]:
    chosen = run.results.provenance.settings.get("study", {}).get("groups")
    for entry in run.results.blinding_record:
        if entry.call and not (chosen and entry.label and entry.label not in chosen):
            yield entry


def _reasons(results: Results) -> dict[str, str]:
    """Return, by sample, why this report would have no call of it; "" where it has one."""
    shown = set(rows_of_this_study(results)["sample"])
    called = {sample.specimen.name for sample in results.test.samples} if results.test else set()
    reasons = {}
    for row in results.spectra.itertuples():
        if row.sample not in shown:
            reason = _NOT_LISTED if row.exclusion == "not_in_list" else _OTHER_GROUP
        elif row.sample in called:
            reason = ""
        elif row.exclusion == "by_analyst":
            reason = "excluded by the analyst"
        elif row.set == "test":
            reason = "without a call, as this run has no model"
        else:
            reason = _TRAINING if row.set == "train" else "no longer in the test set"
        reasons[row.sample] = reason
    return reasons


def left_out_findings(
    results: Results, runs: Sequence[Run], sent: Sequence[Run]
) -> Iterator[Finding]:
    """Of others' samples the client is told only if a report that was `sent` had them."""
    reasons = _reasons(results)
    # A sample may have been renamed, and is then known by its spectra.
    names = {key: entry.sample for entry in results.blinding_record for key in entry.spectra}
    left_out = {}
    for run in runs:
        for entry in _called_in(run):
            name = next((names[key] for key in entry.spectra if key in names), entry.sample)
            reason = reasons.get(name, "no longer in the study")
            if reason and (run in sent or reason not in (_OTHER_GROUP, _NOT_LISTED)):
                left_out[name] = reason
    if tally := Counter(left_out.values()):
        parts = [f"{n:,} {'is' if n == 1 else 'are'} {why}" for why, n in tally.most_common()]
        yield Finding(
            "calls_left_out",
            f"This report leaves out {count(len(left_out), 'test sample')} that an earlier run "
            f"called: {listing(parts, 7)}.",
            serious=tally.keys() != {_TRAINING},
        )
