"""Print the figures of docs/validation.md on clustering and semi-supervised learning.

    python -m validation.exploration [clouds] [organisms] [ovarian] [random] [prostate]

REPORTGEN_DATA names the folder of public data archives, which all but `clouds` need.
"""

import sys
import warnings
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, get_args

import numpy as np
import pandas as pd
from sklearn.exceptions import ConvergenceWarning
from sklearn.feature_selection import SelectKBest, VarianceThreshold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from reportgen.arrays import Floats, Ints
from reportgen.classify.rivals import ON_ALL_FEATURES, make_estimator
from reportgen.explore.clustering import cluster_samples
from reportgen.explore.hidden_labels import Trial, performance
from reportgen.explore.learners import Learner, graph_learner
from reportgen.explore.semi_supervised_results import SUPERVISED
from reportgen.pipeline import analyse
from reportgen.stats.scaling import signed_root
from reportgen.study.settings import ClassifierName, ClusteringSettings, GraphName
from validation import public

SEMI_SUPERVISED = "[semi_supervised]\nenabled = true\n"


def analysed(study: Path, settings: str = "") -> Any:
    (study / "study.toml").write_text(settings, encoding="utf-8")
    return analyse(study)


def simulated_tables(n: int, rng: np.random.Generator) -> dict[str, Floats]:
    noise = rng.normal(size=(n, 5 * n))
    long = noise + 3 * np.outer(rng.normal(size=n), rng.normal(size=5 * n))
    return {
        "round Gaussian": 50 + noise,
        "long Gaussian": 50 + long,
        "long Gaussian about zero": long,
        "long Gaussian and an outlier": 50 + long + 30 * (np.arange(n) == 0)[:, None],
        "long log-normal": np.exp(0.2 * long),
        "two groups": 50 + noise + 2 * np.outer(np.arange(n) % 2, np.arange(5 * n) % 10 == 0),
    }


def clouds(_: Path) -> pd.DataFrame:
    """Draws, of 50 at each number of samples, that are said to have stable structure."""
    rng, rows = np.random.default_rng(1), []
    for seed, n in enumerate([20, 40, 80] * 50):
        for shape, values in simulated_tables(n, rng).items():
            names, unknown = list(map(str, range(5 * n))), [None] * n
            found = cluster_samples(
                values, names[:n], names, unknown, unknown, ClusteringSettings(), seed
            )
            rows.append({"shape": shape, "n": n, "stable": bool(found and found.stable_structure)})
    return pd.DataFrame(rows).pivot_table("stable", "shape", "n", "sum", sort=False)


def organisms(scratch: Path) -> pd.DataFrame:
    """Clustering of four species, and of twenty isolates."""
    tables = {}
    for name in ("species-bruker", "maldirppa-isolates"):
        study = public.unpack(name, scratch)
        tables[name] = analysed(study).tables()["clustering_methods"].set_index("method")
    return pd.concat(tables)


def ovarian(scratch: Path) -> pd.DataFrame:
    """Accuracy and sensitivity with a fifth of the labels hidden, over seeds 1 to 5."""
    rows = []
    study = public.unpack("ovarian-8-7-02", scratch)
    for min_mz in (100, 1500):
        for seed in range(1, 6):
            settings = f"[study]\nseed = {seed}\n[preprocessing]\nmin_mz = {min_mz}\n"
            measured = analysed(study, settings + SEMI_SUPERVISED).semi_supervised.evaluation
            named = {m.method: m for m in (*measured.methods, measured.supervised)}
            named |= {a.steps: a for a in measured.ablations[1:]}
            rows += [(min_mz, name, m.accuracy, m.sensitivity) for name, m in named.items()]
    table = pd.DataFrame(rows, columns=["min_mz", "method", "accuracy", "sensitivity"])
    return table.groupby(["min_mz", "method"], sort=False).agg(["mean", "min", "max"])


def random(scratch: Path) -> pd.DataFrame:
    """Spectra of one pooled serum in 20 random labellings: balanced accuracy, or adjusted Rand."""
    rows = []
    study = public.unpack("breast-qc-pool", scratch)
    sheet = public.read_sheet(study)
    for seed in range(20):
        public.restate(study, public.random_halves(sheet, np.random.default_rng(seed)))
        results = analysed(study, SEMI_SUPERVISED)
        measured = results.semi_supervised.evaluation
        scored = (*results.classification.comparison.scores, *measured.methods)
        rows.append(
            {m.method: m.balanced_accuracy for m in scored}
            | {m.method: m.adjusted_rand for m in results.clustering.methods}
            | {"said to help": float(measured.unlabelled_help)}
            | {"said to have structure": float(results.clustering.stable_structure)}
        )
    return pd.DataFrame(rows).agg(["mean", "min", "max"]).T


def classifier(method: ClassifierName, values: Floats) -> Learner:
    selection = [] if method in ON_ALL_FEATURES else [SelectKBest(k=30)]
    steps = VarianceThreshold(), StandardScaler(), *selection, make_estimator(method, 3, seed=1)
    pipeline, rooted = make_pipeline(*steps), signed_root(values)

    def learn(labels: Ints) -> tuple[Ints, Floats]:
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            pipeline.fit(rooted[labels >= 0], labels[labels >= 0])
        return pipeline.predict(rooted), np.ones(len(labels))

    return learn


def prostate(scratch: Path) -> pd.DataFrame:
    """Classifiers and graph methods on the same folds, with each man's duplicates averaged."""
    folder = public.unpack("prostate2000-peaks", scratch)
    sheet = pd.read_csv(folder / "samples.csv", index_col="spectrum")
    peaks = pd.read_csv(folder / "peak_table.csv", index_col="spectrum")
    men = peaks[peaks.any(axis=1)].groupby([sheet["sample"], sheet["group"]]).mean()
    values, labels = men.to_numpy(), pd.factorize(men.index.get_level_values("group"))[0]
    learners = {method: classifier(method, values) for method in get_args(ClassifierName)}
    learners |= {method: graph_learner(method, values, values) for method in get_args(GraphName)}

    rng = np.random.default_rng(1)
    trial = Trial.plan(labels, np.arange(len(men)), 0.2, rng)
    tables = {}
    for rounds in (trial, trial.thinned(8, rng)):
        outcomes = {method: rounds.run(learn) for method, learn in learners.items()}
        outcomes[SUPERVISED] = outcomes.pop("lda")
        scores = pd.DataFrame([performance(m, rounds, outcomes, False) for m in outcomes])
        columns = ["balanced_accuracy", "gain_margin", "helps", "hurts"]
        tables[f"{rounds.mean_given} labelled"] = scores.set_index("method")[columns]
    return pd.concat(tables, axis=1).rename({SUPERVISED: "lda"})


if __name__ == "__main__":
    parts = {part.__name__: part for part in (clouds, organisms, ovarian, random, prostate)}
    for name in sys.argv[1:] or parts:
        with TemporaryDirectory() as folder:
            table = parts[name](Path(folder)).round(4).to_string()
        print(parts[name].__doc__, table, sep="\n", end="\n\n", flush=True)
