"""The names under which a client sees samples and spectra. None of them is a path."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import replace

from reportgen.storage.names import one_line
from reportgen.study.study import Row

_BRUKER_PART = re.compile(r"fid|acqus?|\d|\d?[A-Za-z]?(Lin|Ref)")
_ENDING = re.compile(r"\.[A-Za-z]\w{1,4}$")


def printable(text: str) -> str:
    """Turn control characters into spaces. Word and Excel refuse a file that holds one."""
    return text if text.isprintable() else one_line(text)


def with_names(rows: Iterable[Row]) -> list[Row]:
    """Return the rows sorted by file, each with its `sample_name` and a `name` of its own."""
    rows = sorted(rows, key=lambda row: row.file)
    several_files = len({row.path for row in rows if row.spot}) > 1
    short = {row.sample: row.sample for row in rows}
    short |= {row.sample: _short_name(row, several_files) for row in rows if _is_path(row)}
    # Any other name that the sheet gives is never changed.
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


def _is_path(row: Row) -> bool:
    """Tell a path from a laboratory's number such as `H1234/21`."""
    *folders, name = re.split(r"[/\\]", row.sample)
    if row.sample == row.file or not folders:
        return row.sample == row.file
    is_rooted = re.fullmatch(r"|\.\.?|~|[A-Za-z]:", folders[0])
    in_file = {*re.split("[/#]", row.file), row.path.stem}.intersection(folders)
    return bool(is_rooted or in_file or "\\" in row.sample or _ENDING.search(name))


def _short_name(row: Row, several_files: bool) -> str:
    """A sample without a name goes by its file's stem, or by its id in a larger file."""
    if row.sample != row.file:
        return _stem(row.sample)
    spot = printable(row.spot or "")
    if "\\" in spot or spot.count("/") > 1 or ("/" in spot and _ENDING.search(spot)):
        spot = _stem(spot)
    if spot and not several_files:
        return spot
    return f"{_stem(row.file_name)} {spot}".strip()


def _stem(path: str) -> str:
    *folders, name = re.split(r"[/\\]", path.removesuffix(".gz").strip("/\\"))
    is_bruker = name == "fid" or name.endswith(("Lin", "Ref"))
    while is_bruker and folders and _BRUKER_PART.fullmatch(name):
        name = folders.pop()
    return printable(_ENDING.sub("", name) or name) or "sample"
