"""The HTML report in headless Chromium."""

import shutil
from contextlib import contextmanager

import pytest
from playwright.sync_api import expect, sync_playwright

from reportgen.csv_file import csv_bytes
from tests.report.cases import MARKUP_GROUP, MARKUP_TITLE

PATIENCE_MS = 60_000


@pytest.fixture(scope="module")
def browser():
    program = shutil.which("chromium") or shutil.which("chromium-browser")
    if not program:
        pytest.skip("no chromium on PATH")
    expect.set_options(timeout=PATIENCE_MS)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@contextmanager
def opened(browser, folder, width=1280):
    """Open the report, and afterwards fail on any error, dialog or request."""
    address, trouble = (folder / "report.html").as_uri(), []
    page = browser.new_page(viewport={"width": width, "height": 900})
    page.set_default_timeout(PATIENCE_MS)
    page.on("console", lambda message: message.type == "error" and trouble.append(message.text))
    page.on("pageerror", lambda error: trouble.append(error))
    page.on("dialog", lambda dialog: (trouble.append(dialog.message), dialog.dismiss()))
    own = (address, "data:", "blob:")
    page.on("request", lambda request: request.url.startswith(own) or trouble.append(request.url))
    page.goto(address)
    yield page
    page.close()
    assert trouble == []


def drawn(plot):
    plot.scroll_into_view_if_needed()
    expect(plot).to_have_attribute("data-drawn", "")
    return plot


def draw_all(page):
    """Scroll to each plot that is not yet drawn, until all show marks."""
    while plot := page.query_selector(".plot:not([data-drawn])"):
        plot.evaluate("plot => plot.scrollIntoView()")
        page.wait_for_function("plot => 'drawn' in plot.dataset", arg=plot)
    marked = page.locator(".plot:has(.scatterlayer path, .heatmaplayer image)")
    assert marked.count() == page.locator(".plot").count()


def test_every_figure_is_drawn_once_it_is_scrolled_to(browser, written):
    with opened(browser, written("complete")) as page:
        assert page.locator("#figure-clusters .plot svg").count() == 0
        assert page.locator("figure").count() >= 15
        draw_all(page)
        assert (
            page.locator(".modebar-btn[data-title*=loud], .modebar-btn[data-title*=hare]").count()
            == 0
        )


def test_a_table_sorts_by_value_filters_and_downloads(browser, analysed, written):
    features = analysed("complete").markers.table
    with opened(browser, written("complete")) as page:
        table = page.locator("#table-features")
        ids = table.locator("tbody tr:visible td:first-child")
        table.get_by_role("button", name="m/z").press("Enter")
        # As text, 10000 would come before 2000.
        assert ids.all_inner_texts() == list(features.sort_values("mz")["id"])
        table.get_by_role("button", name="m/z").click()
        assert ids.all_inner_texts() == list(features.sort_values("mz")["id"])[::-1]

        table.get_by_role("searchbox").fill(features["id"][3])
        assert ids.all_inner_texts() == [features["id"][3]]
        with page.expect_download() as download:
            table.get_by_text("Download CSV").click()
        assert download.value.path().read_bytes() == csv_bytes(features)

        link = page.locator("#table-leading-features td a").last
        link.click()
        expect(page.locator(".panel:target .title")).to_have_text(f"m/z {link.inner_text()[2:]}")
        expect(page.locator(".panel:target")).to_be_in_viewport()


def test_the_gel_zooms_to_single_peaks_and_names_the_spectrum(browser, analysed, written):
    gel = analysed("complete").gel
    with opened(browser, written("complete")) as page:
        plot = drawn(page.locator("#figure-gel .plot"))
        step_before = plot.evaluate("plot => plot.data[0].dx")
        area = plot.locator(".nsewdrag").bounding_box()
        left, middle = area["x"] + 0.05 * area["width"], area["y"] + area["height"] / 2
        page.mouse.move(left, middle)
        page.mouse.down()
        page.mouse.move(left + 0.06 * area["width"], middle, steps=4)
        page.mouse.up()
        page.wait_for_function(
            "step => document.querySelector('#figure-gel .plot').data[0].dx < step / 10",
            arg=step_before,
        )

        start, step, row = plot.evaluate("({data: [gel]}) => [gel.x0, gel.dx, gel.z[0]]")
        inside = (gel.mz > start) & (gel.mz < start + step * len(row))
        tallest = gel.mz[inside][gel.intensity[0, inside].argmax()]
        assert row[round((tallest - start) / step)] == max(row) > min(row)

        page.mouse.move(left + 50, area["y"] + 0.5 * area["height"] / len(gel.files), steps=3)
        expect(plot.locator(".hovertext")).to_contain_text(gel.files[0])

        plot.press("0")
        page.wait_for_function(
            "step => document.querySelector('#figure-gel .plot').data[0].dx > 0.9 * step",
            arg=step_before,
        )


def test_names_stay_text_and_the_page_fits_a_phone(browser, written):
    with opened(browser, written("awkward"), width=375) as page:
        draw_all(page)
        assert page.title() == MARKUP_TITLE.strip()
        assert MARKUP_GROUP in page.locator("#table-samples").inner_text()
        assert "<b>腫瘍" in page.locator("#figure-gel .yaxislayer-above").text_content()
        assert page.locator("main img, main u, .plot a[*|href]").count() == 0
        assert page.evaluate("document.documentElement.scrollWidth") == 375
