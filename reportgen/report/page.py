"""The report as one HTML page, for the screen or for paper."""

from base64 import b64encode
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from hashlib import sha256
from importlib.resources import files
from typing import Any

from markupsafe import Markup

from reportgen import __version__, findings
from reportgen.report import branding, formats
from reportgen.report.blocks import Blocks
from reportgen.report.colours import legible
from reportgen.report.commentary import passages
from reportgen.report.sections import SECTIONS, TITLES
from reportgen.report.sections.summary import Room
from reportgen.report.tables import Table
from reportgen.report.vocabulary import method_name
from reportgen.results import Results

_FILTERS: dict[str, Any] = {
    "count": findings.count,
    "listing": findings.listing,
    "p_text": findings.p_text,
    "method": method_name,
    "interval": formats.interval,
    "mz": formats.mz,
    "number": formats.number,
    "p_value": formats.p_value,
    "percent": formats.percent,
    "score": formats.score,
    "shorten": formats.shorten,
    "whole": formats.whole,
}


@dataclass(frozen=True)
class Section:
    name: str
    title: str
    html: Markup


@dataclass(frozen=True)
class Script:
    source: Markup

    @property
    def sha256(self) -> str:
        """The page's security policy lets only scripts with these hashes run."""
        return b64encode(sha256(self.source.encode()).digest()).decode()


class Page:
    def __init__(self, results: Results, csv_files: Mapping[str, bytes]) -> None:
        self._results, self._csv_files = results, csv_files
        brand, created = results.settings.branding, results.created
        chosen = {"summary", *results.settings.report.sections}
        built = {name: module.build(results) for name, module in SECTIONS.items() if name in chosen}
        self._contents: dict[str, Any] = {
            name: found for name, found in built.items() if found is not None
        }
        self._jinja = branding.environment(brand.templates)
        self._jinja.filters.update(_FILTERS)
        self._jinja.globals.update(
            results=results,
            study=results.settings.study,
            title=results.title,
            number=f"{results.number:03d}",
            date=f"{created.day} {created:%B %Y}",
            version=__version__,
            branding=brand,
            accent=legible(brand.colour),
            logo=brand.logo and branding.logo_uri(brand.logo),
            shown=list(self._contents),
        )

    def screen(self) -> tuple[str, list[Table]]:
        """Return the page, and the tables on it."""
        blocks = Blocks(self._jinja, False, self._csv_files)
        sections = self._sections(
            blocks, Room(len(self._results.findings)), list(self._contents), first_page_only=False
        )
        library = files("plotly").joinpath("package_data/plotly.min.js").read_text("utf-8")
        own = partial(self._render, paper=False)
        sources = (own("tables.js"), library, own("figures.js"))
        scripts = [Script(Markup(source)) for source in sources]
        return own(
            "report.html", sections=sections, scripts=scripts, gel=blocks.gel()
        ), blocks.tables

    def paper(
        self, room: Room, first_page_only: bool = False, unattached: Sequence[str] = ()
    ) -> str:
        blocks = Blocks(self._jinja, True, self._csv_files)
        names = ["summary"] if first_page_only else list(self._contents)
        sections = self._sections(
            blocks, room, names, first_page_only=first_page_only, unattached=unattached
        )
        return self._render("report.html", sections=sections, paper=True)

    def _sections(self, blocks: Blocks, room: Room, names: list[str], **more: Any) -> list[Section]:
        shared = {"show": blocks.show, "paper": blocks.paper, "room": room} | more
        sections = []
        for name in names:
            variables = shared | self._contents[name] | {"commentary": self._commentary(name)}
            html = self._render(f"sections/{name}.html", **variables)
            sections.append(Section(name, TITLES[name], html))
        return sections

    def _commentary(self, name: str) -> Markup:
        """Words on a section that this report lacks go to the summary, under their heading."""
        return Markup().join(
            self._render(
                "commentary.html",
                words=passage.html(),
                heading="" if passage.section == name else passage.heading,
            )
            for passage in passages(self._results.commentary, TITLES)
            if name == (passage.section if passage.section in self._contents else "summary")
        )

    def _render(self, template: str, **variables: Any) -> Markup:
        return Markup(self._jinja.get_template(template).render(**variables))
