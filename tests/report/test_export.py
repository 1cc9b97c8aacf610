from io import BytesIO
from urllib.request import urlopen

import docx
import numpy as np
from lxml import etree
from PIL import Image

from reportgen.report.client_view import client_view
from reportgen.report.export.saved_page import read_page
from reportgen.report.export.word import word_bytes
from reportgen.report.figures import static
from reportgen.report.figures.raster import data_uri, svg_to_png
from reportgen.report.figures.standalone import figure_png, figure_svg
from reportgen.report.page import Page
from tests.report.cases import MARKUP_GROUP
from tests.report.reading import page, rows, squeezed


def word_of(tmp_path, body):
    (tmp_path / "report.html").write_text(f"<main>{body}</main>", encoding="utf-8")
    return docx.Document(BytesIO(word_bytes(read_page(tmp_path / "report.html"))))


def cells(table):
    return [[squeezed(cell.text) for cell in row.cells] for row in table.rows]


def test_word_has_the_clients_part_and_the_methods_with_real_headings_and_tables(written):
    report = written("complete")
    document = docx.Document(BytesIO(word_bytes(read_page(report / "report.html"))))
    sections = page(report).xpath("//section[@class='client' or @id='methods']")
    headings = [p.text for p in document.paragraphs if p.style.name == "Heading 1"]
    titles = [section.find("h2/span").tail.strip() for section in sections]
    assert headings == [f"{n} {title}" for n, title in enumerate(titles, 1)]
    assert [p.text for p in document.paragraphs if p.style.name == "toc 1"] == headings
    body = document.element.body
    assert body.xpath("//w:hyperlink/@w:anchor") == body.xpath("//w:bookmarkStart/@w:name")
    for kind in ("Table", "Figure"):
        captions = [p.text for p in document.paragraphs if p.style.name == "Caption"]
        numbers = [caption.split(".")[0] for caption in captions if caption.startswith(kind)]
        assert numbers == [f"{kind} {n}" for n in range(1, len(numbers) + 1)]
    assert len(headings) < len(page(report).xpath("//section"))

    text = squeezed(" ".join(p.text for p in document.paragraphs))
    for section in sections:
        for words in section.xpath("./p[not(@class)] | ./p[@class='lead'] | .//li | .//h3"):
            if not words.xpath(".//*[@class='screen-only'] | .//a"):
                assert squeezed(words.text_content()) in text
        for table_id in section.xpath(".//div[div/table]/@id"):
            expected = rows(report, table_id.removeprefix("table-"))
            assert any(cells(table)[-len(expected) :] == expected for table in document.tables)
    assert len(document.inline_shapes) == sum(len(s.xpath(".//figure")) for s in sections) > 0
    assert "excluded, as listed in the full report." in text
    for lacking in page(report).xpath("//section[not(@class or @id='methods')]/h2/span"):
        assert lacking.tail.strip() not in text.partition("References")[0]
    assert "Download CSV" not in document.element.xml


