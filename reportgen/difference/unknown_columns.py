"""Asking about a column of the sheet, when the verdict hangs on what it means."""

import re
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

from reportgen.arrays import Ints, joined_by
from reportgen.difference.labelled import labelled, to_test
from reportgen.difference.setup import Setup
from reportgen.errors import InputError
from reportgen.feature_table import FeatureTable
from reportgen.quality.confounding import audit_confounding
from reportgen.quality.separation import in_batches, in_time
from reportgen.stats.confounders import confounders, follows_groups
from reportgen.stats.design import spans
from reportgen.stats.outcome import Outcome
from reportgen.stats.permutation import find_difference
from reportgen.stats.randomness import stage_rng
from reportgen.study.columns import column_key
from reportgen.study.remarks import toml
from reportgen.study.study import Study

MIN_CODES = 6
_FOLLOWS_FROM_THE_GROUP = re.compile(
    r"diagnos|^dx|disease|stag(e|ing)|stadium|grad(e|ing)|tnm|gleason|histolog|patholog|subtype"
    r"|severity|outcome|respon|status|class|label|group|categor|phenotype|genotype|treat|therap"
    r"|^arm$|^dose|timepoint|species|strain|genus|cancer|tumou?r|^case|death|died|surviv|relaps|recurr|follow|^type$|^result"
)
_FREE_TEXT = re.compile(r"note|comment|remark|descri|file|path")
_IDENTIFIER = re.compile(r"(id|no|nr|number|name)$|mrn|record|birth|dob|phone|mail|address|code")


def _may_matter(name: str, column: pd.Series, labels: Ints) -> bool:
    key, known = column_key(name), column.notna().to_numpy()
    is_identifier = _IDENTIFIER.search(key) and column.nunique() == column.count()
    is_empty_for_a_group = not np.bincount(labels, known).all()
    named_otherwise = _FOLLOWS_FROM_THE_GROUP.search(key) or _FREE_TEXT.search(key)
    return not (is_identifier or is_empty_for_a_group or named_otherwise)


def _as_units(column: pd.Series, strata: Ints) -> Ints | None:
    """Return the units that a repeated code would make; None if it repeats as if by chance."""
    codes = pd.factorize(column)[0]
    sizes = np.bincount(codes[codes >= 0])
    if len(sizes) < MIN_CODES or (sizes > 1).sum() < len(sizes) / 3:
        return None
    is_regular = np.bincount(sizes).max() >= 0.8 * len(sizes)
    within_groups = not spans(codes[codes >= 0], strata[codes >= 0]).any()
    alone = len(sizes) + np.arange(len(codes))
    return np.where(codes >= 0, codes, alone) if is_regular or within_groups else None


def _parts_the_groups(
    name: str, training: FeatureTable, like: Outcome, rng: np.random.Generator
) -> bool:
    """Would the groups have been measured apart, if this were the batch or the run order?"""
    once = training.one_per_subject()
    cells, strata = once.covariates[name], like.of(once.samples).strata
    found = None
    if cells.dtype != float:
        found = in_batches(cells.tolist(), strata, (), rng)
    elif cells.dropna().is_unique and not (cells.dropna() % 1).any():
        found = in_time(cells.to_numpy(), strata, (), rng)
    return bool(found and found.apart)


def _question(name: str, repeats: bool, study: Study) -> str:
    topic, adjust_for = "the outcome" if study.outcome else "the groups", study.adjust_for
    what = f"goes with {topic}"
    answers = {
        "if it can itself change a spectrum, as age or storage can": (
            f"[study] adjust_for = {toml([*adjust_for, name])}"
        )
    }
    if repeats:
        what = "repeats its values, as the code of a subject or a family would"
        answers = {
            "if it is the cage, litter, family, culture or clone": (
                f"[columns] experimental_unit = {toml(name)}"
            )
        }
        if "subject" not in study.columns:
            answers = {"if it names the subject": f"[columns] subject = {toml(name)}"} | answers
    answers |= {
        "if it is the plate or the day": f"[columns] batch = {toml(name)}",
        "if it is the order of measurement": f"[columns] order = {toml(name)}",
        f"if it follows from {topic}, as a stage does, or means nothing": (
            f"[study] adjust_for = {toml(list(adjust_for))}"
        ),
    }
    return (
        f"The sheet's column {name!r} {what}, and the verdict depends on what it means. Put one of "
        "these in study.toml:"
        + "".join(f"\n      {when}: {line}" for when, line in answers.items())
    )


def questions(training: FeatureTable, like: Outcome, study: Study) -> Iterator[str]:
    """Yield a problem for each column that would change the verdict if it were allowed for."""
    table, seed = labelled(training, like, study), study.settings.study.seed
    rng, differ, design = stage_rng(seed, "unknown columns"), None, table.design
    for name, column in training.covariates.items():
        is_known = name in (*study.adjust_for, *study.compare_with)
        if is_known or not _may_matter(name, column, table.outcome.strata):
            continue
        units = _as_units(column, table.outcome.strata) if design.shared_units is None else None
        units = None if units is None else joined_by(design.subjects, units)
        other = labelled(training, like, study, [*study.adjust_for, name])
        if repeats := units is not None and units.max() < design.subjects.max():
            other = replace(table, design=replace(design, shared_units=units))
        elif name not in other.design.names or not follows_groups(other, name):
            continue
        if differ is None:
            differ = find_difference(to_test(table), stage_rng(seed, "difference")).differ
            if differ:
                confounded = audit_confounding(training, table, {}, rng).causes
            else:
                confounded = confounders(to_test(table), rng)
            if confounded:
                return
        if find_difference(to_test(other), rng).differ != differ or (
            differ and not repeats and _parts_the_groups(name, training, like, rng)
        ):
            yield _question(name, repeats, study)


def ask_about_columns(setup: Setup) -> None:
    """Raise InputError with the questions, unless the analyst has said what to allow for."""
    problems: list[str] = []
    if setup.study.settings.study.adjust_for is not None or not setup.has_question:
        return
    for extraction in setup.conditions:
        if not setup.too_few(extraction):
            problems += questions(extraction.table.training, setup.outcome, setup.study)
    if problems:
        raise InputError(*dict.fromkeys(problems))
