import numpy as np
import pandas as pd
import pytest
from scipy import stats

from tests.commands import reportgen
from tests.readers.spectrum_files import write
from tests.study.sheets import add_spectra, loaded


def planned(folder, patients, *options, expect=0):
    folder.mkdir(exist_ok=True)
    patients.to_csv(folder / "list.csv", index=False)
    options = ("--id", "id", "--group", "dx", "--out", folder / "map.csv", *options)
    output = reportgen("plan", folder / "list.csv", *options, expect=expect)
    return output if expect else pd.read_csv(folder / "map.csv", dtype={"sample": str})


@pytest.fixture
def patients():
    """As clients list them: by group, and with the cases older and mostly men."""
    rng = np.random.default_rng(0)
    is_case = np.arange(110) >= 70
    return pd.DataFrame(
        {
            "id": [f"P{i}" for i in range(110)],
            "dx": np.where(is_case, "case", "control"),
            "age": np.round(rng.normal(50 + 12 * is_case, 10)),
            "sex": np.where(rng.random(110) < 0.4 + 0.4 * is_case, "M", "F"),
        }
    )


def test_a_planned_study_comes_back_with_no_association(tmp_path, patients):
    plan = planned(tmp_path, patients, "--replicates", 2)
    add_spectra(tmp_path, *plan["plate"] + "/spot_" + plan["position"] + ".csv")
    options = ("--patients", "list.csv", "--id", "id", "--group", "dx", "--plate-map", "map.csv")
    reportgen("init", tmp_path, *options)
    study = loaded(tmp_path)
    assert study.findings == ()
    rows = pd.DataFrame(vars(row) | row.extra for row in study.rows).astype({"order": int})
    assert sorted(rows["order"]) == list(range(1, len(plan) + 1))
    for _, plate in rows.sort_values("order").groupby("batch"):
        assert list(plate["set"].iloc[[0, 1, -2, -1]]) == ["blank", "qc", "qc", "blank"]
        assert len(plate) <= 96
    rows = rows[rows["set"] == "train"].astype({"age": float})
    per_sample = rows.groupby("sample").agg({"file": "count", "batch": "nunique"})
    assert per_sample.to_numpy().tolist() == [[2, 1]] * 110
    for trait, slack in (("group", 1), ("sex", 2)):
        counts = pd.crosstab(rows["batch"], rows[trait]) / 2
        assert len(counts) == 3
        assert (counts.max() - counts.min()).max() <= slack
    assert np.ptp(rows.groupby("batch")["age"].mean()) < 2
    # A plain shuffle of 220 spots has a standard deviation of 0.07.
    within = rows.groupby("batch")["order"].rank(pct=True)
    for trait in (rows["group"] == "case", rows["sex"] == "M", rows["age"]):
        assert abs(stats.pearsonr(trait.astype(float), within).statistic) < 0.03


def test_the_layout_follows_the_seed_and_not_the_order_of_the_list(tmp_path, patients):
    first = planned(tmp_path / "a", patients, "--wells", 384)
    assert (set(first["plate"]), first["position"][24]) == ({"plate1"}, "B1")
    assert first.equals(planned(tmp_path / "b", patients[::-1], "--wells", 384))
    assert not first.equals(planned(tmp_path / "c", patients, "--wells", 384, "--seed", 2))


def test_a_subjects_samples_share_a_plate(tmp_path, patients):
    patients["patient"] = np.arange(110) % 55
    plan = planned(tmp_path, patients).merge(patients, left_on="sample", right_on="id")
    assert plan["plate"].nunique() == 2
    assert set(plan.groupby("patient")["plate"].nunique()) == {1}


def test_the_picture_shows_each_well_as_text_and_no_group(tmp_path, patients):
    patients.loc[0, "id"] = "<b>"
    plan = planned(tmp_path, patients)
    pictured = pd.read_html(tmp_path / "map.html", index_col=0, flavor="lxml")
    for plate, position, sample, _ in plan.itertuples(index=False):
        assert pictured[int(plate[-1]) - 1].loc[position[0], position[1:]] == sample
    assert "case" not in (tmp_path / "map.html").read_text() + (tmp_path / "map.csv").read_text()


