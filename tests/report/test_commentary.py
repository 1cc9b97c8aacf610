from reportgen.report.commentary import passages

TITLES = {
    "summary": "Summary",
    "preprocessing": "Pre-processing",
    "quality": "Quality and confounding",
}


def split(text):
    return [(passage.section, str(passage.html()).strip()) for passage in passages(text, TITLES)]


def test_headings_name_sections_however_they_are_typed():
    text = (
        "First.\n\n# Notes\n\n## 2. PRE-PROCESSING:\n*Two.*\n\nQuality and confounding\n---\nThree."
    )
    assert split(text) == [
        ("summary", "<p>First.</p>"),
        ("preprocessing", "<p><em>Two.</em></p>"),
        ("quality", "<p>Three.</p>"),
    ]


def test_a_section_answers_to_the_title_that_it_has_for_an_outcome():
    titles = {"classifier_details": "Classifier in detail"}
    found = passages("# Model in detail\nOne.\n# Classifier in detail\nTwo.", titles)
    assert [passage.section for passage in found] == ["classifier_details"] * 2


def test_a_deeper_heading_stays_in_its_section_and_an_equal_one_does_not():
    assert split("# Quality\n## Plate 2\nWet.\n# Invoice\nDue.") == [
        ("quality", "<h4>Plate 2</h4>\n<p>Wet.</p>"),
        (None, "<p>Due.</p>"),
    ]


def test_tags_pictures_and_local_links_stay_text():
    [(_, html)] = split(
        "<script>x</script> ![a](logo.png) [b](file:///notes) [c](https://example.org)"
    )
    assert "&lt;script&gt;" in html
    assert "<img" not in html
    assert html.count("<a ") == 1
    assert '<a href="https://example.org">c</a>' in html
