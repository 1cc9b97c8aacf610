"""The name of a model: a hash of all that went into it, and of nothing else."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from reportgen.feature_table import FeatureTable
from reportgen.storage.hashing import hash_json
from reportgen.study.settings import PER_CONDITION, Settings
from reportgen.study.study import Row

METHOD_VERSION = 4
"""Raise this whenever the same inputs would train a different model."""


def _sharing(table: FeatureTable, keys: Iterable[object]) -> list[list[str]]:
    """Return the sets of samples that share a key, each sample by its content."""
    sets = defaultdict(list)
    for sample, key in zip(table.samples, keys, strict=True):
        sets[key].append(sample.content_hash)
    return sorted(map(sorted, sets.values()))


def fingerprint(
    training: Iterable[tuple[Row, str]],
    tables: Sequence[FeatureTable],
    groups: Sequence[str],
    condition: str,
    settings: Settings,
) -> str:
    """`training` pairs each spectrum's row with the hash of its numbers.

    Fitted numbers stay out, as their last digits differ between machines. So do names: only
    which spectra share a sample, and which samples a subject or a batch, goes in. The `tables`
    have the subjects as they were validated, with undeclared replicates joined.
    """
    subjects: dict[str, dict[str, list[tuple[str, str, str]]]] = defaultdict(dict)
    conditions = set()
    for row, digest in training:
        own = subjects[row.subject].setdefault(row.sample, [])
        own.append((row.condition, row.group or str(row.observed or ""), digest))
        conditions.add(row.condition)
    spectra = sorted(sorted(map(sorted, samples.values())) for samples in subjects.values())
    # Values left at their defaults stay out, so that a new setting changes no fingerprint.
    analysis = {
        name: settings.for_condition(name).model_dump(
            mode="json",
            include=set(PER_CONDITION),
            exclude={"classifier": {"permutations"}, "features": {"library"}},
            exclude_defaults=True,
        )
        for name in conditions
    }
    changed = {c: {k: v for k, v in sections.items() if v} for c, sections in analysis.items()}
    design = [
        [
            _sharing(table, keys)
            for keys in (table.subjects, table.batches, table.experimental_units)
        ]
        for table in tables
    ]
    basis = [METHOD_VERSION, spectra, design, list(groups), condition, changed, settings.study.seed]
    # A library counts only where its offset has moved a target.
    targets = [
        (name, feature)
        for table in tables
        for name, feature in zip(table.features.targets, table.features.ids, strict=True)
        if name
    ]
    return hash_json([*basis, *sorted(targets)])
