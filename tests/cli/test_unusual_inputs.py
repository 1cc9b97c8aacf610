"""Tables and paperwork as clients really send them, where reading, drafting and blinding meet."""

import zipfile

import numpy as np
import pandas as pd
import pytest

from reportgen import read_spectra
from reportgen.readers import find_spectra, read_file, spot_ids
from reportgen.study.load import load_study
from tests.commands import reportgen
from tests.studies import LDA, codes, latest, read_results, read_table

MZ = np.round(np.geomspace(2000.37, 9000.81, 30), 2)
NAMES = [f"S{i:02}" for i in range(1, 17)]
GROUPS = ["control", "cancer"] * 8
BLIND = GROUPS[:12] + [""] * 4


def peaks(seed=0):
    logs = np.random.default_rng(seed).normal(np.linspace(4, 7, len(MZ)), 0.2, (16, len(MZ)))
    logs[1::2, :3] += 2
    return pd.DataFrame(np.exp(logs).round(2), pd.Index(NAMES, name="sample"), MZ)


def study_of(folder, table, settings=LDA, **columns):
    table.to_csv(folder / "t.csv")
    sheet = {"file": [f"t.csv#{name}" for name in NAMES], "sample": NAMES, "group": GROUPS}
    pd.DataFrame(sheet | columns).to_csv(folder / "samples.csv", index=False)
    (folder / "study.toml").write_text(settings)
    return folder


def run(folder):
    reportgen("run", folder, "--no-pdf", "--jobs", 1)
    return read_results(folder)


def drafted(folder, *options):
    reportgen("init", folder, *options)
    return pd.read_csv(folder / "samples.csv", dtype=str)


def test_headers_in_kilodaltons_are_converted(tmp_path):
    peaks().rename(columns=lambda mz: f"{mz / 1000:.5f} kDa").to_csv(tmp_path / "t.csv")
    spectra = read_spectra(tmp_path / "t.csv")
    assert [spectrum.id for spectrum in spectra] == NAMES
    assert spectra[0].mz == pytest.approx(MZ)


def test_columns_that_describe_a_peak_are_no_samples(tmp_path):
    more = {"mzmin": MZ - 1, "npeaks": 16, "Mean control": 2.5, "SD control": 0.5, "SD 1": 7.5}
    peaks().T.assign(**more).to_csv(tmp_path / "t.csv", index_label="m/z")
    assert [spectrum.id for spectrum in read_spectra(tmp_path / "t.csv")] == [*NAMES, "SD 1"]


def test_samples_that_are_all_means_stay_samples(tmp_path):
    peaks().T.add_suffix(" mean").to_csv(tmp_path / "t.csv", index_label="m/z")
    assert len(read_spectra(tmp_path / "t.csv")) == 16


@pytest.mark.parametrize(
    "columns",
    [
        {"mz": MZ, "mean_control": MZ / 7, "mean_cancer": MZ / 9, "ratio": 1.2},
        {"file": "a.txt", "points": 22431, "mz_first": MZ, "mz_last": MZ * 2, "sum_of_y": 5.5},
    ],
)
def test_summaries_of_peaks_or_of_files_are_no_spectra(tmp_path, columns):
    pd.DataFrame(columns).to_csv(tmp_path / "summary.csv", index=False)
    assert find_spectra(tmp_path) == []


@pytest.mark.parametrize("transposed", [False, True])
def test_the_one_unlisted_spectrum_of_a_wide_table_is_found(tmp_path, transposed):
    table = pd.concat([peaks().add_prefix(f"{i}_", axis=0) for i in range(4)])
    (table.T if transposed else table).to_csv(tmp_path / "t.csv")
    assert spot_ids(tmp_path / "t.csv", table.index[:-1].tolist()) == ["3_S16"]
    assert spot_ids(tmp_path / "t.csv", table.index.tolist()) == []


def write_list(path, title=""):
    path.write_text(title + "".join(f"{mz}\t{i + 1}\n" for i, mz in enumerate(MZ)))


def test_shimadzu_names_give_the_time(tmp_path):
    write_list(tmp_path / "x_0001_A1_25-03-13_12-02_0001.txt")
    write_list(tmp_path / "y_0001_B1_25-03-14_09-30_0001.txt")
    assert drafted(tmp_path).acquired.tolist() == ["2025-03-13 12:02", "2025-03-14 09:30"]


def test_of_two_exports_the_one_with_a_time_is_taken(tmp_path):
    for name in "abc":
        write_list(tmp_path / f"{name}.csv")
        write_list(tmp_path / f"{name}.txt", "# Data: x_0001:G1 13 March 2025 13:13:19\n")
    assert drafted(tmp_path).file.tolist() == ["a.txt", "b.txt", "c.txt"]


