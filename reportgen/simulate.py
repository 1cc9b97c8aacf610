"""Simulated serum spectra from a linear time-of-flight instrument."""

import csv
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from pathlib import Path

import numpy as np

from reportgen.arrays import Floats
from reportgen.errors import InputError
from reportgen.spectra.spectrum import Spectrum

LOW_MZ, HIGH_MZ = 1500.0, 15000.0
MARKERS = {2863.0: 1.8, 4469.0: 0.6, 5905.0: 1.65, 7766.0: 0.62, 9290.0: 1.55}
"""The planted markers: m/z, and the fold change in disease."""
MARKER_HEIGHT = 350.0
BIOLOGICAL_SD, TECHNICAL_SD = 0.28, 0.06
"""Of a peak's log height, between subjects and between spots."""


@dataclass(frozen=True, eq=False)
class Simulator:
    """One kind of serum on one instrument."""

    mz: Floats
    peaks_mz: Floats
    heights: Floats

    @classmethod
    def create(cls, seed: int = 0, points: int = 14_000, peaks: int = 110) -> "Simulator":
        rng = np.random.default_rng(seed)
        others = np.exp(rng.uniform(np.log(LOW_MZ * 1.05), np.log(HIGH_MZ / 1.1), peaks))
        others = others[np.abs(others[:, None] / list(MARKERS) - 1).min(axis=1) > 0.01]
        heights = rng.lognormal(np.log(220), 1.0, len(others)) * (3000 / others) ** 0.6
        return cls(
            # Even steps in flight time.
            mz=np.linspace(np.sqrt(LOW_MZ), np.sqrt(HIGH_MZ), points) ** 2,
            peaks_mz=np.append(list(MARKERS), others),
            heights=np.append([MARKER_HEIGHT] * len(MARKERS), heights),
        )

    def specimen(self, rng: np.random.Generator, effect: float = 0.0) -> Floats:
        """Return one subject's peak heights; `effect` 1 is the full disease."""
        heights = self.heights * rng.lognormal(0, BIOLOGICAL_SD, len(self.heights))
        heights[: len(MARKERS)] *= np.array(list(MARKERS.values())) ** effect
        return heights

    def measure(self, specimen: Floats, rng: np.random.Generator) -> Spectrum:
        """Measure a specimen once, with its own mass drift, background, gain and noise."""
        drift_ppm = rng.normal(0, 400) + rng.normal(0, 150) * np.log(self.peaks_mz / 5000)
        centres = self.peaks_mz * (1 + drift_ppm * 1e-6)
        sigmas = centres * (2000 + centres / 12) * 1e-6 / 2.355
        heights = specimen * rng.lognormal(0, TECHNICAL_SD, len(specimen))
        counts = 40 + rng.lognormal(np.log(900), 0.15) * np.exp(-(self.mz - LOW_MZ) / 2200)
        for centre, sigma, height in zip(centres, sigmas, heights, strict=True):
            near = slice(*np.searchsorted(self.mz, [centre - 5 * sigma, centre + 12 * sigma]))
            z = (self.mz[near] - centre) / sigma
            # Unresolved adducts leave a tail on the heavy side.
            counts[near] += height * (np.exp(-(z**2) / 2) + 0.06 * np.exp(-((z - 3) ** 2) / 12))
        counts *= rng.lognormal(0, 0.2)
        return Spectrum(self.mz, rng.poisson(counts) + rng.normal(0, 5, len(counts)).round())


def write_spectrum(path: Path, spectrum: Spectrum) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    points = zip(spectrum.mz.tolist(), spectrum.intensity.tolist(), strict=True)
    path.write_text("".join(f"{mz:.4f}\t{intensity:.7g}\n" for mz, intensity in points))


def write_sheet(path: Path, rows: Sequence[Mapping[str, object]]) -> None:
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(file, list(dict.fromkeys(name for row in rows for name in row)))
        writer.writeheader()
        writer.writerows(rows)


DEMO_EFFECT = 0.75
"""Each marker then moves by 1.3 SD, and even the best possible rule errs in 7 % of its calls."""
DEMO_SETTINGS = """\
# A simulated study: no spectrum here comes from a real specimen.
# Five markers were planted, at m/z {markers}.
# CRP also rises in disease, independently of them.

[study]
title = "Serum profiling of disease and control (simulated data)"
client = "Demonstration"
question = "Do the sera differ between disease and control, and can new ones be told apart?"
reference_group = "control"
prevalence = 0.1
compare_with = ["CRP"]

[classifier]
specificity = 0.9
"""


def _demo_rows(folder: Path, seed: int) -> Iterator[dict[str, object]]:
    simulator, rng = Simulator.create(), np.random.default_rng(seed)
    start = datetime(2026, 3, 2, 9)
    for day, (name, per_group) in enumerate((("train", 20), ("test", 20))):
        # Measured in a random order, as a sound study is.
        for i, diseased in enumerate(rng.permutation([0, 1] * per_group)):
            sample = f"{'ST'[day]}{i + 1:02d}"
            spectrum = simulator.measure(simulator.specimen(rng, DEMO_EFFECT * diseased), rng)
            crp = rng.lognormal(0.7 + diseased, 1.0)
            write_spectrum(folder / "spectra" / f"{sample}.txt", spectrum)
            yield {
                "file": f"spectra/{sample}.txt",
                "sample": sample,
                "group": ("control", "disease")[diseased],
                "set": name,
                "batch": f"plate {2 * day + 1 + (i >= per_group)}",
                "acquired": start + timedelta(days=day, minutes=4 * i),
                "age": int(rng.normal(58, 9)),
                "CRP (mg/L)": f"{crp:.1f}",
            }


def write_demo(folder: Path, seed: int = 0) -> None:
    """Write 20 + 20 training and 20 + 20 test spectra, unless the folder is a demo already."""
    settings = DEMO_SETTINGS.format(markers=", ".join(f"{mz:.0f}" for mz in MARKERS))
    settings_file = folder / "study.toml"
    if settings_file.is_file() and settings.splitlines()[0].encode() in settings_file.read_bytes():
        return
    if folder.exists() and (folder.is_file() or any(folder.iterdir())):
        raise InputError(f"{folder} is not empty. Give the demo a new folder.")
    write_sheet(folder / "samples.csv", list(_demo_rows(folder, seed)))
    settings_file.write_text(settings, encoding="utf-8")
