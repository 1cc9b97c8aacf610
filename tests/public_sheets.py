"""Giving a public study another sheet, whose truth is known."""

import numpy as np
import pandas as pd

from tests.studies import QUICK


def read_sheet(study):
    return pd.read_csv(study / "samples.csv", dtype=str)


def restate(study, sheet, settings=QUICK):
    sheet.to_csv(study / "samples.csv", index=False)
    (study / "study.toml").write_text(settings)
    return study


def in_random_groups(study, seed):
    """Return a sheet in which each spectrum is a subject, in the group "control" or "case"."""
    files = read_sheet(study)["file"]
    groups = np.random.default_rng(seed).permutation(np.resize(["control", "case"], len(files)))
    return pd.DataFrame({"file": files, "subject": files, "group": groups})
