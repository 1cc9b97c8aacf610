"""What the names of folders say about the spectra in them."""

import re
from collections.abc import Iterable, Sequence
from itertools import takewhile

from reportgen.study.study import SetName

_SET_WORDS: dict[SetName, str] = {
    "blank": "blanks?",
    "qc": "qcs?|qualitycontrols?",
    "unlabelled": "unlabell?ed",
    "test": "(blind(ed)?)?test(s|ing)?|blind(ed)?|unknowns?|validation|holdout|heldout"
    "|(to)?predict(ions?)?",
    "train": "train(ing)?",
}
_FILLER = "(sets?|samples?|spectra|data|batch|cohort|pool(s|ed)?|matrix)*"
_BATCH = re.compile(r"(plate|target|batch|run)[ _-]*(\d+|[ _-][a-z])", re.IGNORECASE)


def set_of(folders: Sequence[str]) -> SetName | None:
    """Return the set that one of these folders is named for: `Test set 2`, but not `testis`."""
    names = [re.sub(r"[\W\d_]", "", folder.lower()) for folder in folders]
    for set_name, words in _SET_WORDS.items():
        if any(re.fullmatch(f"{_FILLER}({words}){_FILLER}", name) for name in names):
            return set_name
    return None


def control_set(sample: str) -> SetName | None:
    """Return the set of a sample that is named like `QC`, `QC_2` or `blank 1`."""
    return found if (found := set_of([sample])) in ("qc", "blank") else None


def batch_of(folders: Sequence[str]) -> str:
    """Return the folders that are named like `plate1` or `Batch B`."""
    return " ".join(folder for folder in folders if _BATCH.fullmatch(folder))


def below_shared(paths: Iterable[tuple[str, ...]]) -> dict[tuple[str, ...], list[str]]:
    """Return each path without the folders that all share, or that name a set or a batch."""
    telling = {
        path: [folder for folder in path if not (set_of([folder]) or batch_of([folder]))]
        for path in set(paths)
    }
    levels = zip(*telling.values(), strict=False)
    shared = len(list(takewhile(lambda level: len(set(level)) == 1, levels)))
    return {path: folders[shared:] for path, folders in telling.items()}
