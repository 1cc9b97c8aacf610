"""results.xlsx: a sheet per table, after a sheet of legends."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from io import BytesIO
from typing import Any

import pandas as pd
import xlsxwriter

from reportgen.report.lettering import width_em
from reportgen.storage.names import one_line

_MOST_CELLS = 1_500_000
_MOST_COLUMNS = 16_384


@dataclass(frozen=True)
class WorkbookSheet:
    name: str
    title: str
    frame: pd.DataFrame
    legend: Mapping[str, str]


def workbook_bytes(
    title: str, sheets: Sequence[WorkbookSheet], legends_first: bool = True
) -> bytes:
    buffer = BytesIO()
    with xlsxwriter.Workbook(buffer, {"constant_memory": True}) as book:
        book.set_properties({"title": one_line(title)})
        heading = book.add_format({"bold": True, "bottom": 1, "bg_color": "#f3f5f7"})
        names = [sheet.name for sheet in sheets]
        order = ["legends", *names] if legends_first else [*names, "legends"]
        worksheets = {name: book.add_worksheet(name) for name in order}
        legends = worksheets["legends"]
        _fill(legends, _legends(sheets), heading)
        legends.set_column(2, 2, 120)
        for sheet in sheets:
            _fill(worksheets[sheet.name], _within_limits(sheet), heading)
    return buffer.getvalue()


def _legends(sheets: Sequence[WorkbookSheet]) -> pd.DataFrame:
    rows = [
        (sheet.name, *entry)
        for sheet in sheets
        for entry in [("", sheet.title), *sheet.legend.items()]
    ]
    rows.insert(
        0, ("", "", "Shares, accuracies and CVs are fractions, not per cent. Nothing is rounded.")
    )
    return pd.DataFrame(rows, columns=["sheet", "column", "meaning"])


def _within_limits(sheet: WorkbookSheet) -> pd.DataFrame:
    if sheet.frame.size <= _MOST_CELLS and sheet.frame.shape[1] <= _MOST_COLUMNS:
        return sheet.frame
    return pd.DataFrame({"note": ["Too large for a workbook. The laboratory can send it as CSV."]})


def _fill(worksheet: Any, frame: pd.DataFrame, heading: Any) -> None:
    for column, (name, values) in enumerate(frame.head(50).items()):
        texts = [str(name), *(value for value in values if isinstance(value, str))]
        worksheet.set_column(column, column, min(60, max(11, 1.8 * max(map(width_em, texts)) + 4)))
        worksheet.write_string(0, column, str(name), heading)
    worksheet.freeze_panes(1, 0)
    worksheet.autofilter(0, 0, len(frame), frame.shape[1] - 1)
    for row, values in enumerate(frame.to_numpy(object).tolist(), 1):
        for column, value in enumerate(values):
            # Each type has its own call, since `write` would turn text into formulas and links.
            if isinstance(value, str):
                worksheet.write_string(row, column, value)
            elif isinstance(value, bool):
                worksheet.write_boolean(row, column, value)
            elif isinstance(value, int | float):
                if math.isfinite(value):
                    worksheet.write_number(row, column, value)
            elif not pd.isna(value):
                worksheet.write_string(row, column, str(value))
