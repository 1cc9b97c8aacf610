"""The lab's sequences, through the command line."""

import copy
import shutil
from pathlib import Path

import pandas as pd
import pytest

from reportgen.runs.record import read_run
from reportgen.runs.sent_log import Attempt, append
from tests.commands import reportgen, run_without_report
from tests.studies import QUICK, codes, latest, read_results, read_table, two_groups

LDA = QUICK + '[classifier]\nmethod = "lda"\nfolds = 2\nselection = "all"\n'
TEST_SAMPLES = [f"S{i:03d}" for i in range(13, 19)]


def run(study, settings=None, html=False):
    """Run the study. Most tests here are about the record, and need no report."""
    if html:
        reportgen("run", study.write(settings), "--no-pdf")
    else:
        run_without_report(study.write(settings))
    return read_results(study.folder)


def calls(study):
    return read_table(study.folder, "test").set_index("sample")[["assigned", "p_disease"]]


def message(results, code):
    (text,) = (finding["message"] for finding in results["findings"] if finding["code"] == code)
    return text


def counts(results):
    return tuple(results["test"][key] for key in ("status", "n", "correct", "awaiting"))


@pytest.fixture(scope="module")
def called_blind(tmp_path_factory):
    study = two_groups(tmp_path_factory.mktemp("blind"), n=6, test=3, labelled=False)
    for row in study.rows:
        del row["set"]
    return study, run(study, LDA, html=True), calls(study)


@pytest.fixture
def study(called_blind, tmp_path):
    """A study after its first run, which called six samples without labels."""
    study = copy.deepcopy(called_blind[0])
    study.folder = shutil.copytree(study.folder, tmp_path / "study")
    return study


def test_without_labels_the_calls_and_the_fingerprint_are_reported(called_blind):
    study, results, table = called_blind
    assert counts(results) == ("awaiting_labels", 6, None, 6)
    assert table["assigned"].to_dict() == {name: study.truth[name] for name in TEST_SAMPLES}
    page = (latest(study.folder) / "report.html").read_text(encoding="utf-8")
    assert results["model"]["fingerprint"][:12] in page


@pytest.mark.parametrize("where", ["key", "sheet"])
def test_labels_that_arrive_later_score_a_blinded_test(study, called_blind, where):
    if where == "key":
        study.write_key(TEST_SAMPLES)
    else:
        for row in study.rows:
            row["group"] = study.truth[row["sample"]]
    (study.folder / "commentary.md").write_text("# Summary\nThe key has come.")
    results = run(study, LDA + '[study]\ntitle = "Scored"\n')
    assert counts(results) == ("blinded", 6, 6, 0)
    assert results["model"] == called_blind[1]["model"]
    assert calls(study).equals(called_blind[2])
    assert "The test status went from awaiting labels to blinded." in results["changes"]
    assert "The setting study.title went from not set to Scored." in results["changes"]
    assert counts(run(study)) == ("blinded", 6, 6, 0)


def test_a_model_changed_afterwards_does_not_replace_the_blind_calls(study, called_blind):
    study.write_key(TEST_SAMPLES)
    results = run(study, LDA + "p_diff = 0.999\n")
    assert counts(results) == ("model_changed", 6, 6, 0)
    assert "model_changed" in codes(results["findings"])
    assert calls(study).equals(called_blind[2])
    assert set(read_table(study.folder, "test")["present_assigned"]) == {"UNDEFINED"}
    assert counts(run(study, LDA)) == ("blinded", 6, 6, 0)


def test_the_last_blind_call_is_of_record_and_every_blind_model_is_listed(study, called_blind):
    second = run(study, LDA + "p_diff = 0.999\n")
    study.write_key(TEST_SAMPLES)
    assert counts(run(study, LDA, html=True)) == ("model_changed", 6, 0, 0)
    page = (latest(study.folder) / "report.html").read_text(encoding="utf-8")
    assert all(r["model"]["fingerprint"][:12] in page for r in (called_blind[1], second))


def test_labels_once_seen_cannot_be_unseen_even_under_new_names(tmp_path):
    study = two_groups(tmp_path, n=6, test=3)
    assert counts(run(study, LDA)) == ("held_out", 6, 6, 0)
    for row in study.rows[12:]:
        row |= {"group": "", "sample": row["sample"].replace("S", "new")}
        study.truth[row["sample"]] = study.truth[row["sample"].replace("new", "S")]
    assert "labels_withdrawn" in codes(run(study)["findings"])
    study.write_key(row["sample"] for row in study.rows[12:])
    assert counts(run(study)) == ("held_out", 6, 6, 0)


def test_a_partial_key_and_a_second_batch(study):
    study.write_key(TEST_SAMPLES[:4])
    results = run(study)
    assert counts(results) == ("blinded", 4, 4, 2) and "partial_key" in codes(results["findings"])

    study.add(2, "disease", 3, labelled=False).add(1, "control", set="test")
    study.write_key(TEST_SAMPLES)
    results = run(study)
    assert counts(results) == ("blinded", 6, 6, 2) and "not_blind" in codes(results["findings"])

    study.write_key([*TEST_SAMPLES, "S019", "S020"])
    assert counts(run(study)) == ("blinded", 8, 8, 0)
    table = read_table(study.folder, "test")
    assert table["called_in_run"].fillna(0).tolist() == [1, 1, 1, 1, 2, 2, 3, 3, 0]
    assert table["status"].tolist() == ["blinded"] * 8 + ["held_out"]


