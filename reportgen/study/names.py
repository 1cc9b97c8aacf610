"""The names under which a client sees samples and spectra. None of them is a path."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import replace

from reportgen.study.study import Row

_BRUKER_PART = re.compile(r"fid|acqus?|\d|\d?[A-Za-z]?(Lin|Ref)")


def with_names(rows: Iterable[Row]) -> list[Row]:
    """Return the rows sorted by file, each with its `sample_name` and a `name` of its own."""
    rows = sorted(rows, key=lambda row: row.file)
    several_files = len({row.path for row in rows if row.spot}) > 1
    short = {row.sample: row.sample for row in rows}
    short |= {row.sample: _short_name(row, several_files) for row in rows if row.sample == row.file}
    # A name that the sheet gives is never changed.
    taken = Counter(name for sample, name in short.items() if name == sample)
    names = {s: name if name == s else _distinct(name, taken) for s, name in short.items()}
    n_replicates, seen = Counter(row.sample for row in rows), Counter[str]()
    named = []
    for row in rows:
        seen[row.sample] += 1
        name = names[row.sample]
        if n_replicates[row.sample] > 1:
            name = _distinct(f"{name} ({seen[row.sample]})", taken)
        named.append(replace(row, sample_name=names[row.sample], name=name))
    return named


def _distinct(name: str, taken: Counter[str]) -> str:
    taken[name] += 1
    return name if taken[name] == 1 else _distinct(f"{name} [{taken[name]}]", taken)


def _short_name(row: Row, several_files: bool) -> str:
    """A sample without a name goes by its file's stem, or by its id in a larger file."""
    if row.spot and not several_files:
        return row.spot
    *folders, name = row.file_name.removesuffix(".gz").strip("/").split("/")
    is_bruker = name == "fid" or name.endswith(("Lin", "Ref"))
    while is_bruker and folders and _BRUKER_PART.fullmatch(name):
        name = folders.pop()
    stem = re.sub(r"\.[A-Za-z]\w{1,4}$", "", name) or name
    return f"{stem} {row.spot}" if row.spot else stem
