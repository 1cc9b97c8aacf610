import errno
import json
import shutil
from dataclasses import replace
from io import BytesIO
from unicodedata import normalize
from unittest import mock

import numpy as np
import pandas as pd
import pytest
from pypdf import PdfReader

from reportgen import load_model, read_spectra
from reportgen.cli.out_file import check_out, write_table
from reportgen.errors import InputError
from reportgen.model.drift import Drift
from reportgen.pipeline import analyse
from reportgen.report.calls import calls_workbook
from reportgen.simulate import Simulator, write_sheet, write_spectrum
from reportgen.spectra.spectrum import Spectrum
from reportgen.stages.prediction import call_spectra
from reportgen.study.study import NOT_IN_LIST
from reportgen.work import Work
from tests.commands import reportgen, run_without_report
from tests.studies import LDA, QUICK, codes, latest, read_table, two_groups

COLUMNS = ["sample", "assigned", "p_control", "p_disease"]


def predict(model, *paths, out):
    reportgen("predict", model, *paths, "--out", out)
    return pd.read_csv(out)


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    study = two_groups(tmp_path_factory.mktemp("trained"), test=1)
    run_without_report(study.write(QUICK))
    return latest(study.folder) / "model.json"


@pytest.mark.parametrize(
    "settings",
    [
        '[classifier]\nmethod = "lda"',
        '[classifier]\nmethod = "knn"\nk = 3',
        '[features]\nmethod = "clique"\n[preprocessing]\nnormalization = "median_tic"\n'
        '[classifier]\nmethod = "kernel_knn"',
    ],
    ids=["lda", "knn", "cliques"],
)
def test_the_model_alone_gives_exactly_the_calls_of_the_run(tmp_path, settings):
    study = two_groups(tmp_path / "study", n=6, test=2, effect=1.5, replicates=2, points=12_000)
    run_without_report(study.write(QUICK + settings))
    expected = read_table(study.folder, "test")[COLUMNS]
    new = tmp_path / "new"
    new.mkdir()
    for row in study.rows[24:]:
        shutil.copy(study.folder / row["file"], new)
    model = shutil.copy(latest(study.folder) / "model.json", tmp_path)
    shutil.rmtree(study.folder)

    out = tmp_path / "calls.csv"
    assert expected["p_control"].notna().all()
    assert predict(model, new, out=out)[COLUMNS].equals(expected)
    alone = predict(model, *sorted(new.glob("S013*"), reverse=True), out=out)
    assert alone[COLUMNS].equals(expected.head(1))


def test_spectra_unlike_the_training_data_are_undefined_with_the_reason(model, tmp_path):
    (good,) = read_spectra(model.parents[2] / "spectra/S018.txt")
    rng = np.random.default_rng(0)
    same, other = Simulator.create(0, 4000, 40), Simulator.create(5, 4000, 40)
    strangers = {
        "a_short": Spectrum(good.mz[:2000], good.intensity[:2000]),
        "b_flat": Spectrum(good.mz, 0 * good.intensity),
        "c_other_organism": other.measure(other.specimen(rng), rng),
        "d_other_pattern": same.measure(rng.permutation(same.specimen(rng)), rng),
        "e_good": good,
    }
    for name, spectrum in strangers.items():
        write_spectrum(tmp_path / "new" / f"{name}.txt", spectrum)
    calls = predict(model, tmp_path / "new", out=tmp_path / "calls.csv")
    assert calls["assigned"].tolist() == ["UNDEFINED"] * 4 + ["disease"]
    assert calls["p_disease"].notna().tolist() == [False] * 4 + [True]
    starts = ["range too short", "no signal", "alignment failed", "far from every training sample"]
    assert [r[: len(s)] for r, s in zip(calls["reason"], starts, strict=False)] == starts


