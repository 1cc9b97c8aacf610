"""The HTML report in headless Chromium."""

import shutil
from contextlib import contextmanager
from io import BytesIO
from unicodedata import normalize

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect, sync_playwright
from pypdf import PdfReader

from reportgen import read_spectra
from reportgen.report import explorer_data
from reportgen.report.write import write_report
from reportgen.storage.csv_file import csv_bytes
from reportgen.work import Work
from tests.report.cases import MARKUP_GROUP, MARKUP_TITLE
from tests.report.reading import squeezed
from tests.report.test_markers import NAMES, RISING, report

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
def opened(browser, folder, width=1280, **options):
    """Open the report, and afterwards fail on any error, dialog or request."""
    address, trouble = (folder / "report.html").as_uri(), []
    page = browser.new_page(viewport={"width": width, "height": 900}, **options)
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


@pytest.fixture(scope="module")
def page(browser, written, tmp_path_factory):
    """The report of the complete study, sent alone, for the tests that can share it."""
    alone = tmp_path_factory.mktemp("alone")
    shutil.copy(written("complete") / "report.html", alone)
    with opened(browser, alone) as page:
        yield page


def drawn(plot):
    plot.scroll_into_view_if_needed()
    expect(plot).to_have_attribute("data-drawn", "")
    return plot


@contextmanager
def exploring(page):
    """Wait for the explorer to show what was chosen, and close it afterwards."""
    explorer = page.locator("#explorer")
    expect(explorer).to_have_attribute("data-drawn", "")
    try:
        yield explorer
    finally:
        page.keyboard.press("Escape")
    expect(explorer).to_be_hidden()
    page.wait_for_function("() => !history.state")
    explorer.evaluate("explorer => delete explorer.dataset.drawn")


def cells(table):
    return table.evaluate(
        "t => [...t.tBodies[0].rows].map(r => [...r.cells].map(c => c.innerText))"
    )


def test_printed_without_scrolling_it_has_its_figures_headings_and_filter(browser, written):
    with opened(browser, written("complete")) as page:
        assert page.locator("#figure-gel .plot svg").count() == 0
        page.locator("#table-features input").evaluate(
            "box => { box.value = 'mz2'; box.dispatchEvent(new Event('input')) }"
        )
        sheets = PdfReader(BytesIO(page.pdf())).pages
        plots = page.locator("main .plot")
        marked = plots.filter(has=page.locator(".scatterlayer path, .heatmaplayer image"))
        assert marked.count() == plots.count() > 20

    texts = [normalize("NFKC", squeezed(sheet.extract_text())) for sheet in sheets]
    with_gels = [sheet for sheet, text in zip(sheets, texts, strict=True) if "Gel plot" in text]
    gels = [np.asarray(i.image.convert("L")) for sheet in with_gels for i in sheet.images]
    assert sum(gel.shape[1] > 400 and gel.min() < 50 and gel.max() > 240 for gel in gels) == 2
    assert "".join(texts).count("This table is filtered by “mz2”, and shows") == 1
    # The table of spectra is too long for one page.
    assert sum("Background Noise" in text for text in texts) >= 2


def test_sent_alone_it_has_no_dead_link(page):
    links = page.locator("a[href]").evaluate_all("all => all.map(a => a.getAttribute('href'))")
    ids = page.locator("[id]").evaluate_all("all => all.map(element => '#' + element.id)")
    assert {"#explorer", "#methods"} <= set(links)
    assert [link for link in links if not link.startswith(("data:", "https:", *ids))] == []


def test_a_table_sorts_by_value_filters_and_downloads(page, analysed):
    features = analysed("complete").tables()["features"]
    table = page.locator("#table-features")
    ids = table.locator("tbody tr:visible td:first-child")
    table.get_by_role("button", name="m/z").press("Enter")
    # As text, 10000 would come before 2000.
    assert ids.all_inner_texts() == list(features.sort_values("mz")["id"])
    table.get_by_role("button", name="m/z").click()
    assert ids.all_inner_texts() == list(features.sort_values("mz")["id"])[::-1]

    for typed in (
        features["id"][3],
        f"m/z {features['mz'][3]:.1f}",
        f"M/Z={features['mz'][3]:.1f}",
    ):
        table.get_by_role("searchbox").fill(typed)
        assert ids.all_inner_texts() == [features["id"][3]]
    with page.expect_download() as download:
        table.get_by_text("Download CSV").click()
    assert download.value.path().read_bytes() == csv_bytes(features)
    table.get_by_role("searchbox").fill("")