@pytest.mark.parametrize(("second", "n_subjects"), [(GROUPS, 16), (sorted(GROUPS), 32)])
def test_a_person_in_two_tables_is_one_subject(tmp_path, second, n_subjects):
    peaks().assign(group=GROUPS).to_csv(tmp_path / "CHCA.csv")
    peaks(1).assign(group=second).to_csv(tmp_path / "SA.csv")
    sheet = drafted(tmp_path)
    assert sheet.get("subject", sheet["sample"]).nunique() == n_subjects


def test_one_workbook_serves_as_list_and_table_and_is_predicted(tmp_path):
    book = tmp_path / "all.xlsx"
    with pd.ExcelWriter(book) as writer:
        pd.DataFrame({"ID": NAMES, "group": GROUPS}).to_excel(writer, sheet_name="a", index=False)
        peaks().to_excel(writer, sheet_name="peaks")
    (tmp_path / "study.toml").write_text(LDA)
    assert drafted(tmp_path, "--patients", book, "--id", "ID").group.tolist() == GROUPS
    run(tmp_path)
    peaks(1).rename_axis("file").to_csv(tmp_path / "new.csv")
    for table in (book, tmp_path / "new.csv"):
        out = tmp_path / f"calls of {table.stem}.csv"
        reportgen("predict", latest(tmp_path) / "model.json", table, "--out", out)
        assert pd.read_csv(out).assigned.tolist() == GROUPS


def test_coded_labels_in_the_table_count_as_seen(tmp_path):
    study_of(tmp_path, peaks().assign(**{"class": [0, 1] * 8}), group=BLIND)
    assert load_study(tmp_path, []).test_labels == dict(zip(NAMES[12:], GROUPS, strict=False))


def test_a_labelled_copy_of_the_table_stops_a_blind_run(tmp_path):
    peaks().assign(group=GROUPS).to_csv(study_of(tmp_path, peaks(), group=BLIND) / "t (1).csv")
    assert "t (1).csv gives the group of 4 test samples" in " ".join(
        reportgen("check", tmp_path, expect=2).split()
    )


def test_a_table_that_contradicts_the_sheet_is_named(tmp_path):
    study_of(tmp_path, peaks().assign(Diagnosis=["cancer", *GROUPS[1:]]))
    assert "table_contradicts_sheet" in codes(run(tmp_path)["findings"])


def test_a_table_of_presence_is_not_normalised(tmp_path):
    study_of(tmp_path, (peaks() > peaks().median()).astype(int))
    run(tmp_path)
    assert set(read_table(tmp_path, "spectra").norm_factor) == {1}


def test_exclude_where_reads_one_point_zero_as_one(tmp_path):
    study_of(tmp_path, peaks(), "[study]\nexclude_where = { H = 1 }", H=[1, None] + [0] * 14)
    assert [row.sample for row in load_study(tmp_path, []).rows if row.exclude] == ["S01"]


def test_an_age_with_its_unit_is_a_number(tmp_path):
    study_of(tmp_path, peaks(), age=[f"{age} y" for age in range(40, 56)])
    run(tmp_path)
    assert "47 (43.5 to 50.5)" in (latest(tmp_path) / "report.html").read_text(encoding="utf-8")


@pytest.mark.parametrize(("known", "n_subjects"), [(NAMES[:12], 16), (["AB", "CD"] * 6, 3)])
def test_na_is_no_subject_unless_subjects_go_by_initials(tmp_path, known, n_subjects):
    study_of(tmp_path, peaks(), subject=known + ["NA"] * 4)
    assert len({row.subject for row in load_study(tmp_path, []).rows}) == n_subjects


def test_the_clients_validation_set_is_not_trained_on(tmp_path):
    sets = ["Discovery"] * 12 + ["Validation cohort"] * 4
    peaks().assign(group=GROUPS, Set=sets).to_csv(tmp_path / "t.csv")
    assert drafted(tmp_path)["set"].tolist() == ["train"] * 12 + ["test"] * 4


def test_lines_lost_from_a_noisy_background_are_no_zeros(tmp_path):
    points = np.c_[np.linspace(40, 100, 6000) ** 2, np.random.default_rng(0).normal(100, 20, 6000)]
    np.savetxt(tmp_path / "a.txt", points[np.r_[:1100, 1110:4000, 4020:6000]])
    (spectrum,) = read_file(tmp_path / "a.txt", [None], "a.txt").spectra
    assert spectrum.intensity.min() > 0
    assert spectrum.repairs[0].endswith("bridged by a straight line")


def test_a_zip_alone_gets_no_sheet(tmp_path):
    with zipfile.ZipFile(tmp_path / "spectra.zip", "w") as archive:
        archive.writestr("a.txt", "2000 1")
    assert "Unpack it" in reportgen("init", tmp_path, expect=2)
    assert not (tmp_path / "samples.csv").exists()
