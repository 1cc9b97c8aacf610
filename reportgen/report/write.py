"""Writes report.html, results.xlsx and report.pdf."""

import zlib
from collections.abc import Mapping
from functools import partial
from pathlib import Path

import pandas as pd

from reportgen.csv_file import csv_bytes
from reportgen.errors import InputError, RunError, suggest
from reportgen.report import branding
from reportgen.report.commentary import passages
from reportgen.report.glossary import sheets
from reportgen.report.page import Page
from reportgen.report.pdf import Printer
from reportgen.report.sections import TITLES
from reportgen.report.sections.summary import Room, rooms
from reportgen.report.workbook import workbook_bytes
from reportgen.results import Results
from reportgen.study.settings import Settings
from reportgen.work import Work

_ATTACHMENT_BYTES = 2_500_000
"""Compressed, for all tables together: the PDF has to pass a mail server."""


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
    for passage in passages(commentary, TITLES):
        where = f"commentary.md, line {passage.line}: the heading {passage.heading!r}"
        if passage.section is None:
            problems.append(
                f"{where} names no section of the report.{suggest(passage.heading, TITLES)} The "
                f"sections are {', '.join(TITLES)}. A heading of your own goes one level deeper."
            )
        elif passage.section not in ("summary", *settings.report.sections):
            problems.append(
                f"{where} is for a section that [report] sections leaves out. Move its text, or "
                f"add {passage.section!r} to that list."
            )
    return problems


def write_report(results: Results, folder: Path, *, pdf: bool, work: Work) -> str | None:
    """Return None or, when the PDF was asked for and could not be made, the reason."""
    tables = results.tables()
    csv_files = {stem: csv_bytes(table) for stem, table in tables.items()}
    page = Page(results, csv_files)
    steps = [partial(_write_screen, page, tables, results.title, folder)]
    if pdf:
        steps.append(partial(_write_pdf, page, rooms(results), csv_files, folder))
    try:
        with branding.blaming(results.settings.branding.templates):
            for step in work.track(steps, "Writing the report", len(steps)):
                step()
    except RunError as error:
        return str(error)
    return None


def _write_screen(page: Page, tables: Mapping[str, pd.DataFrame], title: str, folder: Path) -> None:
    html, shown = page.screen()
    (folder / "report.html").write_bytes(html.encode())
    (folder / "results.xlsx").write_bytes(workbook_bytes(title, sheets(tables, shown)))


def _write_pdf(
    page: Page, ladder: list[Room], csv_files: Mapping[str, bytes], folder: Path
) -> None:
    printer = Printer()
    # Fonts differ between systems, so only laying the first page out tells what it holds.
    *fuller, barest = ladder
    fits = (r for r in fuller if printer.count_pages(page.paper(r, first_page_only=True)) == 1)
    attached = attachments(csv_files)
    left_out = [name for stem in csv_files if (name := f"{stem}.csv") not in attached]
    html = page.paper(next(fits, barest), unattached=left_out)
    (folder / "report.pdf").write_bytes(printer.pdf(html, attached))


def attachments(csv_files: Mapping[str, bytes]) -> dict[str, bytes]:
    """Take the tables from the smallest up, as far as there is room."""
    chosen, room = {}, _ATTACHMENT_BYTES
    for stem in sorted(csv_files, key=lambda stem: len(csv_files[stem])):
        room -= len(zlib.compress(csv_files[stem][: 10 * _ATTACHMENT_BYTES], 1))
        if room >= 0:
            chosen[f"{stem}.csv"] = csv_files[stem]
    return dict(sorted(chosen.items()))
