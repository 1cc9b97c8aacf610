"""The figures of docs/validation.md that come from public data.

Usage: python -m validation.accuracy [CHECK...]    with REPORTGEN_DATA set
"""

import subprocess
import sys
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd

from reportgen.pipeline import analyse
from reportgen.results import Results
from validation import public
from validation.command import run_checks
from validation.public import draws


def accuracy_of(results: Results) -> float:
    assert results.accuracy
    return results.accuracy.cross_validation.leading.value


def _outcome(study: Path) -> str:
    results = analyse(study)
    assert results.accuracy and results.comparison
    figures = [
        f"{each.source} {each.leading.value:.3f} {np.round(each.leading.interval, 3)}"
        + (f" ({each.ranking_figure} {each.ranking.value:.3f})" if each.ranking else "")
        for each in results.accuracy.strongest_first
    ]
    if added := results.added_value:
        gain = added.gains[0]
        figures.append(f"clinical {gain.clinical:.3f}, both {gain.both:.3f}, {gain.gain}")
    return (
        f"{study.name}: {results.verdict.code}, p = {results.comparison.test.p:.4f}, "
        f"{', '.join(figures)}. {results.verdict.headline}"
    )


def whole_sets(scratch: Path) -> Iterator[str]:
    for name in (
        *("ovarian-8-7-02", "maldirppa-isolates", "species-bruker"),
        *("camassclass-imac", "maldiamrkit-amr", "prodata-breast", "hcc-glycome"),
    ):
        yield _outcome(public.unpack(name, scratch))


def seeds(scratch: Path) -> Iterator[str]:
    """How much of a small study's accuracy is the luck of the folds."""
    for name in ("camassclass-imac", "maldiamrkit-amr"):
        study, found = public.unpack(name, scratch), []
        for seed in range(20):
            settings = f"{public.NO_OPTIONAL_SECTIONS}[study]\nseed = {seed}\n"
            (study / "study.toml").write_text(settings)
            found.append(accuracy_of(analyse(study)))
        yield f"{name}, 20 seeds: mean {np.mean(found):.3f}, {min(found):.2f} to {max(found):.2f}"


def peak_studies(scratch: Path) -> Iterator[str]:
    glycome = public.unpack("hcc-glycome", scratch)
    merge = '[groups]\nother = ["healthy", "hepatitis B", "cirrhosis"]\n'
    (glycome / "study.toml").write_text(merge)
    prostate = public.unpack("prostate2000-peaks", scratch)
    sheet = public.read_sheet(prostate)
    sheet["file"] = "peak_table.csv#" + sheet.pop("spectrum")
    for study in (glycome, public.restate(prostate, sheet)):
        yield _outcome(study)


def _with_clinical_values(name: str, scratch: Path, settings: str) -> Path:
    """Join the liver study's sheet to its patients' AFP and albumin."""
    study = public.unpack(name, scratch)
    patients = pd.read_csv(study / "patients.csv").drop_duplicates("raw_sample")
    values = patients.set_index("raw_sample")[["AFP", "ALB"]]
    sheet = public.read_sheet(study).drop(columns=values.columns, errors="ignore")
    sheet = sheet.join(values, on="sample")
    sheet = sheet.dropna(subset="ALB") if "[outcome]" in settings else sheet
    sheet.to_csv(study / "samples.csv", index=False)
    (study / "study.toml").write_text(settings)
    return study


def clinical(scratch: Path) -> Iterator[str]:
    known = '[study]\nadjust_for = ["age", "sex"]\n'
    merge = '[groups]\nother = ["healthy", "hepatitis B", "cirrhosis"]\n'
    for settings in (
        f'{known}compare_with = ["AFP"]\n{merge}',
        f'{known}[outcome]\ncolumn = "ALB"\n',
    ):
        yield _outcome(_with_clinical_values("hcc-glycome", scratch, settings))


def outcomes(scratch: Path) -> Iterator[str]:
    """From the raw folders, as an analyst would start."""
    for name, options in (
        ("milk-cow", "--outcome cow"),
        ("nki70-survival", "--time time --event event --across features"),
    ):
        study = public.unpack(name, scratch)
        listed = (study / "clinical.csv").rename(scratch / "clinical.csv")
        command = [sys.executable, "-m", "reportgen", "init", study, "--patients", listed]
        subprocess.run(
            [*command, "--id", "sample", *options.split()], check=True, capture_output=True
        )
        yield _outcome(study)


def small_design(scratch: Path) -> Iterator[str]:
    study = public.unpack("ovarian-8-7-02", scratch)
    tallies = [r.test.tally for r in draws(study, public.small_design, 40, 1500) if r.test]
    shares = pd.DataFrame(tallies).div([tally.n for tally in tallies], axis=0)
    yield f"ovarian-8-7-02, 15 + 15 and 50, {len(tallies)} draws:\n{shares.agg(['mean', 'min'])}"


def nulls(scratch: Path) -> Iterator[str]:
    for name, draw in (
        ("breast-qc-pool", public.random_halves),
        ("camassclass-imac", public.shuffled_by_sample),
    ):
        found = [
            (r.verdict.code, accuracy_of(r)) for r in draws(public.unpack(name, scratch), draw, 20)
        ]
        verdicts, accuracies = zip(*found, strict=True)
        yield f"{name}, random groups: {dict(Counter(verdicts))}, mean {np.mean(accuracies):.3f}"


def planted(scratch: Path) -> Iterator[str]:
    study = public.unpack("breast-qc-pool", scratch)

    def draw(sheet: pd.DataFrame, rng: np.random.Generator) -> pd.DataFrame:
        return public.plant_peaks(study, public.random_halves(sheet, rng))

    outcomes = Counter(
        (r.verdict.code, *public.judge_markers(r.markers.table))
        for r in draws(study, draw, 20, 2000)
    )
    yield f"breast-qc-pool, three planted peaks (verdict, found, false): {dict(outcomes)}"


def maldiquant_peaks(scratch: Path) -> Iterator[str]:
    """Needs R with MALDIquant."""
    study = public.unpack("fiedler2009-subset", scratch)
    script = Path(__file__).with_name("maldiquant.R")
    printed = subprocess.check_output(["Rscript", script, study, "strongest"], text=True)
    theirs, results = np.array(printed.split(), dtype=float), analyse(study)
    matched = np.abs(theirs[:, None] / results.features.mz - 1).min(axis=1) <= 0.002
    yield (
        f"fiedler2009-subset: {matched.sum()} of MALDIquant's {len(theirs)} strongest peaks are "
        f"features; replicate CV {results.quality.replicate_cv:.3f}"
    )


if __name__ == "__main__":
    run_checks(
        whole_sets,
        seeds,
        peak_studies,
        clinical,
        outcomes,
        small_design,
        nulls,
        planted,
        maldiquant_peaks,
    )
