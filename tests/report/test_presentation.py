"""The lab's own: branding, commentary, choice of sections and templates."""

from dataclasses import replace

import openpyxl
import pytest
from PIL import Image
from pypdf import PdfReader

from reportgen.errors import InputError
from reportgen.report.write import check_presentation, write_report
from reportgen.study.settings import Settings
from reportgen.work import Work
from tests.report.reading import page, pdf_pages, words


@pytest.fixture
def write(analysed, tmp_path):
    def with_settings(pdf=False, commentary="", **sections):
        settings = Settings.model_validate(sections)
        assert check_presentation(settings, commentary) == []
        results = replace(analysed("tiny"), settings=settings, commentary=commentary)
        write_report(results, tmp_path, pdf=pdf, work=Work())
        return tmp_path

    return with_settings


def problems(commentary="", **sections):
    return "\n".join(check_presentation(Settings.model_validate(sections), commentary))


def test_branding_reaches_the_first_page(write, tmp_path):
    Image.new("CMYK", (60, 20)).save(tmp_path / "logo.jpg")
    branding = {"name": "Core Lab", "contact": "lab@example.org", "colour": "#7a1f3d"}
    folder = write(
        True, branding=branding | {"logo": str(tmp_path / "logo.jpg")}, report={"sections": []}
    )
    assert "Core Lab lab@example.org" in pdf_pages(folder)[0]
    [logo] = PdfReader(folder / "report.pdf").pages[0].images
    # PDF/A admits neither smoothing nor, with an sRGB intent, CMYK.
    assert not logo.indirect_reference.get_object()["/Interpolate"].value
    assert logo.image.mode != "CMYK"
    html = (folder / "report.html").read_text(encoding="utf-8")
    assert "--brand: #7a1f3d" in html
    assert str(tmp_path) not in html


def test_commentary_stands_in_its_section_marked_as_the_analysts(write):
    folder = write(commentary="# Features\nSee *2863*.\n# Test\nNone came.")
    assert "Analyst’s commentary See 2863." in words(folder, "features")
    # This study has no test section.
    assert "Analyst’s commentary: Test None came." in words(folder, "summary")


def test_sections_can_be_chosen_but_the_verdict_stays(write):
    folder = write(report={"sections": ["appendix", "methods"]})
    assert page(folder).xpath("//section/@id") == ["summary", "limits", "methods", "appendix"]


def test_a_facility_template_can_wrap_the_default(write, tmp_path):
    (tmp_path / "own" / "sections").mkdir(parents=True)
    (tmp_path / "own" / "custom.css").write_text("h1 { color: teal }")
    (tmp_path / "own" / "sections" / "methods.html").write_text(
        '{% include "default/sections/methods.html" %}<p>Terms for {{ title }}.</p>'
    )
    folder = write(branding={"templates": str(tmp_path / "own")})
    assert "Spectra were analysed" in words(folder, "methods")
    assert "Terms for tiny" in words(folder, "methods")
    assert "color: teal" in (folder / "report.html").read_text(encoding="utf-8")


def test_a_facility_template_that_fails_is_named(write, tmp_path):
    (tmp_path / "own").mkdir()
    (tmp_path / "own" / "masthead.html").write_text("\n{{ titel }}")
    with pytest.raises(InputError, match=r"masthead.html, line 2: 'titel' is undefined"):
        write(branding={"templates": str(tmp_path / "own")})


def test_commentary_that_would_be_lost_is_refused():
    assert "line 3: the heading 'Clasifier' names no section" in problems(
        "Hello.\n\n# Clasifier\nGood."
    )
    assert "Did you mean 'classifier'?" in problems("# Clasifier\nGood.")
    assert "leaves out" in problems("# Features\nGood.", report={"sections": ["methods"]})


@pytest.mark.parametrize("name", ["absent.png", "text.png", "text.svg"])
def test_an_unusable_logo_is_named(name, tmp_path):
    for present in ("text.png", "text.svg"):
        (tmp_path / present).write_text("not a picture")
    assert f"{name} cannot be used" in problems(branding={"logo": str(tmp_path / name)})


def test_unusable_templates_are_named(tmp_path):
    assert "is not a folder" in problems(branding={"templates": str(tmp_path / "absent")})
    (tmp_path / "table.html").write_text("\n{% if %}")
    (tmp_path / "mastheed.html").write_text("")
    found = problems(branding={"templates": str(tmp_path)})
    assert "table.html, line 2" in found
    assert "Did you mean 'masthead.html'?" in found


def test_a_hidden_section_leaves_no_table_behind(write):
    folder = write(True, report={"sections": ["preprocessing"]})
    assert list(PdfReader(folder / "report.pdf").attachments) == ["parameters.csv", "spectra.csv"]
    sheets = openpyxl.load_workbook(folder / "results.xlsx", read_only=True).sheetnames
    assert sheets == ["legends", "parameters", "spectra"]
    assert page(folder).xpath("//@download") == ["parameters.csv", "spectra.csv"]


def test_commentary_headings_go_by_name_or_title_and_deeper_ones_stay_put(write):
    folder = write(commentary="# Summary\n## Markers\nOne.\n# Markers\nTwo.\n# Quality\nThree.")
    assert "Markers One." in words(folder, "summary")
    assert "Two." in words(folder, "features")
    assert "Three." in words(folder, "quality")
