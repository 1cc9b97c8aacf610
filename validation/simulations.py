"""The figures of docs/validation.md that come from simulation.

Usage: python -m validation.simulations [CHECK...]
"""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from scipy import stats

from reportgen.arrays import Floats, Ints
from reportgen.markers.rank_tests import rank_sum
from reportgen.model.recipes import recipes
from reportgen.outcomes.groups import Groups
from reportgen.pipeline import analyse
from reportgen.simulate import Simulator, write_sheet, write_spectrum
from reportgen.stats.design import Design, LabelledTable
from reportgen.stats.permutation import find_difference
from reportgen.stats.sample_size import next_study
from reportgen.study.settings import Settings
from reportgen.validate.cohort import Candidate, Cohort
from reportgen.validate.metrics import balanced_accuracy
from reportgen.validate.nested import cross_validate
from reportgen.validate.performance import assess
from reportgen.validate.tuning import tune
from reportgen.work import Work
from validation.command import run_checks
from validation.public import NO_OPTIONAL_SECTIONS

FEATURES, MARKERS, NEW_SAMPLES = 200, 10, 2000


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


def misses(sizes: tuple[int, ...], shift_sd: float, seed: int) -> tuple[bool, bool, float]:
    """Return whether the true accuracy lies below the interval, or above, and the error."""
    rng = np.random.default_rng(seed)
    values, labels = _table(sizes, shift_sd, rng)
    cohort = Cohort.of(Groups.numbered(labels), Design(np.arange(len(labels))))
    candidate = Candidate.of(values, *recipes(Settings(), FEATURES))
    nested = cross_validate([candidate], cohort, rng, Work(jobs=1))
    performance = assess(nested.overall, cohort, nested.splits, 0.12)
    (tuned,) = tune([candidate], cohort, rng)
    classifier = candidate.training(cohort).fit(tuned.recipe, tuned.sharpness)
    new_values, new_labels = _table((NEW_SAMPLES,) * len(sizes), shift_sd, rng)
    truth = float(balanced_accuracy(classifier.probabilities(new_values), new_labels))
    low, high = performance.interval
    return truth < low, truth > high, performance.balanced_accuracy - truth


def coverage(_: Path) -> Iterator[str]:
    for sizes in ((8, 8), (15, 15), (12, 36), (40, 40), (12, 12, 12)):
        for shift_sd in (0.0, 0.8, 1.5):
            below, above, error = np.mean([misses(sizes, shift_sd, s) for s in range(100)], 0)
            yield f"{sizes} shift {shift_sd}: truth {below=:.2f}, {above=:.2f}; {error=:.3f}"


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
    run_checks(coverage, sample_size, conditions)
