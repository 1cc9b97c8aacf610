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
_REFERENCES_ALONE = ("pre", "reference", "negative", "neg", "con", "benign")
"""Only as a whole name: pre-eclampsia and triple negative are diseases."""
_ANSWERS = (
    *(("0", "1"), ("0.0", "1.0"), ("no", "yes"), ("n", "y"), ("false", "true"), ("nein", "ja")),
    *(("-", "+"), ("absent", "present"), ("s", "i", "r")),
    *((first, "intermediate", "resistant") for first in ("susceptible", "sensitive")),
)
"""Where the groups are the first and the last of these, the first is the reference."""
_FIRST_VISITS = (
    *("screening", "enrolment", "enrollment", "admission", "baseline", "bl", "before", "pre"),
    *("pretreatment", "preop", "preoperative", "predose", "0"),
)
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
_STAGE_SCALES = (
    "0 i ii iii iv v vi",
    "0 1 2 3 4 5 6 7 8 9",
    "0 a b c d",
    "none low medium intermediate high",
    "none mild moderate severe",
)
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
_TOKEN = re.compile(r"(?:(?<!\S)-)?[0-9]+(?:[.,][0-9]+)?|[^\W\d_]+|[+-]$")
Token = tuple[int, float, str]


def in_order(groups: Collection[str], reference: str | None) -> tuple[str, ...]:
    """Put the reference first, and then 30 min before 2h before 12h, and low before high."""
    return tuple(sorted(groups, key=lambda group: (group != reference, _tokens(group), group)))


def in_order_of_time(visits: Collection[str]) -> tuple[str, ...] | None:
    """Put `baseline` first, and then names that differ only in a time, a count or a step.

    Return None where the names do not settle the order.
    """
    if all(len(visit) == 1 and visit.isalpha() for visit in visits):
        return tuple(sorted(visits, key=str.casefold))
    starts = {visit: word for visit in visits if (word := "".join(_words(visit))) in _FIRST_VISITS}
    later = in_order([visit for visit in visits if visit not in starts], None)
    times = {tuple(_tokens(visit)) for visit in later}
    if len({*map(_pattern, later)}) > 1 or len(times) < len(later):
        return None
    if any(size < 0 for tokens in times for _, size, _ in tokens):
        numbers = all(word == "0" for word in starts.values())
        return in_order(visits, None) if numbers else None
    return (*sorted(starts, key=lambda visit: _FIRST_VISITS.index(starts[visit])), *later)


def stages_in_order(names: Collection[str]) -> tuple[str, ...] | None:
    """Order `stage I`, `stage IIb` or `mild`. Return None where the names do not settle it."""
    words = {name: _words(name) for name in names}
    shared = {
        word for own in words.values() for word in own if all(word in w for w in words.values())
    }
    steps = {name: "".join(w for w in own if w not in shared) for name, own in words.items()}
    for scale in map(str.split, _STAGE_SCALES):
        form = f"({'|'.join(scale)})([abc][0-9]?)?"
        found = {name: m for name, step in steps.items() if (m := re.fullmatch(form, step))}
        if len(found) == len(names) == len(set(steps.values())):
            return tuple(sorted(names, key=lambda n: (scale.index(found[n][1]), steps[n])))
    return None


def _pattern(visit: str) -> frozenset[str]:
    """Return the kinds of word in a name. An m may be a minute or a month, and so stays."""
    kinds = dict.fromkeys(_STEPS, "a step") | dict.fromkeys(_SECONDS.keys() - {"m"}, "a time")
    return frozenset("a number" if w[-1].isdigit() else kinds.get(w, w) for w in _words(visit))


def is_usual_reference(name: str) -> bool:
    return "".join(_words(name)) in (*_REFERENCES, *_REFERENCES_ALONE)


def usual_reference(groups: Collection[str]) -> str | None:
    """Return the group whose name says that it is the control, if just one's does."""
    whole = {"".join(_words(group)): group for group in sorted(groups)}
    if word := next((w for w in (*_REFERENCES, *_REFERENCES_ALONE) if w in whole), None):
        return whole[word]
    for answers in _ANSWERS:
        if {answers[0], answers[-1]} <= whole.keys() <= set(answers):
            return whole[answers[0]]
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