@pytest.fixture
def new_sheet(model, tmp_path):
    """Four of the study's spectra under private paths, with a note that is not the client's."""
    spectra = shutil.copytree(model.parents[2] / "spectra", tmp_path / "ward7")
    rows = [{"file": f"{spectra.name}/S{n:03d}.txt", "exclude": ""} for n in (1, 2, 17, 18)]
    write_sheet(tmp_path / "new.csv", [*rows, {"file": "ward7/S003.txt", "exclude": "Mrs Doe"}])
    return tmp_path / "new.csv"


def test_the_pdf_has_the_brand_the_model_and_the_calls_but_no_path(
    model, new_sheet, tmp_path, monkeypatch
):
    (tmp_path / "profile.toml").write_text('[branding]\nname = "Core Lab"')
    monkeypatch.setenv("REPORTGEN_CONFIG", str(tmp_path / "profile.toml"))
    calls = predict(model, new_sheet, out=tmp_path / "calls.csv")
    reportgen("predict", model, new_sheet, "--out", tmp_path / "calls.PDF")
    reader = PdfReader(tmp_path / "calls.PDF")
    [text] = [normalize("NFKC", " ".join(sheet.extract_text().split())) for sheet in reader.pages]
    for name, row in zip(("S001", "S002", "S017", "S018"), calls.itertuples(), strict=True):
        assert f"{name} {row.assigned} {row.p_control:.2f} {row.p_disease:.2f}" in text
    assert "4 of 4 samples got a call: 3 control, 1 disease." in text
    assert "1 more spectrum was left out" in text
    for words in ("Core Lab", "found a difference", "trained on 2", load_model(model).fingerprint):
        assert words in text
    everything = text + reader.attachments["calls.csv"][0].decode()
    assert "ward7" not in everything and "Doe" not in everything
    # Its own PDF may be written again.
    check_out(tmp_path / "calls.PDF", [".pdf"])


@pytest.mark.parametrize(
    ("verdict", "words"),
    [
        ("no_difference", "Do not rely"),
        ("not_reproduced", "Do not rely"),
        ("confounded", "may not"),
    ],
)
def test_a_bad_verdict_and_drift_go_with_the_calls(model, new_sheet, verdict, words):
    locked = replace(load_model(model), verdict=verdict)
    found = replace(call_spectra(locked, [new_sheet], Work()), drift=Drift(3.0, 1.0, True))
    about = pd.read_excel(
        BytesIO(calls_workbook(found, locked)), "model", index_col=0, engine="openpyxl"
    )["value"]
    assert words in about["verdict"]
    assert "have drifted" in about["drift"]


def test_the_workbook_opens_on_the_calls(model, new_sheet, tmp_path):
    calls = predict(model, new_sheet, out=tmp_path / "calls.csv")
    for _ in range(2):
        reportgen("predict", model, new_sheet, "--out", tmp_path / "calls.xlsx")
    book = pd.read_excel(tmp_path / "calls.xlsx", engine="openpyxl")
    assert book["sample"].tolist() == ["S001", "S002", "S017", "S018"]
    pd.testing.assert_frame_equal(book[COLUMNS[1:]], calls[COLUMNS[1:]])


@pytest.mark.parametrize("name", ["calls.docx", "calls", "mine.pdf", "mine.xlsx", "mine.csv"])
def test_an_unknown_ending_or_another_file_is_refused(model, tmp_path, name):
    if is_present := name.startswith("mine"):
        (tmp_path / name).write_text("a year of work")
    output = reportgen("predict", model, tmp_path, "--out", tmp_path / name, expect=2)
    assert ("would overwrite" if is_present else "end in .csv or .xlsx or .pdf") in output
    assert [path.read_text() for path in tmp_path.iterdir()] == ["a year of work"] * is_present


