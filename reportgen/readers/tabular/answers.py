"""What the analyst says of a peak table under `[table]`, and how a reader asks for it."""

import json
import re
import shlex
from collections.abc import Sequence
from fnmatch import fnmatchcase
from os.path import commonprefix
from typing import Literal, NamedTuple, Protocol

from reportgen.errors import InputError
from reportgen.findings import listing

Across = Literal["features", "samples"]


class Answers(Protocol):
    @property
    def across(self) -> Across | None: ...
    @property
    def values(self) -> Sequence[str]: ...
    @property
    def mz(self) -> str | None: ...


class GivenAnswers(NamedTuple):
    across: Across | None = None
    values: Sequence[str] = ()
    mz: str | None = None


NO_ANSWERS: Answers = GivenAnswers()
WHICH_WAY = (
    'Under [table] in study.toml, write across = "features" if a row is a sample, or '
    'across = "samples" if a column is one (for `reportgen init`: --across features, or '
    "--across samples)."
)
IF_A_TABLE = (
    f"If it is a peak table, its m/z were not found. {WHICH_WAY} A column of m/z is named by "
    'mz = "its header" (--mz); without m/z, the features go by their names.'
)


def lists_samples(answers: Answers) -> bool:
    """Two columns are then a table of one sample, and no peak list."""
    return answers.across == "samples" or bool(answers.mz)


class NotSpectraError(InputError):
    """The file is sound, but holds something other than spectra."""


class QuestionError(InputError):
    """A peak table that could be read in several ways."""


def ask_for_values(found: str, patterns: Sequence[str]) -> QuestionError:
    options = shlex.join(word for pattern in patterns for word in ("--values", pattern))
    return QuestionError(
        f"{found} Say which columns are the intensities, under [table] in study.toml, such as: "
        f"values = {json.dumps(patterns, ensure_ascii=False)} (for `reportgen init`: {options}). "
        "A * stands for any text, and a ! leaves columns out."
    )


def ask_if_features(names: Sequence[str], patterns: Sequence[str]) -> str:
    """A clinical value among the features would be found as a marker."""
    found = f"has {listing([*map(repr, names)], 8)}, which could describe the samples."
    question = ask_for_values(found, [*patterns, *(f"!{name}" for name in names)])
    return f'{question} If all are features, write values = ["*"].'


def names_the_values(patterns: Sequence[str]) -> bool:
    """Tell whether the patterns say what the intensities are, and not only what they are not."""
    return any(not pattern.startswith("!") for pattern in patterns)


def ask_about_sorts(names: Sequence[str], other: str) -> QuestionError:
    """Suggest what the headers of one sort end or begin with."""
    end = commonprefix([name[::-1] for name in names])[::-1]  # noqa: RUF071
    # The next table's samples need not begin with the same letter.
    start = re.sub(r"(?<=[\W_])[^\W_]+$", "", commonprefix(names))  # noqa: RUF071
    pattern = f"*{end}" if len(end) > 2 else f"{start}*"
    found = f"has columns of several sorts, such as {names[0]!r} and {other!r}."
    return ask_for_values(found, [pattern])


def matches(name: str, patterns: Sequence[str]) -> bool:
    """Brackets may be meant as they stand, as in `[M+H]`."""
    return any(fnmatchcase(name, p) or fnmatchcase(name, p.replace("[", "[[]")) for p in patterns)


def chosen(header: Sequence[str], possible: Sequence[int], patterns: Sequence[str]) -> list[int]:
    """Narrow the columns that could hold intensities. Any other is taken only by its full name."""
    unwanted = [pattern[1:] for pattern in patterns if pattern.startswith("!")]
    wanted = [pattern for pattern in patterns if not pattern.startswith("!")] or ["*"]
    places = {i for i in possible if matches(header[i], wanted)}
    places |= {i for i, name in enumerate(header) if name in wanted}
    if not (kept := sorted(i for i in places if not matches(header[i], unwanted))):
        raise NotSpectraError(
            f"has no column of numbers whose header matches table.values ({', '.join(patterns)}). "
            f"Its last header is {next(filter(None, reversed(header)))[:60]!r}."
        )
    return kept
