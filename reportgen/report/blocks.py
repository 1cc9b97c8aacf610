"""Sets tables and figures on the page, numbered in the order that the templates show them."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from jinja2 import Environment
from markupsafe import Markup

from reportgen.report.figures import interactive, static
from reportgen.report.figures.description import Figure, GelImage
from reportgen.report.figures.frame import TEXT_WIDTH_PX
from reportgen.report.figures.raster import data_uri
from reportgen.report.tables import Table
from reportgen.storage.csv_file import csv_bytes

_SCREEN_ROWS = 5000
_EMBEDDED_BYTES = 1_000_000
"""A larger table is not carried in the page, and has no link."""


@dataclass
class Blocks:
    jinja: Environment
    paper: bool
    csv_files: Mapping[str, bytes]
    """The full tables that this format can carry, by stem."""
    tables: list[Table] = field(default_factory=list)
    figures: list[Figure] = field(default_factory=list)
    explained: set[tuple[str, str]] = field(default_factory=set)
    """The terms, with their meanings, that an earlier table's legend has given."""

    def show(self, block: Table | Figure | None) -> Markup:
        if block is None:
            return Markup()
        return Markup(self._table(block) if isinstance(block, Table) else self._figure(block))

    def full_table(self, stem: str) -> Markup:
        """Say where to get a table that the report does not show, to follow "They are in"."""
        if self.paper and stem in self.csv_files:
            return Markup("{}.csv, which is attached to this PDF").format(stem)
        if link := _link(self.csv_files.get(stem)):
            return Markup('<a href="{0}" download="{1}.csv">{1}.csv</a>').format(link, stem)
        return Markup("{}.csv, which the laboratory can send").format(stem)

    def gel(self) -> interactive.Json | None:
        """The one picture behind the gels that were shown."""
        marks = (mark for figure in self.figures for panel in figure.panels for mark in panel.marks)
        return next(
            (interactive.gel_data(mark) for mark in marks if isinstance(mark, GelImage)), None
        )

    def _table(self, table: Table) -> str:
        self.tables.append(table)
        new_terms = [entry for entry in table.legend().items() if entry not in self.explained]
        self.explained.update(new_terms)
        return self.jinja.get_template("table.html").render(
            table=table,
            new_terms=new_terms,
            number=len(self.tables),
            rows=min(len(table), table.print_rows if self.paper else _SCREEN_ROWS),
            download=None if self.paper else self._download(table),
            attached=self.paper and table.source in self.csv_files,
            paper=self.paper,
        )

    def _download(self, table: Table) -> str | None:
        return _link(self.csv_files.get(table.source) if table.source else csv_bytes(table.frame()))

    def _figure(self, figure: Figure) -> str:
        # Page 1 borrows its picture from a later section, which then only points to it.
        if self.figures and (first := self.figures[0]).title == figure.title:
            pointer = Markup('<p class="small">{}: see <a href="#figure-{}">Figure 1</a>.</p>')
            return pointer.format(first.title, first.id)
        self.figures.append(figure)
        width = TEXT_WIDTH_PX // figure.columns
        drawn = [
            static.draw(panel, width, figure.height)
            if self.paper
            else interactive.plot(panel, figure)
            for panel in figure.panels
        ]
        return self.jinja.get_template("figure.html").render(
            figure=figure,
            number=len(self.figures),
            drawn=list(zip(figure.panels, drawn, strict=True)),
            paper=self.paper,
        )


def _link(content: bytes | None) -> str | None:
    if content is None or len(content) > _EMBEDDED_BYTES:
        return None
    return data_uri(content, "text/csv")
