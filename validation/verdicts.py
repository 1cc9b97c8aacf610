"""How often each verdict is given where the truth is known, for docs/validation.md.

Usage: python -m validation.verdicts [CHECK...]    with REPORTGEN_DATA set
"""

from collections import Counter
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
import pandas as pd

from reportgen.results import Results
from validation import designs, public
from validation.command import run_checks
from validation.designs import five_doubled, one_batch, shifted, with_test_set
from validation.tables import PeakTable, PublicTables

DRAWS, DRAWS_OF_SPECTRA = 300, 10
Design = Callable[[PublicTables, np.random.Generator], PeakTable]


def _draws(design: Design, tables: PublicTables, n: int, settings: str = "") -> Iterator[Results]:
    for seed in range(n):
        yield design(tables, np.random.default_rng(seed)).analysed(tables.scratch / "s", settings)


def _tally(name: str, outcomes: Iterator[tuple[str, ...]]) -> str:
    drawn = list(outcomes)
    counts = Counter(outcome for draw in drawn for outcome in draw if outcome)
    return f"{name}, {len(drawn)} draws: " + ", ".join(
        f"{o} {n}" for o, n in sorted(counts.items())
    )


def _under_a_null(results: Results) -> tuple[str, ...]:
    return results.verdict.code, "a false marker" * bool(results.markers.significant)


def _of_the_alike_pair(results: Results) -> tuple[str, ...]:
    assert results.comparison
    (pair,) = (pair for pair in results.comparison.pairs if "case" not in pair.groups)
    rows = results.markers.table.query("group_1 != 'case' and group_2 != 'case'")
    false_marker = "a false marker" * bool((rows["q"] < 0.05).any())
    return results.verdict.code, "a and b differ" * pair.differ, false_marker


def nulls(scratch: Path) -> Iterator[str]:
    """Whether groups differ does not depend on the classifier, so the quickest one is used."""
    tables, quickest = PublicTables(scratch), '[classifier]\nmethod = "lda"\nfolds = 2\n'
    for design in (
        *(designs.random_groups, designs.groups_follow_batches, designs.groups_follow_plates),
        *(designs.cases_are_older, designs.cases_are_men),
        *(designs.cases_run_later, designs.groups_follow_a_jump),
        *(designs.cases_in_triplicate, designs.undeclared_duplicates, designs.three_groups),
    ):
        outcome = _of_the_alike_pair if design is designs.three_groups else _under_a_null
        yield _tally(design.__name__, map(outcome, _draws(design, tables, DRAWS, quickest)))


def _verdicts(design: Design, tables: PublicTables, settings: str = "") -> Iterator[str]:
    return (found.verdict.code for found in _draws(design, tables, DRAWS, settings))


def _one_marker(tables: PublicTables, rng: np.random.Generator) -> PeakTable:
    return shifted(one_batch(tables, rng), 1, 1.5, rng)


def _five_at_80_20(tables: PublicTables, rng: np.random.Generator) -> PeakTable:
    return five_doubled(designs.groups_follow_batches(tables, rng), rng)


def _sound_with_test_set(tables: PublicTables, rng: np.random.Generator) -> PeakTable:
    return with_test_set(shifted(designs.random_groups(tables, rng, 35), 3, 1.5, rng), 15)


def power(scratch: Path) -> Iterator[str]:
    tables = PublicTables(scratch)
    yield _tally("one marker of 1.5 SD", zip(_verdicts(_one_marker, tables)))
    first, second = (_verdicts(_five_at_80_20, tables, f"[study]\nseed = {s}\n") for s in (1, 2))
    outcomes = ((a, "two seeds disagree" * (a != b)) for a, b in zip(first, second, strict=True))
    yield _tally("five peaks doubled, 80/20", outcomes)


def reproduction(scratch: Path) -> Iterator[str]:
    tables = PublicTables(scratch)
    for design in (designs.markers_in_training_only, _sound_with_test_set):
        yield _tally(design.__name__, zip(_verdicts(design, tables)))


def from_spectra(scratch: Path) -> Iterator[str]:
    study = public.unpack("breast-qc-pool", scratch)

    def at_80_20(sheet: pd.DataFrame, rng: np.random.Generator) -> pd.DataFrame:
        files = np.r_[rng.permutation(sheet["file"][:24]), rng.permutation(sheet["file"][24:])[:30]]
        groups = np.repeat(["case", "control", "control", "case"], [19, 5, 24, 6])
        batches = np.repeat(["A", "B"], [24, 30])
        return pd.DataFrame({"file": files, "sample": files, "group": groups, "batch": batches})

    def planted(sheet: pd.DataFrame, rng: np.random.Generator) -> pd.DataFrame:
        return public.plant_peaks(study, at_80_20(sheet, rng))

    sheet = public.read_sheet(study)
    for draw in (at_80_20, planted):
        sheet.to_csv(study / "samples.csv", index=False)
        outcomes = Counter(
            (found.verdict.code, *public.judge_markers(found.markers.table))
            for found in public.draws(study, draw, DRAWS_OF_SPECTRA, 2000)
        )
        yield f"{draw.__name__} (verdict, planted peaks found, false markers): {dict(outcomes)}"


if __name__ == "__main__":
    run_checks(nulls, power, reproduction, from_spectra)
