"""Which files of a folder make up the study, where it holds the same spectra in several forms."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from reportgen.findings import count, listing
from reportgen.readers import Contents
from reportgen.spectra.spectrum import Kind
from reportgen.study.locate import relative_name
from reportgen.study.unlisted import second_exports

_BY_RANK: dict[Kind, str] = {
    "profile": "profile spectra",
    "peak_list": "peak lists",
    "peak_table": "peak tables",
}
"""The rawest first, since more can be checked on it."""


def choose_files(
    files: Sequence[Contents], top: Path, wanted: Kind | None = None
) -> tuple[list[Contents], list[str]]:
    """Return the files of one kind, each spectrum once, and sentences on those left out."""

    def named(left_out: Sequence[Contents]) -> str:
        names = [relative_name(contents.path, top) for contents in left_out]
        return f"{count(len(names), 'file')} ({listing(names, 3)})"

    notes = []
    kinds = {contents.kind for contents in files}
    kind = next((each for each in (wanted, *_BY_RANK) if each and each in kinds), None)
    for other, words in _BY_RANK.items():
        if kind and other != kind and other in kinds:
            notes.append(
                f"Took the {_BY_RANK[kind]}, and left out the {words}, since the two are never "
                f"analysed together: {named([c for c in files if c.kind == other])}."
            )
    files = [contents for contents in files if contents.kind in (kind, None)]
    endings = Counter(contents.path.suffix for contents in files)
    firsts: dict[Path, Path] = {}
    # Of two exports, the one that records its time lets the run order be checked.
    for contents in sorted(
        files, key=lambda c: (not c.kind, not c.is_dated, -endings[c.path.suffix], c.path)
    ):
        firsts.setdefault(contents.path.with_suffix(""), contents.path)
    if twice := second_exports({c.path for c in files} - {*firsts.values()}, firsts.values()):
        notes.append(
            "Left out as second exports, since they differ from another file's name only in the "
            f"ending: {named([c for c in files if c.path in twice])}."
        )
    return [contents for contents in files if contents.path not in twice], notes