def test_a_plot_is_one_tab_stop_also_after_a_zoom(page):
    plots = page.locator("#figure-example .plot")
    first, second = drawn(plots.nth(0)), drawn(plots.nth(1))
    first.press("+")
    page.keyboard.press("Tab")
    expect(second).to_be_focused()
    assert page.locator(".modebar-btn:is([data-title*=loud], [data-title*=hare])").count() == 0


def test_automatic_dark_mode_leaves_the_plots_readable(page):
    plot = drawn(page.locator("#figure-volcano .plot"))
    session = page.context.new_cdp_session(page)
    session.send("Emulation.setAutoDarkModeOverride", {"enabled": True})
    shades = np.asarray(Image.open(BytesIO(plot.screenshot())).convert("L"))
    session.send("Emulation.setAutoDarkModeOverride")
    assert np.median(shades) == 255
    assert shades.min() < 80


def test_labels_that_would_collide_in_a_narrow_plot_give_way_to_the_leading_one(page):
    plot = drawn(page.locator("#figure-volcano .plot"))
    labels = plot.locator(".annotation text:visible")
    first, *others = labels.all_text_contents()
    assert others
    # Stretching both axes brings all points together, as a narrow screen does.
    far = {"xaxis.range": [-1000, 1000], "yaxis.range": [-1000, 1000]}
    plot.evaluate("(plot, far) => { Plotly.relayout(plot, far) }", far)
    expect(labels).not_to_have_count(1 + len(others))
    assert labels.all_text_contents()[0] == first
    plot.press("0")
    expect(labels).to_have_count(1 + len(others))


def test_the_gel_zooms_to_single_peaks_and_opens_the_spectrum_of_a_row(page, analysed):
    gel = analysed("complete").gel
    plot = drawn(page.locator("#figure-gel .plot"))
    step_before = plot.evaluate("plot => plot.data[0].dx")
    area = plot.locator(".nsewdrag").bounding_box()
    left, middle = area["x"] + 0.05 * area["width"], area["y"] + area["height"] / 2
    page.mouse.move(left, middle)
    page.mouse.down()
    page.mouse.move(left + 0.06 * area["width"], middle, steps=4)
    page.mouse.up()
    step_now = "document.querySelector('#figure-gel .plot').data[0].dx"
    page.wait_for_function(f"step => {step_now} < step / 10", arg=step_before)

    start, step, row = plot.evaluate("({data: [gel]}) => [gel.x0, gel.dx, gel.z[0]]")
    inside = (gel.mz > start) & (gel.mz < start + step * len(row))
    tallest = gel.mz[inside][gel.intensity[0, inside].argmax()]
    assert row[round((tallest - start) / step)] == max(row) > min(row)

    last_row = (left + 50, area["y"] + (1 - 0.5 / len(gel.files)) * area["height"])
    name = gel.files[-1].removeprefix("spectra/").removesuffix(".txt")
    page.mouse.move(*last_row, steps=3)
    expect(plot.locator(".hovertext")).to_contain_text(name)
    # Within 350 ms of the drag's start, Plotly would take this for a double click.
    page.wait_for_timeout(400)
    page.mouse.click(*last_row)
    with exploring(page) as explorer:
        expect(explorer.locator(".found")).to_contain_text(f"{name} (QC)")

    plot.press("0")
    page.wait_for_function(f"step => {step_now} > 0.9 * step", arg=step_before)


def test_a_spectrum_chosen_in_the_table_is_the_one_in_its_file(page, analysed):
    results = analysed("complete")
    (measured,) = read_spectra(results.folder.parents[1] / "spectra/S018.txt")
    page.locator("#table-spectra").get_by_role("link", name="S018").click()
    with exploring(page) as explorer:
        raw, background, peaks = explorer.locator(".spectrum").evaluate(
            "plot => plot.data.map(({ x, y }) => [x, y])"
        )
    assert len(raw[0]) > 0.9 * len(measured.mz)
    assert raw[1] == pytest.approx(np.interp(raw[0], measured.mz, measured.intensity), rel=0.01)
    above = np.array(raw[1]) - np.interp(raw[0], *background)
    assert abs(np.median(above)) < 0.05 * above.max()
    assert len(peaks[0]) == results.spectra.set_index("sample").loc["S018", "peaks"]
    assert min(np.abs(np.array(peaks[0]) / raw[0][above.argmax()] - 1)) < 0.002


