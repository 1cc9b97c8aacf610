from datetime import datetime

import pytest

from tests.study.sheets import column, loaded, make_study, problems_of

DAY, AFTERNOON = datetime(2024, 3, 28), datetime(2024, 3, 28, 14, 5)


def dated(folder, *cells, order=None):
    sheet = "file,acquired\n" + "".join(f'f{i},"{cell}"\n' for i, cell in enumerate(cells))
    return make_study(folder, sheet, toml=order and f'[study]\ndate_order = "{order}"')


@pytest.mark.parametrize(
    ("cell", "time"),
    [
        *((cell, DAY) for cell in ("2024-03-28", "2024/3/28", "20240328", "2024. 3. 28.")),
        *((cell, DAY) for cell in ("28.03.2024", "28/3/2024", "3/28/24", "March 28, 2024")),
        ("28-Mar-24", DAY),
        ("2024年3月28日 14:05", AFTERNOON),
        ("01.02.2024", datetime(2024, 2, 1)),
        ("2024-03-28T14:05:00.000+02:00", AFTERNOON),
        ("3/28/2024 2:05 PM", AFTERNOON),
        ("45379.5", datetime(2024, 3, 28, 12)),
    ],
)
def test_dates_with_one_reading(tmp_path, cell, time):
    assert column(loaded(dated(tmp_path, cell, "NA")), "acquired") == [time, None]


@pytest.mark.parametrize(
    ("cell", "order"), [("24-03-28", "ymd"), ("28.03.24", "dmy"), ("240328", "ymd")]
)
def test_a_short_year_at_either_end_is_asked_about(tmp_path, cell, order):
    (problem,) = problems_of(dated(tmp_path, cell))
    assert "28 March 2024" in problem
    assert "24 March 2028" in problem
    assert column(loaded(dated(tmp_path, cell, order=order)), "acquired") == [DAY]


def test_one_row_settles_the_order_for_all(tmp_path):
    times = column(loaded(dated(tmp_path, "01/02/2024", "01/13/2024", "2024-03-28")), "acquired")
    assert times == [datetime(2024, 1, 2), datetime(2024, 1, 13), DAY]


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        (("01/02/2024", "01/03/2024"), "row 2: the date '01/02/2024' is ambiguous"),
        (("13/02/2024", "02/13/2024"), "'13/02/2024' in row 2 and '02/13/2024' in row 3"),
        (("2024-02-01", "2024-02-31"), "row 3: acquired '2024-02-31' is not a date"),
        (("2024-02-01", "March"), "row 3: acquired 'March' is not a date"),
        (("2024-02-01", "7"), "row 3: acquired '7' is not a date"),
        (("2024-02-01", "14:05"), "row 3: acquired '14:05' is not a date"),
    ],
)
def test_no_date_is_guessed(tmp_path, cells, message):
    (problem,) = problems_of(dated(tmp_path, *cells))
    assert message in problem


def test_counting_numbers_are_the_run_order(tmp_path):
    study = loaded(dated(tmp_path, 2, 1, 30_000, ""))
    assert (column(study, "order"), set(column(study, "acquired"))) == (
        [2, 1, 30_000, None],
        {None},
    )


def test_whole_numbers_from_a_program_are_the_run_order(tmp_path):
    assert column(loaded(dated(tmp_path, "2.0", "", "1.0")), "order") == [2, None, 1]


@pytest.mark.parametrize("cell", ["28.03.99", "3/28/99", "99-03-28", "990328", "28-Mar-99"])
def test_a_short_year_may_be_of_the_last_century(tmp_path, cell):
    assert column(loaded(dated(tmp_path, cell)), "acquired") == [datetime(1999, 3, 28)]
