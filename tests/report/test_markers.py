"""The markers' sections, for named peaks, tentative identities, missing peaks and outcomes."""

import json
import re
from io import BytesIO

import docx
import numpy as np
import pandas as pd
import pytest

from reportgen.pipeline import analyse
from reportgen.report.export.saved_page import read_page
from reportgen.report.export.word import word_bytes
from reportgen.report.figures.description import Dots, PointLabels
from reportgen.report.write import write_report
from reportgen.work import Work
from tests.report.reading import page, rows, words
from tests.studies import QUICK, StudyBuilder

NAMES = [f"H{n}N4" for n in range(20)]
MZ = 2000 + 100.0 * np.arange(20) + np.arange(20) ** 2 * 0.7
GROUPS = ["control", "disease"] * 20
RISING = np.linspace(0, 5, 40)


def report(folder, effects, headers=NAMES, settings="", missing=0, **columns):
    """Report on a table whose sixth peak rises by `effects`, and is missing in the first rows."""
    logs = np.random.default_rng(0).normal(size=(40, 20))
    logs[:, 5] += effects
    values = pd.DataFrame(1000 * np.exp(0.3 * logs), [f"S{n}" for n in range(40)], headers)
    values.iloc[:missing, 5] = np.nan
    values.rename_axis("sample").round(2).to_csv(folder / "peaks.csv")
    sheet = {"file": "peaks.csv#" + values.index, "sample": values.index, "subject": values.index}
    pd.DataFrame(sheet | columns).to_csv(folder / "samples.csv", index=False)
    (folder / "study.toml").write_text(f'[table]\nacross = "features"\n{settings}')
    return written_to(folder)


def written_to(folder):
    (out := folder / "out").mkdir()
    write_report(analyse(folder, Work(1)), out, pdf=False, work=Work(1))
    return out


def marks(folder, figure_id, kind):
    panel = read_page(folder / "report.html").figures[f"figure-{figure_id}"].panels[0]
    return panel, [mark for mark in panel.marks if isinstance(mark, kind)]


def test_a_report_of_names_never_says_mz(tmp_path):
    folder = report(tmp_path, [0, 3] * 20, group=GROUPS, batch=["I", "I", "II", "II"] * 10)
    saved = read_page(folder / "report.html")
    word = docx.Document(BytesIO(word_bytes(saved))).element.xml
    titles = " ".join(page(folder).xpath("//@title"))
    for text in (words(folder), titles, word, str(saved.figures)):
        assert "m/z" not in text
    assert not re.search(r"\bnan\b", words(folder))
    assert {"summary", "volcano", "heat-map"} <= {figure.id for figure in saved.figures.values()}
    assert rows(folder, "markers")[0][0] == rows(folder, "features")[0][0] == "H5N4"
    assert marks(folder, "volcano", PointLabels)[1][0].texts == ["H5N4"]


def test_an_identity_follows_its_peak_with_its_error_and_is_called_tentative(tmp_path):
    known = pd.DataFrame({"name": NAMES, "mz": MZ * (1 + 100e-6)})
    known.loc[5, "mz"] *= 1 - 3e-6
    known.to_csv(tmp_path / "known.csv", index=False)
    settings = '[features]\nlibrary = "known.csv"\n'
    folder = report(tmp_path, [0, 3] * 20, MZ.round(2), settings, group=GROUPS)
    assert rows(folder, "markers")[0][:2] == ["2517.5", "H5N4 (+3 ppm)"]
    assert re.search(r"m/z 2517.5 \([^()]+; tentatively H5N4\)", words(folder, "summary"))
    assert re.search("100 ppm too low.*20 of the 20 peaks fit.*chance", words(folder, "features"))
    assert marks(folder, "volcano", PointLabels)[1][0].texts == ["2517.5 H5N4?"]
    assert len(rows(folder, "identities")) == 20


def test_a_filled_in_value_is_counted_starred_and_drawn_apart(tmp_path):
    folder = report(tmp_path, [0, 5] * 20, missing=5, group=GROUPS)
    assert rows(folder, "markers")[0][-2:] == ["17 of 20", "18 of 20"]
    leading, second, *_ = rows(folder, "leading-features")
    assert (leading[1][-1], second[1][-1].isdigit()) == ("*", True)
    assert "sample by sample: see Figure 1" in words(folder, "features")
    panel, dots = marks(folder, "summary", Dots)
    places = np.concatenate([each.x for each in dots])
    (apart,) = (at for at, text in panel.x.ticks.items() if text == "n.d.")
    assert np.isclose(places, apart).sum() == 5


def test_a_number_is_drawn_against_its_peak_in_its_own_words(tmp_path):
    dose = {"dose (mg)": 10 * RISING.round(1)}
    folder = report(tmp_path, RISING, settings='[outcome]\ncolumn = "dose (mg)"\n', **dose)
    assert "follows dose" in words(folder, "features")
    assert 0.7 < float(rows(folder, "markers")[0][1]) < 1
    panel, (dots,) = marks(folder, "close-ups", Dots)
    assert (panel.x.title, sorted(dots.x)) == ("dose (mg)", list(dose["dose (mg)"]))
    assert rows(folder, "other-columns")[0] == ["dose (mg)", "25 (12.8 to 37.2)"]
    for section in ("samples", "features", "quality", "feature_details", "clustering"):
        assert not re.search("groups?\\b|old change", words(folder, section)), section


def test_survival_shows_hazard_ratios_and_nobodys_time(tmp_path):
    months = (99.1237 - 17 * RISING).round(4)
    settings = '[outcome]\ntime = "months"\nevent = "died"\n'
    folder = report(tmp_path, RISING, settings=settings, months=months, died=[1, 1, 1, 0] * 10)
    ratio = float(rows(folder, "markers")[0][1])
    _, (dots,) = marks(folder, "close-ups", Dots)
    assert 2 ** dots.x[0] == pytest.approx(ratio, abs=0.01)
    assert ratio > 2
    assert rows(folder, "other-columns")[1][1] == "30"
    html = (folder / "report.html").read_text("utf-8")
    window = json.loads(re.search('id="explorer-data">(.*?)</script>', html)[1])
    assert window["feature"]["number"] is None
    assert not any(str(time) in words(folder) for time in months)


def test_spectra_that_were_not_averaged_are_counted_and_marked(tmp_path):
    study = StudyBuilder(tmp_path).add(3, "control", replicates=2).add(3, "disease", 3)
    folder = written_to(study.write(QUICK))
    assert rows(folder, "samples")[-1] == ["all", "", "6", "6", "9", "3", "6"]
    assert [row[-1] for row in rows(folder, "spectra")].count("not averaged") == 3
    assert "6 were used and 3 not averaged" in words(folder, "quality")


def test_a_term_is_explained_once_and_a_named_table_can_be_had(written):
    root = page(written("complete"))
    assert len(root.xpath("//p[@class='legend']/b[.='q:']")) == 1
    assert len(root.xpath("//th[.='q'][@title]")) > 2
    assert {"clusters.csv", "feature_values.csv"} <= set(root.xpath("//p/a/@download"))
