"""Feature tables made straight from numbers, for rules that need no spectra."""

import numpy as np
import pandas as pd

from reportgen.feature_table import FeatureTable, Replicate, Sample
from reportgen.spectra.features import Features
from reportgen.spectra.measurement import Measurement


def noise(rng, samples, features=60):
    return rng.lognormal(0, 0.3, (samples, features))


def feature_table(spectra, groups, covariates=None, **fields):
    """`spectra` has, for each sample, a row of values or several; `fields` are those of Sample."""
    spectra = [np.atleast_2d(own) for own in spectra]
    samples = []
    for i, (own, group) in enumerate(zip(spectra, groups, strict=True)):
        given = {name: values[i] for name, values in fields.items()}
        name = given.setdefault("name", f"X{i * 7:04d}")
        replicates = (
            Replicate(f"{name}-{k}.txt", f"{name} ({k})", given.get("batch"), Measurement(row))
            for k, row in enumerate(own)
        )
        usual = {"subject": name, "set": "train", "shown_name": name}
        samples.append(
            Sample(
                **usual | given,
                group=group,
                content_hash=repr(own[0, 0]),
                replicates=tuple(replicates),
            )
        )
    mz = 2000.0 + 50 * np.arange(spectra[0].shape[1])
    return FeatureTable(
        np.array([own.mean(axis=0) for own in spectra]),
        tuple(samples),
        Features("integral", mz, np.full(len(mz), 5.0)),
        pd.DataFrame(covariates or {}, index=range(len(samples))),
    )