def step(explorer, button="Next"):
    explorer.get_by_role("button", name=button).click()
    expect(explorer).to_have_attribute("data-drawn", "")


def test_the_spectrum_window_keeps_its_zoom_narrows_its_list_and_closes_with_back(page):
    page.get_by_role("link", name="Look at a spectrum").click()
    explorer = page.locator("#explorer")
    plot, at = explorer.locator(".spectrum"), page.evaluate("scrollY")
    expect(explorer).to_have_attribute("data-drawn", "")
    names = explorer.locator("[name=item] option").all_inner_texts()
    assert names == sorted(names)
    plot.evaluate("plot => Plotly.relayout(plot, {'xaxis.range': [2800, 2900]}).then(() => 0)")
    step(explorer)
    expect(explorer.locator(".found")).to_contain_text(names[1])
    assert plot.evaluate("plot => plot.layout.xaxis.range") == pytest.approx([2800, 2900])

    explorer.get_by_label("Narrow the list").fill("s018")
    expect(explorer.locator(".found")).to_contain_text("S018")
    assert explorer.locator("[name=item] option").count() == 1
    page.mouse.move(5, 500)
    page.mouse.wheel(0, 600)
    explorer.get_by_label("Narrow the list").fill("nothing")
    expect(explorer.locator(".found")).to_have_text("No spectrum matches “nothing”.")
    assert page.evaluate("scrollY") == at
    page.go_back()
    expect(explorer).to_be_hidden()
    assert page.url.endswith("report.html")


def test_the_feature_window_keeps_its_sorting_and_filter_and_marks_the_medians(page, analysed):
    values = analysed("complete").table.to_frame().query("group == 'control'")
    page.get_by_role("link", name="Look at a feature").click()
    with exploring(page) as explorer:
        explorer.get_by_role("button", name="Sample").click()
        explorer.get_by_label("Filter the samples").fill("control")
        step(explorer)
        shown = explorer.locator("tbody tr:visible td:first-child").all_inner_texts()
        assert shown == sorted(values["sample"])
        bar = explorer.locator(".values").evaluate("plot => plot.data.at(-1).x[0]")
        assert bar == pytest.approx(values[analysed("complete").features.ids[1]].median())


def test_the_window_of_a_named_peak_draws_it_against_a_number_without_filling_gaps(
    browser, tmp_path
):
    folder = report(
        tmp_path, RISING, settings='[outcome]\ncolumn = "dose"\n', missing=2, dose=RISING
    )
    with opened(browser, folder) as page:
        page.locator("#table-markers").get_by_role("link", name="H5N4").click()
        with exploring(page) as explorer:
            expect(explorer.locator(".found")).to_contain_text("H5N4: correlation 0.")
            assert explorer.locator(".values .point").count() == 38
            assert [row[2] for row in cells(explorer.locator("table"))[-2:]] == ["not detected"] * 2
            names = explorer.locator("[name=item] option").all_inner_texts()
            assert names == NAMES


def test_an_excluded_spectrum_says_why_it_is_not_drawn(page, analysed):
    (name,) = analysed("complete").spectra.query("excluded != ''")["name"]
    page.locator("#table-spectra").get_by_role("link", name=name).click()
    with exploring(page) as explorer:
        said = f"{name} is not drawn, because it was not used: excluded by the analyst."
        expect(explorer.locator(".found")).to_have_text(said)


