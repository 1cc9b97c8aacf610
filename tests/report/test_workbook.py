import openpyxl
import pytest

from reportgen.report.client_view import client_tables, client_view
from tests.report.cases import CASES, FORMULA_GROUP


def test_each_table_is_a_sheet_of_real_numbers_under_a_frozen_header(analysed, written):
    book = openpyxl.load_workbook(written("complete") / "results.xlsx")
    tables = analysed("complete").tables()
    assert {*tables, "markers", "confusion", "test-score"} <= set(book.sheetnames)
    assert {sheet.freeze_panes for sheet in book} == {"A2"}
    columns = {name: values for name, *values in book["features"].iter_cols(values_only=True)}
    assert columns["wilcoxon_p"] == pytest.approx(list(tables["features"]["wilcoxon_p"]), rel=1e-14)
    assert columns["selected"] == list(tables["features"]["selected"])


@pytest.mark.parametrize("case", CASES)
def test_the_legends_explain_every_column(case, analysed, written):
    legends = list(openpyxl.load_workbook(written(case) / "results.xlsx", True)["legends"].values)
    for stem, table in client_tables(client_view(analysed(case))).items():
        explained = ", ".join(column or "" for sheet, column, _ in legends if sheet == stem)
        columns = [name for name in table if not (stem == "feature_values" and name[:2] == "mz")]
        assert [name for name in columns if f", {name}," not in f"{explained},"] == [], stem


def test_no_text_becomes_a_formula(written):
    book = openpyxl.load_workbook(written("awkward") / "results.xlsx")
    cells = [cell for sheet in book for row in sheet for cell in row]
    assert FORMULA_GROUP in [cell.value for cell in cells]
    assert not [cell for cell in cells if cell.data_type == "f" or cell.hyperlink]
