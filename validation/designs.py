"""Studies of known truth, drawn from the public peak tables."""

from dataclasses import replace

import numpy as np
from numpy.random import Generator

from reportgen.arrays import Ints
from validation.tables import PeakTable, PublicTables

GROUPS = np.array(["control", "case"])


def _some(rows: Ints, n: int, rng: Generator) -> Ints:
    return rng.choice(rows, n, replace=False)


def _mostly(first: int, second: int, share: float) -> Ints:
    """Return labels for two batches: that share of the first are cases, of the second controls."""
    early, late = (
        np.arange(first) < round(share * first),
        np.arange(second) >= round(share * second),
    )
    return np.r_[early, late].astype(int)


def _features(table: PeakTable, n: int, rng: Generator) -> Ints:
    return _some(np.flatnonzero(table.values.min(axis=0) > 0), n, rng)


def _is_case(table: PeakTable) -> Ints:
    return (table.sheet["group"] == "case").to_numpy(int)


def _pool_in_batches(pool: PeakTable, share: float, rng: Generator) -> tuple[Ints, Ints]:
    rows = np.r_[_some(pool.where("run <= 24"), 24, rng), _some(pool.where("run > 24"), 30, rng)]
    return rows, GROUPS[_mostly(24, 30, share)]


def random_groups(tables: PublicTables, rng: Generator, n: int = 30) -> PeakTable:
    return tables.pool.draw(_some(np.arange(96), 2 * n, rng), group=np.tile(GROUPS, n))


def groups_follow_batches(tables: PublicTables, rng: Generator, share: float = 0.8) -> PeakTable:
    rows, groups = _pool_in_batches(tables.pool, share, rng)
    return tables.pool.draw(rows, group=groups, batch=np.repeat(["A", "B"], [24, 30]))


def groups_follow_plates(tables: PublicTables, rng: Generator) -> PeakTable:
    glycome, plates = tables.glycome, _some(np.unique(tables.glycome.sheet["batch"]), 2, rng)
    rows = np.concatenate([_some(glycome.where(f"batch == '{p}'"), 30, rng) for p in plates])
    return glycome.draw(rows, group=GROUPS[_mostly(30, 30, 0.8)], batch=plates.repeat(30))


def cases_are_older(tables: PublicTables, rng: Generator) -> PeakTable:
    table = groups_follow_batches(tables, rng, 0.7)
    table.sheet["age"] = age = rng.normal(50 + 12 * _is_case(table), 10).round()
    return table.scaled(_features(table, 10, rng), 1.03 ** (age - 56))


def cases_are_men(tables: PublicTables, rng: Generator) -> PeakTable:
    table = random_groups(tables, rng)
    male = rng.random(60) < 0.2 + 0.6 * _is_case(table)
    table.sheet["sex"] = np.where(male, "M", "F")
    return table.scaled(_features(table, 10, rng), 1.0 + male)


def cases_run_later(tables: PublicTables, rng: Generator) -> PeakTable:
    pool, rows = tables.pool, _some(np.arange(96), 60, rng)
    runs = pool.sheet["run"].to_numpy()[rows]
    return pool.draw(rows, group=GROUPS[(rng.random(60) < runs / 97).astype(int)], order=runs)


def groups_follow_a_jump(tables: PublicTables, rng: Generator) -> PeakTable:
    """As `groups_follow_batches`, but only the run order is recorded."""
    pool, (rows, groups) = tables.pool, _pool_in_batches(tables.pool, 0.8, rng)
    return pool.draw(rows, group=groups, order=pool.sheet["run"].to_numpy()[rows])


def cases_in_triplicate(tables: PublicTables, rng: Generator) -> PeakTable:
    samples = np.r_[np.arange(20), np.arange(20, 40).repeat(3)]
    names, groups = [f"S{sample:02d}" for sample in samples], GROUPS[samples // 20]
    return tables.pool.draw(_some(np.arange(96), 80, rng), sample=names, group=groups)


def undeclared_duplicates(tables: PublicTables, rng: Generator) -> PeakTable:
    """Both spectra of 20 + 20 healthy men, under names that do not give the pairs away."""
    sheet = tables.prostate.sheet
    men = _some(sheet.loc[sheet["group"] == "control", "sample"].unique().to_numpy(), 40, rng)
    rows = rng.permutation(np.flatnonzero(sheet["sample"].isin(men)))
    groups = GROUPS[sheet["sample"].isin(men[:20]).to_numpy(int)[rows]]
    return tables.prostate.draw(rows, sample=[f"S{i:03d}" for i in range(80)], group=groups)


def three_groups(tables: PublicTables, rng: Generator) -> PeakTable:
    """The groups a and b are alike, and five peaks are doubled in the cases."""
    table = tables.pool.draw(_some(np.arange(96), 60, rng), group=np.tile(["a", "b", "case"], 20))
    return five_doubled(table, rng)


def five_doubled(table: PeakTable, rng: Generator) -> PeakTable:
    return table.scaled(_features(table, 5, rng), 1.0 + _is_case(table))


def shifted(table: PeakTable, markers: int, sd: float, rng: Generator) -> PeakTable:
    values, columns = table.values.copy(), _features(table, markers, rng)
    values[:, columns] += sd * np.outer(_is_case(table), values[:, columns].std(axis=0))
    return replace(table, values=values)


def one_batch(tables: PublicTables, rng: Generator) -> PeakTable:
    """Without the first batch, which would widen every feature's SD."""
    rows = _some(tables.pool.where("run > 24"), 60, rng)
    return tables.pool.draw(rows, group=np.tile(GROUPS, 30))


def with_test_set(table: PeakTable, n: int) -> PeakTable:
    """Make test samples of the last n + n of alternating rows."""
    sets = np.repeat(["train", "test"], [len(table.sheet) - 2 * n, 2 * n])
    return replace(table, sheet=table.sheet.assign(set=sets))


def markers_in_training_only(tables: PublicTables, rng: Generator) -> PeakTable:
    table = with_test_set(random_groups(tables, rng, 35), 15)
    doubled = _is_case(table) * (table.sheet["set"] == "train").to_numpy()
    return table.scaled(_features(table, 5, rng), 1.0 + doubled)