def test_a_feature_shows_every_sample_and_its_close_up_in_the_chosen_comparison(
    browser, analysed, written
):
    results = analysed("three_groups")
    rows, values = results.markers.table, results.table.to_frame().set_index("sample")
    weakest = rows[rows["group_1"] == "early"].sort_values("wilcoxon_p").iloc[-1]
    with opened(browser, written("three_groups")) as page:
        row = page.locator("#table-features tr", has_text=weakest["id"])
        row.filter(has_text="early").filter(has_text="late").get_by_role("link").click()
        with exploring(page) as explorer:
            expect(explorer.locator(".found")).to_contain_text("late against early")
            listed = {
                name: float(v.replace("−", "-")) for name, _, v in cells(explorer.locator("table"))
            }
            assert listed == pytest.approx(dict(values[weakest["id"]]), rel=1e-3)
            early, late, *_ = explorer.locator(".values").evaluate("p => p.data.map(t => t.text)")
            for group, texts in (("early", early), ("late", late)):
                assert [t.split(":")[0] for t in texts] == list(
                    values.index[values["group"] == group]
                )
            close_up = explorer.locator(".close-up")
            strip = close_up.evaluate("p => [p.layout.shapes[0].x0, p.layout.shapes[0].x1]")
            assert strip == pytest.approx(weakest["mz"] + np.array([-0.5, 0.5]) * weakest["width"])
            lines = (
                "p => Object.fromEntries(p.data.filter(t => t.text).map(t => [t.text, t.y[12]]))"
            )
            medians = {
                group: np.interp(weakest["mz"], results.profiles.mz, quartiles[1])
                for group, quartiles in results.profiles.quartiles.items()
                if group != "benign"
            }
            assert close_up.evaluate(lines) == pytest.approx(medians, rel=1e-4)

            other = explorer.locator("[name=comparison] option", has_text="benign").first
            explorer.get_by_label("Comparison").select_option(other.inner_text())
            expect(explorer.locator(".key:visible")).to_contain_text("benign")


def test_past_its_limit_the_page_carries_the_leading_features_and_says_so(
    browser, analysed, tmp_path, monkeypatch
):
    results = analysed("six_groups")
    monkeypatch.setattr(explorer_data, "MOST_NUMBERS", 1500)
    write_report(results, tmp_path, pdf=False, work=Work())
    with opened(browser, tmp_path) as page:
        page.locator("#table-markers td a").first.click()
        with exploring(page) as explorer:
            expect(explorer.locator(".limit")).to_contain_text(
                f"of the {len(results.features)} features"
            )
            assert (
                sum(
                    explorer.locator(".values").evaluate(
                        "p => p.data.map(t => t.text?.length ?? 0)"
                    )
                )
                == 32
            )
            carried = explorer.locator("[name=item] option").all_inner_texts()
        left_out = next(id_ for id_ in results.features.ids if f"m/z {id_[2:]}" not in carried)
        page.locator("#table-features").get_by_role("link", name=left_out).first.click()
        with exploring(page) as explorer:
            expect(explorer.locator(".found")).to_contain_text("not among those")
            expect(explorer.locator(".values")).to_be_hidden()


def test_on_a_phone_names_stay_text_and_nothing_covers_the_data(browser, written):
    with opened(browser, written("awkward"), width=390, has_touch=True) as page:
        assert page.title() == MARKUP_TITLE.strip()
        assert MARKUP_GROUP in page.locator("#table-samples").inner_text()
        gel = drawn(page.locator("#figure-gel .plot"))
        assert "<b>腫瘍" in gel.locator(".yaxislayer-above").text_content()
        tools, data = (gel.locator(part).bounding_box() for part in (".modebar", ".nsewdrag"))
        assert tools["y"] + tools["height"] <= data["y"]

        for title in ("Look at a feature", "Look at a spectrum"):
            page.get_by_role("link", name=title).click()
            with exploring(page) as explorer:
                assert "<img src=x onerror" in explorer.inner_text()
                assert explorer.evaluate("box => box.scrollWidth <= box.clientWidth")
        assert page.locator("img, main u, .plot a[*|href]").count() == 0
        assert page.evaluate("document.documentElement.scrollWidth") == 390


def test_on_a_phone_a_wide_table_keeps_its_first_column_and_no_focus_is_hidden(browser, written):
    with opened(browser, written("complete"), width=390) as page:
        table = page.locator("#table-leading-features")
        table.scroll_into_view_if_needed()
        for scrolling in (table, page.locator("nav")):
            expect(scrolling).to_contain_class("more-right")
        first = table.locator("td").first
        left = first.bounding_box()["x"]
        table.locator(".scroll").evaluate("box => box.scrollTo(9999, 9999)")
        expect(table).not_to_contain_class("more-right")
        assert first.bounding_box()["x"] == left

        is_on_top = """() => {
            const { left, right, top, bottom } = document.activeElement.getClientRects()[0];
            const corners = [[left + 2, top + 2], [right - 2, bottom - 2]];
            const seen = corners.map((at) => document.elementFromPoint(...at));
            return seen.every((element) => document.activeElement.contains(element));
        }"""
        for last, stops in ((table.locator("td a").last, 39), (page.locator("nav a").last, 14)):
            last.focus()
            for _ in range(stops):
                page.keyboard.press("Shift+Tab")
                assert page.evaluate(is_on_top), page.evaluate("document.activeElement.outerHTML")
