from reportgen.cells.workbook import numbered_rows, placed_cells, worksheet_parts  # noqa: F401
from reportgen.study.sheet import MAX_CELLS, MAX_COLUMNS, MAX_ROWS, TOO_LARGE  # noqa: F401
