"""What the name of a column says that it holds."""

import re
import tomllib
from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import compress
from pathlib import Path
from typing import NamedTuple

import numpy as np

from reportgen.arrays import Floats
from reportgen.readers.spacing import LOWEST_EVEN_MZ

MOST_GROUP_MEANS = 5
"""More columns of means than this may be samples, each the mean of its replicates."""


def _pattern(text: str) -> re.Pattern[str]:
    return re.compile(text, re.IGNORECASE)


_WORDS: dict[str, list[str]] = tomllib.loads(
    Path(__file__).with_suffix(".toml").read_text(encoding="utf-8")
)


def _any_of(*meanings: str) -> str:
    phrases = (re.escape(phrase) for meaning in meanings for phrase in _WORDS[meaning])
    text = "|".join(phrases).replace(r"\ ", r"[\W_]{0,3}").replace(r"\*", r"[^\W\d_]*")
    return f"(?:{text})"


def _within(*meanings: str) -> re.Pattern[str]:
    """For `search`. A capital after a small letter begins a word too, as in `RelInt`."""
    edge = "(?-i:(?<=[a-z])(?=[A-Z]))"
    return _pattern(f"(?:(?<![a-z])|{edge}){_any_of(*meanings)}(?:(?![a-z])|{edge})")


def _whole(text: str) -> re.Pattern[str]:
    """For `fullmatch`."""
    return _pattern(rf"(?:% ?)?(?:{text})[.# ]*(?:[(\[].*|%)?")


MZ_NAME, KILODALTONS, TIME_NAME = _within("mz"), _within("kilodaltons"), _within("flight_time")
INTENSITY_NAME, INTENSITY_OR_AREA = _within("intensity"), _within("intensity", "area")
PEAK_PROPERTY = _within("peak_property")
"""What only a picked peak has."""
STATISTIC = _pattern(f"(?-i:[pq])|{_any_of('plain_statistic')}|.*{_within('statistic').pattern}.*")
SUMMARY, PLAIN_MZ = _whole(_any_of("summary")), _whole(_any_of("plain_mz"))
PEAK_NUMBER, PEAK_CORNER = _whole(_any_of("peak_number")), _whole(_any_of("peak_corner") + "|")
OF_A_SPECTRUM, REPLICATE = _whole(_any_of("of_a_spectrum")), _whole(_any_of("replicate"))
_MEASURE = _whole(f"(?:{_any_of('before_a_measure')}[ ._]*)?{_any_of('measure')}")
_DESCRIBES_A_PEAK = rf"\D*{_within('describes_a_peak').pattern}\D*"
_OF_A_PEAK = _whole(
    f"{_any_of('of_a_peak')}|{_any_of('before_a_mass')}[ ._]*{_any_of('mz')}|{_DESCRIBES_A_PEAK}"
)
_RELATIVE, _NOT_THE_MZ = _within("relative"), _within("not_the_mz")
_ID_NAME, _SAMPLE_NAME, _LABEL_NAME = _within("id"), _within("sample"), _within("label")
OF_A_SAMPLE, BINS = _whole(_any_of("of_a_sample")), _within("bins")
OF_A_MOLECULE, CLINICAL = _within("of_a_molecule"), _whole(_any_of("clinical"))
_MEAN, _SPREAD = _within("mean"), _within("spread")
_BROKEN_MASS = _pattern(r"\d{3}[.,．]\d|^(#.+[!?]|#?n/?a|nan|-?inf(inity)?)$")
_MASS = _pattern(
    r"(?P<prefix>(x|m|p|c|m[/._ ]?z|mass|peak)[ _.=:]*)?"
    r"(?:(?P<grouped>[1-9]\d{0,2}(?:[,.'’ \xa0]\d{3})+(?=[.,]\d))|(?P<whole>\d{1,7}))"
    r"(?:[.,_](?P<fraction>\d{1,30}))?(?:e[+.]?0*(?P<power>\d))?[ _]?(da|m/?z|(?P<kilo>kda))?"
)
_WORDED_MASS = re.compile(r"(\D*)(\d{3,6}[.,]\d{1,30})(\D*)")


