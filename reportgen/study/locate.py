"""From a sheet's `file` cell to a file on disk, and to its name in the report."""

import os
import re
from collections.abc import Iterable
from glob import escape
from pathlib import Path
from typing import NamedTuple
from unicodedata import normalize

from reportgen.readers import readable, split_spot
from reportgen.study.columns import standard_columns
from reportgen.study.config import usable_settings
from reportgen.study.remarks import Remarks
from reportgen.study.restored import read_restored
from reportgen.study.sheet import find_sheet, read_sheet


class Location(NamedTuple):
    file: str
    path: Path
    spot: str | None


def located_files(study_folder: Path) -> dict[str, Location]:
    """Return where each `file` cell of the study's sheet points, whether or not it exists."""
    chosen = usable_settings(study_folder, []).columns
    sheet = read_sheet(find_sheet(study_folder), chosen)
    column = standard_columns(sheet.header, chosen)["file"]
    rows = sheet.data_rows(column, Remarks()).values()
    return locate(study_folder, (cells[column] for cells in rows if cells[column]))


def locate(folder: Path, cells: Iterable[str]) -> dict[str, Location]:
    moved = restored.files if (restored := read_restored(folder)) else {}
    found: dict[str, Location] = {}
    # Thousands of rows may name one table, which is then looked for once.
    tables: dict[str, Location] = {}
    for cell in cells:
        file, _, spot = cell.partition("#")
        if cell in moved:
            found[cell] = _location(folder, moved[cell].stored_as)._replace(file=moved[cell].name)
        elif table := tables.get(file) if spot and "\\" not in spot else None:
            found[cell] = Location(f"{table.file}#{spot}", table.path, spot)
        else:
            found[cell] = place = _location(folder, cell)
            if place.spot == spot and not any(
                place.path.parent.glob(f"{escape(place.path.name)}#*")
            ):
                tables[file] = place._replace(file=place.file.removesuffix(f"#{spot}"))
    return found


def _location(folder: Path, cell: str) -> Location:
    name = cell.replace("\\", "/")
    # macOS stores accents apart from their letters, and a spreadsheet joins them.
    forms = dict.fromkeys([name, normalize("NFC", name), normalize("NFD", name)])
    places = [split_spot(folder, form) for form in forms]
    path, spot = next((place for place in places if exists(place[0])), places[0])
    if name.startswith("/") or re.match("[A-Za-z]:/", name):
        name = relative_name(path, folder) + ("" if spot is None else f"#{spot}")
    return Location(name, path, spot)


def exists(path: Path) -> bool:
    """Unlike `Path.exists`, take a name that is too long or forbidden for one that is absent."""
    return os.path.exists(path)  # noqa: PTH110


def relative_name(path: Path, folder: Path) -> str:
    """Name a file from a folder, so that no report holds an absolute path."""
    try:
        name = Path(os.path.relpath(path, folder)).as_posix()
    except ValueError:  # On another Windows drive.
        name = path.as_posix()
    return readable(re.sub("^[A-Za-z]:/", "", name))