def test_a_test_batch_that_has_drifted_is_noted(tmp_path):
    study = two_groups(tmp_path, n=10)
    tilt = study.rng.lognormal(0, 0.4, len(study.simulator.heights))
    for i in range(12):
        spectrum = study.simulator.measure(study.simulator.specimen(study.rng) * tilt, study.rng)
        study.add_spectrum(f"later{i}", spectrum, set="test")
    assert "test_drift" in codes(analyse(study.write(LDA)).findings)


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda text: text.replace('"p_diff": 0.12', '"p_diff": 0.0'), "edited or damaged"),
        (lambda text: text[: len(text) // 2], "is damaged"),
        (lambda text: json.dumps(json.loads(text) | {"format_version": 99}), "newer model"),
        (lambda text: "[1, 2]", "not a reportgen model"),
    ],
)
def test_a_spoiled_model_is_refused(model, tmp_path, spoil, message):
    (tmp_path / "model.json").write_text(spoil(model.read_text()))
    spectrum = model.parents[2] / "spectra/S018.txt"
    assert message in reportgen("predict", tmp_path / "model.json", spectrum, expect=2)


def test_a_model_survives_other_line_ends_and_layout(model, tmp_path):
    text = json.dumps(json.loads(model.read_text()), indent=4, sort_keys=True)
    (tmp_path / "model.json").write_text(text, encoding="utf-8-sig", newline="\r\n")
    spectrum = model.parents[2] / "spectra/S018.txt"
    assert reportgen("predict", tmp_path, spectrum) == reportgen("predict", model, spectrum)


def test_a_new_table_is_said_to_be_read_and_is_refused_if_it_alone_is_logged(tmp_path):
    rng, mz = np.random.default_rng(0), np.geomspace(2000, 9000, 20).round(1)
    values = rng.lognormal(7, 1, 20) * rng.lognormal(0, 0.3, (28, 20))
    table = pd.DataFrame(values, [f"S{i}" for i in range(28)], mz).rename_axis("sample")
    (study := tmp_path / "study").mkdir()
    table[:20].assign(group=["a", "b"] * 10).to_csv(study / "plain.csv")
    reportgen("init", study)
    (study / "study.toml").write_text(LDA)
    run_without_report(study)
    model = latest(study) / "model.json"
    table[20:].to_csv(tmp_path / "new.csv")
    assert "new.csv: Read as 8 spectra" in reportgen("predict", model, tmp_path / "new.csv")
    np.log2(table[20:]).to_csv(logs := study / "logs.csv")
    assert "logs.csv: its values look logged" in reportgen("predict", model, logs, expect=2)
    reportgen("init", study, "--update")
    assert "logs.csv look like logarithms" in reportgen("run", study, expect=2)


@pytest.mark.parametrize("is_logged", [False, True])
def test_one_row_on_another_scale_gets_no_call_by_any_way(tmp_path, is_logged):
    rng, mz = np.random.default_rng(0), np.geomspace(2000, 9000, 40).round(1)
    values = rng.lognormal(7, 0.5, 40) * rng.lognormal(0, 0.5, (28, 40))
    values[::2, :5] *= 4
    right, wrong = (np.log2(values), values) if is_logged else (values, np.log2(values))
    table = pd.DataFrame([*right[:27], wrong[27]], [f"S{i}" for i in range(28)], mz)
    table = table.rename_axis("sample")
    (study := tmp_path / "study").mkdir()
    table.assign(group=["a", "b"] * 10 + [""] * 8).to_csv(study / "table.csv")
    reportgen("init", study)
    scale = "log2" if is_logged else "linear"
    (study / "study.toml").write_text(f'{LDA}[preprocessing]\ntable_scale = "{scale}"')
    run_without_report(study)
    model = load_model(latest(study) / "model.json")
    table[20:].to_csv(new := tmp_path / "new.csv")
    *others, call = map(model.call, read_spectra(new))
    assert all(other.probabilities for other in others)
    assert (call.assigned, call.probabilities) == ("UNDEFINED", {})
    assert ("look like plain" if is_logged else "look logged") in call.reason
    for calls in (
        call_spectra(model, [new], Work(1)).table,
        pd.read_csv(latest(study) / "tables/test.csv"),
    ):
        assert calls["reason"].iloc[-1] == call.reason


