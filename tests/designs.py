"""Labelled tables and cohorts made straight from numbers."""

from dataclasses import replace

import numpy as np
import pandas as pd

from reportgen.outcomes.groups import Groups
from reportgen.spectra.spectrum import Spectrum
from reportgen.stats.design import BATCH, Design, LabelledTable
from reportgen.stats.held_out import HeldOut
from reportgen.stats.overlap import overlap_weights
from reportgen.validate.cohort import Cohort
from validation.tables import PeakTable


def allowing(*parts, **named):
    """A design whose subjects are filled in by `grouped`."""
    return Design.of(np.empty(0, int), *parts, **named)


def grouped(values, labels, subjects=None, design=None):
    subjects = np.arange(len(labels)) if subjects is None else subjects
    design = replace(design or allowing(), subjects=subjects)
    return LabelledTable(values, Groups.numbered(np.asarray(labels)), design)


def cohort_of(labels, subjects, batches=None):
    return Cohort.of(
        Groups.numbered(labels), Design(subjects, {} if batches is None else {BATCH: batches})
    )


def held_out(labels, calls, source="test", blocks=None, scores=None, design=None):
    """Calls of two or more groups, weighted under the design."""
    table = grouped(np.zeros((len(labels), 1)), labels, None, design)
    scores = np.eye(labels.max() + 1)[calls] if scores is None else scores
    weights, blocks = (
        overlap_weights(labels, table.design),
        0 * labels if blocks is None else blocks,
    )
    return HeldOut(source, table.outcome, table.design, scores, calls, weights, blocks)


def analysed(folder, z, settings="", **columns):
    """Analyse a table whose logarithms are `z`, in standard deviations, with this sheet."""
    sheet = pd.DataFrame({"sample": [f"S{i}x" for i in range(len(z))]} | columns)
    return as_table(z, sheet).analysed(folder, settings)


def as_table(z, sheet=None):
    levels = 7 + np.sin(np.arange(z.shape[1]))
    return PeakTable(np.exp(levels + 0.3 * z), 2000 + 50.0 * np.arange(z.shape[1]), sheet)


def calls_of(model, z):
    table = as_table(z)
    return [model.call(Spectrum(table.mz, row, kind="peak_table")) for row in table.values]