def mz_column(names: Sequence[str]) -> int | None:
    found = (
        i
        for i, name in enumerate(names)
        if MZ_NAME.search(name) and not (PEAK_PROPERTY.search(name) or _NOT_THE_MZ.search(name))
    )
    return next(found, None)


def intensity_column(names: Sequence[str]) -> int | None:
    """Prefer a height to an area, and an absolute value to a percentage."""
    mz = mz_column(names)
    ranked = [
        (not INTENSITY_NAME.search(name), bool(_RELATIVE.search(name)), i)
        for i, name in enumerate(names)
        if i != mz and "noise" not in name.lower() and INTENSITY_OR_AREA.search(name)
    ]
    return min(ranked)[2] if ranked else terse_intensity(names)


def terse_intensity(names: Sequence[str]) -> int | None:
    """Find R's `value`, or Bruker's `I`, which beside no property of a peak may be a sample."""
    if "I" in names and any(map(PEAK_PROPERTY.search, names)):
        return names.index("I")
    return next((names.index(name) for name in ("value", "Value") if name in names), None)


def names_a_measure(name: str) -> bool:
    """Is this "Intensity (mV)" or "S/N", and not a sample's name such as "S1 area"?"""
    return bool(_MEASURE.fullmatch(name))


def measures_by_sample(names: Sequence[str]) -> list[list[str]]:
    """Return the headers such as `S1 area` and `S2 area`, by what they measure.

    `Intensity S1` and `LFQ intensity S1` are two sorts as well.
    """
    blocks = defaultdict(list)
    for name in names:
        if (word := INTENSITY_OR_AREA.search(name)) and not names_a_measure(name):
            blocks[word[0].lower(), word.start() > 0].append(name)
    usual_first = sorted(blocks, key=lambda sort: (sort[0] not in ("area", "height"), sort[1]))
    return [blocks[sort] for sort in usual_first if len(blocks[sort]) > 2]


def measures_a_group(name: str) -> bool:
    return bool(SUMMARY.fullmatch(name) or _MEAN.search(name) or _SPREAD.search(name))


def names_an_id(name: str) -> bool:
    return bool(_ID_NAME.search(name)) and not names_a_label(name)


def names_a_sample(name: str) -> bool:
    return bool(_SAMPLE_NAME.search(name)) and not names_a_label(name)


def names_a_label(name: str) -> bool:
    return bool(_LABEL_NAME.search(name))


def peak_descriptions(names: Sequence[str]) -> set[str]:
    """Return the headers that describe a peak, such as `mzmin` or `Mean control`: no samples."""
    means = {_MEAN.sub("", name) for name in names if _MEAN.search(name)}
    if len(means) > max(MOST_GROUP_MEANS, len(names) / 2):
        return {n for n in names if SUMMARY.fullmatch(n) or _OF_A_PEAK.fullmatch(n)}
    # Without its mean beside it, `SD 1` may be a rat or a patient with stable disease.
    return {
        name
        for name in names
        if SUMMARY.fullmatch(name)
        or _OF_A_PEAK.fullmatch(name)
        or _MEAN.search(name)
        or (_SPREAD.search(name) and _SPREAD.sub("", name) in means)
    }


def describes_the_peaks(label: str) -> bool:
    """Is this the name of a row such as `m/z` or `Charge`, which may follow the header?"""
    return bool(PLAIN_MZ.fullmatch(label) or _OF_A_PEAK.fullmatch(label) or label.lower() == "mass")


def summary_rows(labels: Sequence[Sequence[str]]) -> set[int]:
    """Return which rows, going by their labels, are totals, means or the like of the others."""
    rows = [[text for text in row if text] or [""] for row in labels]
    means = {i for i, row in enumerate(rows) if _MEAN.search(row[0])}
    if len(means) > min(MOST_GROUP_MEANS, len(rows) / 2):
        means = set()
    of_means = {_MEAN.sub("", " ".join(rows[i])) for i in means}
    # A word that labels many rows is a group, such as SD for stable disease.
    repeats = Counter(row[0] for row in rows)
    return means | {
        i
        for i, row in enumerate(rows)
        if (_SPREAD.search(row[0]) and _SPREAD.sub("", " ".join(row)) in of_means)
        or (len(row) == repeats[row[0]] == 1 and _names_a_statistic(row[0]))
    }


