"""Small simulated studies, and ways to read what a run wrote."""

import json

import numpy as np
import pandas as pd

from reportgen.simulate import Simulator, write_sheet, write_spectrum

QUICK = "[comparison]\nenabled = false\n[clustering]\nenabled = false\n"
"""Settings that leave out the optional sections."""
LDA = QUICK + '[classifier]\nmethod = "lda"\n'


class StudyBuilder:
    """Adds simulated samples to a folder; `write` makes the sheet of `rows` and returns it."""

    def __init__(self, folder, seed=0, points=4000, peaks=40):
        self.folder = folder
        self.rng = np.random.default_rng(seed)
        self.simulator = Simulator.create(points=points, peaks=peaks)
        self.rows = []
        self.truth = {}

    def add_spectrum(self, name, spectrum, **columns):
        write_spectrum(self.folder / "spectra" / f"{name}.txt", spectrum)
        self.rows.append({"file": f"spectra/{name}.txt", "sample": name, **columns})

    def add(self, n, group, effect=0.0, replicates=1, labelled=True, **columns):
        """Add n samples. An effect of 1 is the full disease; at 3 the groups never overlap."""
        for _ in range(n):
            sample = f"S{len(self.truth) + 1:03d}"
            self.truth[sample] = group
            specimen = self.simulator.specimen(self.rng, effect)
            for replicate in range(1, replicates + 1):
                self.add_spectrum(
                    f"{sample}({replicate})" if replicates > 1 else sample,
                    self.simulator.measure(specimen, self.rng),
                    sample=sample,
                    group=group if labelled else "",
                    **columns,
                )
        return self

    def add_conditions(self, n, group, effects, replicates=1):
        """Add n samples, each measured under every condition of `effects` (name to effect)."""
        for _ in range(n):
            sample = f"S{len(self.truth) + 1:03d}"
            self.truth[sample] = group
            for i, (condition, effect) in enumerate(effects.items()):
                specimen = self.simulator.specimen(self.rng, effect)
                for replicate in range(1, replicates + 1):
                    self.add_spectrum(
                        f"c{i}/{sample}({replicate})",
                        self.simulator.measure(specimen, self.rng),
                        sample=sample,
                        group=group,
                        condition=condition,
                    )
        return self

    def write(self, settings=None):
        write_sheet(self.folder / "samples.csv", self.rows)
        if settings is not None:
            (self.folder / "study.toml").write_text(settings, encoding="utf-8")
        return self.folder

    def write_key(self, samples):
        rows = [{"sample": sample, "group": self.truth[sample]} for sample in samples]
        write_sheet(self.folder / "key.csv", rows)


def two_groups(folder, n=8, effect=3.0, test=0, labelled=True, replicates=1, **options):
    """Return a builder with n + n training samples and `test` + `test` test samples."""
    study = StudyBuilder(folder, **options)
    for size, name, known in ((n, "train", True), (test, "test", labelled)):
        study.add(size, "control", 0, replicates, known, set=name)
        study.add(size, "disease", effect, replicates, known, set=name)
    return study


def latest(folder):
    return max((folder / "reports").glob("[0-9]*"))


def read_results(folder):
    """Return results.json of the study's latest run."""
    return json.loads((latest(folder) / "results.json").read_text(encoding="utf-8"))


def read_table(folder, stem):
    return pd.read_csv(latest(folder) / "tables" / f"{stem}.csv")


def codes(findings):
    return {f["code"] if isinstance(f, dict) else f.code for f in findings}
