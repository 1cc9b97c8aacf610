"""The tables that account for every row of the sheet."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

import pandas as pd

from reportgen.extract.extraction import Extraction
from reportgen.extract.reading import Readings
from reportgen.feature_table import FeatureTable, Sample
from reportgen.spectra.measurement import Exclusion, Measurement
from reportgen.study.study import Study

SETS = ("train", "test", "unlabelled", "qc", "blank")
_MEASURES = ("background", "noise", "norm_factor", "peaks")
_ALIGNMENT = ("shift_ppm", "matches", "saturated_points")


def spectra_table(
    study: Study,
    readings: Readings,
    conditions: Sequence[Extraction],
    excluded: Mapping[str, Exclusion],
) -> pd.DataFrame:
    by_file = {reading.row.file: reading for reading in readings.all}
    measures = {
        file: {name: getattr(found, name) for name in (*_MEASURES, *_ALIGNMENT)}
        for extraction in conditions
        for file, found in extraction.fit.measured.items()
        if isinstance(found, Measurement)
    }
    records = []
    for listed in study.rows:
        reading = by_file.get(listed.file)
        row = reading.row if reading else listed
        records.append(
            {name: getattr(row, name) for name in ("file", "sample", "group", "set", "subject")}
            | {"condition": row.condition, "batch": row.batch}
            | {"acquired": row.acquired and row.acquired.isoformat(" ", "seconds")}
            | {"excluded": excluded[row.file].reason if row.file in excluded else ""}
            | {"repairs": ", ".join(reading.repairs if reading else ())}
            | measures.get(row.file, {})
            | {"name": row.name, "sample_name": row.sample_name, "order": row.order}
            | {"exclusion": excluded[row.file].code if row.file in excluded else ""}
        )
    columns = [
        *("file", "sample", "group", "set", *_MEASURES, "excluded", "subject", "condition"),
        *("batch", "acquired", *_ALIGNMENT, "repairs", "order", "name", "sample_name", "exclusion"),
    ]
    counts = dict.fromkeys(("peaks", "matches", "saturated_points"), "Int64")
    return pd.DataFrame(records, columns=columns).astype(counts)


def counts_table(table: FeatureTable, groups: Sequence[str]) -> pd.DataFrame:
    used: dict[tuple[str, str], list[Sample]] = defaultdict(list)
    for sample in table.samples:
        used[sample.set, sample.group or ""].append(sample)
    return pd.DataFrame(
        [
            (name, group, len({s.subject for s in own}), len(own), sum(len(s.files) for s in own))
            for name in SETS
            for group in (*groups, "")
            if (own := used.get((name, group)))
        ],
        columns=["set", "group", "subjects", "samples", "spectra"],
    )
