import numpy as np
import pandas as pd
import pytest

from reportgen.feature_table import FeatureTable, Replicate, Sample
from reportgen.quality.columns import describe_numbers
from reportgen.quality.measurements import assess_quality, quality_findings
from reportgen.spectra.features import Features
from reportgen.spectra.measurement import Measurement


def judged(pool_logs, linear=True):
    """Return the quality and the findings of a pool that has three spots on each plate."""
    values = np.exp(np.vstack([np.zeros(30), pool_logs]))
    samples = [
        Sample(name, name, "qc" if n else "train", replicates=(spot,))
        for n, row in enumerate(values)
        for name in [f"spot{n}"]
        for spot in [Replicate(name, name, f"plate {(n + 2) // 3}", Measurement(row))]
    ]
    features = Features("table", 1000.0 + np.arange(30), np.ones(30), linear=linear)
    table = FeatureTable(values, tuple(samples), features, pd.DataFrame(index=range(len(values))))
    quality = assess_quality(table, [], np.random.default_rng(0))
    return quality, {f.code: f.message for f in quality_findings(quality, table)}


def pool(cv=0.1):
    return np.random.default_rng(0).normal(0, cv, (12, 30))


def test_a_failed_spot_is_named_and_the_rest_give_the_cv():
    logs = pool()
    logs[4] *= 15
    quality, said = judged(logs)
    assert list(said) == ["failed_qc"]
    assert "(spot5)" in said["failed_qc"]
    assert quality.qc["failed"].tolist() == [0, 1, 0, 0, 1]
    assert quality.qc["cv"].iloc[-1] == pytest.approx(0.1, abs=0.015)


def test_a_plate_that_is_off_or_a_noisy_assay_is_not_excused():
    shifted = pool()
    shifted[:3] += np.resize([1.5, -1.5], 30)
    for logs in (shifted, pool(cv=0.5)):
        assert list(judged(logs)[1]) == ["poor_repeatability"]
    assert judged(pool())[1] == {}


def test_centred_values_have_no_cv():
    quality, said = judged(pool(cv=0.5), linear=False)
    assert (quality.qc, said) == (None, {})


def test_a_number_is_given_by_its_quartiles_and_its_gaps():
    assert describe_numbers(np.array([1, 2, 3, 4, 500, np.nan])) == "3 (2 to 4); 1 not given"
