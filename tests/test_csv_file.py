import numpy as np
import pandas as pd

from reportgen.storage.csv_file import csv_bytes


def test_a_table_is_written_cell_by_cell():
    table = pd.DataFrame(
        {
            "=name": ["=1+1", 'a, "b"', None],
            "n": pd.array([1, None, 3], dtype="Int64"),
            "ok": [True, False, True],
            "x": [0.1, np.nan, -2.0],
            "y": [np.nan, 1 / 3, np.nan],
        }
    )
    assert csv_bytes(table).decode().splitlines() == [
        "'=name,n,ok,x,y",
        "'=1+1,1,True,0.1,",
        '"a, ""b""",,False,,0.3333333333333333',
        ",3,True,-2.0,",
    ]


def test_numbers_come_back_to_the_last_bit():
    values = np.random.default_rng(0).normal(size=(40, 5)) * np.logspace(-200, 200, 40)[:, None]
    values[0, 1:3] = np.inf, -np.inf
    rows = csv_bytes(pd.DataFrame(values)).decode().splitlines()[1:]
    assert [[float(cell) for cell in row.split(",")] for row in rows] == values.tolist()
