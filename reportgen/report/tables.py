"""A table of the report: columns that carry their own values, format and legend."""

import json
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from itertools import groupby
from typing import Any

import pandas as pd

from reportgen.findings import listing
from reportgen.report.formats import MISSING
from reportgen.report.lettering import width_em

_PAGE_EM = 65.0
_PADDING_EM = 1.1
_NARROWEST_TEXT_EM, _LONGEST_WORD_EM = 9.0, 22.0


@dataclass
class Column:
    header: str
    meaning: str
    """For the legend; "" where the heading says it all."""
    values: Any
    """One per row; an interval is a tuple, which may start with its figure."""
    format: Callable[[Any], str] | None = None
    """None for text, which is set flush left and may wrap."""
    over: str = ""
    """A heading shared with its neighbours; the legend then explains that heading, once."""
    opens: Sequence[str] = ()
    """For each row, what a click shows on the screen (see `open_feature`), or ""."""
    starred: Sequence[bool] = ()
    """The rows that get a star, which `meaning` explains."""
    cells: list[str] = field(init=False)

    def __post_init__(self) -> None:
        self.values = [None if value is pd.NA else value for value in self.values]
        self.cells = [(self.format or _text)(value) for value in self.values]
        for row, has_star in enumerate(self.starred):
            if has_star and self.cells[row] != MISSING:
                self.cells[row] += "*"

    @property
    def name(self) -> str:
        return f"{self.over}: {self.header}" if self.over else self.header

    @property
    def is_empty(self) -> bool:
        return all(cell in (MISSING, "") for cell in self.cells)

    @property
    def unwrapped_em(self) -> float:
        """The width that text is given on a narrow screen, before it has to wrap."""
        widest = max(map(width_em, self.cells[:100]), default=0)
        return round(0.9 * min(_NARROWEST_TEXT_EM, widest), 1)

    def sort_key(self, row: int) -> str:
        """The number behind a cell, for sorting in the browser."""
        value = self.values[row]
        first = value[0] if isinstance(value, tuple) else value
        return "" if self.cells[row] == MISSING else f"{first:.7g}"


def open_feature(feature_id: str, group_1: str | None = None, group_2: str | None = None) -> str:
    """What a table's cell needs to open a feature, in the comparison of these two groups."""
    sides = [side if isinstance(side, str) else "" for side in (group_1, group_2)]
    return json.dumps(["feature", feature_id, *sides], ensure_ascii=False)


def open_spectrum(name: str) -> str:
    """What a table's cell needs to open a spectrum."""
    return json.dumps(["spectrum", name], ensure_ascii=False)


def filled(*columns: Column) -> list[Column]:
    """Return the columns that hold anything."""
    return [column for column in columns if not column.is_empty]


@dataclass(frozen=True)
class Table:
    id: str
    title: str
    columns: Sequence[Column]
    note: str = ""
    source: str | None = None
    """The stem of the client's table that holds these rows in full, if there is one."""
    print_rows: int = 40
    total_row: bool = False
    """The last row sums up the others."""
    faint: Sequence[bool] = ()
    """Rows to set in grey."""

    def __len__(self) -> int:
        return len(self.columns[0].cells)

    def legend(self) -> dict[str, str]:
        """Each heading's meaning; headings that mean the same share an entry."""
        terms: dict[str, dict[str, None]] = {}
        for column in self.columns:
            if column.meaning:
                terms.setdefault(column.meaning, {})[column.over or column.header] = None
        return {listing(list(names), 6): meaning for meaning, names in terms.items()}

    def spans(self) -> list[tuple[str, int]]:
        """The upper row of headings and how many columns each covers; empty if there is none."""
        runs = groupby(column.over for column in self.columns)
        spans = [(over, len(list(run))) for over, run in runs]
        return spans if any(over for over, _ in spans) else []

    def frame(self) -> pd.DataFrame:
        """The unrounded values, with an interval as two columns."""
        series = []
        for column in self.columns:
            values = column.values
            if any(isinstance(value, tuple) for value in values):
                n = max(len(value or ()) for value in values)
                ends = zip(*(value or (None,) * n for value in values), strict=True)
                for end, part in zip(("", ", from", ", to")[-n:], ends, strict=True):
                    series.append(pd.Series(part, name=column.name + end))
            else:
                series.append(pd.Series(values, name=column.name))
            if any(column.starred):
                series.append(pd.Series(column.starred, name=f"{column.name}, starred"))
        return pd.concat(series, axis=1)

    def layout(self, rows: int) -> "PaperLayout":
        """Numbers never wrap. Text gives way first, and then the font."""
        wanted = [_wanted_em(column, rows) for column in self.columns]
        widths = list(wanted)
        texts = sorted((em, i) for i, em in enumerate(wanted) if self.columns[i].format is None)
        room = _PAGE_EM - sum(wanted) + sum(em for em, _ in texts)
        for done, (em, i) in enumerate(texts):
            # By the square root, so that long texts get more room without starving short ones.
            share = room * em**0.5 / sum(other**0.5 for other, _ in texts[done:])
            widths[i] = min(em, max(_narrowest_em(self.columns[i], rows), share))
            room -= widths[i]
        total = max(_PAGE_EM, sum(widths))
        spare = (total - sum(widths)) / len(widths)
        return PaperLayout(
            [round(100 * (em + spare) / total, 2) for em in widths],
            _PAGE_EM / total,
            rows * max(math.ceil(em / given) for em, given in zip(wanted, widths, strict=True)),
        )


@dataclass(frozen=True)
class PaperLayout:
    """How a table is set on paper."""

    percents: list[float]
    font_scale: float
    lines: int
    """At most."""


def _text(value: object) -> str:
    return MISSING if pd.isna(value) else str(value)


def _narrowest_em(column: Column, rows: int) -> float:
    """Text may wrap, but a word of ordinary length stays whole."""
    words = (width_em(word) for cell in column.cells[:rows] for word in cell.split())
    whole = [em + _PADDING_EM for em in words if em <= _LONGEST_WORD_EM]
    return max([_NARROWEST_TEXT_EM, *whole])


def _wanted_em(column: Column, rows: int) -> float:
    header = min(7.5, 1.12 * max(map(width_em, column.header.split(" ")), default=0))
    return (
        _PADDING_EM
        + (0 if column.format else 1.2)
        + max([header, *map(width_em, column.cells[:rows])])
    )
