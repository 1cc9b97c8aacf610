import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from lxml import etree

from reportgen.report.colours import PEAK_GREEN, Style, group_styles, legible, rgb
from reportgen.report.figures import interactive, raster, static
from reportgen.report.figures.description import Axis, Dots, Figure, GelImage, Line, Panel
from reportgen.report.figures.geometry import thin, ticks


def test_thinning_keeps_a_peak_and_a_dip_one_point_wide():
    x, y = np.arange(100_000.0), np.zeros(100_000)
    y[31_337], y[77_001] = 5, -2
    thin_x, thin_y = thin(x, y, 200)
    assert len(thin_x) <= 402
    assert (thin_x[thin_y.argmax()], thin_x[thin_y.argmin()]) == (31_337, 77_001)


def test_ticks_are_round_and_written_in_full():
    assert list(ticks(Axis("m/z", 1500, 20_000), 5).values()) == ["5000", "10000", "15000", "20000"]
    assert list(ticks(Axis("", -0.25, 0.35), 3).values()) == ["−0.2", "0", "0.2"]


@given(st.floats(-1e5, 1e5), st.floats(1e-3, 1e6), st.integers(3, 10))
def test_every_axis_gets_two_ticks_or_more_inside_its_range(start, span, most):
    values = list(ticks(Axis("", start, start + span), most))
    assert len(values) >= 2
    assert start - 1e-6 * span <= values[0] < values[-1] <= start + span * (1 + 1e-6)


def test_a_point_is_printed_where_its_ticks_say():
    panel = Panel(
        Axis("x", 0, 10), Axis.rows(["first", "second"]), [Dots([6], [1], Style("#123456"))]
    )
    drawing = static.draw(panel, 600, 200)
    labels = {label.text: label for label in drawing.labels}
    dot = etree.fromstring(drawing.svg).find("*[@stroke='#123456']").get("d")
    x, y = map(float, dot.removeprefix("M").removesuffix("h.01").split())
    assert x == pytest.approx(labels["6"].left + labels["6"].width / 2, abs=0.1)
    assert y == pytest.approx(labels["second"].top + 6, abs=0.1)
    assert labels["first"].top < labels["second"].top


def test_a_gap_lifts_the_pen_in_print_and_on_screen():
    panel = Panel(
        Axis("", 0, 3), Axis("", 0, 3), [Line.segments(([0, 2], [1, 3]), (1, 1), "#123456")]
    )
    path = etree.fromstring(static.draw(panel, 300, 100).svg).find("*[@stroke='#123456']").get("d")
    assert [letter for letter in path if letter.isalpha()] == list("MLML")
    assert interactive.plot(panel, Figure("", "", "", [panel]))["data"][0]["x"] == [
        0,
        1,
        None,
        2,
        3,
        None,
    ]


def test_the_printed_gel_keeps_a_narrow_band_and_marks_its_peak():
    mz = np.geomspace(1000, 10_000, 9000)
    darkness = np.zeros((2, 9000))
    darkness[1, np.searchsorted(mz, 5503)] = 1
    pixels = raster.encode_gel(mz, darkness, [np.array([]), np.array([5503.0])])
    plain = raster.gel_picture(GelImage(mz, pixels, ["a", "b"], show_peaks=False))
    marked = raster.gel_picture(GelImage(mz, pixels, ["a", "b"], show_peaks=True))
    middle = plain.shape[1] // 2
    assert plain[0].min() == 255
    assert np.flatnonzero(plain[-1] == 0).tolist() == [middle]
    assert tuple(marked[-1, middle]) == rgb(PEAK_GREEN)


def test_twenty_groups_have_twenty_colours_of_which_the_first_are_blue_and_red():
    colours = [style.colour for style in group_styles([str(n) for n in range(20)]).values()]
    assert len(set(colours)) == 20
    assert (np.argmax(rgb(colours[0])), np.argmax(rgb(colours[1]))) == (2, 0)


def test_a_pale_brand_colour_is_darkened_for_text_and_a_dark_one_is_kept():
    assert legible("#1f3a5f") == "#1f3a5f"
    # #767676 is the palest grey with a contrast of 4.5 on white.
    assert max(rgb(legible("#fff"))) <= 0x76