def _names_a_statistic(name: str) -> bool:
    return len(name) > 1 and bool(SUMMARY.fullmatch(name) or STATISTIC.fullmatch(name))


class Masses(NamedTuple):
    """The names that are m/z values, such as `2006.02`, `X2006.02`, `M2022_46` or `mz2863.1`."""

    places: list[int]
    mz: Floats
    are_precise: bool
    """With decimals, or called m/z: whole numbers could as well be the IDs of samples."""


def is_broken_mass(name: str) -> bool:
    """Is this name, which is no m/z, one that was mistyped, lost or renamed as a duplicate?"""
    return bool(_BROKEN_MASS.search(name))


def masses_in(names: Sequence[str], *, are_expected: bool = False) -> Masses | None:
    """Return the m/z values among names. They share one prefix, so `p53` beside them is a label."""
    plain = _plain_masses(names, are_expected)
    if plain and 2 * len(plain.places) > len(names):
        return plain
    worded = _worded_masses(names)
    return worded if worded and len(worded.places) > len(plain.places if plain else ()) else plain


def _worded_masses(names: Sequence[str]) -> Masses | None:
    """Any words may stand around the m/z, as in `Area_2006.02`, if all peaks have the same."""
    matches = {i: match for i, name in enumerate(names) if (match := _WORDED_MASS.fullmatch(name))}
    if not matches:
        return None
    words = Counter(match.group(1, 3) for match in matches.values()).most_common(1)[0][0]
    places = [i for i, match in matches.items() if match.group(1, 3) == words]
    mz = np.array([matches[i][2].replace(",", ".") for i in places], dtype=float)
    return Masses(places, mz, are_precise=True) if are_unlike_ids(mz) else None


def are_unlike_ids(mz: Floats) -> bool:
    """IDs such as `101.2` lie close together, or count a few replicates after the point."""
    fractions = set(np.round(mz % 1, 6).tolist())
    is_varied = len(fractions) > 2 and not fractions <= {0, 0.1, 0.2, 0.3, 0.4}
    return is_varied and bool(np.median(np.diff(np.sort(mz))) > 0.9)


def _plain_masses(names: Sequence[str], are_expected: bool) -> Masses | None:
    matches = {i: match for i, name in enumerate(names) if (match := _MASS.fullmatch(name))}
    prefixes = {i: re.sub("[^a-z]", "", (m["prefix"] or "").lower()) for i, m in matches.items()}
    if not matches:
        return None
    prefix = Counter(prefixes.values()).most_common(1)[0][0]
    places = [i for i in matches if prefixes[i] == prefix]
    wholes = [re.sub(r"\D", "", matches[i]["grouped"] or matches[i]["whole"]) for i in places]
    fractions = [matches[i]["fraction"] or "" for i in places]
    powers = [matches[i]["power"] or "0" for i in places]
    mz = np.array(list(map("{}.{}e{}".format, wholes, fractions, powers)), dtype=float)
    is_marked = np.array([len(fraction) == 3 for fraction in fractions])
    is_grouped = np.where(is_marked, mz < LOWEST_EVEN_MZ, (mz % 1 == 0) & (mz < 1000))
    if all(matches[i]["kilo"] for i in places):
        mz = np.round(mz * 1000, 6)
    elif is_grouped.all():
        mz = np.where(is_marked, np.round(mz * 1000), mz)  # 2,006 is not m/z 2.
    # `p53` beside `P2030`, or R's `X1` beside `X2006.02`, is a label.
    small = mz < 100
    if prefix and small.any() and small.mean() < 0.5 and 4 * mz[small].max() < mz[~small].min():
        kept = ~small | (mz % 1 > 0)
        places, mz = list(compress(places, kept)), mz[kept]
    is_precise = prefix in ("mz", "mass") or bool(np.mean(mz % 1 > 0) > 0.5)
    # Numbered samples lie close together.
    is_spread = np.median(np.diff(np.sort(mz))) > 1 if len(mz) > 1 else False
    is_spread = is_spread or (len(mz) >= 200 and mz.min() >= 200)  # Bins of one dalton.
    is_likely = np.median(mz) >= LOWEST_EVEN_MZ and (is_precise or is_spread)
    return Masses(places, mz, is_precise) if is_likely or are_expected else None
