from io import BytesIO
from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from lxml import etree
from PIL import Image

from reportgen.extract.pictures import Gel, Traces
from reportgen.report.colours import PEAK_GREEN, Style, group_styles, legible, rgb
from reportgen.report.figures import interactive, raster, static
from reportgen.report.figures.common import dot_plot, steps
from reportgen.report.figures.description import (
    Axis,
    Dots,
    Figure,
    GelImage,
    Line,
    Panel,
    PointLabels,
)
from reportgen.report.figures.frame import Frame
from reportgen.report.figures.gels import gel_figures
from reportgen.report.figures.geometry import thin, ticks
from reportgen.report.figures.scales import Scale
from reportgen.report.figures.standalone import figure_png, figure_svg, font_warning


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


def test_a_peak_beyond_the_gels_axis_is_not_drawn_at_its_edge():
    pixels = raster.encode_gel(np.arange(10.0, 15), np.zeros((1, 5)), [np.array([3, 12.2, 99])])
    assert pixels.tolist() == [[0, 0, 1, 0, 0]]


def dots(values):
    """Return the panel of one group, and where its points and its bar lie."""
    values = np.array(values, float)
    kinds, scale = ["a"] * len(values), Scale.of("Size", values)
    panel = dot_plot(values, kinds, group_styles(["a"]), kinds, scale)
    return panel, panel.marks[0].x, panel.marks[-1].x[0]


def test_skewed_values_get_a_logarithmic_axis_and_even_ones_do_not():
    panel, places, median = dots([1, 10, 10, 100, 1000])
    ticks = {text: at for at, text in panel.x.ticks.items()}
    assert (panel.x.title, list(ticks)) == ("Size (log scale)", ["1", "10", "100", "1000"])
    assert np.diff(list(ticks.values())) == pytest.approx([np.log(10)] * 3, abs=1e-3)
    assert [places[0], median] == pytest.approx([ticks["1"], ticks["10"]])
    panel, places, median = dots([1, 2, 3, 4, 5, 6])
    assert (panel.x.title, list(places), median) == ("Size", [1, 2, 3, 4, 5, 6], 3.5)


def test_a_logarithmic_axis_holds_zero_and_what_lies_below():
    panel, places, _ = dots([-0.5, 0, 1, 2, 3, 5, 10, 300])
    assert panel.x.start < places[0] < places[1] < places[-1] < panel.x.end
    assert panel.x.ticks[places[1]] == "0"


def test_what_was_not_detected_stands_apart_and_counts_as_lowest():
    panel, places, median = dots([np.nan, np.nan, 5, 6, 7])
    assert (panel.x.ticks[places[0]], median) == ("n.d.", 5)
    panel, _, median = dots([np.nan, np.nan, 5])
    assert panel.x.ticks[median] == "n.d."


def test_a_step_curve_drops_at_its_times():
    band, line = steps([0, 2, 5], [1, 0.6, 0.6], Style("#123456"), ([1, 0.4, 0.4], [1, 0.8, 0.8]))
    assert (list(line.x), list(line.y)) == ([0, 2, 2, 5, 5], [1, 1, 0.6, 0.6, 0.6])
    assert list(band.low) == [1, 1, 0.4, 0.4, 0.4]


def test_a_letter_that_no_font_has_is_named():
    def warning(title):
        return font_warning([Figure("", "", "", [Panel(Axis(title, 0, 1), Axis("", 0, 1), [])])])

    assert warning("m/z, −log₁₀ p") is None
    # A letter of the Khitan small script, which the usual fonts lack.
    assert "has \U00018b00, so" in warning("Size \U00018b00")


def gel_of(groups):
    """Two empty spectra for each group."""
    lanes = tuple(f"g{n // 2}" for n in range(2 * groups))
    intensity, peaks = np.zeros((len(lanes), 50), np.float32), (np.array([]),) * len(lanes)
    gel = Gel(np.linspace(1000, 2000, 50), intensity, lanes, lanes, peaks, len(lanes), Traces({}))
    return gel_figures(gel, peaks_vary=True)[0]


@pytest.mark.parametrize(("groups", "named"), [(2, 2), (20, 20), (100, 25)])
def test_a_gel_of_many_groups_is_not_hidden_by_its_lines_and_its_names_stay_apart(groups, named):
    figure = gel_of(groups)
    pixels = np.asarray(Image.open(BytesIO(figure_png(figure_svg(figure), 96))))
    assert 0 < (pixels[..., 0] > pixels[..., 1] + 30.0).mean() < 0.12
    drawing = static.draw(figure.panels[0], 657, figure.height)
    tops = [label.top for label in drawing.labels if label.kind == "right"]
    assert len(tops) == named
    assert min(np.diff(tops)) >= 12


def test_every_label_of_a_crowd_shows_and_covers_neither_another_nor_a_dot():
    x, y = np.random.default_rng(0).normal(5, 0.4, (2, 14))
    x[0], y[0] = 10, 10
    texts = [f"{2000 + n}.5" for n in range(14)]
    marks = [Dots(x, y, Style("#123456")), PointLabels(x, y, texts)]
    frame = Frame.of(Panel(Axis("", 0, 10), Axis("", 0, 10), marks), 400, 200)
    placed = {text: label.box for _, _, text, label in frame.point_labels}
    assert list(placed) == texts
    for left, top, right, bottom in placed.values():
        assert 0 < left < right < 400 and 0 < top < bottom < 200
        across, down = frame.x(x), frame.y(y)
        assert not ((left < across) & (across < right) & (top < down) & (down < bottom)).any()
    for one, other in combinations(placed.values(), 2):
        assert one[2] <= other[0] or other[2] <= one[0] or one[3] <= other[1] or other[3] <= one[1]


def test_a_crowd_of_dots_is_thinned_in_print_but_keeps_its_outlier():
    x, y = np.random.default_rng(0).normal(2, 0.1, (2, 20_000))
    x[-1] = y[-1] = 9
    panel = Panel(Axis("", 0, 10), Axis("", 0, 10), [Dots(x, y, Style("#123456"), size=3)])
    path = etree.fromstring(static.draw(panel, 600, 200).svg).find("*[@stroke='#123456']").get("d")
    frame = Frame.of(panel, 600, 200)
    assert path.count("M") < 200
    assert f"M{frame.x(9):.1f} {frame.y(9):.1f}h" in path


def test_a_hundred_groups_each_have_their_own_colour_and_symbol():
    assert len(set(group_styles([str(n) for n in range(100)]).values())) == 100


def test_twenty_groups_have_twenty_colours_of_which_the_first_are_blue_and_red():
    colours = [style.colour for style in group_styles([str(n) for n in range(20)]).values()]
    assert len(set(colours)) == 20
    assert (np.argmax(rgb(colours[0])), np.argmax(rgb(colours[1]))) == (2, 0)


def test_a_pale_brand_colour_is_darkened_for_text_and_a_dark_one_is_kept():
    assert legible("#1f3a5f") == "#1f3a5f"
    # #767676 is the palest grey with a contrast of 4.5 on white.
    assert max(rgb(legible("#fff"))) <= 0x76
