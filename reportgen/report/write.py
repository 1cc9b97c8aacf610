"""Writes report.html, results.xlsx and report.pdf."""

import zlib
from collections.abc import Mapping
from functools import partial
from pathlib import Path

import pandas as pd

from reportgen.errors import InputError, RunError, suggest
from reportgen.findings import Finding
from reportgen.report import branding
from reportgen.report.client_view import client_tables, client_view
from reportgen.report.commentary import passages
from reportgen.report.glossary import sheets
from reportgen.report.page import Page
from reportgen.report.pdf import print_pdf
from reportgen.report.sections import SECTIONS, TITLES
from reportgen.report.workbook import workbook_bytes
from reportgen.results import Results
from reportgen.storage.csv_file import csv_bytes
from reportgen.study.settings import Settings
from reportgen.work import Work

_ATTACHMENT_BYTES = 2_500_000
"""Compressed, for all tables together: the PDF has to pass a mail server."""
_MOST_CSV_CELLS = 400_000
"""A larger table would fit into neither the PDF nor the HTML, so its CSV is never made."""


def check_presentation(settings: Settings, commentary: str) -> list[str]:
    """Return what would spoil the report, so that it is known before the analysis starts."""
    problems: list[str] = []
    if settings.branding.logo:
        try:
            branding.logo_uri(settings.branding.logo)
        except InputError as error:
            problems += error.problems
    if settings.branding.templates:
        problems += branding.template_problems(settings.branding.templates)
    shown = settings.report.sections
    for passage in passages(commentary, TITLES):
        where = f"commentary.md, line {passage.line}: the heading {passage.heading!r}"
        if passage.section is None:
            problems.append(
                f"{where} names no section of the report.{suggest(passage.heading, TITLES)} The "
                f"sections are {', '.join(TITLES)}. A heading of your own goes one level deeper."
            )
        elif (name := SECTIONS[passage.section].setting) not in ("summary", *shown):
            problems.append(
                f"{where} is for a section that [report] sections leaves out. Move its text, or "
                f"add {name!r} to that list."
            )
    return problems


def write_report(
    results: Results, folder: Path, *, pdf: bool, work: Work, warnings: list[Finding] | None = None
) -> str | None:
    """Return None or, when the PDF was asked for and could not be made, the reason.

    What the analyst should know about the PDF is appended to `warnings`.
    """
    warnings = [] if warnings is None else warnings
    view = client_view(results)
    page, tables = Page(view), client_tables(view)
    csv_files = {stem: csv_bytes(t) for stem, t in tables.items() if t.size <= _MOST_CSV_CELLS}
    blame, failure = partial(branding.blaming, results.settings.branding.templates), None
    screen = blame()(partial(_write_screen, page, tables, csv_files, view.title, folder))
    with work.meanwhile(screen) as finish_screen:
        try:
            if pdf:
                with blame():
                    warnings += _write_pdf(page, list(tables), csv_files, folder, work)
        except RunError as error:
            failure = str(error)
        finish_screen()
    return failure


def _write_screen(
    page: Page,
    tables: Mapping[str, pd.DataFrame],
    csv_files: Mapping[str, bytes],
    title: str,
    folder: Path,
) -> None:
    html, shown = page.screen(csv_files)
    (folder / "report.html").write_bytes(html.encode())
    (folder / "results.xlsx").write_bytes(workbook_bytes(title, sheets(tables, shown)))


def _write_pdf(
    page: Page,
    stems: list[str],
    csv_files: Mapping[str, bytes],
    folder: Path,
    work: Work,
) -> list[Finding]:
    attached = attachments(csv_files)
    html = page.paper(attached, [stem for stem in stems if stem not in attached])
    files = {f"{stem}.csv": content for stem, content in attached.items()}
    [(content, warnings)] = work.map(print_pdf, [(html, files)], "Laying out the PDF")
    (folder / "report.pdf").write_bytes(content)
    return warnings


def attachments(csv_files: Mapping[str, bytes]) -> dict[str, bytes]:
    """Take the tables from the smallest up, as far as there is room."""
    chosen, room = {}, _ATTACHMENT_BYTES
    for stem in sorted(csv_files, key=lambda stem: len(csv_files[stem])):
        room -= len(zlib.compress(csv_files[stem], 1))
        if room >= 0:
            chosen[stem] = csv_files[stem]
    return dict(sorted(chosen.items()))
