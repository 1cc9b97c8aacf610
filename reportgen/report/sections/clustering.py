"""Do the samples fall into groups on their own?"""

from collections.abc import Mapping
from typing import Any

import numpy as np

from reportgen.arrays import Floats
from reportgen.explore.clustering_results import (
    CLOUDS,
    STABLE_JACCARD,
    UNTRUSTWORTHY_JACCARD,
    Clustering,
    Dendrogram,
    MethodClusters,
    SomMap,
)
from reportgen.findings import listing
from reportgen.report import formats
from reportgen.report.client_view import ClientResults
from reportgen.report.colours import DIVERGING, GREY, INK, Style, group_styles, other_styles
from reportgen.report.figures.common import curve, points_by
from reportgen.report.figures.description import (
    Axis,
    Cells,
    Figure,
    KeyEntry,
    Line,
    Mark,
    Note,
    Panel,
    symbol_key,
)
from reportgen.report.peak_words import peak_label
from reportgen.report.tables import Column, Table
from reportgen.report.vocabulary import method_name, yes_no


def build(results: ClientResults) -> dict[str, Any] | None:
    found = results.clustering
    if found is None:
        return None
    styles = group_styles(results.groups)
    return {
        "clustering": found,
        "cloud_p": formats.p_value(found.structure_p)
        if found.structure_p > 1 / (CLOUDS + 1)
        else "<0.004",
        "methods": _methods(found),
        "heat_map": _heat_map(found, styles),
        "views": views(found),
        "feature_clusters": _feature_clusters(found, results),
    }


def _stable(method: MethodClusters) -> str:
    if method.only_outliers:
        return "outliers only"
    return yes_no(method.stable) if method.separated else "no gaps"


def _methods(found: Clustering) -> Table:
    methods = found.methods
    agreement = [
        Column(
            header,
            "how well the clusters match these (adjusted Rand index: 0 is chance, 1 is perfect)",
            values,
            formats.score,
            over="Agreement",
        )
        for header, values in (
            ("Groups", [m.adjusted_rand for m in methods]),
            ("Batches", [m.batch_adjusted_rand for m in methods]),
        )
        if any(value is not None for value in values)
    ]
    stable = [_stable(method) for method in methods]
    columns = [
        Column("Method", "", [method_name(m.method) for m in methods]),
        Column("Clusters", "", [m.k for m in methods], formats.whole),
        Column(
            "Silhouette",
            "how well separated they are, from −1 to 1",
            [m.silhouette for m in methods],
            formats.score,
        ),
        *agreement,
        Column(
            "Stability",
            f"how well the clusters recur in {found.resamples} resamples (mean Jaccard overlap). "
            f"Under {UNTRUSTWORTHY_JACCARD} is poor, and {STABLE_JACCARD} or more is needed",
            [m.stability for m in methods],
            formats.score,
        ),
        Column(
            "Null",
            "the stability that the method reaches on similar data with no clusters",
            [m.null_stability for m in methods],
            formats.score,
        ),
        Column(
            "Stable",
            "yes when the clusters recur, have gaps between them, and are found by a second method",
            stable,
        ),
    ]
    return Table(
        "clustering", "The clustering methods compared", columns, source="clustering_methods"
    )


def _branches(tree: Dendrogram, depth: float) -> tuple[Floats, Floats]:
    """Return one trace through all links: positions along the leaves, and heights up to `depth`."""
    gaps = np.full((len(tree.positions), 1), np.nan)
    heights = tree.heights * depth / (tree.heights.max(initial=0) or 1)
    return np.hstack([tree.positions, gaps]).ravel(), np.hstack([heights, gaps]).ravel()


