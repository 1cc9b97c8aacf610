import builtins
import re
from dataclasses import replace
from io import BytesIO

import numpy as np
import pandas as pd
import pytest
from markupsafe import Markup
from PIL import Image
from pypdf import PdfReader

from reportgen.report.branding import logo_uri
from reportgen.report.client_view import client_tables, client_view
from reportgen.report.figures.raster import data_uri
from reportgen.report.pdf import Printer
from reportgen.report.write import attachments, write_report
from reportgen.storage.csv_file import csv_bytes
from reportgen.work import Work
from tests.report.reading import page, pdf_pages, rows, squeezed


@pytest.fixture(scope="module")
def folder(written):
    return written("complete", pdf=True)


@pytest.fixture(scope="module")
def pages(folder):
    return pdf_pages(folder)


def test_the_text_holds_every_number_of_every_table_on_the_screen(folder, pages):
    text = "".join(pages).replace(" ", "")
    tables = [
        name.removeprefix("table-") for name in page(folder).xpath("//main//div[table]/../@id")
    ]
    assert {"spectra", "leading-features", "loo", "test-score", "test", "features"} <= set(tables)
    for table in tables:
        for row in rows(folder, table):
            assert "".join(row).replace(" ", "") in text, table


def test_the_leave_one_out_numbers_are_those_of_the_csv(pages, analysed):
    text = " ".join(pages)
    order = ["k", "errors", "errors_control", "errors_disease", "misses"]
    for row in analysed("complete").tables()["loo"][order].to_numpy():
        assert " ".join(map(str, row)) in text


def test_contents_bookmarks_and_page_numbers_agree(folder, pages):
    reader = PdfReader(folder / "report.pdf")
    marks = [mark for mark in reader.outline if not isinstance(mark, list)]
    assert len(marks) == len(page(folder).xpath("//section"))
    [contents] = [text for text in pages if "Contents" in text]
    for mark in marks:
        number = reader.get_destination_page_number(mark) + 1
        title = re.escape(mark.title.split(" ", 1)[1])
        assert re.search(rf"{title} ?[. ]+{number}(?!\d)", contents), mark.title
    for number, text in enumerate(pages, 1):
        assert f"Page {number} of {len(pages)}" in text
        assert "Cohort 2" in text


def test_it_is_pdf_a_with_the_tables_attached_and_the_model_left_out(folder, analysed):
    reader = PdfReader(folder / "report.pdf")
    metadata = reader.trailer["/Root"]["/Metadata"].get_data().decode()
    assert re.search(r"part\W+3\b", metadata) and re.search(r"conformance\W+B\b", metadata)
    tables = client_tables(client_view(analysed("complete")))
    assert dict(reader.attachments) == {f"{n}.csv": [csv_bytes(t)] for n, t in tables.items()}


def test_figures_are_vectors_but_for_gels_and_heat_maps(folder, pages):
    pictures = {
        image.data for sheet in PdfReader(folder / "report.pdf").pages[:4] for image in sheet.images
    }
    assert len(pictures) <= 4
    assert "Intensity" in " ".join(pages[:4])


def test_a_crowded_first_page_keeps_its_most_serious_finding(written, analysed):
    first, *others = pdf_pages(written("awkward", pdf=True))
    findings = analysed("awkward").findings
    assert "For research use only" in first
    assert findings[0].serious
    # Only the Latin start of it, since not every machine has a font for the names.
    assert re.match("[ -~]{12,40}", squeezed(findings[0].message))[0] in first
    rest = "".join([first, *others]).replace(" ", "")
    assert "Analyst’scommentary" in rest
    assert "опухоль" in rest


def test_a_long_table_is_capped_with_a_pointer_on_letter_paper(analysed, tmp_path):
    results = analysed("tiny")
    settings = results.settings.model_copy(
        update={
            "branding": results.settings.branding.model_copy(update={"paper": "Letter"}),
            "report": results.settings.report.model_copy(update={"sections": ("preprocessing",)}),
        }
    )
    spectra = pd.concat([results.spectra] * 100, ignore_index=True)
    write_report(
        replace(results, settings=settings, spectra=spectra), tmp_path, pdf=True, work=Work()
    )
    assert "30 of 400 rows are shown. All are in spectra.csv" in " ".join(pdf_pages(tmp_path))
    assert len(rows(tmp_path, "spectra")) == 400
    assert PdfReader(tmp_path / "report.pdf").pages[0].mediabox[2:] == [612, 792]


def test_a_table_too_large_to_mail_is_not_attached():
    noise = np.random.default_rng(0).bytes(3_000_000)
    assert attachments({"large": noise, "small": b"a,b"}) == {"small": b"a,b"}


def test_no_local_file_is_drawn_in(tmp_path):
    Image.new("RGB", (9, 9)).save(tmp_path / "mine.png")
    uri = (tmp_path / "mine.png").as_uri()
    pdf = Printer().pdf(f'<img src="{uri}"><a rel="attachment" href="{uri}">x</a>', {})
    (tmp_path / "out.pdf").write_bytes(pdf)
    reader = PdfReader(tmp_path / "out.pdf")
    assert (len(reader.pages[0].images), len(reader.attachments)) == (0, 0)


def test_a_letter_without_a_font_is_named_and_leaves_no_empty_box():
    printer = Printer()
    # No font has a letter at an unassigned code point.
    reader = PdfReader(BytesIO(printer.pdf(Markup("<body><p>Sample \u0378 of 7</p>"), {})))
    text = squeezed(reader.pages[0].extract_text())
    assert "Sample ? of 7" in text
    assert "no font could print" in text
    assert "<style>" not in text
    [warning] = printer.warnings
    assert warning.analyst_only
    assert "U+0378" in warning.message

    printer.pdf("<body><p>Sample 1 of 7</p>", {})
    assert printer.warnings == [warning]


def test_a_bitmap_inside_an_svg_logo_is_neither_smoothed_nor_cmyk(tmp_path):
    inside = BytesIO()
    Image.new("CMYK", (8, 8), (0, 255, 255, 0)).save(inside, "JPEG")
    (tmp_path / "logo.svg").write_text(
        '<svg xmlns="http://www.w3.org/2000/svg" xmlns:xlink="http://www.w3.org/1999/xlink" '
        'width="40" height="10"><image width="10" height="10" style="image-rendering:auto" '
        f'xlink:href="{data_uri(inside.getvalue(), "image/jpeg")}"/></svg>'
    )
    pdf = Printer().pdf(f'<img src="{logo_uri(tmp_path / "logo.svg")}">', {})
    [logo] = PdfReader(BytesIO(pdf)).pages[0].images
    assert not logo.indirect_reference.get_object()["/Interpolate"].value
    assert logo.image.getpixel((4, 4)) == pytest.approx((255, 0, 0, 255), abs=3)


def test_without_pango_the_rest_is_written_and_the_install_line_given(
    analysed, tmp_path, monkeypatch
):
    real_import = builtins.__import__

    def no_pango(name, *arguments, **options):
        if name.startswith("weasyprint"):
            raise OSError("cannot load library 'libpango-1.0-0'")
        return real_import(name, *arguments, **options)

    monkeypatch.setattr(builtins, "__import__", no_pango)
    message = write_report(analysed("tiny"), tmp_path, pdf=True, work=Work())
    assert re.search("Pango.*(apt install|brew install|conda)", message)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["report.html", "results.xlsx"]
