"""The words by which people name a set, a plate, a well or a control, in a path or a cell."""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import takewhile

from reportgen.cells.words import folded
from reportgen.study.study import SetName

_SETS: dict[SetName, str] = {
    "blank": "blank",
    "qc": "qc qualitycontrol",
    "unlabelled": "unlabelled unlabeled",
    "test": "test testing blind blinded blindtest blindedtest blindtesting blindedtesting unknown "
    "validation holdout heldout predict prediction topredict",
    "train": "train training",
}
_BESIDE_A_SET = "set sample spectra data batch cohort pool pooled matrix"
_CONTROLS = {
    "pool": "pool pooled",
    "calibrant": "calib calibrant calibrand calibration calibrator kalib kalibrant kalibrand "
    "kalibration kalibrator bts bacterialteststandard pepmix protmix",
    "cal": "cal",
    "standard": "standard std",
}
_BESIDE_A_CONTROL = "sample spectra serum plasma peptide protein mix plate spot rep"
_BATCH = re.compile(r"(plate|target|batch|run)[ _-]*(\d+|[ _-][a-z])", re.IGNORECASE)
PLATE_WORDS = ("plate", "platte", "target", "pl", "p")
RUN = re.compile(r"[0-9]+|[^\W\d_]+")
Parts = tuple[str, ...]


def parts(name: str) -> Parts:
    """Return a name's runs of letters and of digits, so that P-007 and p7 are alike."""
    return tuple(run.lstrip("0") or "0" for run in RUN.findall(folded(name)))


def plate_key(plate: str) -> Parts:
    """Return what `Plate 1`, `P01` and `1` share."""
    own = parts(plate)
    return own[-1:] if "".join(own[:-1]) in PLATE_WORDS else own


def well_name(text: str) -> str | None:
    """Return A1 for `A1`, `a01`, `A:1` and Bruker's `0_A1`."""
    match = re.fullmatch(r"(?:0_)?([A-Z]) ?[:_-]? ?0*([1-9][0-9]?)", text.strip().upper())
    return match[1] + match[2] if match else None


def _says(letters: str, words: str, beside: str) -> bool:
    """Tell whether the letters are one of the words, with nothing but those `beside` around it."""
    word, filler = (f"(({'|'.join(each.split())})s?)" for each in (words, beside))
    return bool(re.fullmatch(f"{filler}*{word}{filler}*", letters))


def set_of(folders: Sequence[str]) -> SetName | None:
    """Return the set that one of these folders is named for: `Test set 2`, but not `testis`."""
    names = [re.sub(r"[\W\d_]", "", folded(folder)) for folder in folders]
    return next((s for s in _SETS if any(_names_set(name, s) for name in names)), None)


@lru_cache(maxsize=1024)
def _names_set(letters: str, set_name: SetName) -> bool:
    return _says(letters, _SETS[set_name], _BESIDE_A_SET)


def control_set(sample: str) -> SetName | None:
    """Return the set of a sample that is named like `QC`, `QC_2` or `blank 1`."""
    return found if (found := set_of([sample])) in ("qc", "blank") else None


def letters_of(name: str) -> str:
    """Numbers and single letters do not count, so `Cal_A1` is a calibrant, but not `Calf 1`."""
    return "".join(re.findall(r"[^\W\d_]{2,}", folded(name)))


@lru_cache(maxsize=1024)
def control_kind(name: str) -> str | None:
    """Return "pool", "calibrant", "cal" or "standard" for a name such as `pooled serum 2`."""
    letters = letters_of(name)
    for kind, words in _CONTROLS.items():
        beside = f"{_BESIDE_A_CONTROL} standard std" if "cal" in kind else _BESIDE_A_CONTROL
        if _says(letters, words, beside):
            return kind
    return None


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