def test_a_wrong_blind_call_cannot_be_excluded_or_relabelled_quietly(study):
    study.truth["S013"] = "disease"
    study.write_key(TEST_SAMPLES)
    study.rows[12]["exclude"] = "looks odd"
    assert counts(run(study)) == ("blinded", 6, 5, 0)
    study.truth["S013"] = "control"
    study.write_key(TEST_SAMPLES)
    assert "labels_changed" in codes(run(study)["findings"])
    del study.rows[12]
    study.write_key(TEST_SAMPLES[1:])
    assert "test_samples_withdrawn" in codes(run(study)["findings"])


def test_other_test_spectra_and_labels_change_neither_the_model_nor_a_call(study, called_blind):
    path = study.folder / "spectra/S013.txt"
    path.write_text("".join(path.read_text().splitlines(keepends=True)[:1500]))
    del study.rows[13]
    study.add(4, "control", -5, set="test")
    results = run(study)
    assert results["model"] == called_blind[1]["model"]
    assert calls(study).loc[TEST_SAMPLES[2:]].equals(called_blind[2].loc[TEST_SAMPLES[2:]])
    models = [(study.folder / f"reports/00{n}/model.json").read_bytes() for n in (1, 2)]
    assert models[0] == models[1]

    study.write_key(["S013"])
    results = run(study)
    assert counts(results)[:3] == ("blinded", 1, 0) and results["test"]["undefined"] == 1
    assert "range too short" in read_table(study.folder, "test")["reason"][0]


def test_a_training_label_changes_the_fingerprint(study, called_blind):
    study.rows[0]["group"] = "disease"
    assert run(study)["model"]["fingerprint"] != called_blind[1]["model"]["fingerprint"]


def test_names_that_give_the_group_away_are_noted(study, called_blind):
    assert "names_reveal_group" not in codes(called_blind[1]["findings"])
    for row in study.rows[12:]:
        row["sample"] = f"{study.truth[row['sample']].title()}_{row['sample']}"
    assert "names_reveal_group" in codes(run(study)["findings"])


def test_a_damaged_or_missing_earlier_run_is_not_passed_over(study):
    run(study)
    (study.folder / "reports/001/results.json").write_text("{")
    assert "results.json cannot be read" in reportgen("run", study.folder, expect=2)
    shutil.rmtree(study.folder / "reports/001")
    assert "runs_missing" in codes(run(study)["findings"])


def test_an_altered_earlier_run_is_a_finding(study):
    assert "runs_edited" not in codes(run(study)["findings"])
    first = study.folder / "reports/001/results.json"
    first.write_bytes(first.read_bytes().replace(b'"assigned": "control"', b'"assigned": "x"', 1))
    assert "runs_edited" in codes(run(study)["findings"])


def test_swapping_names_does_not_move_the_blind_calls(study):
    study.truth |= {"S013": "disease", "S018": "control"}
    study.write_key(TEST_SAMPLES)
    study.rows[12]["sample"], study.rows[17]["sample"] = "S018", "S013"
    results = run(study)
    assert counts(results) == ("blinded", 6, 4, 0)
    assert "spectra_changed" in codes(results["findings"])


def test_a_wrong_blind_call_cannot_be_removed_as_a_copy(study):
    study.truth["S014"] = "disease"
    study.write_key(TEST_SAMPLES)
    shutil.copy(study.folder / "spectra/S016.txt", study.folder / "spectra/S014.txt")
    assert counts(run(study)) == ("blinded", 6, 5, 0)


def test_a_key_that_is_not_read_is_refused(study):
    (study.folder / "Key.txt").write_text("sample\tgroup\nS013\tcontrol\n")
    assert "Key.txt" in reportgen("run", study.folder, expect=2)


@pytest.mark.parametrize("trace", ["copy", "log"])
def test_deleting_the_run_that_saw_the_key_unsees_nothing(study, trace):
    study.write_key(TEST_SAMPLES)
    run(study)
    if trace == "log":
        append(study.folder / "sent.jsonl", [Attempt.now(read_run(latest(study.folder)), [])])
        shutil.rmtree(study.folder / "reports/.record")
    shutil.rmtree(study.folder / "reports/002")
    (study.folder / "key.csv").unlink()
    assert run(study, LDA + "p_diff = 0.2\n")["run"]["number"] == 3
    study.write_key(TEST_SAMPLES)
    results = run(study)
    assert results["test"]["status"] == "model_changed"
    assert "run 002" in message(results, "runs_missing")


def test_a_blind_test_that_leaves_the_sheet_is_named_and_not_drawn_again(study):
    del study.rows[12:]
    results = run(study)
    assert results["test"] is None and "test_samples_withdrawn" in codes(results["findings"])
    assert "has a test set already" in reportgen("split", study.folder, expect=2)


