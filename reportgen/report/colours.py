"""The report's colours. A group keeps one colour and one symbol throughout."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, get_args

import numpy as np

Symbol = Literal["circle", "square", "diamond", "triangle-up", "triangle-down"]

INK = "#22272e"
GREY = "#7b838c"
PALE = "#c3c8ce"
PEAK_GREEN = "#00a651"
DIVIDER_RED = "#e0201b"
SEQUENTIAL = ("#ffffff", "#30475e")
DIVERGING = ("#5e3c99", "#ffffff", "#b35806")

# Blue and red, then hues that stay apart in the common kinds of colour blindness. No palette
# holds twenty such hues, so the symbol changes as well.
_GROUPS = (
    *("#1f63b0", "#c8372d", "#e6a817", "#3fb0a0", "#6a3d9a", "#72b7ec", "#e58bb4", "#5c4a1e"),
    *("#9aa51e", "#14305a", "#f07f3c", "#0f6b4f", "#a99be0", "#7d1638", "#b8935f", "#00889e"),
    *("#c13fb5", "#7fc97f", "#4d5560", "#f2a58e"),
)
_OTHERS = ("#0f6b4f", "#c13fb5", "#7fc97f", "#14305a", "#f07f3c", "#a99be0", "#7d1638", "#b8935f")


@dataclass(frozen=True)
class Style:
    colour: str
    symbol: Symbol = "circle"


def group_styles(groups: Sequence[str]) -> dict[str, Style]:
    return _styles(groups, _GROUPS)


def stage_styles(stages: Sequence[str]) -> dict[str, Style]:
    """Stages have an order, so they run from light to dark."""
    shades = np.linspace(rgb("#8fb8de"), rgb("#14305a"), len(stages)).round().astype(np.uint8)
    return {s: Style(f"#{shade.tobytes().hex()}") for s, shade in zip(stages, shades, strict=True)}


def other_styles(names: Sequence[str]) -> dict[str, Style]:
    """Styles for batches, clusters and methods, which must not pass for the first eight groups."""
    return _styles(names, _OTHERS)


def _styles(names: Sequence[str], palette: Sequence[str]) -> dict[str, Style]:
    symbols = get_args(Symbol)
    # Each round of the palette starts one symbol later, so that five rounds repeat no pair.
    rounds = (divmod(i, len(palette)) for i in range(len(names)))
    return {
        name: Style(palette[place], symbols[(place + round_) % len(symbols)])
        for name, (round_, place) in zip(names, rounds, strict=True)
    }


def rgb(colour: str) -> tuple[int, ...]:
    digits = colour[1:] if len(colour) == 7 else "".join(2 * digit for digit in colour[1:])
    return tuple(bytes.fromhex(digits))


def legible(colour: str) -> str:
    """Darken a brand colour until text in it has a contrast of 4.5 on white (WCAG)."""
    red, green, blue = (channel / 255 for channel in rgb(colour))
    while 0.2126 * red**2.2 + 0.7152 * green**2.2 + 0.0722 * blue**2.2 > 0.18:
        red, green, blue = 0.95 * red, 0.95 * green, 0.95 * blue
    return "#" + bytes(round(255 * channel) for channel in (red, green, blue)).hex()
