"""Could the difference be technical? After Baggerly, Morris and Coombes (2004)."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from reportgen.arrays import Floats
from reportgen.feature_table import FeatureTable, Sample
from reportgen.findings import Finding, listing, p_text, percent
from reportgen.outcomes.groups import Groups
from reportgen.quality.separation import PROOF_P, SIGN_P, STRONG, Separation, in_batches, in_time
from reportgen.stats.design import LabelledTable
from reportgen.stats.permutation import find_difference
from reportgen.validate.folds import subjects_per_group
from reportgen.validate.quick import quick_accuracy


@dataclass(frozen=True)
class Control:
    """How well LDA tells {groups} from something other than their peaks."""

    balanced_accuracy: float | None
    """None for an outcome without groups."""
    chance: float
    p: float

    def __str__(self) -> str:
        if self.balanced_accuracy is None:
            return p_text(self.p)
        return (
            f"{percent(self.balanced_accuracy)} accuracy (chance is {percent(self.chance)}; "
            f"{p_text(self.p)})"
        )


@dataclass(frozen=True, eq=False)
class Confounding:
    """A part is None where the study does not record it, or is too small for it."""

    low_mass: Control | None
    """The raw signal below m/z 10. Separation here proves a technical difference."""
    totals: Control | None
    """The raw total, background and noise areas. Only a caution: biology can change them."""
    time: Separation | None
    batch: Separation | None
    unrecorded: Mapping[str, Sequence[str]]
    """For "batch" and "acquisition time", the groups that have none."""
    batches: pd.DataFrame | None
    """Training samples, counted by batch (the index) and group (the columns)."""
    run_order: pd.DataFrame | None
    """sample, group, acquired, order: the training samples, earliest first. Where only
    run numbers are recorded, `acquired` is empty."""
    is_recorded: bool = True
    """Is there any batch or run order?"""
    has_groups: bool = True
    """Otherwise the outcome's thirds stood in for groups, and there are no tables."""

    @property
    def low_mass_differs(self) -> bool:
        return self.low_mass is not None and self.low_mass.p <= PROOF_P

    @property
    def apart_in_time(self) -> bool:
        return self.time is not None and self.time.apart

    @property
    def apart_in_batch(self) -> bool:
        return self.batch is not None and self.batch.apart

    @property
    def causes(self) -> tuple[str, ...]:
        """Each proof of a technical difference, as a clause."""
        they = "they" if self.has_groups else "samples with different outcomes"
        low_mass = f"{they} differ even below m/z 10, where nothing from the sample appears"
        return (
            *([low_mass] if self.low_mass_differs else []),
            *(
                f"{found.group} was measured {alone}"
                if found.group
                else f"{they} were measured {how}"
                for _, found, how, alone in _separations(self)
                if found.apart
            ),
        )


def _separations(audit: Confounding) -> Iterator[tuple[str, Separation, str, str]]:
    """Yield each check that was made, with words for all groups and for one."""
    if audit.time:
        yield "time", audit.time, "at different times", "at a different time from the others"
    if audit.batch:
        yield "batch", audit.batch, "in different batches", "in different batches from the others"


def _run_order(samples: Sequence[Sample], order: Floats) -> pd.DataFrame | None:
    placed = [samples[i] for i in np.argsort(order, kind="stable") if not np.isnan(order[i])]
    rows = [(sample.name, sample.group, sample.acquired, sample.order) for sample in placed]
    return pd.DataFrame(rows, columns=["sample", "group", "acquired", "order"]) if rows else None


def _control(
    signals: Sequence[Floats | None], table: LabelledTable, rng: np.random.Generator
) -> Control | None:
    """Allow for what the peaks' test does, or a plate that it allows for would count twice."""
    rows, n_groups = np.flatnonzero([s is not None for s in signals]), table.outcome.n_strata
    if len(np.unique(table.outcome.strata[rows])) < max(n_groups, 2):
        return None
    raw = replace(table.on(rows), values=np.array([s for s in signals if s is not None]))
    if subjects_per_group(raw.outcome.strata, raw.design.subjects).min() < 3:
        return None
    if not (test := find_difference([raw], rng)).testable:
        raw = replace(raw, design=raw.design.only())
        test = find_difference([raw], rng)
    accuracy = quick_accuracy(raw, rng) if isinstance(raw.outcome, Groups) else None
    return Control(accuracy, float(1 / n_groups), test.p)


