"""A blinded test of each kind of outcome, as an analyst runs it: call, add the key, run again."""

import re

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.metrics import r2_score

from tests.commands import reportgen, run_without_report
from tests.report.reading import words
from tests.studies import QUICK, latest, read_results, read_table

OUTCOMES = {
    "r2": 'column = "albumin"',
    "spearman": 'column = "stage"\nlevels = ["I", "II", "III"]',
    "c_index": 'time = "days"\nevent = "status"',
}


def by_hand(figure, truth, calls):
    if figure == "r2":
        return r2_score(truth["albumin"], calls["predicted"])
    if figure == "spearman":
        return stats.spearmanr(truth["stage"].str.len(), calls["score"]).statistic
    days, risk = truth["days"].to_numpy(), calls["risk"].to_numpy()
    died_first = (days[:, None] < days) & (truth["status"] == "dead").to_numpy()[:, None]
    return (risk[:, None] > risk)[died_first].mean()


@pytest.mark.parametrize("figure", OUTCOMES)
def test_calls_are_made_blind_and_scored_when_the_key_comes(tmp_path, figure):
    rng, names = np.random.default_rng(0), [f"P{i:02}" for i in range(60)]
    level, z = rng.normal(size=60), rng.normal(size=(60, 30))
    z[:, :6] += level[:, None]
    peaks = pd.DataFrame(np.exp(7 + 0.3 * z).round(), names, 2000.5 + 50 * np.arange(30))
    peaks.to_csv(tmp_path / "peaks.csv", index_label="sample")
    listed = pd.DataFrame({"sample": names, "albumin": (40 + 5 * level).round(1)})
    listed["stage"] = np.array(["I", "II", "III"])[np.digitize(level, [-0.5, 0.5])]
    listed["days"] = (20 + rng.exponential(900 * np.exp(-level))).round(4)
    listed["status"] = rng.choice(["dead", "alive"], 60, p=[0.8, 0.2])
    listed = listed[[c for c in listed if c == "sample" or f'"{c}"' in OUTCOMES[figure]]]
    sheet = pd.concat([listed[:40], listed[["sample"]][40:]])
    sheet.assign(file="peaks.csv#" + sheet["sample"]).to_csv(tmp_path / "samples.csv", index=False)
    (tmp_path / "study.toml").write_text(f"{QUICK}[outcome]\n{OUTCOMES[figure]}\n")

    run_without_report(tmp_path)
    first, calls = read_results(tmp_path), read_table(tmp_path, "test")
    assert (first["test"]["status"], first["test"]["n"]) == ("awaiting_labels", 20)

    listed.to_csv(tmp_path / "key.csv", index=False)
    reportgen("run", tmp_path, "--no-pdf")
    second = read_results(tmp_path)
    assert second["model"]["fingerprint"] == first["model"]["fingerprint"]
    assert (second["test"]["status"], second["headline"]["source"]) == ("blinded", "test")
    assert second["headline"][figure] == pytest.approx(by_hand(figure, listed[40:], calls))
    page = (latest(tmp_path) / "report.html").read_text(encoding="utf-8")
    assert not [days for days in listed.get("days", []) if str(days) in page]

    said = words(latest(tmp_path))
    assert "Model in detail" in said
    assert said.count("Figure 1") == 2, "the picture is drawn once, and pointed to once"
    # The settings keep their names.
    assert not re.findall(
        r"(?i)\b(?<!risk )(?:groups?|classifier(?!\.)|calls?|called)\b.{20}", said
    )
