"""Asking about a column of the sheet, when the verdict hangs on what it means."""

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from reportgen.arrays import Ints
from reportgen.difference.fairness import labelled, with_equal_samples
from reportgen.difference.setup import Setup, too_few
from reportgen.errors import InputError
from reportgen.feature_table import FeatureTable
from reportgen.quality.confounding import audit_confounding
from reportgen.quality.separation import in_batches, in_time
from reportgen.stats.confounders import confounders, follows_groups
from reportgen.stats.permutation import find_difference
from reportgen.stats.randomness import stage_rng
from reportgen.study.columns import column_key
from reportgen.study.study import Study

MIN_CODES = 6
_FOLLOWS_FROM_THE_GROUP = re.compile(
    r"diagnos|^dx|disease|stag(e|ing)|stadium|grad(e|ing)|tnm|gleason|histolog|patholog|subtype"
    r"|severity|outcome|respon|status|class|label|group|categor|phenotype|genotype|treat|therap"
    r"|^arm$|^dose|timepoint|species|strain|genus|cancer|tumou?r|^case|^type$|^result"
)
_FREE_TEXT = re.compile(r"note|comment|remark|descri|file|path")
_IDENTIFIER = re.compile(r"(id|no|nr|number|name)$|mrn|record|birth|dob|phone|mail|address|code")


def _may_matter(name: str, column: pd.Series, labels: Ints) -> bool:
    key, known = column_key(name), column.notna().to_numpy()
    is_identifier = _IDENTIFIER.search(key) and column.nunique() == column.count()
    is_empty_for_a_group = not np.bincount(labels, known).all()
    named_otherwise = _FOLLOWS_FROM_THE_GROUP.search(key) or _FREE_TEXT.search(key)
    return not (is_identifier or is_empty_for_a_group or named_otherwise)


def _as_subjects(column: pd.Series, labels: Ints) -> Ints | None:
    """Return the subjects that a repeated code would make; None if it repeats as if by chance."""
    codes = pd.factorize(column)[0]
    sizes = np.bincount(codes[codes >= 0])
    if len(sizes) < MIN_CODES or (sizes > 1).sum() < len(sizes) / 3:
        return None
    is_regular = np.bincount(sizes).max() >= 0.8 * len(sizes)
    within_groups = len({*zip(codes[codes >= 0], labels[codes >= 0], strict=True)}) == len(sizes)
    alone = len(sizes) + np.arange(len(codes))
    return np.where(codes >= 0, codes, alone) if is_regular or within_groups else None


def _parts_the_groups(
    name: str, training: FeatureTable, groups: Sequence[str], rng: np.random.Generator
) -> bool:
    """Would the groups have been measured apart, if this were the batch or the run order?"""
    once = training.one_per_subject()
    cells, labels = once.covariates[name], once.labels(groups)
    found = None
    if cells.dtype != float:
        found = in_batches(cells.tolist(), labels, groups, rng)
    elif cells.dropna().is_unique and not (cells.dropna() % 1).any():
        found = in_time(cells.to_numpy(), labels, groups, rng)
    return bool(found and found.apart)


def _toml(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)


def questions(
    training: FeatureTable, groups: Sequence[str], adjust_for: Sequence[str], seed: int
) -> Iterator[str]:
    """Yield a problem for each column that would change the verdict if it were allowed for."""
    table = labelled(training, groups, adjust_for)
    rng, differ = stage_rng(seed, "unknown columns"), None
    for name, column in training.covariates.items():
        if name in adjust_for or not _may_matter(name, column, table.outcome.levels):
            continue
        subjects = None
        if all(sample.subject == sample.name for sample in training.samples):
            subjects = _as_subjects(column, table.outcome.levels)
        other = labelled(training, groups, [*adjust_for, name])
        if subjects is not None:
            other = replace(table, design=replace(table.design, units=subjects))
        elif name not in other.design.names or not follows_groups(other, name):
            continue
        if differ is None:
            fair = [with_equal_samples(table)]
            differ = find_difference(fair, stage_rng(seed, "difference")).differ
            if differ:
                confounded = audit_confounding(training, groups, table, {}, rng).causes
            else:
                confounded = confounders(fair, rng)
            if confounded:
                return
        changes = find_difference([with_equal_samples(other)], rng).differ != differ
        if not changes and not (
            differ and subjects is None and _parts_the_groups(name, training, groups, rng)
        ):
            continue
        if subjects is not None:
            what = "repeats its values, as a subject's code would"
            first = f"if it names the subject: [columns] subject = {_toml(name)}"
        else:
            what = "goes with the groups"
            first = (
                "if it can itself change a spectrum, as age or storage can: [study] adjust_for = "
                + _toml([*adjust_for, name])
            )
        yield (
            f"The sheet's column {name!r} {what}, and the verdict depends on what it means. "
            f"Put one of these in study.toml:\n      {first}\n"
            f"      if it is the plate or the day: [columns] batch = {_toml(name)}\n"
            f"      if it is the order of measurement: [columns] order = {_toml(name)}\n"
            "      if it follows from the group, as a stage does, or means nothing: "
            f"[study] adjust_for = {_toml(list(adjust_for))}"
        )


def ask_about_columns(setup: Setup, study: Study) -> None:
    """Raise InputError with the questions, unless the analyst has said what to allow for."""
    settings = study.settings.study
    problems: list[str] = []
    if settings.adjust_for is not None or len(setup.groups) < 2:
        return
    for training in (each.table.training for each in setup.conditions):
        if not too_few(training, setup.groups):
            problems += questions(training, setup.groups, study.adjust_for, settings.seed)
    if problems:
        raise InputError(*dict.fromkeys(problems))
