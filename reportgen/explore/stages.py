"""The optional sections. They never see test samples, and never reach the locked model."""

from collections.abc import Sequence

from reportgen.explore.clustering_results import Clustering
from reportgen.explore.semi_supervised_results import SemiSupervised
from reportgen.extract.extraction import Extraction
from reportgen.feature_table import FeatureTable
from reportgen.findings import Finding, count
from reportgen.study.settings import Settings


def cluster(table: FeatureTable, settings: Settings) -> Clustering | None:
    if not settings.clustering.enabled:
        return None
    from reportgen.explore.clustering import cluster_samples

    table = table.in_sets("train", "unlabelled")
    return cluster_samples(
        table.values,
        table.names,
        table.features.ids,
        [sample.group for sample in table.samples],
        table.batches,
        settings.clustering,
        settings.study.seed,
    )


def learn_semi_supervised(
    extraction: Extraction, groups: Sequence[str], has_reference: bool
) -> tuple[SemiSupervised | None, list[Finding]]:
    table, details, settings = extraction.table, extraction.fit.details, extraction.settings
    table, enabled = table.in_sets("train", "unlabelled"), settings.semi_supervised.enabled
    unlabelled = len(table) - len(table.training)
    if not (unlabelled if enabled == "auto" else enabled):
        return None, []
    if len(groups) < 2:
        message = (
            "Semi-supervised learning needs two labelled groups, so it was not run "
            f"({count(unlabelled, 'unlabelled sample')})."
        )
        return None, [Finding("semi_supervised_not_run", message)]
    from reportgen.explore.semi_supervised import learn_from_unlabelled

    unaligned = [
        sample.name
        for sample in table.samples
        if sample.set == "unlabelled" and any(r.measurement.no_call for r in sample.replicates)
    ]
    return learn_from_unlabelled(
        table.values,
        details.whole_spectra(table),
        table.names,
        table.subjects,
        table.labels(groups),
        groups,
        has_reference,
        settings.semi_supervised,
        settings.study.seed,
        unaligned,
    ), []
