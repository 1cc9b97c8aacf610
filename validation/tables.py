"""Peak tables of the public data, and studies that are drawn from them."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd

from reportgen.arrays import Floats
from reportgen.pipeline import analyse
from reportgen.results import Results
from reportgen.work import Work
from validation import public


@dataclass(frozen=True, eq=False)
class PeakTable:
    values: Floats
    mz: Floats
    sheet: pd.DataFrame
    """A row for each row of the values."""

    def analysed(self, folder: Path, settings: str = "") -> Results:
        """Write the table and its sheet as a user would have them, and analyse that study."""
        folder.mkdir(exist_ok=True)
        names = [f"r{row}" for row in range(len(self.values))]
        table = pd.DataFrame(self.values, names, [f"{mz:.3f}" for mz in self.mz])
        table.to_csv(folder / "peaks.csv", index_label="spectrum", float_format="%.6g")
        sheet = self.sheet.assign(file=[f"peaks.csv#{name}" for name in names])
        sheet.to_csv(folder / "samples.csv", index=False)
        (folder / "study.toml").write_text(public.NO_OPTIONAL_SECTIONS + settings)
        return analyse(folder, Work(jobs=1))


@dataclass(frozen=True)
class PublicTables:
    scratch: Path

    def _extracted(self, name: str) -> PeakTable:
        """Measure every spectrum as a sample of one group, so that no label shapes the table."""
        study = public.unpack(name, self.scratch)
        sheet = public.read_sheet(study)
        alike = pd.DataFrame({"file": sheet["file"], "sample": sheet["file"], "group": "all"})
        table = analyse(public.restate(study, alike, None)).table
        sheet = sheet.set_index("file").loc[table.names].reset_index()
        return PeakTable(table.values, table.features.mz, sheet)

    @cached_property
    def glycome(self) -> PeakTable:
        """One spectrum of each patient."""
        table = self._extracted("hcc-glycome")
        rows = table.sheet.dropna(subset="age").drop_duplicates("sample").index
        return PeakTable(table.values[rows], table.mz, table.sheet.loc[rows].reset_index())

    @cached_property
    def prostate(self) -> PeakTable:
        study = public.unpack("prostate2000-peaks", self.scratch)
        sheet = public.read_sheet(study).drop_duplicates("sample")
        table = pd.read_csv(study / "peak_table.csv", index_col=0).loc[sheet["spectrum"]]
        return PeakTable(table.to_numpy(float), np.array(table.columns, dtype=float), sheet)
