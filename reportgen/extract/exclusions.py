"""Accounting for every row of the sheet: used, or excluded with a reason."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence

from reportgen.extract.extraction import Extraction
from reportgen.extract.reading import Readings
from reportgen.findings import Finding, count, listing
from reportgen.spectra.measurement import Exclusion
from reportgen.study.load import OTHER_GROUP
from reportgen.study.study import MIN_SUBJECTS, NOT_IN_LIST, Row, Study

_OUTSIDE = {OTHER_GROUP: "other_group", NOT_IN_LIST: "not_in_list"}
"""The code of each reason for which a spectrum is no part of the client's study."""


def exclusions(
    study: Study, readings: Readings, conditions: Sequence[Extraction], failed: Mapping[str, str]
) -> dict[str, Exclusion]:
    """Return, by file, why each spectrum that was not used was left out."""
    measured = {file: found for each in conditions for file, found in each.fit.measured.items()}
    excluded = {}
    for row in study.rows:
        found = readings.duplicates.get(row.file) or measured.get(row.file)
        if row.exclude:
            excluded[row.file] = Exclusion(_OUTSIDE.get(row.exclude, "by_analyst"), row.exclude)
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
    rows = [row for row in study.rows if row.exclude not in _OUTSIDE]
    groups = sorted({row.group for row in rows if row.group})
    chosen = study.settings.study.groups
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
                analyst_only=bool(chosen) and group not in chosen,
            )


def _by_reason(reasons: Mapping[str, str]) -> str:
    names = defaultdict(list)
    for name, reason in sorted(reasons.items()):
        names[reason].append(name)
    return listing([f"{listing(own, 3)} ({reason})" for reason, own in names.items()], 6)


def _excluded_finding(code: str, rows: Sequence[Row], excluded: Mapping[str, Exclusion]) -> Finding:
    how_many = count(len(rows), "spectrum", "spectra")
    if code == "other_group":
        groups = listing(sorted({str(row.group) for row in rows}))
        message = f"Left out {how_many} of groups that were not chosen for analysis: {groups}."
    elif code == "not_in_list":
        message = (
            f"Left out {how_many} that the client's list lacks; the report does not mention them. "
            "To take one in, empty its cell under exclude."
        )
    elif code == "by_analyst":
        # The analyst's reason is free text, and may not be meant for the client.
        message = f"The analyst excluded {how_many}: {listing([row.name for row in rows])}."
    else:
        reasons = _by_reason({row.name: excluded[row.file].reason for row in rows})
        message = f"{how_many} could not be used: {reasons}."
    files, is_other = tuple(row.file for row in rows), code in _OUTSIDE.values()
    return Finding(f"excluded_{code}", message, files, serious=not is_other, analyst_only=is_other)


def exclusion_findings(
    study: Study, readings: Readings, excluded: Mapping[str, Exclusion]
) -> Iterator[Finding]:
    by_code, chosen = defaultdict(list), study.settings.study.groups
    for row in study.rows:
        if row.file in excluded:
            is_other = chosen and row.group and row.group not in chosen
            by_code["other_group" if is_other else excluded[row.file].code].append(row)
    for code, rows in sorted(by_code.items()):
        yield _excluded_finding(code, rows, excluded)
    yield from _thinned_groups(study, excluded)
    if repaired := [reading for reading in readings.all if reading.repairs]:
        repairs = _by_reason({r.row.name: ", ".join(r.repairs) for r in repaired})
        yield Finding(
            "repaired",
            f"{count(len(repaired), 'spectrum', 'spectra')} needed repair on reading: {repairs}.",
            tuple(sorted(reading.row.file for reading in repaired)),
        )
    if (study.outcome or len(study.groups) > 1) and study.columns.isdisjoint({"sample", "subject"}):
        yield Finding(
            "assumed_independent",
            "Nothing records which spectra come from the same subject. If some do and were not "
            "recognised, the accuracy and the p values are too good.",
            serious=True,
        )
