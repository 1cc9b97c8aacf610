"""What a figure shows: panels, each with two axes and some marks."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from reportgen.arrays import Floats
from reportgen.report.colours import INK, Style, Symbol


@dataclass(frozen=True)
class Axis:
    title: str
    start: float
    """The value at the left or the bottom. It may be the larger of the two."""
    end: float
    ticks: Mapping[float, str] | None = None
    """None chooses round numbers."""

    @classmethod
    def around(cls, title: str, *values: ArrayLike, margin: float = 0.05) -> Self:
        """An axis that holds all the finite values."""
        pooled = np.concatenate([np.ravel(np.asarray(part, float)) for part in values])
        finite = pooled[np.isfinite(pooled)]
        low, high = (float(finite.min()), float(finite.max())) if finite.size else (0.0, 1.0)
        spare = margin * (high - low) if high > low else abs(high) / 10 or 1.0
        return cls(title, low - spare, high + spare)

    @classmethod
    def rows(cls, names: Sequence[str]) -> Self:
        """A vertical axis with the first name on top, at 0, the next at 1, and so on."""
        return cls("", len(names) - 0.4, -0.6, dict(enumerate(names)))

    @classmethod
    def percent(cls, title: str) -> Self:
        """An axis for proportions."""
        return cls(f"{title} (%)", -0.03, 1.03, {n / 100: str(n) for n in range(0, 101, 25)})


@dataclass(frozen=True)
class Line:
    """A NaN lifts the pen."""

    x: ArrayLike
    y: ArrayLike
    colour: str = INK
    width: float = 1.2
    dashed: bool = False
    name: str = ""

    @classmethod
    def segments(
        cls,
        x: tuple[ArrayLike, ArrayLike],
        y: tuple[ArrayLike, ArrayLike],
        colour: str = INK,
        width: float = 1.2,
        dashed: bool = False,
    ) -> Self:
        """Separate strokes from (x[0], y[0]) to (x[1], y[1])."""
        x0, x1, y0, y1, gap = np.broadcast_arrays(*x, *y, np.array([np.nan]))
        xs, ys = np.column_stack([x0, x1, gap]), np.column_stack([y0, y1, gap])
        return cls(xs.ravel(), ys.ravel(), colour, width, dashed)


@dataclass(frozen=True)
class Band:
    x: ArrayLike
    low: ArrayLike
    high: ArrayLike
    colour: str
    opacity: float = 0.18

    def outline(self) -> tuple[Floats, Floats]:
        x, low, high = np.broadcast_arrays(self.x, self.low, self.high)
        return np.r_[x, x[::-1]].astype(float), np.r_[low, high[::-1]].astype(float)


@dataclass(frozen=True)
class Dots:
    x: ArrayLike
    y: ArrayLike
    style: Style
    names: Sequence[str] = ()
    """Shown under the pointer."""
    size: float = 6


@dataclass(frozen=True)
class PointLabels:
    """Words beside points, the most important first."""

    x: ArrayLike
    y: ArrayLike
    texts: Sequence[str]


@dataclass(frozen=True)
class Note:
    """A few words centred on a point."""

    x: float
    y: float
    text: str
    colour: str = INK


@dataclass(frozen=True)
class Cells:
    """A heat map, with the cell of row i and column j centred on x = j, y = i."""

    values: Floats
    limits: tuple[float, float]
    colours: Sequence[str]
    row_names: Sequence[str]
    column_names: Sequence[str]


@dataclass(frozen=True)
class GelImage:
    """Spectra as rows of grey, with row i centred on y = i."""

    mz: Floats
    pixels: NDArray[np.uint8]
    """As `raster.encode_gel` makes them."""
    row_names: Sequence[str]
    show_peaks: bool


Mark = Line | Band | Dots | PointLabels | Note | Cells | GelImage


@dataclass(frozen=True)
class Panel:
    x: Axis
    y: Axis
    marks: Sequence[Mark]
    title: str = ""


@dataclass(frozen=True)
class KeyEntry:
    label: str
    colour: str
    shape: Symbol | Literal["line", "dashed"] = "line"


def symbol_key(styles: Mapping[str, Style]) -> list[KeyEntry]:
    return [KeyEntry(name, style.colour, style.symbol) for name, style in styles.items()]


def line_key(styles: Mapping[str, Style]) -> list[KeyEntry]:
    return [KeyEntry(name, style.colour) for name, style in styles.items()]


@dataclass(frozen=True)
class Figure:
    id: str
    title: str
    caption: str
    panels: Sequence[Panel]
    key: Sequence[KeyEntry] = ()
    columns: int = 1
    height: int = 200
    """Of one panel on paper, in CSS pixels."""

    @property
    def spare_columns(self) -> int:
        """A figure with fewer panels than columns is narrower than the page."""
        return max(0, self.columns - len(self.panels))
