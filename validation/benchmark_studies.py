"""The studies that the benchmark times."""

import base64
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.stats import poisson

from reportgen import read_spectra
from reportgen.simulate import Simulator, write_sheet, write_spectrum
from reportgen.spectra.spectrum import Spectrum
from validation import public

GROUPS = ("control", "disease")


def _row(file: str, sample: str, group: str, **more: str) -> dict[str, str]:
    """Subjects are named, or copies of one spectrum would be taken for one person."""
    return {"file": file, "sample": sample, "subject": sample, "group": group, **more}


def jittered(scratch: Path, spectra: int) -> Path:
    """Copy fiedler2009-subset's duplicates with jitter in mass, gain and noise."""
    source = public.unpack("fiedler2009-subset", scratch)
    sheet = public.read_sheet(source)
    originals = [read_spectra(source / file)[0] for file in sheet["file"]]
    study, rng, rows = scratch / f"study-{spectra}", np.random.default_rng(0), []
    for i in range(spectra):
        original, row = originals[i % len(sheet)], sheet.iloc[i % len(sheet)]
        counts = rng.poisson(original.intensity * rng.lognormal(0, 0.15)).astype(float)
        file = f"spectra/{i:04d}.txt"
        write_spectrum(study / file, Spectrum(original.mz * rng.normal(1, 2e-4), counts))
        rows.append(_row(file, f"{row['sample']}x{i // len(sheet):03d}", row["group"]))
    write_sheet(study / "samples.csv", rows)
    return study


def many_conditions(scratch: Path) -> Path:
    """32 conditions of 60 samples in duplicate; the groups differ under one."""
    study, simulator, rng = scratch / "conditions", Simulator.create(), np.random.default_rng(0)
    rows = []
    for condition, sample in np.ndindex(32, 60):
        specimen = simulator.specimen(rng, float(sample % 2 and condition == 6))
        for replicate in range(2):
            file = f"spectra/{condition}/{sample}-{replicate}.txt"
            write_spectrum(study / file, simulator.measure(specimen, rng))
            name = f"protocol {condition + 1}"
            rows.append(_row(file, f"S{sample}", GROUPS[sample % 2], condition=name))
    write_sheet(study / "samples.csv", rows)
    return study


def peak_table(scratch: Path, samples: int, features: int = 1000) -> Path:
    """Ten of the features are a fifth higher in disease, and one cell in twenty is empty."""
    study, rng = scratch / f"table-{samples}", np.random.default_rng(0)
    study.mkdir()
    values = rng.lognormal(6, 1, features) * rng.lognormal(0, 0.35, (samples, features))
    values *= rng.lognormal(0, 0.2, (samples, 1))
    values[1::2, :: features // 10] *= 1.2
    values[rng.random(values.shape) < 0.05] = 0
    names = pd.Index([f"S{i:05d}" for i in range(samples)], name="sample")
    mz = np.geomspace(1500, 15_000, features).round(2)
    pd.DataFrame(values.round().astype(int), names, mz).to_csv(study / "peaks.csv")
    rows = [_row(f"peaks.csv#{name}", name, GROUPS[i % 2]) for i, name in enumerate(names)]
    write_sheet(study / "samples.csv", rows)
    return study


def with_outcomes(scratch: Path, samples: int) -> dict[str, Path]:
    """Copy one table's study for each question, with a number and a time that follow its groups."""
    source, rng = peak_table(scratch, samples, 500), np.random.default_rng(0)
    sheet, level = (
        pd.read_csv(source / "samples.csv"),
        np.arange(samples) % 2 + rng.normal(size=samples),
    )
    sheet["batch"] = np.arange(samples) * 4 // samples
    months, outcome = (
        rng.exponential(30 * np.exp(-level)).round(1) + 0.1,
        sheet.drop(columns="group"),
    )
    questions = {
        "groups": (sheet, ""),
        "added value": (
            sheet.assign(AFP=np.exp(level)),
            '[study]\ncompare_with = ["AFP"]\n[classifier]\nspecificity = 0.9\n',
        ),
        "number": (outcome.assign(score=level), '[outcome]\ncolumn = "score"\n'),
        "survival": (
            outcome.assign(months=months.clip(max=40), died=(months < 40).astype(int)),
            '[outcome]\ntime = "months"\nevent = "died"\n',
        ),
    }
    folders = {name: scratch / f"{name}-{samples}" for name in questions}
    for name, (rows, settings) in questions.items():
        shutil.copytree(source, folders[name])
        rows.to_csv(folders[name] / "samples.csv", index=False)
        (folders[name] / "study.toml").write_text(settings)
    return folders


def _mzml(spectrum: Spectrum) -> str:
    def terms(*numbers: int) -> str:
        return "".join(f'<cvParam accession="MS:{number}"/>' for number in numbers)

    arrays = "".join(
        f"<binaryDataArray>{terms(1000523, 1000576, term)}"
        f"<binary>{base64.b64encode(values.astype('<f8').tobytes()).decode()}</binary>"
        "</binaryDataArray>"
        for term, values in ((1000514, spectrum.mz), (1000515, spectrum.intensity))
    )
    return (
        '<?xml version="1.0"?><mzML xmlns="http://psi.hupo.org/ms/mzml"><run><spectrumList>'
        f'<spectrum id="scan=1" defaultArrayLength="{len(spectrum.mz)}">{terms(1000128)}'
        f"<binaryDataArrayList>{arrays}</binaryDataArrayList></spectrum>"
        "</spectrumList></run></mzML>"
    )


def reflector_mzml(scratch: Path, spectra: int = 160) -> Path:
    """150 peptides with resolved isotopes, on 120,000 points."""
    study, rng, rows = scratch / "reflector", np.random.default_rng(0), []
    study.mkdir()
    mz = np.linspace(np.sqrt(800), np.sqrt(3500), 120_000) ** 2
    peptides, usual = rng.uniform(850, 3400, (150, 1)), rng.lognormal(7, 1, (150, 1))
    steps = np.arange(7)
    for i in range(spectra):
        heights = usual * rng.lognormal(0, 0.25, usual.shape) * poisson.pmf(steps, peptides / 1800)
        heights[:3] *= 1 + i % 2
        centres = (peptides + 1.00335 * steps).ravel() * rng.normal(1, 3e-5)
        near = np.searchsorted(mz, centres)[:, None] + np.arange(-20, 21)
        z = (mz[near] / centres[:, None] - 1) * 12_000 * 2.355
        bells = heights.reshape(-1, 1) * np.exp(-(z**2) / 2)
        counts = rng.poisson(30 + np.bincount(near.ravel(), bells.ravel(), len(mz)))
        (study / f"{i}.mzML").write_text(_mzml(Spectrum(mz, counts.astype(float))))
        rows.append(_row(f"{i}.mzML", f"S{i}", GROUPS[i % 2]))
    write_sheet(study / "samples.csv", rows)
    return study
