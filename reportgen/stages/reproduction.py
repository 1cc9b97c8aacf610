"""Does the difference repeat from batch to batch? A scored test set counts as one more batch."""

from dataclasses import replace

import numpy as np
import pandas as pd

from reportgen.difference.labelled import as_averaged
from reportgen.difference.setup import Setup
from reportgen.extract.extraction import Extraction
from reportgen.feature_table import FeatureTable
from reportgen.markers.replication import Replication, in_other_batches, in_test_set
from reportgen.markers.table import Markers, as_compared, by_position
from reportgen.stages.scores import UNKNOWN_BATCH
from reportgen.stats.agreement import BatchAgreement, batch_agreement
from reportgen.stats.randomness import stage_rng
from reportgen.validate.splitters import MOST_BATCH_FOLDS, batch_folds


def agreement(setup: Setup, best: Extraction, test: FeatureTable | None) -> BatchAgreement | None:
    table = best.table.training.in_content_order()
    folds = batch_folds(setup.labelled(table).design.batches)
    if test:
        apart = (replace(sample, batch=f"test\n{sample.batch}") for sample in test.samples)
        values = np.vstack([table.values, test.values])
        covariates = pd.concat([table.covariates, test.covariates], ignore_index=True)
        table = FeatureTable(values, (*table.samples, *apart), table.features, covariates)
        folds = np.r_[folds, np.full(len(test), MOST_BATCH_FOLDS)]
    if not folds.any():
        return None
    rng = stage_rng(setup.study.settings.study.seed, "agreement")
    return batch_agreement(as_averaged(setup.labelled(table)), folds, rng)


def replication(
    setup: Setup, best: Extraction, markers: Markers, test: FeatureTable | None
) -> Replication | None:
    leading = by_position(markers, best.table.features)
    if test and (found := in_test_set(leading, as_compared(best, test, setup.labelled(test)))):
        return found
    training = best.table.training.in_content_order()
    table = as_averaged(setup.labelled(training))
    halves, names = batch_folds(table.design.batches) % 2, training.batches
    compared = as_compared(best, training, table)
    return in_other_batches(leading, compared, halves, [name or UNKNOWN_BATCH for name in names])