def test_new_specimens_cannot_take_the_names_of_scored_ones(study):
    study.write_key(TEST_SAMPLES)
    run(study)
    (study.folder / "key.csv").unlink()
    del study.rows[12]
    study.add(1, "disease", 3, labelled=False).rows[-1]["sample"] = "S013"
    assert "Give new specimens new names" in reportgen("run", study.write(), expect=2)


def test_renaming_files_and_samples_keeps_the_model(study, called_blind):
    (study.folder / "spectra").rename(study.folder / "raw")
    for i, row in enumerate(study.rows):
        row["file"] = row["file"].replace("spectra/", "raw/")
        row["sample"] = f"patient {99 - i}" if row["group"] else row["sample"]
    study.write_key(TEST_SAMPLES)
    assert counts(run(study)) == ("blinded", 6, 6, 0)
    models = [(study.folder / f"reports/00{n}/model.json").read_bytes() for n in (1, 2)]
    assert models[0] == models[1]


def test_renaming_a_group_keeps_its_calls_right(study):
    for row in study.rows:
        row["group"] = study.truth[row["sample"]].replace("disease", "cancer")
    assert counts(run(study)) == ("model_changed", 6, 6, 0)
    assert (read_table(study.folder, "test")["p_cancer"][3:] > 0.5).all()


def test_leaving_a_group_out_afterwards_keeps_the_blind_score(study):
    study.add(5, "benign", -3).add(1, "benign", 3, labelled=False)
    run(study)
    study.write_key([*TEST_SAMPLES, "S024"])
    results = run(study, LDA + '[study]\ngroups = ["control", "disease"]\n')
    assert counts(results)[:2] == ("model_changed", 7) and results["test"]["errors"] >= 1
    assert read_table(study.folder, "test")["p_benign"].notna().all()


def test_after_a_merge_the_blind_calls_are_read_under_the_new_names(study):
    study.add(6, "advanced", 6).add(1, "advanced", 3, labelled=False)
    run(study)
    before = read_table(study.folder, "test").set_index("sample")
    assert before.loc["S025", "assigned"] == "disease"
    study.write_key([*TEST_SAMPLES, "S025"])
    results = run(study, LDA + '[groups]\nill = ["disease", "advanced"]\n')
    after = read_table(study.folder, "test").set_index("sample")
    assert counts(results)[:2] == ("model_changed", 7) and after.loc["S025", "outcome"] == "correct"
    assert after["p_ill"].tolist() == pytest.approx(before["p_disease"] + before["p_advanced"])
    assert "from 33\u00a0% to 50\u00a0%" in message(results, "groups_changed")
    assert "labels_changed" not in codes(results["findings"])


def test_a_test_sample_of_a_group_too_small_to_classify_is_not_scored(study):
    study.add(2, "rare", -3).add(1, "rare", -3, set="test")
    assert run(study)["test"]["status"] == "awaiting_labels"
    assert read_table(study.folder, "test")["status"].iloc[-1] == "other_group"


def test_calls_made_blind_before_an_upgrade_stay_the_headline(tmp_path):
    folder = shutil.copytree(Path(__file__).parents[1] / "stored/format_1", tmp_path / "study")
    columns = ["sample", "assigned", "p_disease"]
    stored = read_table(folder, "test")[columns]
    key = "sample,group\nS013,control\nS014,control\nS015,disease\nS016,disease\n"
    for status in ("awaiting_labels", "model_changed"):
        run_without_report(folder)
        results, table = read_results(folder), read_table(folder, "test")
        assert results["test"]["status"] == status and set(table["called_in_run"]) == {1}
        pd.testing.assert_frame_equal(table[columns], stored)
        assert "report 001" in message(results, "software_changed")
        assert "model_changed" not in codes(results["findings"])
        (folder / "key.csv").write_text(key)


def test_a_folder_copied_for_another_client_inherits_no_call_and_no_name(study):
    study.write_key(TEST_SAMPLES)
    run(study, LDA + '[study]\nclient = "Aardvark Ltd"\n')
    (study.folder / "key.csv").unlink()
    other = two_groups(study.folder, n=6, test=2, labelled=False, seed=1)
    other.write(LDA + '[study]\nclient = "Bison Inc"\n')
    (study.folder / "commentary.md").write_text("# Summary\nAs AARDVARK\nLtd asked.")
    assert "commentary.md names Aardvark Ltd" in reportgen("run", study.folder, expect=2)
    (study.folder / "commentary.md").unlink()
    results = run(other, html=True)
    assert counts(results) == ("awaiting_labels", 4, None, 4) and results["changes"] is None
    assert "runs 001 and 002" in message(results, "other_studies_runs")
    assert "runs 001 and 002" in (latest(study.folder) / "notes.txt").read_text(encoding="utf-8")
    page = (latest(study.folder) / "report.html").read_text(encoding="utf-8")
    assert not any(word in page for word in ("Aardvark", "S018", "report 002", "run 002"))
