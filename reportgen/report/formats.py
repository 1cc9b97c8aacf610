"""Numbers written for people. A value that is missing or infinite is a dash, never `nan`."""

import math
from collections.abc import Callable, Sequence
from functools import wraps

from reportgen import findings

MISSING = "–"
NO_BREAK = "\u00a0"
_SUPERSCRIPT = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")
_SMALLEST_P = 1e-99

Format = Callable[[float | None], str]


def _format(write: Callable[[float], str]) -> Format:
    @wraps(write)
    def guarded(value: float | None) -> str:
        if value is None or not math.isfinite(value):
            return MISSING
        text = write(float(value))
        # Rounding can leave "-0.00".
        return text.replace("-", "−" if any(digit in text for digit in "123456789") else "")

    return guarded


def _power_of_ten(value: float, digits: int) -> str:
    mantissa, exponent = f"{value:.{digits - 1}e}".split("e")
    return f"{mantissa}×10{str(int(exponent)).translate(_SUPERSCRIPT)}"


def _significant(value: float, digits: int) -> str:
    rounded = float(f"{value:.{digits}g}")
    return f"{value:,.{max(0, digits - 1 - math.floor(math.log10(abs(rounded))))}f}"


@_format
def whole(value: float) -> str:
    return f"{value:,.0f}"


@_format
def number(value: float) -> str:
    """Three significant digits."""
    if value == 0:
        return "0"
    return _significant(value, 3) if 1e-4 <= abs(value) < 1e7 else _power_of_ten(value, 3)


@_format
def precise(value: float) -> str:
    """Five significant digits, for a number that a reader will calculate with."""
    return _significant(value, 5) if value else "0"


@_format
def score(value: float) -> str:
    """A value on a scale of about one, such as an AUC or a probability."""
    return f"{value:.2f}"


@_format
def gain(value: float) -> str:
    """A difference of two scores. One that is just above 0 must not read as 0."""
    return _significant(value, 1) if 0 < abs(value) < 0.005 else f"{value:.2f}"


@_format
def mz(value: float) -> str:
    return f"{value:.{1 if value >= 1000 else 2}f}"


percent = _format(findings.percent)


@_format
def points(value: float) -> str:
    """A difference of two proportions, in percentage points."""
    return f"{100 * value:+.1f}" if round(value, 3) else "0.0"


@_format
def p_value(value: float) -> str:
    if value < _SMALLEST_P:
        return "<10⁻⁹⁹"
    if value < 0.001:
        return _power_of_ten(value, 2)
    # Two digits would put 0.0496 and 0.0504 both at the threshold that parts them.
    return _significant(value, 3 if round(value, 3) == 0.05 and value != 0.05 else 2)


def equals(written: str) -> str:
    """Put a relation before a written value, as in "q = 0.03" and "q < 10⁻⁹⁹"."""
    return f"<{NO_BREAK}{written[1:]}" if written.startswith("<") else f"={NO_BREAK}{written}"


def interval(ends: Sequence[float] | None, write: Format = percent) -> str:
    """Write "81 to 98 %"."""
    if ends is None or MISSING in (written := [write(end) for end in ends]):
        return MISSING
    return f"{written[0].removesuffix(f'{NO_BREAK}%')} to {written[1]}"


def either(names: Sequence[str]) -> str:
    """Write "a, b or c"."""
    return " or ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))


def shorten(text: str, most: int) -> str:
    """Cut the middle out of a long name: names tend to differ at their ends."""
    if len(text) <= most:
        return text
    tail = (most - 1) // 2
    return f"{text[: most - 1 - tail]}…{text[len(text) - tail :]}"