def test_each_exported_figure_looks_as_it_does_in_the_pdf(analysed, written):
    printed = etree.HTML(
        Page(client_view(analysed("complete"))).paper({}, []), etree.HTMLParser(huge_tree=True)
    )
    figures = read_page(written("complete") / "report.html").figures
    assert list(figures) == printed.xpath("//figure/@id")

    def shades(svg):
        picture = Image.open(BytesIO(svg_to_png(svg, 200))).convert("RGBa")
        return np.asarray(picture, float)

    for element_id, figure in figures.items():
        panels = printed.xpath("//figure[@id=$id]//div[@class='panel']", id=element_id)
        for panel, on_paper in zip(figure.panels, panels, strict=True):
            drawing = static.draw(panel, 657 // figure.columns, figure.height)
            assert [label.text for label in drawing.labels] == [d.text or "" for d in on_paper[1:]]
            expected = shades(urlopen(on_paper[0].get("src")).read())
            difference = np.abs(shades(drawing.svg.encode()) - expected).sum()
            assert difference < 0.05 * expected.sum(), element_id


def test_a_control_character_in_a_name_becomes_a_space(written, tmp_path):
    html = (written("panel") / "report.html").read_text("utf-8")
    html = html.replace('"disease"', r'"dis\u000bease\f\\f"').replace(">disease<", ">dis\x0bease<")
    (tmp_path / "report.html").write_text(html, encoding="utf-8")
    saved = read_page(tmp_path / "report.html")
    document = docx.Document(BytesIO(word_bytes(saved)))
    assert any("dis ease" in row for table in document.tables for row in cells(table))
    svg = etree.fromstring(figure_svg(saved.figures["figure-gel"]))
    assert "dis ease \\f" in svg.itertext()


def test_a_report_in_one_part_gives_the_sections_that_answer_the_client(tmp_path):
    names = ["summary", "preprocessing", "features", "methods", "appendix"]
    document = word_of(
        tmp_path, "".join(f'<section id="{n}"><h2>{n}</h2></section>' for n in names)
    )
    headings = [p.text for p in document.paragraphs if p.style.name == "Heading 1"]
    assert headings == ["summary", "features", "methods"]


def test_commentary_keeps_its_paragraphs_lists_and_emphasis(tmp_path):
    words = "<p>Sera came <em>frozen</em> .</p><ol><li>one<ul><li>inner</li></ul></li></ol>"
    aside = f'<aside class="commentary"><p class="label">Analyst</p>{words}</aside>'
    *paragraphs, _ = word_of(tmp_path, f'<section class="client">{aside}</section>').paragraphs
    assert [(p.style.name, p.text) for p in paragraphs] == [
        ("Heading 3", "Analyst"),
        ("Commentary", "Sera came frozen ."),
        ("List Number", "one"),
        ("List Bullet", "inner"),
    ]
    assert [run.text for run in paragraphs[1].runs if run.italic] == ["frozen"]


def test_a_wide_table_goes_on_below_and_a_long_one_says_where_the_rest_is(tmp_path):
    head = "".join(f"<th>group{n}</th>" for n in range(70))
    wide = (
        f'<thead><tr class="heads">{head}</tr></thead><tbody><tr>{"<td>1</td>" * 70}</tr></tbody>'
    )
    long = f"<thead><tr><th>n</th></tr></thead><tbody>{'<tr><td>2</td></tr>' * 151}</tbody>"
    tables = [
        f'<div class="table"><p class="caption">T</p><table>{t}</table></div>' for t in (wide, long)
    ]
    document = word_of(tmp_path, f'<section class="client">{"".join(tables)}</section>')
    *parts, capped = map(cells, document.tables)
    assert {part[0][0] for part in parts} == {"group0"}
    assert [name for part in parts for name in part[0][1:]] == [f"group{n}" for n in range(1, 70)]
    assert len(capped) == 151
    assert "The first 150 rows are shown" in document.paragraphs[-2].text


def test_an_svg_logo_reaches_word_without_a_file_that_it_links_to(tmp_path):
    Image.new("RGB", (8, 8), "blue").save(tmp_path / "other.png")
    svg = (
        '<svg xmlns="http://www.w3.org/2000/svg" width="20mm" height="10mm" viewBox="0 0 20 10">'
        '<rect width="10" height="10" fill="red"/>'
        f'<image x="10" width="10" height="10" href="{tmp_path}/other.png"/></svg>'
    )
    logo = data_uri(svg.encode(), "image/svg+xml")
    document = word_of(tmp_path, f'<header><img src="{logo}"></header><section></section>')
    [part] = document.part.package.image_parts
    colours = {colour for n, colour in Image.open(BytesIO(part.blob)).getcolors() if n > 1000}
    assert colours == {(255, 0, 0, 255), (0, 0, 0, 0)}


def test_names_stay_text_in_word_and_in_svg(written):
    saved = read_page(written("awkward") / "report.html")
    document = docx.Document(BytesIO(word_bytes(saved)))
    assert any(MARKUP_GROUP in row for table in document.tables for row in cells(table))
    svg = etree.fromstring(figure_svg(saved.figures["figure-gel"]))
    assert any(text.startswith("<b>腫瘍") for text in svg.itertext())


def test_a_minus_sign_before_a_ligature_is_not_drawn_as_a_box():
    def drawn(sign):
        svg = (
            '<svg xmlns="http://www.w3.org/2000/svg" width="120" height="20"><rect width="120" '
            'height="20" fill="#fff"/><text y="15" font-family="Noto Sans, DejaVu Sans, Arial">'
            f"1 {sign} specificity</text></svg>"
        )
        return figure_png(svg.encode(), 96)

    # No font has a letter at an unassigned code point.
    assert drawn("−") != drawn("\u0378")
