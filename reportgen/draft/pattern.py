"""Roles from the paths, where the analyst gives a pattern such as `{group}/{subject}.*`."""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import takewhile

from reportgen.draft.guess import (
    ALONE,
    Guess,
    NameSource,
    with_namesakes_numbered,
    without_ending,
)
from reportgen.draft.words import batch_of, control_kind, control_set, set_of
from reportgen.errors import InputError, suggest
from reportgen.findings import count, listing
from reportgen.readers.limits import MOST_REPLICATES
from reportgen.study.columns import covariate_of, find_header, role_of
from reportgen.study.study import MIN_SUBJECTS

ROLES = ("group", "subject", "sample", "visit", "batch", "well", "cage", "condition", "replicate")
_PIECE = re.compile(r"\{([^{}]*)\}|(\*+|.)", re.DOTALL)
_MARKS = {"?": "[^/]", "#": "[#/]"}
"""The name of a spectrum inside a file is one more level of the path."""
_WELL = r"(?:0_)?[A-Z][:_-]?\d{1,3}(?!\d)"


@dataclass(frozen=True)
class _Fit:
    cells: dict[str, str]
    folders: tuple[str, ...]
    """Those of which the pattern says nothing, and which may yet name a group, set or batch."""


class Pattern:
    def __init__(self, text: str, further: Collection[str] = ()) -> None:
        """`further` are the columns, beside the roles, that it may fill."""
        self._fields: list[list[str]] = []
        pieces = _PIECE.findall(text.replace("\\", "/").removeprefix("./").strip("/"))
        regex = ""
        for names, mark in pieces:
            if not mark:
                self._fields.append([_column(name.strip(), further) for name in names.split("+")])
                regex += f"({_WELL})" if "well" in self._fields[-1] else "([^/]+?)"
            else:
                regex += "[^/]*?" if "*" in mark else _MARKS.get(mark, re.escape(mark))
        if not self._fields:
            raise InputError(
                f"--pattern {text!r} names no role. Put one in braces, as in "
                '"{group}/{subject}_*".'
            )
        is_open = pieces[-1][1] in ("", "?") and "well" not in self._fields[-1]
        self._regex = re.compile(regex + ("(?=/|$)" if is_open else ""), re.IGNORECASE)

    def fit(self, guess: Guess) -> _Fit | None:
        paths = ("/".join(_levels(guess, endings=endings)) for endings in (False, True))
        if not (match := next(filter(None, map(self._regex.match, paths)), None)):
            return None
        pieces, level_of = defaultdict(list), {}
        for i, columns in enumerate(self._fields, 1):
            for column in columns:
                pieces[column].append(match[i].strip())
                level_of[column, i] = match.string.count("/", 0, match.start(i))
        own = [level for (column, _), level in level_of.items() if column in ("sample", "subject")]
        folders = tuple(
            folder
            for level, folder in enumerate(guess.folders)
            if level not in level_of.values()
            if not own or level < max(own) or batch_of([folder])
        )
        return _Fit({column: "_".join(texts) for column, texts in pieces.items()}, folders)


def _column(name: str, further: Collection[str]) -> str:
    role = role_of(name)
    if role == "experimental_unit" or covariate_of(name) or find_header(name, further):
        return name
    if (role := role or name.lower()) in ROLES:
        return role
    raise InputError(
        f"--pattern has {{{name}}}, which is none of {listing(ROLES, 12)}.{suggest(name, ROLES)} "
        "Write * for a part of the path that means nothing."
    )


def _levels(guess: Guess, *, endings: bool = False) -> list[str]:
    *folders, name = guess.file.removesuffix(f"#{guess.spot}").split("/")
    names = [name, guess.spot] if guess.spot else [name]
    return [*folders, *(names if endings else map(without_ending, names))]


