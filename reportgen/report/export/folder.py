"""Writes a run's export into a folder, without touching anything else that lies there."""

import json
import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path

from reportgen.errors import InputError
from reportgen.findings import listing
from reportgen.report.export.saved_page import read_page
from reportgen.report.export.word import word_bytes
from reportgen.report.figures.description import Figure
from reportgen.report.figures.standalone import figure_png, figure_svg
from reportgen.storage.hashing import hash_file
from reportgen.work import Work

DPI = 600
_RECORD = ".exported.json"
"""The hashes of the last export's files, which tell them from those that someone has edited."""


@dataclass(frozen=True)
class Export:
    figures: int
    has_two_parts: bool
    """False for a report from before the client's part was set apart from the lab's record."""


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
    return Export(len(figures), page.has_two_parts)


def _draw(figure: Figure) -> tuple[bytes, bytes]:
    svg = figure_svg(figure)
    return svg, figure_png(svg, DPI)


def _unedited_files(out: Path) -> set[str]:
    hashes = {}
    with suppress(FileNotFoundError, ValueError):
        hashes = dict(json.loads((out / _RECORD).read_bytes()))
    present = {p.relative_to(out).as_posix(): p for p in [*out.glob("*"), *out.glob("figures/*")]}
    return {name for name in hashes.keys() & present if hash_file(present[name]) == hashes[name]}


def _replace(out: Path, earlier: set[str], files: Mapping[str, bytes]) -> None:
    (out / "figures").mkdir(parents=True, exist_ok=True)
    for name in earlier:
        (out / name).unlink()
    hashes = {name: sha256(content).hexdigest() for name, content in files.items()}
    (out / _RECORD).write_text(json.dumps(hashes, indent=1))
    for name, content in files.items():
        (out / name).write_bytes(content)
