"""The figures of docs/validation.md that come from simulation.

Usage: python -m validation.simulations [CHECK...]
"""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import stats

from reportgen.arrays import Floats, Ints
from reportgen.markers.rank_tests import rank_sum
from reportgen.outcomes.groups import Groups
from reportgen.pipeline import analyse
from reportgen.simulate import Simulator, write_sheet, write_spectrum
from reportgen.spectra.spectrum import Spectrum
from reportgen.stats.design import Design, LabelledTable
from reportgen.stats.permutation import find_difference
from reportgen.stats.sample_size import next_study
from reportgen.work import Work
from validation.command import run_checks
from validation.public import NO_OPTIONAL_SECTIONS
from validation.random_studies import GROUPS
from validation.tables import PeakTable

FEATURES, MARKERS = 200, 10


def _table(
    sizes: tuple[int, ...], shift_sd: float, rng: np.random.Generator, markers: int = MARKERS
) -> tuple[Floats, Ints]:
    """Log-normal features, correlated in fives; each further group shifts its own markers."""
    labels = np.repeat(np.arange(len(sizes)), sizes)
    shared = rng.normal(size=(len(labels), FEATURES // 5)).repeat(5, axis=1)
    z = 0.6 * shared + 0.8 * rng.normal(size=shared.shape)
    for group in range(1, len(sizes)):
        z[labels == group, group : 5 * markers : 5] += shift_sd
    return np.exp(0.3 * z), labels


def _study(values: Floats, labels: Ints, **columns: object) -> PeakTable:
    sheet = {"sample": [f"S{i}x" for i in range(len(labels))], "group": GROUPS[labels]}
    return PeakTable(
        1000 * values, 2000 + 20.0 * np.arange(FEATURES), pd.DataFrame(sheet | columns)
    )


def _adds(is_copy: bool, seed: int, scratch: Path) -> bool:
    """One peak follows the clinical value or else, independently of it, the groups."""
    rng = np.random.default_rng(seed)
    values, labels = _table((80, 80), 0, rng)
    clinical = labels + rng.normal(size=160)
    source = (
        clinical + 0.2 * rng.normal(size=160) if is_copy else 1.5 * labels + rng.normal(size=160)
    )
    values[:, 0] = np.exp(0.3 * source)
    study = _study(values, labels, AFP=np.exp(clinical))
    found = study.analysed(scratch / f"{is_copy}{seed}", '[study]\ncompare_with = ["AFP"]\n')
    assert found.added_value
    return found.added_value.gains[0].adds


def added(scratch: Path) -> Iterator[str]:
    for is_copy, draws in ((True, 200), (False, 50)):
        adds = list(Work().map(_adds, [(is_copy, seed, scratch) for seed in range(draws)], ""))
        yield f"{'a copy' if is_copy else 'a new marker'} is said to add in {sum(adds)} of {draws}"


def _specificity(seed: int, scratch: Path) -> float:
    rng, settings = np.random.default_rng(seed), "[classifier]\nspecificity = 0.9\n"
    found = _study(*_table((60, 60), 0.8, rng)).analysed(scratch / str(seed), settings)
    assert found.classification
    controls = _study(*_table((400,), 0, rng))
    calls = (
        found.classification.model.call(Spectrum(controls.mz, row, kind="peak_table"))
        for row in controls.values
    )
    return float(np.mean([call.assigned == "control" for call in calls]))


def cut_off(scratch: Path) -> Iterator[str]:
    found = list(Work().map(_specificity, [(seed, scratch) for seed in range(50)], ""))
    yield f"set for 0.9, the specificity is {np.mean(found):.3f} (SD {np.std(found):.3f})"


def _found_again(n: int, markers: int, shift_sd: float, seed: int) -> tuple[int, bool, bool] | None:
    """If a first study differs, run the next: as advised, and sized on the effect as seen."""
    rng = np.random.default_rng(seed)
    values, labels = _table((n, n), shift_sd, rng, markers)
    table = LabelledTable(values, Groups.numbered(labels), Design(np.arange(2 * n)))
    if not find_difference([table], rng).differ:
        return None
    plan, leader = next_study(table, differ=True), rank_sum(values[:n], values[n:])[0].argmin()
    level, t = plan.alpha / plan.features, stats.ttest_ind(*np.log(values[:, leader]).reshape(2, n))
    z_alpha, z_power = stats.norm.isf(level / 2), stats.norm.ppf(plan.power)
    naive = int(np.ceil(n * ((z_alpha + z_power) / t.statistic) ** 2 + z_alpha**2 / 4))

    def stands_out(size: int) -> bool:
        new = _table((size, size), shift_sd, rng, markers)[0][:, [leader]]
        return bool(rank_sum(new[:size], new[size:])[0][0] <= level)

    return plan.subjects_per_group, stands_out(plan.subjects_per_group), stands_out(naive)


def sample_size(_: Path) -> Iterator[str]:
    for study in ((30, 1, 1.5), (30, 1, 1.0), (30, 10, 0.8), (15, 10, 1.5), (80, 20, 0.5)):
        found = np.array([f for seed in range(300) if (f := _found_again(*study, seed))])
        yield (
            f"(subjects, markers, SD) {study}, {len(found)} draws that differ: median advice "
            f"{np.median(found[:, 0]):.0f}, power {found[:, 1].mean():.2f}; "
            f"{found[:, 2].mean():.2f} if sized on the effect as seen"
        )


def twelve_conditions(folder: Path, signal_in: str | None, seed: int) -> Path:
    names = [f"{chip} F{fraction}" for chip in ("CM10", "H50", "Q10") for fraction in (1, 3, 4, 6)]
    rng, simulator, rows = np.random.default_rng(seed), Simulator.create(points=2500, peaks=30), []
    for sample, group in enumerate(["control"] * 15 + ["disease"] * 15):
        for i, name in enumerate(names):
            specimen = simulator.specimen(rng, float(group == "disease" and name == signal_in))
            file = f"spectra/c{i}/S{sample}.txt"
            write_spectrum(folder / file, simulator.measure(specimen, rng))
            rows.append({"file": file, "sample": f"S{sample}", "group": group, "condition": name})
    write_sheet(folder / "samples.csv", rows)
    (folder / "study.toml").write_text(NO_OPTIONAL_SECTIONS)
    return folder


def conditions(scratch: Path) -> Iterator[str]:
    for signal_in in ("H50 F4", None):
        outcomes = Counter[tuple[str, bool]]()
        for seed in range(10):
            results = analyse(twelve_conditions(scratch, signal_in, seed))
            outcomes[results.verdict.code, results.condition == signal_in] += 1
        yield f"12 conditions, signal in {signal_in} (verdict, ranked first): {dict(outcomes)}"


if __name__ == "__main__":
    run_checks(added, cut_off, sample_size, conditions)