def with_patterns(
    guesses: Sequence[Guess], patterns: Sequence[Pattern], is_exempt: Callable[[Guess], bool]
) -> list[Guess]:
    """Apply to each spectrum the first pattern that fits it. Controls and test sets need none."""
    fits = {guess: next(filter(None, (p.fit(guess) for p in patterns)), None) for guess in guesses}
    strays = [
        guess.file
        for guess, fit in fits.items()
        if not (fit or _is_set_apart(guess) or is_exempt(guess))
    ]
    if strays or not any(fits.values()):
        strays = strays or [guess.file for guess in guesses]
        raise InputError(
            f"--pattern does not fit {count(len(strays), 'spectrum', 'spectra')} of "
            f"{len(guesses):,}: {listing(strays, 6)}. It is compared with the start of each path. "
            "Mend it, add a second --pattern for these, or move them away."
        )
    groups = {fit.cells["group"] for fit in fits.values() if fit and "group" in fit.cells}
    n_real = sum(not set_of([group]) for group in groups)
    for fit in filter(None, fits.values()):
        group = fit.cells.get("group", "")
        # Beside `control` alone, `test` is a group.
        if set_name := set_of([group]) if n_real > 1 else control_set(group):
            fit.cells.update(group="", set=set_name)
    return with_namesakes_numbered([_applied(g, fit) if fit else g for g, fit in fits.items()])


def _is_set_apart(guess: Guess) -> bool:
    names = (*guess.folders, guess.sample)
    is_control = control_set(guess.sample) or any(map(control_kind, names))
    return bool(is_control) or set_of(guess.folders) not in (None, "train")


def _applied(guess: Guess, fit: _Fit) -> Guess:
    cells = dict(fit.cells)
    sample, well = cells.pop("sample", ""), cells.pop("well", "")
    guess = replace(guess, cells=cells, folders=fit.folders, well=well or guess.well)
    if "subject" in cells and not sample:
        sample = "_".join(filter(None, [cells["subject"], cells.get("visit")]))
    if sample:
        roles = (cells.get(role, "") for role in ("group", "set", "subject", "visit"))
        key = (sample, *roles, set_of(fit.folders) or "")
        return replace(guess, sample=sample, key=key, basis=NameSource.PATTERN)
    if well:
        sample = "_".join(
            filter(None, [cells.get("batch") or cells.get("group"), well.removeprefix("0_")])
        )
        others = (cell for column, cell in cells.items() if column != "replicate")
        key = (sample, *fit.folders, *others)
        return replace(guess, sample=sample, key=key, basis=NameSource.WELL)
    return guess


def pattern_for(guess: Guess, role: str) -> str:
    """Return a pattern that gives this role to the name of the spectrum's sample."""
    levels = _levels(guess)
    level = max((i for i, name in enumerate(levels) if name.startswith(guess.sample)), default=0)
    mark = levels[level][len(guess.sample) :][:1]
    fields = mark.join([f"{{{role}}}"] * (guess.sample.count(mark) + 1 if mark else 1))
    return "*/" * level + fields + (f"{mark}*" if mark else "")


def suggest_replicates(guesses: Sequence[Guess]) -> str:
    """Say which pattern would make replicates of spectra that were taken for samples, if any."""
    best: tuple[str, list[list[Guess]]] = ("", [])
    for text in _candidates(guesses[0]):
        fits = list(takewhile(bool, map(Pattern(text).fit, guesses)))
        if len(fits) < len(guesses):
            continue
        merged: dict[str, dict[str, Guess]] = defaultdict(dict)
        for guess, fit in zip(guesses, filter(None, fits), strict=True):
            merged[fit.cells["sample"]].setdefault(guess.name, guess)
        samples = [list(own.values()) for own in merged.values()]
        sizes = sorted(map(len, samples))
        is_likely = sizes[len(sizes) // 2] > 1 and sizes[-1] <= MOST_REPLICATES
        if is_likely and len(samples) >= max(MIN_SUBJECTS, len(best[1]) + 1):
            best = text, samples
    if not best[0]:
        return ""
    text, samples = best
    first, *_, last = max(samples, key=len)
    return (
        f"If {first.file} and {last.file} are replicates of one sample, delete the sheet and "
        f'draft it again with --pattern "{text}", which makes {len(samples):,} samples.'
    )


def _candidates(guess: Guess) -> Iterator[str]:
    """Yield patterns for each folder of a path, and each beginning of a folder's or its name."""
    levels = _levels(guess)
    for level, name in enumerate(levels if guess.basis in ALONE else guess.folders):
        start = "*/" * level + "{sample}"
        yield start
        if re.search(r"\d[a-zA-Z]$", name):
            yield start + "?"
        for mark in re.findall(r"[\s_.-]", name):
            yield f"{start}{mark}*"
            start += f"{mark}{{sample}}"
