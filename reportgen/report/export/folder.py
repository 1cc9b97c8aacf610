"""Writes a run's export into a folder, without touching anything else that lies there."""

import json
import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from reportgen.errors import InputError
from reportgen.findings import listing
from reportgen.report.export.saved_page import read_page
from reportgen.report.export.word import word_bytes
from reportgen.report.figures.description import Figure
from reportgen.report.figures.standalone import figure_png, figure_svg, font_warning
from reportgen.storage.disk import write_whole, writing_to
from reportgen.storage.hashing import hash_bytes, hash_file
from reportgen.work import Work

DPI = 600
_ONE_PART = (
    "An earlier release wrote this run, so its words and its workbook may name files and "
    "subjects. Read them before you pass them on, or run the study again."
)
_RECORD = ".exported.json"
"""The hashes of the last export's files, which tell them from those that someone has edited."""


@dataclass(frozen=True)
class Export:
    figures: int
    warnings: list[str]


def export_run(run: Path, out: Path, work: Work) -> Export:
    if missing := [name for name in ("report.html", "results.xlsx") if not (run / name).is_file()]:
        raise InputError(
            f"{run} has no {' and no '.join(missing)}, which an export is made from. Restore the "
            "run from its archive, or run the study again."
        )
    try:
        page = read_page(run / "report.html")
    except (ValueError, LookupError) as error:
        raise InputError(
            f"{run / 'report.html'} cannot be exported ({error}). If it is damaged, restore it "
            "from the archive. A template of your own must keep the default's tags and classes."
        ) from None
    figures = list(page.figures.values())
    stems = [
        f"figures/{number:02d}-{re.sub(r'[^A-Za-z0-9_-]', '-', figure.id)}"
        for number, figure in enumerate(figures, 1)
    ]
    pictures = [f"{stem}.{ending}" for stem in stems for ending in ("svg", "png")]
    earlier = _unedited_files(out)
    names = ["report.docx", "results.xlsx", *pictures]
    if in_the_way := [name for name in names if (out / name).exists() and name not in earlier]:
        raise InputError(
            f"--out {out} would overwrite {listing(in_the_way)}, which someone has edited or put "
            "there. Choose another folder."
        )

    files = {"report.docx": word_bytes(page), "results.xlsx": (run / "results.xlsx").read_bytes()}
    drawn = work.map(_draw, [(figure,) for figure in figures], "Drawing")
    for stem, (svg, png) in zip(stems, drawn, strict=True):
        files |= {f"{stem}.svg": svg, f"{stem}.png": png}
    _replace(out, earlier, files)
    warnings = [font_warning(figures), None if page.has_two_parts else _ONE_PART]
    return Export(len(figures), [*filter(None, warnings)])


def _draw(figure: Figure) -> tuple[bytes, bytes]:
    svg = figure_svg(figure)
    return svg, figure_png(svg, DPI)


def _unedited_files(out: Path) -> dict[str, str]:
    recorded = {}
    with suppress(FileNotFoundError, ValueError):
        recorded = dict(json.loads((out / _RECORD).read_bytes()))
    present = {p.relative_to(out).as_posix(): p for p in [*out.glob("*"), *out.glob("figures/*")]}
    hashes = {name: hash_file(present[name]) for name in recorded.keys() & present}
    return {name: sha256 for name, sha256 in hashes.items() if sha256 in recorded.values()}


def _replace(out: Path, earlier: Mapping[str, str], files: Mapping[str, bytes]) -> None:
    # The record goes first and has the old hashes too: Word may hold a file that is then left.
    hashes = {**earlier, **{name: hash_bytes(content) for name, content in files.items()}}
    hashes |= {f"{name}, before": sha256 for name, sha256 in earlier.items()}
    contents = {_RECORD: json.dumps(hashes, indent=1).encode(), **files}
    with writing_to(out):
        (out / "figures").mkdir(parents=True, exist_ok=True)
        write_whole({out / name: content for name, content in contents.items()})
        for name in earlier.keys() - files.keys():
            (out / name).unlink()
