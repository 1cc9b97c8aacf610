"""Whole studies drawn at random, with all that makes real ones hard, and their truth."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.random import Generator
from scipy.special import ndtr

from reportgen.arrays import Floats, Ints
from validation.tables import PeakTable

NUISANCES = ("plates", "drift", "age", "sex", "site", "cages", "missing", "replicates", "unequal")
KINDS = ("groups", "number", "stages", "survival", "visits")
STAGES = np.array(["I", "II", "III", "IV"])
GROUPS = np.array(["control", "case", "other", "fourth"])
NEW_SUBJECTS, CAGE_SIZE, VISITS = 480, 4, 3
_OUTCOMES = {
    "number": '[outcome]\ncolumn = "score"\n',
    "stages": '[outcome]\ncolumn = "stage"\nlevels = ["I", "II", "III", "IV"]\n',
    "survival": '[outcome]\ntime = "months"\nevent = "died"\n',
}


def simulated_people(rng: Generator) -> PeakTable:
    """Log-normal peaks that share a few sources of variation."""
    n, peaks = 800, int(rng.integers(60, 200))
    shared = rng.normal(size=(n, 4)) @ rng.normal(0, rng.uniform(0.1, 0.4), (4, peaks))
    noise = rng.standard_t(rng.choice([5, 50]), (n, peaks))
    values = np.exp(rng.normal(7, 1, peaks) + 0.3 * (shared + 0.8 * noise))
    return PeakTable(values, np.geomspace(2000, 12000, peaks), pd.DataFrame(index=range(n)))


@dataclass(frozen=True, eq=False)
class Subjects:
    table: PeakTable
    truth: Floats
    """Each row's group, number, stage or time."""
    events: Floats


@dataclass(frozen=True, eq=False)
class RandomStudy:
    kind: str
    nuisances: tuple[str, ...]
    markers: str
    """"none", "few" or "many"."""
    effects: Floats
    """In standard deviations: by group, or in one row for one SD of an outcome."""
    changes: bool
    """With visits: does the effect grow over them?"""
    table: PeakTable
    new: Subjects
    """From new plates and cages, where nothing but the markers follows the outcome."""

    @property
    def settings(self) -> str:
        return _OUTCOMES.get(self.kind, "")


