"""Simulate the spectra that an example's sheet lists. No example holds real data.

Usage: python examples/simulate_spectra.py examples/two_groups
"""

import sys
from pathlib import Path

import numpy as np
import pandas as pd

from reportgen.simulate import Simulator, write_spectrum

study = Path(sys.argv[1])
sheet = pd.read_csv(study / "samples.csv")
# Beside the study and not in it, where they would count as seen.
if (labels := study.resolve().with_name(f"{study.resolve().name}_labels.csv")).exists():
    truth = pd.read_csv(labels, index_col="Patient ID")["Diagnosis"]
    sheet["group"] = sheet["group"].fillna(sheet["sample"].map(truth))
if "condition" not in sheet:
    sheet["condition"] = ""

simulator, rng = Simulator.create(points=8000), np.random.default_rng(0)
for (_, condition), rows in sheet.groupby(["sample", "condition"]):
    first = rows.iloc[0]
    if "status" in first:
        # The sooner a patient died, the stronger the markers.
        effect = max(0, 2 - first["Follow-up (months)"] / 25) if first["status"] == "dead" else 0
    elif condition.startswith("Q10"):
        effect = 0  # Of the chips in the example of conditions, only H50 binds the markers.
    else:
        effect = 1.5 if first["group"] in ("cancer", "Tumour") else 0
    specimen = simulator.specimen(rng, effect)
    for file in rows["file"]:
        write_spectrum(study / file, simulator.measure(specimen, rng))
print(f"Simulated {len(sheet)} spectra in {study}")