def test_refusals(tmp_path, patients):
    assert "96 or 384" in planned(tmp_path, patients, "--wells", 100, expect=2)
    assert "fewer --replicates" in planned(tmp_path, patients, "--replicates", 95, expect=2)
    assert "one ID, in P0" in planned(tmp_path, patients.replace("P100", "P0"), expect=2)
    write(tmp_path / "map.csv", "spotted")
    assert "there already" in planned(tmp_path, patients, expect=2)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["list.csv", "map.csv"]


@pytest.mark.parametrize("name", ["QC1", "qc", "Blank 2", "QC pool", "empty", "None", "unused"])
def test_an_id_that_init_would_take_for_no_sample_is_refused(tmp_path, patients, name):
    assert repr(name) in planned(tmp_path, patients.replace("P3", name), expect=2)


def test_odd_ids_come_back_as_they_were_planned(tmp_path, patients):
    ids = ["Pool", "Cal1", "BTS", "Standard 2", "test", "A1", "p1", "P01", "P1", "7", "007", "7.0"]
    ids += ["=1+1", "-5", "P1 rep2", "plate1", "a/b", "x,y", "sample", "Müller"]
    plan = planned(tmp_path, patients[60:80].assign(id=ids), "--replicates", 2)
    add_spectra(tmp_path, *plan["plate"] + "/spot_" + plan["position"] + ".csv")
    options = ("--patients", "list.csv", "--id", "id", "--group", "dx", "--plate-map", "map.csv")
    reportgen("init", tmp_path, *options)
    rows = [row for row in loaded(tmp_path).rows if row.set == "train" and not row.exclude]
    assert sorted(row.sample for row in rows) == sorted(ids * 2)


def test_a_cage_and_its_visits_share_a_plate_and_come_back(tmp_path):
    rows = [(f"M{i}", "xy"[i // 24], f"c{i // 4}", day) for i in range(48) for day in (2, 4, 7)]
    plan = planned(tmp_path, pd.DataFrame(rows, columns=["id", "dx", "Cage", "Visit"]))
    add_spectra(tmp_path, *plan["plate"] + "/" + plan["position"] + ".csv")
    reportgen("init", tmp_path, "--patients", "list.csv", "--plate-map", "map.csv")
    back = pd.DataFrame(vars(row) for row in loaded(tmp_path).rows if row.set == "train")
    found = back[["subject", "group", "experimental_unit", "visit"]].astype({"visit": int})
    assert sorted(found.itertuples(index=False, name=None)) == sorted(rows)
    assert set(back.groupby("experimental_unit")["batch"].nunique()) == {1}
    assert pd.crosstab(back["batch"], back["group"]).to_numpy().tolist() == [[36, 36]] * 2


@pytest.mark.parametrize("options", ["--outcome x", "--time x --event died", "--outcome stage"])
def test_an_outcome_goes_with_neither_plate_nor_order(tmp_path, options):
    x = np.sort(np.random.default_rng(0).uniform(0, 100, 160)).round(1)
    table = pd.DataFrame({"id": [f"P{i}" for i in range(160)], "x": x, "died": x < 30})
    table["stage"] = np.array(["I", "II", "III", "IV"])[(x // 25).astype(int)]
    table.to_csv(tmp_path / "list.csv", index=False)
    reportgen("plan", tmp_path / "list.csv", "--out", tmp_path / "map.csv", *options.split())
    plan = pd.read_csv(tmp_path / "map.csv").merge(table, left_on="sample", right_on="id")
    value = plan["x"] // 25 * 25 if "stage" in options else plan["x"]
    # A plain shuffle gives differences of about 4.6, and correlations of about 0.08.
    assert np.ptp(value.groupby(plan["plate"]).mean()) < 1.5
    assert abs(value.corr(plan.groupby("plate")["order"].rank(pct=True))) < 0.03
