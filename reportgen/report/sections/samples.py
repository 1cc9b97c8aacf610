"""Who was studied?"""

from collections import Counter
from collections.abc import Sequence
from typing import Any

import pandas as pd

from reportgen.extract.sheet_tables import SETS
from reportgen.quality.columns import ColumnSummary
from reportgen.report import formats
from reportgen.report.client_view import ClientResults
from reportgen.report.sections.feature_plots import lane
from reportgen.report.sections.preprocessing import not_averaged
from reportgen.report.tables import Column, Table, filled
from reportgen.report.vocabulary import set_name

MOST_GROUP_COLUMNS = 4
_CONTROLS = ("qc", "blank")


def build(results: ClientResults) -> dict[str, Any]:
    training, flow = results.table.training.samples, _flow(results)
    of_training = flow[flow["set"] == "train"]
    return {
        "n_subjects": len({sample.subject for sample in training}),
        "n_units": len({sample.experimental_unit for sample in training} - {None}),
        "n_visits": len({sample.visit for sample in training} - {None}),
        "n_samples": len(training),
        "n_spectra": of_training["used"].sum(),
        "n_batches": len({sample.batch for sample in training} - {None}),
        "n_excluded": flow["excluded"].sum(),
        "n_lost": flow["lost"].sum(),
        "n_spare": flow["spare"].sum(),
        "counts": _counts(
            flow, len({s.subject for s in results.table.samples if s.set not in _CONTROLS})
        ),
        "characteristics": _characteristics(results),
    }


def _flow(results: ClientResults) -> pd.DataFrame:
    """By set and group, how many samples and spectra came in, and what became of them."""
    rows = results.spectra[results.spectra["condition"].fillna("") == results.condition]
    rows = rows.assign(
        group=rows["group"].fillna(""), excluded=rows["excluded"] != "", spare=not_averaged(rows)
    )
    listed = rows.groupby(["set", "group"]).agg(
        received=("sample", "nunique"),
        measured=("sample", "size"),
        excluded=("excluded", "sum"),
        spare=("spare", "sum"),
    )
    analysed = results.counts.set_index(["set", "group"])[["subjects", "samples"]]
    flow = pd.concat([analysed, listed], axis=1).fillna(0).astype(int).reset_index()
    flow = flow.assign(
        lost=flow["received"] - flow["samples"],
        used=flow["measured"] - flow["excluded"] - flow["spare"],
    )
    return flow.sort_values("set", key=lambda sets: sets.map(SETS.index), kind="stable")


def _counts(flow: pd.DataFrame, n_subjects: int) -> Table:
    """A subject may be in several rows, so their total is no sum."""

    def column(header: str, name: str, over: str = "", meaning: str = "") -> Column:
        total = [flow[name].sum() for _ in last]
        return Column(header, meaning, [*flow[name], *total], formats.whole, over)

    last = ["all"] if len(flow) > 1 else []
    subjects = [*flow["subjects"].mask(flow["set"].isin(_CONTROLS)), *(n_subjects for _ in last)]
    columns = filled(
        Column(
            "Set", "only training samples shape the results", [*map(set_name, flow["set"]), *last]
        ),
        Column("Group", "", [*flow["group"], *["" for _ in last]]),
        Column("Subjects", "patients, animals or cultures", subjects, formats.whole),
    )
    specimens, measurements = "specimens taken from them", "measurements, replicates included"
    if flow["lost"].any():
        steps = {"Received": "received", "Left out": "lost", "Analysed": "samples"}
        columns += [column(header, name, "Samples", specimens) for header, name in steps.items()]
    else:
        columns.append(column("Samples", "samples", meaning=specimens))
    if (flow["used"] < flow["measured"]).any():
        steps = {"Measured": "measured", "Excluded": "excluded", "Not averaged": "spare"}
        steps = {header: name for header, name in steps.items() if flow[name].any()}
        columns += [
            column(header, name, "Spectra", measurements)
            for header, name in (steps | {"Used": "used"}).items()
        ]
    else:
        columns.append(column("Spectra", "used", meaning=measurements))
    title = "The samples, and what became of them"
    return Table("samples", title, columns, print_rows=26, total_row=bool(last))


def shuffled_p(p: float | None, at_floor: bool = False) -> str:
    """Where no shuffle did as well, all that is known is that p is smaller."""
    if p is not None and p < 0.001:
        return "<0.001"
    return f"<{formats.p_value(p)}" if at_floor else formats.p_value(p)


def _alike_groups(groups: Sequence[str], texts: Sequence[str]) -> list[tuple[str, str]]:
    """Give one row to what most groups have in common."""
    usual, times = Counter(texts).most_common(1)[0]
    rows = list(zip(groups, texts, strict=True))
    if times <= len(groups) / 2:
        return rows
    unusual = [row for row in rows if row[1] != usual]
    return [*unusual, ("each of the others" if unusual else "each", usual)]


def _outcome(results: ClientResults) -> list[ColumnSummary]:
    if not (named := results.outcome):
        return []
    training, quality = results.table.training.samples, results.quality
    name = f"{named.name} ({named.unit})" if named.unit else named.name
    texts = {name: quality.observed}
    if named.kind == "stages":
        sizes = Counter(lane(sample, results) for sample in training)
        texts = {name: ", ".join(f"{level}: {sizes[level]}" for level in named.levels)}
    elif named.kind == "survival":
        texts = {
            f"{name}, to the event or the end of observation": quality.observed,
            f"events, from the column “{named.event}”": f"{quality.events:,}",
        }
    return [ColumnSummary(name, (text,), None) for name, text in texts.items()]


def _characteristics(results: ClientResults) -> Table | None:
    summaries, groups = (
        (*_outcome(results), *results.quality.columns),
        (*results.groups, *results.set_aside) or ("all samples",),
    )
    if not summaries:
        return None
    sizes = Counter(sample.group or "all samples" for sample in results.table.training.samples)
    sized = {group: f"{group} (n\u00a0=\u00a0{sizes[group]:,})" for group in groups}
    ps = [summary.association and summary.association.p for summary in summaries]
    names = [summary.name for summary in summaries]
    if len(groups) <= MOST_GROUP_COLUMNS:
        values = [
            Column(sized[group], "", [summary.by_group[i] for summary in summaries])
            for i, group in enumerate(groups)
        ]
    else:
        rows = [
            (name, p, group, text)
            for name, p, summary in zip(names, ps, summaries, strict=True)
            for group, text in _alike_groups(groups, summary.by_group)
        ]
        names, ps = [row[0] for row in rows], [row[1] for row in rows]
        values = [
            Column("Group", "", [sized.get(row[2], row[2]) for row in rows]),
            Column("Values", "", [row[3] for row in rows]),
        ]
    columns = [Column("Characteristic", "", names), *values]
    if len(groups) > 1:
        meaning = "a value under 0.05 suggests that the groups differ in this characteristic"
        columns.append(Column("p", meaning, ps, shuffled_p))
    note = "A number is given as its median (and quartiles), and a category as a count of samples."
    return Table("other-columns", "Characteristics of the training samples", columns, note)
