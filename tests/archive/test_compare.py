import json

import pytest

from reportgen.archive.rerun import compare_runs
from tests.made_up_runs import results_of


def write(folder, row="007,1,0.75,2000", accuracy=0.9, numpy="2.1", **more):
    (folder / "tables").mkdir(parents=True)
    (folder / "tables/test.csv").write_text(f"sample,assigned,p_1,mz\n{row}\n")
    results = results_of(
        about={"created": folder.name},
        provenance={"versions": {"numpy": numpy}},
        new_batch={"interval": [0.5, accuracy]},
    ).model_dump(mode="json")
    (folder / "results.json").write_text(json.dumps(results | more))
    return folder


@pytest.mark.parametrize(
    ("rerun", "where"),
    [
        ({"row": "007,1,0.7500009,2000.001", "accuracy": 0.9000001}, None),
        ({"added_by_a_later_release": 1}, None),
        ({"row": "007,1,0.750002,2000"}, "tables/test.csv, row 2, p_1"),
        ({"row": "007,1,nan,2000"}, "tables/test.csv, row 2, p_1"),
        ({"row": "007,1,,2000"}, "tables/test.csv, row 2, p_1"),
        ({"row": "007,1.0,0.75,2000"}, "tables/test.csv, row 2, assigned"),
        ({"row": "7,1,0.75,2000"}, "tables/test.csv, row 2, sample"),
        ({"row": "007,1,0.75,2000\n008,1,0.75,2000"}, "tables/test.csv"),
        ({"accuracy": 0.91}, "results.json, new_batch, interval, item 2"),
        ({"new_batch": None}, "results.json, new_batch"),
        ({"new_batch": {}}, "results.json, new_batch, interval"),
    ],
)
def test_calls_exactly_and_numbers_within_a_millionth(tmp_path, rerun, where):
    comparison = compare_runs(write(tmp_path / "run"), write(tmp_path / "rerun", **rerun))
    assert [d.partition(":")[0] for d in comparison.differences] == ([where] if where else [])


@pytest.mark.parametrize(
    ("numpy", "cause"), [("2.1", "versions are those of the run"), ("3.0", "numpy was 2.1, is 3.0")]
)
def test_a_difference_is_put_down_to_software_only_if_that_changed(tmp_path, numpy, cause):
    rerun = write(tmp_path / "rerun", accuracy=0.8, numpy=numpy)
    assert cause in compare_runs(write(tmp_path / "run"), rerun).lines[-1]


def test_a_run_of_format_1_differs_because_the_methods_changed(tmp_path):
    run, rerun = write(tmp_path / "run", format_version=1), write(tmp_path / "rerun", accuracy=0.8)
    text = " ".join(compare_runs(run, rerun).lines)
    assert "methods of reportgen have changed" in text
    assert not any(word in text for word in ("damaged", "edited", "format_version"))
