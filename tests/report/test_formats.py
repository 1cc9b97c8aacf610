import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from reportgen.report import formats
from reportgen.report.lettering import fit, width_em

WRITERS = [
    formats.whole,
    formats.number,
    formats.score,
    formats.mz,
    formats.percent,
    formats.points,
    formats.p_value,
]


@pytest.mark.parametrize(
    ("write", "value", "text"),
    [
        (formats.number, 0.67, "0.670"),
        (formats.number, 0.9996, "1.00"),
        (formats.number, 12345.6, "12,346"),
        (formats.number, -0.0000123, "−1.23×10⁻⁵"),
        (formats.score, -0.001, "0.00"),
        (formats.mz, 4512.349, "4512.3"),
        (formats.mz, 245.126, "245.13"),
        (formats.percent, 0.92, "92 %"),
        (formats.percent, 0.996, "99.6 %"),
        (formats.percent, 0.9999, "99.9 %"),
        (formats.percent, 1, "100 %"),
        (formats.percent, 1.73, "173 %"),
        (formats.points, -0.0312, "−3.1"),
        (formats.p_value, 4.18e-4, "4.2×10⁻⁴"),
        (formats.p_value, 0.005, "0.0050"),
        (formats.p_value, 0.0496, "0.0496"),
        (formats.p_value, 0.0504, "0.0504"),
        (formats.p_value, 0.0, "<10⁻⁹⁹"),
        (formats.interval, (0.808, 0.978), "81 to 98 %"),
        (formats.interval, (math.nan, 0.9), "–"),
    ],
)
def test_numbers_read_as_people_write_them(write, value, text):
    assert write(value).replace("\u00a0", " ") == text


@given(st.floats() | st.none())
def test_no_number_is_written_as_nan_or_inf(value):
    for write in WRITERS:
        assert not {"nan", "inf", "None"} & {write(value).strip("+−\u00a0%")}


@given(st.text(min_size=1, max_size=80), st.floats(4, 30))
def test_a_shortened_label_fits_and_keeps_both_ends(text, room):
    label = fit(text, room)
    assert width_em(label) <= room
    assert (label[0], label[-1]) == (text[0], text[-1])


def test_a_gain_that_is_just_above_zero_does_not_read_as_zero():
    assert [formats.gain(x) for x in (0.0021, -0.004, 0, 0.114)] == [
        "0.002",
        "−0.004",
        "0.00",
        "0.11",
    ]