def test_the_models_own_training_samples_are_called_but_not_scored(model, tmp_path):
    sheet = pd.read_csv(model.parents[2] / "samples.csv")
    sheet["file"] = [str(model.parents[2] / file) for file in sheet["file"]]
    sheet["sample"], sheet["group"] = "new " + sheet["sample"], sheet["group"].fillna("control")
    sheet.loc[0, "exclude"] = NOT_IN_LIST
    sheet.to_csv(tmp_path / "again.csv", index=False)
    found = call_spectra(load_model(model), [tmp_path / "again.csv"], Work())
    assert list(found.table["status"]) == ["training"] * 15 + ["held_out"] * 2
    assert list(found.table["outcome"].notna()) == [False] * 15 + [True] * 2
    assert (found.left_out, found.drift) == (0, None)
    reportgen("predict", model, tmp_path / "again.csv", "--out", tmp_path / "calls.pdf")
    text = " ".join(PdfReader(tmp_path / "calls.pdf").pages[0].extract_text().split())
    assert "trained on 15 of them" in text and "known for 2 new samples" in text


def test_a_full_disk_leaves_the_earlier_calls_whole(model, new_sheet, tmp_path):
    out = tmp_path / "out" / "calls.xlsx"
    out.parent.mkdir()
    reportgen("predict", model, new_sheet, "--out", out)
    out.chmod(0o600)
    before = out.read_bytes(), out.stat().st_mode
    with mock.patch("os.fsync", side_effect=OSError(errno.ENOSPC, "No space")):
        assert "disk is full" in reportgen("predict", model, new_sheet, "--out", out, expect=1)
    assert [path.read_bytes() for path in out.parent.iterdir()] == [before[0]]
    reportgen("predict", model, new_sheet, "--out", out)
    assert out.stat().st_mode == before[1]


def test_a_new_table_is_read_as_the_training_table_was(tmp_path):
    rng, names = np.random.default_rng(0), [f"S{i}" for i in range(24)]
    values = rng.lognormal(7, 1, 12) * rng.lognormal(0, 0.3, (24, 12))
    values[::2, :3] *= 4
    table = pd.DataFrame(values, names, [f"glycan {c}:area" for c in "abcdefghijkl"])
    table = table.assign(weight=rng.normal(70, 9, 24)).rename_axis("sample")
    (study := tmp_path / "study").mkdir()
    table.to_csv(study / "t.csv")
    groups = ["a", "b"] * 10 + [""] * 4
    rows = [
        {"file": f"t.csv#{n}", "sample": n, "group": g} for n, g in zip(names, groups, strict=True)
    ]
    write_sheet(study / "samples.csv", rows)
    (study / "study.toml").write_text(LDA + '[table]\nacross = "features"\nvalues = ["*:area"]\n')
    run_without_report(study)
    model, expected = latest(study) / "model.json", list(read_table(study, "test")["p_a"])

    (new := tmp_path / "new").mkdir()
    table.iloc[20:, ::-1].to_csv(new / "t.csv")
    for path in (new / "t.csv", new, new / "samples.csv"):
        if path.name == "samples.csv":
            write_sheet(path, rows[20:])
        assert list(predict(model, path, out=tmp_path / "calls.csv")["p_a"]) == expected
    (new / "study.toml").write_text('[preprocessing]\ntable_scale = "log2"')
    assert 'trained on "linear"' in reportgen("predict", model, new, expect=2)


def test_a_table_of_named_features_is_replaced_only_by_one_of_the_same_features(tmp_path):
    table = pd.DataFrame([["S1", "a", "train", 1.5]], columns=["sample", "group", "set", "H5N4"])
    for _ in range(2):
        write_table(table, tmp_path / "out.csv")
    with pytest.raises(InputError, match="would overwrite"):
        write_table(table.rename(columns={"H5N4": "age"}), tmp_path / "out.csv")
