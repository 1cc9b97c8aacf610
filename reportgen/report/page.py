"""The report as one HTML page, for the screen or for paper."""

from base64 import b64encode
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from hashlib import sha256
from importlib.resources import files
from typing import Any

from jinja2 import Environment
from markupsafe import Markup

from reportgen import __version__, findings
from reportgen.report import branding, formats
from reportgen.report.blocks import Blocks
from reportgen.report.client_view import ClientResults
from reportgen.report.colours import legible
from reportgen.report.commentary import passages
from reportgen.report.evidence import name_of, words_of, writer
from reportgen.report.explorer_data import explorer_data
from reportgen.report.sections import SECTIONS, TITLES
from reportgen.report.tables import Table
from reportgen.report.vocabulary import method_name, outcome_title, set_name
from reportgen.runs.results_file import FIGURE_NAMES
from reportgen.study.settings import BrandingSettings
from reportgen.verdict.words import plural

_FILTERS: dict[str, Any] = {
    "count": findings.count,
    "listing": findings.listing,
    "p_text": findings.p_text,
    "method": method_name,
    "set_name": set_name,
    "interval": formats.interval,
    "mz": formats.mz,
    "number": formats.number,
    "p_value": formats.p_value,
    "either": formats.either,
    "equals": formats.equals,
    "percent": formats.percent,
    "plural": plural,
    "precise": formats.precise,
    "score": formats.score,
    "shorten": formats.shorten,
    "unbroken": lambda text: text.replace(" %", f"{formats.NO_BREAK}%"),
    "whole": formats.whole,
}


@dataclass(frozen=True)
class RenderedSection:
    name: str
    title: str
    for_client: bool
    html: Markup


@dataclass(frozen=True)
class Script:
    source: Markup

    @property
    def sha256(self) -> str:
        """The page's security policy lets only scripts with these hashes run."""
        return b64encode(sha256(self.source.encode()).digest()).decode()


def branded(brand: BrandingSettings) -> Environment:
    """The templates, with the filters and the facility's look that every document has."""
    jinja = branding.environment(brand.templates)
    jinja.filters.update(_FILTERS)
    jinja.globals.update(
        version=__version__,
        branding=brand,
        accent=legible(brand.colour),
        logo=brand.logo and branding.logo_uri(brand.logo),
    )
    return jinja


class Page:
    def __init__(self, results: ClientResults) -> None:
        self._results = results
        created = results.created
        chosen = {"summary", *results.settings.report.sections}
        built = {
            name: section.build(results)
            for name, section in SECTIONS.items()
            if section.setting in chosen
        }
        self._contents: dict[str, Any] = {
            name: found for name, found in built.items() if found is not None
        }
        self._passages = passages(results.commentary, TITLES)
        self._jinja = branded(results.settings.branding)
        self._jinja.globals.update(
            results=results,
            words=words_of(results),
            source_name=partial(name_of, results=results),
            figure_names=FIGURE_NAMES,
            writer=writer,
            write_gain=formats.gain,
            study=results.settings.study,
            title=results.title,
            number=f"{results.number:03d}",
            date=f"{created.day} {created:%B %Y}",
            shown=list(self._contents),
        )

    def screen(self, csv_files: Mapping[str, bytes]) -> tuple[str, list[Table]]:
        """Return the page, and the tables on it."""
        blocks = Blocks(self._jinja, False, csv_files)
        sections = self._sections(blocks)
        library = files("plotly").joinpath("package_data/plotly.min.js").read_text("utf-8")
        own = partial(self._render, paper=False)
        sources = (own("tables.js"), library, own("figures.js"), own("explorers.js"))
        gel = blocks.gel()
        html = own(
            "report.html",
            sections=sections,
            scripts=[Script(Markup(source)) for source in sources],
            gel=gel,
            explorers=explorer_data(self._results, blocks.tables, gel_shown=bool(gel)),
        )
        return html, blocks.tables

    def paper(self, attached: Mapping[str, bytes], unattached: Sequence[str]) -> str:
        """Both arguments are about the full tables, by stem."""
        blocks = Blocks(self._jinja, True, attached)
        sections = self._sections(blocks, attached=list(attached), unattached=unattached)
        return self._render("report.html", sections=sections, paper=True)

    def _sections(self, blocks: Blocks, **more: Any) -> list[RenderedSection]:
        shared = {
            "show": blocks.show,
            "full_table": blocks.full_table,
            "paper": blocks.paper,
        } | more
        sections = []
        for name, contents in self._contents.items():
            variables = shared | contents | {"commentary": self._commentary(name)}
            html = self._render(f"sections/{name}.html", **variables)
            if name == "summary":
                # Here and not in a template, so that a lab's own page cannot lack it.
                html = self._render("correction.html") + html
            title = outcome_title(TITLES[name]) if self._results.outcome else TITLES[name]
            sections.append(RenderedSection(name, title, SECTIONS[name].for_client, html))
        return sections

    def _commentary(self, name: str) -> Markup:
        """Words on a section that this report lacks go to the summary, under their heading."""
        return Markup().join(
            self._render(
                "commentary.html",
                words=passage.html(),
                heading="" if passage.section == name else passage.heading,
            )
            for passage in self._passages
            if name == (passage.section if passage.section in self._contents else "summary")
        )

    def _render(self, template: str, **variables: Any) -> Markup:
        return Markup(self._jinja.get_template(template).render(**variables))
