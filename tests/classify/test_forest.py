import numpy as np
import pytest
from sklearn.ensemble import ExtraTreesClassifier
from sklearn.metrics import roc_auc_score

from reportgen.classify.forest import fit_forest
from reportgen.model.file import load_model, model_bytes
from tests.designs import analysed, calls_of


@pytest.mark.parametrize("n_groups", [2, 3])
def test_the_plain_numbers_vote_as_scikit_learns_trees_do(n_groups):
    rng = np.random.default_rng(0)
    x, labels, new = rng.normal(size=(300, 6)), np.arange(300) % n_groups, rng.normal(size=(50, 6))
    x[:, 0] += labels
    votes = (np.exp(fit_forest(x, labels, n_groups, 20).scores(new)) - 0.01) / n_groups
    theirs = (
        ExtraTreesClassifier(20, min_samples_leaf=2, max_leaf_nodes=1000, random_state=0)
        .fit(x, labels)
        .predict_proba(new)
    )
    assert np.abs(votes - theirs).mean() < 0.003


def test_a_large_study_chooses_the_forest_where_no_line_parts_the_groups(tmp_path):
    rng = np.random.default_rng(0)

    def draw(n):
        """A case has one of six peaks far too high or too low."""
        z, case = rng.normal(size=(n, 40)), np.arange(n) % 2
        z[np.arange(n), rng.integers(6, size=n)] += case * rng.choice([-4, 4], n)
        return z, np.array(["control", "case"])[case]

    z, groups = draw(320)
    small = analysed(tmp_path, z[:40], group=groups[:40]).classification
    model = analysed(tmp_path, z, "[classifier]\nfolds = 2\n", group=groups).classification.model
    assert model.method == "forest" and "forest" not in small.candidates
    (tmp_path / "model.json").write_bytes(model_bytes(model))
    z, groups = draw(100)
    calls = calls_of(load_model(tmp_path), z)
    assert calls == calls_of(model, z)
    assert roc_auc_score(groups == "case", [call.probabilities["case"] for call in calls]) > 0.85
