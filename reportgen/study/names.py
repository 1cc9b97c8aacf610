"""The names under which a client sees samples and spectra. None of them is a path."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from pathlib import PurePosixPath

from reportgen.study.study import Row

_BRUKER_PART = re.compile(r"fid|acqus?|\d|\d?[A-Za-z]?(Lin|Ref)")


def with_names(rows: Iterable[Row]) -> list[Row]:
    """Return the rows sorted by file, each with its `sample_name` and `name`."""
    rows = sorted(rows, key=lambda row: row.file)
    short = {row.sample: _short_name(row) for row in rows}
    n_alike, n_replicates = Counter(short.values()), Counter(row.sample for row in rows)
    seen: Counter[str] = Counter()
    for sample, name in short.items():
        if n_alike[name] > 1 and name != sample:
            seen[name] += 1
            short[sample] = f"{name} [{seen[name]}]"
    seen.clear()
    named = []
    for row in rows:
        seen[row.sample] += 1
        number = f" ({seen[row.sample]})" if n_replicates[row.sample] > 1 else ""
        named.append(replace(row, sample_name=short[row.sample], name=short[row.sample] + number))
    return named


def _short_name(row: Row) -> str:
    """A sample without a name goes by its id in a larger file, or else by its file's stem."""
    if row.sample != row.file:
        return row.sample
    if row.spot:
        return row.spot
    *folders, name = PurePosixPath(row.file.removesuffix(".gz")).parts or ("",)
    while folders and _BRUKER_PART.fullmatch(name):
        name = folders.pop()
    return re.sub(r"\.[A-Za-z]\w{1,4}$", "", name) or name
