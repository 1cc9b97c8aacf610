"""Spectra that are each sound, but cannot be compared with one another."""

from collections import defaultdict
from collections.abc import Iterable

from reportgen.findings import listing
from reportgen.spectrum import KIND_NAMES, Kind, Polarity


def mixture_problems(spectra: Iterable[tuple[str, str | None, Kind, Polarity | None]]) -> list[str]:
    """Take the file, condition, kind and polarity of each spectrum that is to be analysed."""
    kinds: dict[Kind, list[str]] = defaultdict(list)
    polarities: dict[str | None, dict[Polarity, list[str]]] = defaultdict(lambda: defaultdict(list))
    for file, condition, kind, polarity in spectra:
        kinds[kind].append(file)
        if polarity:
            polarities[condition][polarity].append(file)
    problems = []
    if len(kinds) > 1:
        found = [f"{KIND_NAMES[kind]} ({listing(files, 3)})" for kind, files in kinds.items()]
        problems.append(
            f"The sheet lists {' and '.join(found)}, which are never analysed together. Keep one "
            "kind, and exclude the others or export them again. A file with a header and no point "
            "counts as a peak list."
        )
    for condition, files in polarities.items():
        if len(files) > 1:
            problems.append(
                f"{f'Condition {condition}' if condition else 'The study'} has spectra of both "
                f"polarities: positive ({listing(files['positive'], 3)}) and negative "
                f"({listing(files['negative'], 3)}). Their peaks cannot be compared. Give each "
                "polarity its own condition, or exclude one."
            )
    return problems
