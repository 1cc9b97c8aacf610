"""Accounting for every row of the sheet: used, or excluded with a reason."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence

from reportgen.extract.extraction import Extraction
from reportgen.extract.reading import Readings
from reportgen.findings import Finding, count, listing
from reportgen.measurement import Exclusion
from reportgen.study.load import OTHER_GROUP
from reportgen.study.study import MIN_SUBJECTS, Row, Study


def exclusions(
    study: Study, readings: Readings, conditions: Sequence[Extraction], failed: Mapping[str, str]
) -> dict[str, Exclusion]:
    """Return, by file, why each spectrum that was not used was left out."""
    measured = {file: found for each in conditions for file, found in each.fit.measured.items()}
    excluded = {}
    for row in study.rows:
        found = readings.duplicates.get(row.file) or measured.get(row.file)
        if row.exclude:
            code = "other_group" if row.exclude == OTHER_GROUP else "by_analyst"
            excluded[row.file] = Exclusion(code, row.exclude)
        elif found is None:
            excluded[row.file] = Exclusion(
                "condition", f"the condition {row.condition} failed: {failed[row.condition]}"
            )
        # A blank without a peak is a good blank.
        elif isinstance(found, Exclusion) and (row.set, found.code) != ("blank", "no_signal"):
            excluded[row.file] = found
    return excluded


def _subjects_by_group(rows: Iterable[Row], groups: Sequence[str]) -> dict[str, int]:
    pairs = {(row.group, row.subject) for row in rows if row.set == "train"}
    return {group: sum(own == group for own, _ in pairs) for group in groups}


def _thinned_groups(study: Study, excluded: Mapping[str, Exclusion]) -> Iterator[Finding]:
    rows = [row for row in study.rows if row.exclude != OTHER_GROUP]
    groups = sorted({row.group for row in rows if row.group})
    after = _subjects_by_group((row for row in rows if row.file not in excluded), groups)
    for group, before in _subjects_by_group(rows, groups).items():
        if after[group] < min(before, MIN_SUBJECTS):
            consequence = f"a classifier needs {MIN_SUBJECTS}" if after[group] else "it is left out"
            yield Finding(
                "group_too_small",
                f"Exclusions leave the group {group} too small, with {after[group]} of its "
                f"{count(before, 'subject')}; {consequence}.",
                tuple(row.file for row in rows if row.group == group and row.file in excluded),
                serious=True,
            )


def _by_reason(reasons: Mapping[str, str]) -> str:
    files = defaultdict(list)
    for file, reason in sorted(reasons.items()):
        files[reason].append(file)
    return listing([f"{listing(own, 3)} ({reason})" for reason, own in files.items()], 6)


def exclusion_findings(
    study: Study, readings: Readings, excluded: Mapping[str, Exclusion]
) -> Iterator[Finding]:
    by_code: dict[str, dict[str, str]] = defaultdict(dict)
    for file, why in excluded.items():
        by_code[why.code][file] = why.reason
    for code, reasons in sorted(by_code.items()):
        who = " by the analyst" * (code == "by_analyst")
        yield Finding(
            f"excluded_{code}",
            f"Excluded{who}, {count(len(reasons), 'spectrum', 'spectra')}: {_by_reason(reasons)}.",
            tuple(reasons),
            serious=code != "other_group",
        )
    yield from _thinned_groups(study, excluded)
    if repairs := {r.row.file: ", ".join(r.repairs) for r in readings.all if r.repairs}:
        yield Finding(
            "repaired",
            f"Repaired on reading, {count(len(repairs), 'spectrum', 'spectra')}: "
            f"{_by_reason(repairs)}.",
            tuple(sorted(repairs)),
        )
    if len(study.groups) > 1 and study.columns.isdisjoint({"sample", "subject"}):
        yield Finding(
            "assumed_independent",
            "The sheet names no samples or subjects, so every file was assumed to be an "
            "independent subject. If some are replicates, accuracy and p values are too good.",
            serious=True,
        )