def _heat_map(found: Clustering, styles: Mapping[str, Style]) -> Figure:
    heat = found.heat_map
    rows, columns = heat.values.shape
    names = [found.samples[i] for i in heat.samples.order]
    ids = [found.feature_ids[i] for i in heat.features.order]
    down, left = _branches(heat.samples, 0.15 * columns)
    across, up = _branches(heat.features, 0.16 * rows)
    groups = np.array([found.groups[i] for i in heat.samples.order], object)
    edge = 1.015 * columns - 0.5
    spans = {group: np.flatnonzero(groups == group) for group in styles}
    marks: list[Mark] = [
        Cells(heat.values, (-3, 3), DIVERGING, names, ids),
        Line(-0.5 - left, down, GREY, 0.6),
        Line(across, -0.5 - up, GREY, 0.6),
        *(
            Line.segments((edge, edge), (at - 0.5, at + 0.5), styles[group].colour, 8)
            for group, at in spans.items()
        ),
    ]
    x = Axis("Features", -0.155 * columns - 0.5, 1.03 * columns - 0.5, {})
    y = Axis("Samples", rows - 0.5, -0.165 * rows - 0.5, {})
    return Figure(
        "heat-map",
        "Samples and features, ordered by similarity",
        f"Each row is one of {rows:,} samples and each column one of the {columns:,} most variable "
        "features. Orange is above the feature’s mean and purple below, in full colour from three "
        "standard deviations. The trees join the most alike first "
        f"({method_name(heat.samples.method)} for the samples)."
        + (" The strip on the right gives each sample’s group." if styles else ""),
        [Panel(x, y, marks)],
        [KeyEntry(group, style.colour, "square") for group, style in styles.items()],
        height=290,
    )


def views(found: Clustering) -> Figure:
    clusters = [f"Cluster {number}" for number in found.best.clusters]
    styles = other_styles([f"Cluster {number}" for number in range(1, found.best.k + 1)])
    first, second = found.projection.scores.T
    x, y = (
        Axis.around(f"Component {number} ({formats.percent(share)})", scores)
        for number, share, scores in zip(
            (1, 2), found.projection.explained, (first, second), strict=True
        )
    )
    marks = points_by(first, second, clusters, styles, found.samples)
    panels = [Panel(x, y, marks, "Principal components")]
    caption = "Principal components: each point is a sample, in the colour of its cluster"
    caption += "." if found.stable_structure else ". A method always draws clusters, real or not."
    if found.som:
        panels.append(_som(found.som))
        caption += (
            " Self-organising map: similar samples fall in the same or in neighbouring squares. "
            "Numbers count the samples, and dark squares are unlike their neighbours."
        )
    if by_size := found.stability_by_size:
        marks = [
            *curve(by_size.sizes, by_size.null_agreement, Style(GREY), dashed=True),
            *curve(by_size.sizes, by_size.agreement, Style(INK)),
        ]
        x = Axis.around("Samples in each half", [0], by_size.sizes)
        panels.append(Panel(x, Axis("Cramér’s v²", 0, 1.04), marks, "Stability by size"))
        caption += (
            " Stability by size: how well two separate sets of samples agree on the clusters. "
            "It shows whether more samples would give firmer clusters, and not whether they are "
            "real: even data with none (the dashed line) can be cut in the same place each time."
        )
    title = f"The clusters of {method_name(found.best.method)}, and their stability"
    return Figure("clusters", title, caption, panels, symbol_key(styles), len(panels), 200)


def _som(som: SomMap) -> Panel:
    rows, columns = som.counts.shape
    low, high = som.neighbour_distance.min(), som.neighbour_distance.max()
    cells = Cells(
        som.neighbour_distance,
        (low, high if high > low else low + 1),
        ("#f3f5f7", "#8fa0b3"),
        [f"row {row + 1}" for row in range(rows)],
        [f"column {column + 1}" for column in range(columns)],
    )
    notes = [Note(j, i, str(som.counts[i, j])) for i, j in np.argwhere(som.counts)]
    x, y = Axis("", -0.5, columns - 0.5, {}), Axis("", rows - 0.5, -0.5, {})
    return Panel(x, y, [cells, *notes], "Self-organising map")


def _feature_clusters(found: Clustering, results: ClientResults) -> Table | None:
    clusters = found.feature_clusters
    if not clusters:
        return None
    label = {
        row.id: peak_label(row) for row in results.markers.table.drop_duplicates("id").itertuples()
    }
    members = [listing([label[id_] for id_ in c.features], 12) for c in clusters]
    columns = [
        Column("Cluster", "", range(1, len(clusters) + 1), formats.whole),
        Column("Features", "", [len(c.features) for c in clusters], formats.whole),
        Column(
            "Correlation",
            f"the mean between its features; {found.feature_correlation:.2f} was needed to join",
            [c.correlation for c in clusters],
            formats.score,
        ),
        Column("Members", "", members),
    ]
    title = "Features that rise and fall together"
    return Table("feature-clusters", title, columns, source="feature_clusters", print_rows=10)
