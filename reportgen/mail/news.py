"""What a report says that its recipients have not been told yet."""

from collections.abc import Iterator, Mapping

from reportgen.findings import count
from reportgen.runs.changes import SOURCES, headline_changes, leading_key, settings_changes
from reportgen.runs.record import Run
from reportgen.runs.results_file import FIGURE_NAMES, ResultsFile, TestScore, written
from reportgen.study.config import SETTINGS_FILE

_KINDS_OF_TEST = {
    "blinded": "The blinded test is scored",
    "model_changed": "The calls that an earlier model made blind are scored",
    "held_out": "The test samples, which were held out but not blinded, are scored",
}


def _test_sentence(test: TestScore) -> str:
    if test.status == "awaiting_labels":
        return (
            f"The report gives the calls for {count(test.n, 'test sample')}. They can be scored "
            "once the truth about them is known."
        )
    undefined = f", and {test.undefined:,} got no call" if test.undefined else ""
    samples = count(test.n, "sample")
    if test.correct is None:  # A number, a stage or a risk is neither right nor wrong.
        result = f"the truth is known for {samples}"
    else:
        verb = "was" if test.correct == 1 else "were"
        result = f"{test.correct:,} of {samples} {verb} called correctly"
    return f"{_KINDS_OF_TEST[test.status]}: {result}{undefined}."


def _leading_sentence(results: ResultsFile) -> Iterator[str]:
    """Page 1's figure. Beside any other verdict, it would be taken for more than it is."""
    figures = results.headline or {}
    if results.verdict in ("difference", "not_reproduced") and (key := leading_key(figures)):
        value, low, high = (written(x, key) for x in (figures[key], *figures["interval"]))
        yield (
            f"In {SOURCES[figures['source']]}, the {FIGURE_NAMES[key]} was {value} "
            f"(95\u00a0% interval {low} to {high})."
        )


def news(run: Run, last_sent: Run | None) -> Iterator[str]:
    """Yield sentences for the email. Only a correction's reason was typed by anybody."""
    about, test = run.results.run, run.results.test
    if about.supersedes:
        yield f"This is a correction, and replaces report {about.supersedes:03}."
        yield f"The reason: {about.reason}"
    yield from _leading_sentence(run.results)
    if test and test.n and not (last_sent and last_sent.results.test == test):
        yield _test_sentence(test)
    if last_sent:
        for change in headline_changes(last_sent.results, run.results):
            yield f"Since report {last_sent.number:03}, {change[0].lower()}{change[1:]}"


def _but_settings(inputs: Mapping[str, str]) -> dict[str, str]:
    return {name: sha256 for name, sha256 in inputs.items() if name != SETTINGS_FILE}


def _same_inputs(old: ResultsFile, new: ResultsFile) -> bool:
    was, now = old.provenance, new.provenance
    same_settings = not settings_changes(was, now)
    if old.format_version != new.format_version or was.method_version != now.method_version:
        # Another release has other defaults, so only the file can tell.
        same_settings |= was.inputs.get(SETTINGS_FILE) == now.inputs.get(SETTINGS_FILE)
    same_files = (_but_settings(was.inputs), was.spectra) == (
        _but_settings(now.inputs),
        now.spectra,
    )
    return same_settings and same_files


def _substance(results: ResultsFile) -> object:
    files = results.run.files or {}
    return (
        {name: sha256 for name, sha256 in files.items() if name.startswith("tables/")},
        # That a run's folder was deleted is no reason to mail the same results again.
        [f.message for f in results.findings if not f.analyst_only and f.code != "runs_missing"],
        results.provenance.inputs.get("commentary.md"),
        results.provenance.report_columns_sha256,
    )


def is_unchanged(earlier: Run, run: Run) -> bool:
    """Say whether a report tells its reader the same as an earlier one, under a new number."""
    old, new = earlier.results, run.results
    corrects_anew = new.run.supersedes not in (None, old.run.supersedes)
    if corrects_anew or (old.verdict, old.run.client) != (new.verdict, new.run.client):
        return False
    if _same_inputs(old, new):
        return True
    # A sheet that was only sorted or saved again has another hash, and gives the same tables.
    same_settings = not settings_changes(old.provenance, new.provenance)
    return same_settings and bool(old.run.files) and _substance(old) == _substance(new)
