"""Every claim of page 1, held against the truth of random studies.

Usage: python -m validation.claims [CHECK...]    with REPORTGEN_DATA set
"""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import stats
from sklearn.metrics import r2_score

from reportgen.errors import InputError
from reportgen.model.model import Model
from reportgen.results import Results
from reportgen.spectra.spectrum import Spectrum
from reportgen.work import Work
from validation.command import run_checks
from validation.random_studies import (
    GROUPS,
    NUISANCES,
    RandomStudy,
    Subjects,
    random_study,
    simulated_people,
)
from validation.tables import PeakTable, PublicTables

DRAWS = int(os.environ.get("REPORTGEN_DRAWS", 400))
FIRST_SEED = int(os.environ.get("REPORTGEN_FIRST_SEED", 0))


def true_figure(model: Model, new: Subjects, kind: str) -> float:
    """What the locked model achieves on new subjects, worked out without reportgen's own scores."""
    mz = new.table.mz.round(3)
    calls = [model.call(Spectrum(mz, row, kind="peak_table")) for row in new.table.values]
    if model.groups:
        called = [max(c.probabilities, key=c.probabilities.get, default="none") for c in calls]
        right = np.array(called) == GROUPS[new.truth.astype(int)]
        return float(pd.Series(right).groupby(new.truth).mean().mean())
    scores = pd.Series([call.score for call in calls], dtype=float)
    scores = scores.fillna(scores.median()).to_numpy()
    if kind == "number":
        return float(r2_score(new.truth, scores))
    if kind == "stages":
        return float(stats.spearmanr(new.truth, scores).statistic)
    sooner = (new.truth[:, None] < new.truth) & (new.events[:, None] > 0)
    return float((scores[:, None] > scores)[sooner].mean())


def _false_markers(found: Results, study: RandomStudy) -> float:
    rows = found.markers.table.query("q < 0.05")
    peak = np.abs(rows["mz"].to_numpy()[:, None] - study.table.mz).argmin(axis=1)
    effect = study.effects[-1, peak]
    if found.groups:
        first, second = (
            rows[side].map([*GROUPS].index).to_numpy(int) for side in ("group_1", "group_2")
        )
        effect = study.effects[second, peak] - study.effects[first, peak]
    return float((effect == 0).mean()) if len(rows) else 0.0


def claims_of(study: RandomStudy, folder: Path) -> dict[str, float]:
    """Return each claim that the study could make, and whether or by how much it was wrong."""
    try:
        found = study.table.analysed(folder, study.settings)
    except InputError:
        return {"refused": 1}
    if not (found.accuracy and found.classification and found.comparison):
        return {"too small": 1}
    differ, lead = found.verdict.code == "difference", found.accuracy.headline
    claims: dict[str, float] = {}
    if study.markers == "none":
        claims["false difference"] = differ
    else:
        claims["true difference found"] = differ
        claims["true difference not reproduced"] = found.verdict.code == "not_reproduced"
        claims["true difference confounded"] = found.verdict.code == "confounded"
    claims["false markers"] = _false_markers(found, study)
    if study.markers == "many":
        claims["false markers among many"] = claims["false markers"]
    effects = dict(zip(GROUPS, study.effects, strict=False))
    alike = [p for p in found.comparison.pairs if np.array_equal(*map(effects.get, p.groups))]
    if alike:
        claims["false pair"] = differ and any(pair.differ for pair in alike)
    if visits := found.comparison.visits:
        claims["change found" if study.changes else "false change"] = differ and visits.changes
        if study.changes:
            claims["false first visit"] = differ and visits.by_visit[0].differ
    if differ:
        truth = true_figure(found.classification.model, study.new, study.kind)
        claims["truth below interval"] = truth < lead.leading.low
        claims["overstatement"] = lead.leading.value - truth
        claims["said to predict"] = holds = found.accuracy.carry_over == "holds"
        claims["falsely said to predict"] = holds and truth < lead.chance + 0.02
    return claims


def _one(kind: str, seed: int, public: Sequence[PeakTable], scratch: Path) -> dict[str, object]:
    rng = np.random.default_rng(seed)
    source = int(rng.integers(2 * len(public) or 1))
    people = public[source] if source < len(public) else simulated_people(rng)
    study = random_study(people, kind, rng)
    about = dict.fromkeys(study.nuisances, True) | {"public": source < len(public) or None}
    return {"seed": seed, **about, **claims_of(study, scratch / f"{kind}{seed}")}


def rates(
    kind: str, seeds: range, public: Sequence[PeakTable], scratch: Path, work: Work
) -> pd.DataFrame:
    """Return a row for each study."""
    return pd.DataFrame(work.map(_one, [(kind, seed, public, scratch) for seed in seeds], kind))


def _summary(kind: str, draws: int, scratch: Path) -> str:
    tables = PublicTables(scratch)
    seeds, public = range(FIRST_SEED, FIRST_SEED + draws), [tables.glycome, tables.prostate]
    studies = rates(kind, seeds, public, scratch, Work())
    traits = studies.filter([*NUISANCES, "public"])
    claims = studies.drop(columns=["seed", *traits]).astype(float)
    by_trait = {name: 100 * claims[has.notna()].mean() for name, has in traits.items()}
    table = pd.DataFrame({"studies": claims.count(), "all": 100 * claims.mean(), **by_trait})
    return f"{kind}, in per cent or points:\n{table.round(1).to_string()}"


def groups(scratch: Path) -> Iterator[str]:
    yield _summary("groups", DRAWS, scratch)


def outcomes(scratch: Path) -> Iterator[str]:
    for kind in ("number", "stages", "survival"):
        yield _summary(kind, DRAWS, scratch)


def visits(scratch: Path) -> Iterator[str]:
    yield _summary("visits", DRAWS, scratch)


if __name__ == "__main__":
    run_checks(groups, outcomes, visits)