def audit_confounding(
    training: FeatureTable,
    tested: LabelledTable,
    raw_signals: Mapping[str, Sequence[Floats | None]],
    rng: np.random.Generator,
) -> Confounding:
    outcome, once = tested.outcome, training.one_per_subject()
    groups = outcome.names if isinstance(outcome, Groups) else ()
    labels, once_labels = outcome.strata, outcome.of(once.samples).strata
    controls = {name: _control(own, tested, rng) for name, own in raw_signals.items()}
    order, batches = training.order, training.batches
    counts = None
    if groups and any(batches):
        counts = pd.crosstab(
            pd.Series([batch or "not given" for batch in batches], name="batch"),
            pd.Series([sample.group for sample in training.samples], name="group"),
        ).reindex(columns=list(groups), fill_value=0)
    return Confounding(
        low_mass=controls.get("low_mass"),
        totals=controls.get("totals"),
        time=in_time(once.order, once_labels, groups, rng),
        batch=in_batches(once.batches, once_labels, groups, rng),
        unrecorded={
            what: [group for i, group in enumerate(groups) if not known[labels == i].any()]
            for what, known in (
                ("batch", np.array([bool(batch) for batch in batches])),
                ("acquisition time", ~np.isnan(order)),
            )
        },
        batches=counts,
        run_order=_run_order(training.samples, order) if groups else None,
        is_recorded=any(batches) or not np.isnan(order).all(),
        has_groups=bool(groups),
    )


def confounding_findings(audit: Confounding) -> Iterator[Finding]:
    groups = "the groups" if audit.has_groups else "samples with different outcomes"
    if (control := audit.low_mass) and control.p <= SIGN_P:
        meaning = (
            f"So {groups} differ in how they were prepared or measured, whatever their biology."
            if audit.low_mass_differs
            else "This is a weak sign of a technical difference."
        )
        yield Finding(
            "low_mass_differs",
            f"The raw signal below m/z 10, where nothing from the sample appears, tells {groups} "
            f"apart with {control}. {meaning}",
            serious=audit.low_mass_differs,
        )
    if (control := audit.totals) and control.p <= SIGN_P:
        yield Finding(
            "totals_differ",
            f"The raw total signal, background and noise alone tell {groups} apart with "
            f"{control}. Biology can do that, and so can sample handling.",
        )
    for code, found, how, alone in _separations(audit):
        if found.p <= SIGN_P:
            extent = "partly " if found.strength < STRONG else "largely "
            extent = "" if found.strength > 0.995 else extent
            who = f"The group {found.group} was" if found.group else f"{groups.capitalize()} were"
            yield Finding(
                f"group_follows_{code}",
                f"{who} {extent}measured {alone if found.group else how} ({p_text(found.p)}). "
                + (
                    "A change in the instrument or the preparation could pass for a difference."
                    if found.strength >= STRONG
                    else "The tests allow for that."
                ),
                serious=found.strength >= STRONG,
            )
    yield from _gaps_in_the_record(audit)


def _gaps_in_the_record(audit: Confounding) -> Iterator[Finding]:
    if not audit.is_recorded:
        yield Finding(
            "run_order_unknown",
            "Neither the batches nor the order of measurement are recorded, so it could not be "
            "checked whether like samples were measured together.",
        )
    for what, table in (("batch", audit.batches), ("acquisition time", audit.run_order)):
        if table is not None and (groups := audit.unrecorded[what]):
            yield Finding(
                "run_order_incomplete",
                f"No {what} is recorded for {listing(groups)}, though it is for other groups. "
                "They may have been measured apart, and that could not be checked.",
                serious=True,
            )
