"""The order in which groups stand, and the one that the others are compared with."""

import re
import unicodedata
from collections.abc import Collection

_REFERENCES = (
    *("control", "controls", "normal", "healthy", "ctrl", "ctl", "kontrolle", "wt", "wildtype"),
    *("sham", "untreated", "vehicle", "mock", "placebo", "naive", "naïve", "uninfected"),
    *("unstimulated", "unexposed", "dmso", "before", "baseline", "pretreatment", "preop"),
    *("preoperative", "predose"),
)
_REFERENCES_ALONE = ("pre", "reference", "negative", "neg")
"""Only as a whole name: pre-eclampsia and triple negative are diseases."""
_RESTS = ("other", "others", "allothers", "rest", "therest")
_NEGATIONS = {"non", "not", "no", "poor", "like"}
_STEPS = {
    word: float(step)
    for scale in (
        "i ii iii iv v vi vii viii ix",
        "low medium high",
        "mild moderate severe",
        "early mid late",
        "pre during post",
        "young middle old",
    )
    for step, word in enumerate(scale.split(), 1)
} | {"after": 3.0}
_SECONDS = {
    word: seconds
    for words, seconds in {
        "s sec secs second seconds": 1,
        "m min mins minute minutes": 60,
        "h hr hrs hour hours hpi": 3600,
        "d day days dpi": 86_400,
        "w wk wks week weeks": 7 * 86_400,
        "mo mos month months": 30.4 * 86_400,
        "y yr yrs year years": 365.25 * 86_400,
    }.items()
    for word in words.split()
}
_PREFIXES = {"p": 1e-12, "n": 1e-9, "μ": 1e-6, "u": 1e-6, "m": 1e-3, "": 1.0, "k": 1e3}
_DOSE = re.compile(r"([pnμumk]?)(?:M|(?i:g|l|mol|gy))|([pnμum])m")
_TOKEN = re.compile(r"(?:^-)?[0-9]+(?:[.,][0-9]+)?|[^\W\d_]+|[+-]$")
Token = tuple[int, float, str]


def in_order(groups: Collection[str], reference: str | None) -> tuple[str, ...]:
    """Put the reference first, and then 30 min before 2h before 12h, and low before high."""
    return tuple(sorted(groups, key=lambda group: (group != reference, _tokens(group), group)))


def is_usual_reference(name: str) -> bool:
    return "".join(_words(name)) in (*_REFERENCES, *_REFERENCES_ALONE)


def usual_reference(groups: Collection[str]) -> str | None:
    """Return the group whose name says that it is the control, if just one's does."""
    whole = {"".join(_words(group)): group for group in sorted(groups)}
    if word := next((w for w in (*_REFERENCES, *_REFERENCES_ALONE) if w in whole), None):
        return whole[word]
    # Against the rest, or against non-HCC, it is HCC that is looked for.
    rests = [*_RESTS, *(no + word for no in ("non", "not", "no") for word in whole)]
    if len(groups) == 2 and (word := next((w for w in rests if w in whole), None)):
        return whole[word]
    # Of WT untreated, WT treated and KO untreated, the first has the most such words.
    scores = {group: _reference_score(group) for group in groups}
    best = [group for group, score in scores.items() if score == max(scores.values())]
    return best[0] if len(best) == 1 and scores[best[0]] else None


def _words(name: str) -> list[str]:
    text = unicodedata.normalize("NFKC", name)
    return _TOKEN.findall(re.sub(r"(?i)wild[ _-]type", "wildtype", text).casefold())


def _reference_score(group: str) -> int:
    words = _words(group)
    if _NEGATIONS & set(words):
        return 0
    has_zero = len(words) > 1 and (1, 0.0, "") in _tokens(group)
    return sum(word in _REFERENCES for word in words) + has_zero


def _tokens(name: str) -> list[Token]:
    """Split a name into words and quantities, the latter in seconds, grams or moles."""
    text = re.sub(r"(?i)wild[ _-]type", "wildtype", unicodedata.normalize("NFKC", name))
    parts = _TOKEN.findall(text)
    tokens: list[Token] = []
    while parts:
        part, following = parts.pop(0), parts[0] if parts else ""
        if part.casefold() in _SECONDS and following[-1:].isdigit():  # As in `day 2`.
            part, following, parts[0] = following, part.casefold(), ""
        if part[-1].isdigit():
            unit = _unit(following)
            parts = parts[unit is not None :]
            tokens.append((1, float(part.replace(",", ".")) * (unit or 1), ""))
        elif (word := part.casefold()) in (*_REFERENCES, "-"):
            tokens.append((0, 0, word))
        else:
            tokens.append((1, _STEPS[word], "") if word in _STEPS else (2, 0, word))
    return tokens


def _unit(word: str) -> float | None:
    if dose := _DOSE.fullmatch(word):
        return _PREFIXES[dose[1] or dose[2] or ""]
    return _SECONDS.get(word.casefold())
