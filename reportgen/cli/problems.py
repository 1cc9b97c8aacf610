"""Many problems or findings of one kind as one message, so that the list fits a screen."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import groupby, takewhile

from reportgen.findings import Finding, listing

MOST_IN_FULL = 3
MOST_PLACES = 12
_PLACE = re.compile(r"(.+?): (.*)", re.DOTALL)
_ROW = re.compile(r"(.+), row (\d+)")
# What differs between two problems of one kind: names, numbers, paths and the advice.
_PARTICULARS = re.compile(r"""(Did you mean|Mend|Check) .*|'[^']*'|"[^"]*"|\S*(?:[\d/]|\.\w)\S*""")


def summarise(problems: Iterable[str]) -> list[str]:
    """Give each kind's first problem in full, and for the others where they are."""
    by_kind = defaultdict(list)
    for problem in problems:
        place, text = match.groups() if (match := _PLACE.fullmatch(problem)) else ("", problem)
        # Each setting is mended on its own, so none is hidden behind another.
        is_setting = place.endswith(".toml")
        kind = (
            problem
            if is_setting or not place
            else " ".join(_PARTICULARS.sub("", text).split()[:12])
        )
        by_kind[kind].append((place, problem))
    messages = []
    for alike in by_kind.values():
        if len(alike) <= MOST_IN_FULL:
            messages += [problem for _, problem in alike]
        else:
            (_, first), *others = alike
            places = _places([place for place, _ in others])
            messages.append(f"{first}\n    The same goes for {len(others):,} more: {places}.")
    return messages


def _places(places: Sequence[str]) -> str:
    rows = [match for place in places if (match := _ROW.fullmatch(place))]
    if len(rows) < len(places) or len({match[1] for match in rows}) > 1:
        return listing(list(dict.fromkeys(places)), MOST_PLACES)
    numbers = sorted({int(match[2]) for match in rows})
    spans = []
    for _, run in groupby(enumerate(numbers), lambda pair: pair[1] - pair[0]):
        own = [str(number) for _, number in run]
        spans += [f"{own[0]} to {own[-1]}"] if len(own) > 2 else own
    return f"rows {listing(spans, MOST_PLACES)}"


def merge_findings(findings: Iterable[Finding]) -> list[Finding]:
    """Join findings that differ only in what their first sentence names."""
    by_kind = defaultdict(list)
    for finding in findings:
        first, _, rest = finding.message.partition(". ")
        by_kind[finding.code, finding.serious, rest].append((finding, first.rstrip(".").split(" ")))
    merged = []
    for (_, _, rest), alike in by_kind.items():
        places = zip(*(words[:-1] for _, words in alike), strict=False)
        start = [words[0] for words in takewhile(lambda words: len(set(words)) == 1, places)]
        if len(alike) <= MOST_IN_FULL or not start:
            merged += [finding for finding, _ in alike]
        else:
            ends = listing([" ".join(words[len(start) :]) for _, words in alike], MOST_PLACES)
            files = tuple(file for finding, _ in alike for file in finding.files)
            message = f"{' '.join(start)} {ends}. {rest}".strip()
            merged.append(replace(alike[0][0], message=message, files=files))
    return merged
