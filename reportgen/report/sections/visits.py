"""Do the arms differ at every visit, or do they part over time?"""

from typing import Any

import numpy as np
import pandas as pd

from reportgen.report import formats
from reportgen.report.client_view import ClientResults
from reportgen.report.colours import group_styles
from reportgen.report.figures.common import curve
from reportgen.report.figures.description import Axis, Figure, Line, Mark, Panel, symbol_key
from reportgen.report.figures.scales import Scale
from reportgen.report.peak_words import peak_title, tentative_note
from reportgen.report.sections.samples import shuffled_p
from reportgen.report.tables import Column, Table
from reportgen.stats.visits import VisitTest
from reportgen.verdict.words import shuffled_p_text

_QUARTILES = ["low", "median", "high"]


def _by_visit(results: ClientResults) -> tuple[VisitTest, ...]:
    return (
        results.comparison.visits.by_visit
        if results.comparison and results.comparison.visits
        else ()
    )


def build(results: ClientResults) -> dict[str, Any] | None:
    if not (results.comparison and (found := results.comparison.visits)):
        return None
    return {
        "visits": found,
        "change_p": shuffled_p_text(found.change),
        "table": _table(results),
        "courses": courses("courses", results),
    }


def _table(results: ClientResults) -> Table:
    tests, rows = _by_visit(results), results.courses
    assert rows is not None
    names = [test.visit for test in tests]
    sizes = rows.pivot_table("samples", "visit", "group", "first").reindex(names).fillna(0)
    readings = [
        "differ" if test.differ else "not tested" if test.p is None else "not shown to differ"
        for test in tests
    ]
    p = [shuffled_p(test.p, test.at_floor) for test in tests]
    columns = [
        Column("Visit", "", names),
        *(Column(g, "", sizes[g], formats.whole, "Samples") for g in results.groups),
        Column("p", "from all peaks together, corrected for the number of visits", p),
        Column("The arms", "a visit with under five subjects in an arm is not tested", readings),
    ]
    return Table("visits", "The arms, visit by visit", columns)


def _course(rows: pd.DataFrame, title: str, results: ClientResults) -> Panel:
    places = {test.visit: place for place, test in enumerate(_by_visit(results))}
    scale = Scale.of("Peak size", rows[_QUARTILES].to_numpy().ravel(), "a.u.")
    marks: list[Mark] = []
    for n, (group, style) in enumerate(group_styles(results.groups).items()):
        own = rows[rows["group"] == group].sort_values("visit", key=lambda v: v.map(places))
        x = own["visit"].map(places).to_numpy(float) + 0.08 * (n - (len(results.groups) - 1) / 2)
        low, median, high = (scale.place(own[name]) for name in _QUARTILES)
        marks += [Line.segments((x, x), (low, high), style.colour, 0.8), *curve(x, median, style)]
    named = list(places.items())[:: int(np.ceil(len(places) / 5))]
    ticks = {float(place): formats.shorten(visit, 9) for visit, place in named}
    return Panel(Axis("Visit", -0.4, len(places) - 0.6, ticks), scale.axis, marks, title)


def courses(figure_id: str, results: ClientResults) -> Figure:
    rows = results.courses
    assert rows is not None
    peaks = results.markers.leading.head(rows["id"].nunique())
    panels = [
        _course(rows[rows["id"] == peak.id], peak_title(peak), results)
        for peak in peaks.itertuples()
    ]
    return Figure(
        figure_id,
        "The leading peaks over time",
        "Each point is an arm’s median, and its bar spans the middle half of the samples. These "
        "peaks were picked as the best, so expect smaller gaps in new samples."
        + tentative_note(peaks),
        panels,
        symbol_key(group_styles(results.groups)),
        columns=len(panels),
        height=150,
    )
