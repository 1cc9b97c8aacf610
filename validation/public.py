"""The public data sets, and studies of known truth made from them."""

import os
import shutil
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
import pandas as pd

from reportgen import read_spectra
from reportgen.pipeline import analyse
from reportgen.results import Results
from reportgen.simulate import write_spectrum
from reportgen.spectra.spectrum import Spectrum

NO_OPTIONAL_SECTIONS = "[comparison]\nenabled = false\n[clustering]\nenabled = false\n"
PLANTED_MZ = (3500.0, 6200.0, 11000.0)
PLANTED_SNR, PLANTED_WIDTH_PPM = 10, 3000
Draw = Callable[[pd.DataFrame, np.random.Generator], pd.DataFrame]


def unpack(name: str, scratch: Path) -> Path:
    """Unpack an archive from the folder that REPORTGEN_DATA names, and return the study."""
    shutil.unpack_archive(Path(os.environ["REPORTGEN_DATA"]) / f"{name}.tar.xz", scratch)
    return scratch / name


def read_sheet(study: Path) -> pd.DataFrame:
    return pd.read_csv(study / "samples.csv", dtype=str)


def restate(study: Path, sheet: pd.DataFrame, min_mz: float | None = None) -> Path:
    """Give a study a new sheet, and default settings but for `min_mz` and the optional sections."""
    sheet.to_csv(study / "samples.csv", index=False)
    settings = NO_OPTIONAL_SECTIONS
    if min_mz:
        settings += f"[preprocessing]\nmin_mz = {min_mz}\n"
    (study / "study.toml").write_text(settings)
    return study


def draws(study: Path, draw: Draw, n: int, min_mz: float | None = None) -> Iterator[Results]:
    sheet = read_sheet(study)
    for seed in range(n):
        yield analyse(restate(study, draw(sheet, np.random.default_rng(seed)), min_mz))


def small_design(sheet: pd.DataFrame, rng: np.random.Generator) -> pd.DataFrame:
    """Draw 15 training and 25 test spectra from each group."""
    drawn = sheet.groupby("group").sample(40, random_state=rng)
    return drawn.assign(set=np.where(drawn.groupby("group").cumcount() < 15, "train", "test"))


def random_halves(sheet: pd.DataFrame, rng: np.random.Generator) -> pd.DataFrame:
    """Make each spectrum a sample of its own, in one of two random groups."""
    groups = rng.permutation(np.resize(["control", "case"], len(sheet)))
    return pd.DataFrame({"file": sheet["file"], "sample": sheet["file"], "group": groups})


def shuffled_by_sample(sheet: pd.DataFrame, rng: np.random.Generator) -> pd.DataFrame:
    groups = sheet.groupby("sample")["group"].first()
    groups[:] = rng.permutation(groups.to_numpy())
    return sheet.assign(group=sheet["sample"].map(groups))


def plant_peaks(study: Path, sheet: pd.DataFrame) -> pd.DataFrame:
    """Copy the spectra of the group "case" with three peaks added, and return the new sheet."""
    cases = sheet["group"] == "case"
    for file in sheet.loc[cases, "file"]:
        (spectrum,) = read_spectra(study / file)
        mz, intensity = spectrum.mz, spectrum.intensity.copy()
        for centre in PLANTED_MZ:
            # The noise is judged here without the product: the MAD about a local cubic.
            near = np.abs(mz / centre - 1) < 0.03
            smooth = np.polynomial.Polynomial.fit(mz[near], intensity[near], 3)(mz[near])
            residual = intensity[near] - smooth
            noise = 1.4826 * np.median(np.abs(residual - np.median(residual)))
            sigma = centre * PLANTED_WIDTH_PPM * 1e-6 / 2.355
            intensity += PLANTED_SNR * noise * np.exp(-0.5 * ((mz - centre) / sigma) ** 2)
        write_spectrum(study / "planted" / file, Spectrum(mz, intensity))
    return sheet.assign(file=sheet["file"].mask(cases, "planted/" + sheet["file"]))


def judge_markers(features: pd.DataFrame) -> tuple[int, int]:
    """Return how many planted peaks were found within 0.2 % at q < 0.05, and how many others."""
    found_mz = features.loc[features["q"] < 0.05, "mz"].to_numpy()
    hits = np.abs(found_mz[:, None] / np.array(PLANTED_MZ) - 1) <= 0.002
    return int(hits.any(axis=0).sum()), int((~hits.any(axis=1)).sum())
