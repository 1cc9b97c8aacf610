"""A number, stages, survival and a chosen cut-off, from the run to all that leaves the lab."""

import re
from email import message_from_bytes, policy

import numpy as np
import pandas as pd
import pytest
from pypdf import PdfReader

from tests.commands import reportgen
from tests.report.planted import client_files, without_measurements
from tests.studies import QUICK, latest, read_results, read_table

KINDS = {
    "number": ('[outcome]\ncolumn = "albumin (g/L)"', "r2", "R²", "Predicted albumin"),
    "stages": (
        '[outcome]\ncolumn = "stage"\nlevels = ["I", "II", "III"]',
        *("spearman", "rank correlation", "as one of I, II and III"),
    ),
    "survival": ('[outcome]\ntime = "days"\nevent = "died"', "c_index", "C index", "high risk"),
    "cut-off": (
        '[classifier]\nmethod = "lda"\nspecificity = 0.9',
        *("balanced_accuracy", "balanced accuracy", "the cut-off that its study chose"),
    ),
}
N = 60
PRIVATE = re.compile(r"priv[a-z]+x|7[,\d]?77\d\d|6[,\d]?66\d\d", re.IGNORECASE)
"""A private word, a survival time, or a clinical value."""
QUARTILES = r"\d+\s\(\d+\sto\s\d+\)"


@pytest.fixture(scope="module", params=KINDS)
def study(request, tmp_path_factory):
    folder, rng = tmp_path_factory.mktemp("outcome") / "study", np.random.default_rng(0)
    folder.mkdir()
    level = rng.normal(size=N)
    z = rng.normal(size=(N, 16)) + 2 * level[:, None] * (np.arange(16) < 4)
    names = pd.Index([f"S{i:02}" for i in range(N)], name="sample")
    mz = 2000 + 50 * np.arange(16)
    pd.DataFrame(np.exp(7 + 0.2 * z).round(2), names, mz).to_csv(folder / "peaks.csv")
    rank = level.argsort().argsort()
    truth = {
        "number": {"albumin (g/L)": (40 + 5 * level).round(1)},
        "stages": {"stage": np.array(["I", "II", "III"])[3 * rank // N]},
        "survival": {"days": 77799 - rank, "died": (np.arange(N) % 5 > 0).astype(int)},
        "cut-off": {"group": np.where(level > 0, "disease", "control")},
    }[request.param]
    sheet = {
        "file": "peaks.csv#" + names,
        "subject": "privsubjectx" + names,
        "set": np.where(np.arange(N) < 44, "train", "test"),
        "cage": [f"privcagex{i // 2}" for i in range(N)],
        "AFP": 66600 + rng.permutation(N),
    }
    pd.DataFrame(sheet | truth, names).to_csv(folder / "samples.csv")
    (folder / "masses.csv").write_text("name,mz\nalpha,2000\nbeta,2050\n")
    more = '[study]\ncompare_with = ["AFP"]\n[features]\nlibrary = "masses.csv"\n'
    (folder / "study.toml").write_text(f"{more}{QUICK}{KINDS[request.param][0]}")
    said = reportgen("run", folder, "--archive") + reportgen("send", folder, "--to", "a@x.example")
    return folder, said, *KINDS[request.param][1:]


def test_the_console_and_the_email_give_the_leading_figure(study):
    folder, said, key, name, _ = study
    value = read_results(folder)["headline"][key]
    figure = f"{100 * value:.0f} %" if key == "balanced_accuracy" else f"{value:.2f}"
    draft = (folder / "outbox/report-001.eml").read_bytes()
    body = message_from_bytes(draft, policy=policy.default).get_body(["plain"]).get_content()
    for text in (said, " ".join(body.split())):
        assert f"the {name} was {figure} (95 % interval" in text
    assert "are scored" in body and ("wrong" in said) == (key == "balanced_accuracy")


def test_predict_gives_the_calls_of_the_run(study, tmp_path):
    folder, *_, words = study
    for name in ("calls.csv", "calls.csv", "calls.pdf"):
        reportgen("predict", latest(folder), folder, "--out", tmp_path / name)
    calls = pd.read_csv(tmp_path / "calls.csv")
    assert set(calls["status"][:44]) == {"training"}
    pd.testing.assert_frame_equal(calls[44:].reset_index(drop=True), read_table(folder, "test"))
    text = " ".join(PdfReader(tmp_path / "calls.pdf").pages[0].extract_text().split())
    assert words in text and "trained on 44 of them" in text


def test_the_bundle_alone_repeats_the_run(study):
    (bundle,) = study[0].glob("archive/*.zip")
    assert "gives the same calls" in reportgen("archive", "verify", bundle, "--rerun")


def test_no_cage_survival_time_or_clinical_value_reaches_the_client(study, tmp_path):
    for form, texts in client_files(study[0], tmp_path).items():
        text = re.sub(QUARTILES, "", without_measurements("\n".join(texts)))
        assert {text[max(m.start() - 40, 0) : m.end()] for m in PRIVATE.finditer(text)} == set()
        assert "S59" in text or form in ("email", "export")
