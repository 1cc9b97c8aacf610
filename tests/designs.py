"""Labelled tables and cohorts made straight from numbers."""

from dataclasses import replace

import numpy as np

from reportgen.outcomes.groups import Groups
from reportgen.stats.design import Design, LabelledTable
from reportgen.validate.cohort import Cohort


def allowing(*parts, **named):
    """A design whose units are filled in by `grouped`."""
    return Design.of(np.empty(0, int), *parts, **named)


def grouped(values, labels, subjects=None, design=None):
    subjects = np.arange(len(labels)) if subjects is None else subjects
    design = replace(design or allowing(), units=subjects)
    return LabelledTable(values, Groups.numbered(np.asarray(labels)), design)


def cohort_of(labels, subjects, batches=None):
    return Cohort.of(Groups.numbered(labels), Design(subjects, batches=batches))
