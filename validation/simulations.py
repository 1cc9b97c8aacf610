"""The figures of docs/validation.md that come from simulation.

Usage: python -m validation.simulations [CHECK...]
"""

import sys
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from reportgen.arrays import Floats, Ints
from reportgen.classify.design import Candidate, Design
from reportgen.classify.metrics import balanced_accuracy
from reportgen.classify.nested import cross_validate
from reportgen.classify.performance import assess
from reportgen.classify.tuning import tune
from reportgen.model.recipes import recipes
from reportgen.pipeline import analyse
from reportgen.study.settings import Settings
from reportgen.work import Work
from tests.studies import QUICK, StudyBuilder

FEATURES, MARKERS, NEW_SAMPLES = 200, 10, 2000


def _table(
    sizes: tuple[int, ...], shift_sd: float, rng: np.random.Generator
) -> tuple[Floats, Ints]:
    """Log-normal features, correlated in fives; each further group shifts its own markers."""
    labels = np.repeat(np.arange(len(sizes)), sizes)
    shared = rng.normal(size=(len(labels), FEATURES // 5)).repeat(5, axis=1)
    z = 0.6 * shared + 0.8 * rng.normal(size=shared.shape)
    for group in range(1, len(sizes)):
        z[labels == group, group : 5 * MARKERS : 5] += shift_sd
    return np.exp(0.3 * z), labels


def covers(sizes: tuple[int, ...], shift_sd: float, seed: int) -> tuple[bool, float, float]:
    """Return whether the interval holds the true accuracy, the estimate, and that truth."""
    rng = np.random.default_rng(seed)
    values, labels = _table(sizes, shift_sd, rng)
    design = Design.of(labels, np.arange(len(labels)))
    candidate = Candidate.of(values, *recipes(Settings()))
    nested = cross_validate([candidate], design, rng, Work())
    performance = assess(nested.overall, design, nested.folds, 0.12)
    (tuned,) = tune([candidate], design, rng)
    classifier = candidate.training(design).fit(tuned.recipe, tuned.sharpness)
    new_values, new_labels = _table((NEW_SAMPLES,) * len(sizes), shift_sd, rng)
    truth = float(balanced_accuracy(classifier.probabilities(new_values), new_labels))
    low, high = performance.interval
    return low <= truth <= high, performance.balanced_accuracy, truth


def coverage(_: Path) -> Iterator[str]:
    for sizes in ((8, 8), (15, 15), (12, 36), (40, 40), (12, 12, 12)):
        for shift_sd in (0.0, 0.8, 1.5):
            covered, estimate, truth = np.mean([covers(sizes, shift_sd, s) for s in range(100)], 0)
            yield f"{sizes} shift {shift_sd}: covers {covered:.2f}; {estimate=:.3f}, {truth=:.3f}"


def twelve_conditions(folder: Path, signal_in: str | None, seed: int) -> Path:
    names = [f"{chip} F{fraction}" for chip in ("CM10", "H50", "Q10") for fraction in (1, 3, 4, 6)]
    study = StudyBuilder(folder, seed, points=2500, peaks=30)
    study.add_conditions(15, "control", dict.fromkeys(names, 0.0))
    study.add_conditions(15, "disease", {name: float(name == signal_in) for name in names})
    return study.write(QUICK)


def conditions(scratch: Path) -> Iterator[str]:
    for signal_in in ("H50 F4", None):
        outcomes = Counter[tuple[str, bool]]()
        for seed in range(10):
            results = analyse(twelve_conditions(scratch, signal_in, seed))
            outcomes[results.verdict.code, results.condition == signal_in] += 1
        yield f"12 conditions, signal in {signal_in} (verdict, ranked first): {dict(outcomes)}"


if __name__ == "__main__":
    for check in (coverage, conditions):
        if check.__name__ in sys.argv[1:] or not sys.argv[1:]:
            with TemporaryDirectory() as folder:
                for line in check(Path(folder)):
                    print(line, flush=True)
