"""notes.txt: what concerns the analyst alone. It is archived, and never sent."""

from collections.abc import Iterator

from reportgen.runs.results_file import ResultsFile

NOTES_NAME = "notes.txt"


def _lines(results: ResultsFile) -> Iterator[str]:
    yield f"Notes on run {results.run.number:03} of {results.run.title}"
    yield "These are for the analyst. They are archived with the run, and are not for the client."
    if results.changes is not None:
        yield from ("", "Changes since the last run")
        yield from (f"- {change}" for change in results.changes or ["Nothing has changed."])
    private = [finding for finding in results.findings if finding.analyst_only]
    reported = [f for f in results.findings if f.files and not f.analyst_only]
    for heading, findings in (
        ("Findings that are not in the report", private),
        ("The files behind the report's findings", reported),
    ):
        if findings:
            yield from ("", heading)
        for finding in findings:
            yield f"- {'Warning: ' * finding.serious}{finding.message}"
            yield from (f"    {file}" for file in finding.files)


def notes_bytes(results: ResultsFile) -> bytes:
    return "".join(f"{line}\n" for line in _lines(results)).encode(errors="backslashreplace")