class _World:
    """What holds for a study and for all later samples: how each thing changes the peaks."""

    def __init__(self, people: PeakTable, kind: str, rng: Generator) -> None:
        self.people, self.kind, self.rng, self.peaks = people, kind, rng, len(people.mz)
        logs = np.log(np.where(people.values > 0, people.values, np.nan))
        self.sd = np.nan_to_num(pd.DataFrame(logs).std().to_numpy(), nan=0.3)
        self.nuisances = tuple(name for name in NUISANCES if rng.random() < 0.4)
        self.n_groups = int(rng.choice([2, 2, 2, 3, 4])) if kind == "groups" else 2
        self.markers = str(rng.choice(["none", "none", "few", "few", "many"]))
        self.effects = np.array([self._markers() for _ in range(self.n_groups)])
        self.effects[: 1 if rng.random() < 0.6 else self.n_groups - 1] = 0
        self.changes = kind == "visits" and self.markers != "none" and rng.random() < 0.5
        self.shifts = {
            name: self._some(0.2, rng.uniform(0.4, 1.2)) for name in (*NUISANCES, "time")
        }
        self.plate_sd, self.cage_sd = rng.uniform(0.2, 0.8), rng.uniform(0.2, 0.6)
        self.site_noise, self.drift_shape = rng.uniform(1, 1.7), rng.integers(3)

    def _some(self, share: float, size: float, one_way: bool = False) -> Floats:
        chosen = self.rng.permutation(self.peaks) < max(share * self.peaks, 1)
        return size * chosen * (1 if one_way else self.rng.choice([-1, 1], self.peaks))

    def _markers(self) -> Floats:
        rng, scale = self.rng, 1 if self.kind in ("groups", "visits") else 0.5
        if self.markers == "many":
            return self._some(rng.uniform(0.1, 0.3), scale * rng.uniform(0.8, 2), one_way=True)
        size = scale * rng.uniform(0.9, 1.6) * (self.markers == "few")
        return self._some(rng.integers(1, 9) / self.peaks, size)

    def _outcomes(self, n: int, is_study: bool) -> tuple[Floats, Floats, Ints]:
        """Return what the nuisances may follow, the markers' effect, and the groups."""
        rng, size = self.rng, CAGE_SIZE if "cages" in self.nuisances else 1
        if self.kind not in ("groups", "visits"):
            # Cage mates are alike in their outcome too.
            level = np.sqrt(0.5) * (rng.normal(size=n // size).repeat(size) + rng.normal(size=n))
            return level, np.outer(level, self.effects[-1]), np.zeros(n, int)
        shares = np.ones(self.n_groups)
        shares[rng.integers(self.n_groups)] += 2 * (is_study and "unequal" in self.nuisances)
        places = (np.arange(n // size) + 0.5) / (n // size)
        labels = np.searchsorted(shares.cumsum() / shares.sum(), places).repeat(size)
        return (labels - labels.mean()) / labels.std(), self.effects[labels], labels

    def _nuisances(self, level: Floats, is_study: bool, sheet: pd.DataFrame) -> Floats:
        rng, n, z = self.rng, len(level), np.zeros((len(level), self.peaks))

        def following() -> Floats:
            """Standard normal, and in a study often tangled with the outcome."""
            r = rng.choice([0, 0.25, 0.5]) * is_study
            return r * level + np.sqrt(1 - r**2) * rng.normal(size=n)

        place = (following().argsort().argsort() + 0.5) / n
        plates = int(rng.integers(2, 6)) if is_study else 40
        if "plates" in self.nuisances:
            sheet["batch"] = plate = (plates * place).astype(int)
            z += self.plate_sd * rng.normal(size=(plates, self.peaks))[plate]
        if "drift" in self.nuisances:
            sheet["order"] = place.argsort().argsort() + 1
            shape = [place, np.exp(-3 * place), place > 0.6][self.drift_shape]
            z += 3 * np.outer(shape, self.shifts["drift"])
        if "age" in self.nuisances:
            age = following()
            sheet["age"] = (55 + 9 * age).round()
            z += np.outer(age, self.shifts["age"] / 2)
        if "sex" in self.nuisances:
            sheet["sex"] = np.where(male := following() > 0, "M", "F")
            z += np.outer(male, self.shifts["sex"])
        if "site" in self.nuisances:
            sheet["site"] = np.where(north := following() > 0.4, "north", "south")
            noise = np.sqrt(self.site_noise**2 - 1) * rng.normal(size=z.shape)
            z += north[:, None] * (self.shifts["site"] + noise)
        if "cages" in self.nuisances:
            sheet["cage"] = [f"K{101 + i // CAGE_SIZE}" for i in range(n)]
            z += self.cage_sd * rng.normal(size=(n // CAGE_SIZE, self.peaks)).repeat(CAGE_SIZE, 0)
        if "missing" in self.nuisances and "age" in sheet:
            sheet["age"] = sheet["age"].where(rng.random(n) > 0.1)
        return z

    def _truth(self, level: Floats, labels: Ints, sheet: pd.DataFrame) -> tuple[Floats, Floats]:
        truth, events = labels.astype(float), np.ones(len(level))
        if self.kind == "number":
            sheet["score"] = truth = (40 + 6 * level).round(1)
        elif self.kind == "stages":
            truth = np.floor(4 * ndtr(level))
            sheet["stage"] = STAGES[truth.astype(int)]
        elif self.kind == "survival":
            time, end = (
                self.rng.exponential(40 * np.exp(-level)),
                self.rng.uniform(20, 90, len(level)),
            )
            truth, events = np.ceil(10 * np.minimum(time, end)) / 10, 1.0 * (time <= end)
            sheet["months"], sheet["died"] = truth, events.astype(int)
        else:
            sheet["group"] = GROUPS[labels]
        return truth, events

    def subjects(self, people: Ints, is_study: bool) -> Subjects:
        rng, n = self.rng, len(people)
        sheet = pd.DataFrame({"subject": [f"P{i}x" for i in range(n)]})
        level, effect, labels = self._outcomes(n, is_study)
        z, (truth, events) = (
            self._nuisances(level, is_study, sheet),
            self._truth(level, labels, sheet),
        )
        rows, visit, own = np.arange(n), np.zeros(n, int), np.zeros_like(z)
        if self.kind == "visits":
            # A subject wanders, so that near visits are more alike. Some visits are missed.
            rows, visit = np.nonzero(rng.random((n, VISITS)) > 0.1)
            own = 0.5 * rng.normal(size=(n, VISITS, self.peaks)).cumsum(axis=1)[rows, visit]
            own += np.outer(visit, self.shifts["time"])
        share = visit / (VISITS - 1) if self.changes else np.ones(len(rows))
        z = z[rows] + own + share[:, None] * effect[rows]
        sheet = sheet.iloc[rows].assign(sample=[f"S{i}x" for i in range(len(rows))])
        if self.kind == "visits":
            sheet["visit"] = [f"week {4 * v}" for v in visit]
        spots = np.arange(len(rows))
        if "replicates" in self.nuisances and is_study:
            spots = spots.repeat(rng.integers(1, 4, len(rows)))
        z = z[spots] + 0.2 * rng.normal(size=(len(spots), self.peaks))
        values = self.people.values[people[rows[spots]]] * np.exp(self.sd * z)
        if "missing" in self.nuisances:
            values[values < np.quantile(self.people.values, 0.12)] = np.nan
        values *= rng.lognormal(0, 0.2, (len(values), 1))
        table = PeakTable(values, self.people.mz, sheet.iloc[spots].reset_index(drop=True))
        return Subjects(table, truth[rows[spots]], events[rows[spots]])


def random_study(people: PeakTable, kind: str, rng: Generator) -> RandomStudy:
    """`people` has a row for each person, and enough for a study and for new samples."""
    world, everyone = _World(people, kind, rng), rng.permutation(len(people.values))
    n = 2 * CAGE_SIZE * int(rng.integers(6, 20) if kind != "visits" else rng.integers(4, 9))
    study = world.subjects(everyone[:n], is_study=True).table
    if kind != "visits" and rng.random() < 0.2:
        test = world.subjects(everyone[n : n + 48], is_study=False).table
        own = test.sheet.drop(columns="order", errors="ignore").assign(set="test")
        for name in own.filter(["subject", "sample", "cage", "batch"]):
            own[name] = "T" + own[name].astype(str)
        sheet = pd.concat([study.sheet.assign(set="train"), own], ignore_index=True)
        study = PeakTable(np.vstack([study.values, test.values]), people.mz, sheet)
    new = world.subjects(rng.choice(everyone[n + 48 :], NEW_SUBJECTS), is_study=False)
    effects = world.effects if kind in ("groups", "visits") else world.effects[-1:]
    return RandomStudy(kind, world.nuisances, world.markers, effects, world.changes, study, new)
