"""A study as the analysis sees it, once its files have been read and checked."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import Literal

from reportgen.cells.words import folded
from reportgen.findings import Finding
from reportgen.study.library import Library
from reportgen.study.settings import Settings

SetName = Literal["train", "test", "unlabelled", "qc", "blank"]
SET_NAMES: dict[str, SetName] = {
    "train": "train",
    "training": "train",
    "test": "test",
    "testing": "test",
    "unlabelled": "unlabelled",
    "unlabeled": "unlabelled",
    "qc": "qc",
    "blank": "blank",
}
MIN_SUBJECTS = 5
"""In each group, for a classifier to be built."""
UNDEFINED = "UNDEFINED"
"""The call for a sample that is assigned to no group, and so never a group's name."""
NOT_IN_LIST = "not in the client's list"
"""Why `init` excludes a spectrum. The client sees nothing of it."""


@dataclass(frozen=True)
class Observed:
    """What is known of a sample in a study of a number, a stage or survival."""

    value: float
    """The number, the stage's place among the levels (from 0), or the time."""
    event: bool | None = None
    """With a time: did the event happen then? If not, observation ended."""


Truth = str | Observed
"""A sample's group or, in a study of an outcome, what was observed."""


@dataclass(frozen=True)
class OutcomeName:
    """How the report speaks of a number, of stages or of survival."""

    kind: Literal["number", "stages", "survival"]
    name: str
    """The header of the number, the stage or the time, without its unit."""
    unit: str = ""
    """Such as "g/L" or "months", where the header gives one."""
    levels: tuple[str, ...] = ()
    event: str = ""
    """The header of the event."""


@dataclass(frozen=True)
class Row:
    """One spectrum of the sheet."""

    number: int
    """The row as a spreadsheet program numbers it."""
    file: str
    """As the sheet names it, `#id` included; never an absolute path."""
    path: Path
    sample: str
    subject: str
    set: SetName
    spot: str | None = None
    """The id after `#`."""
    group: str | None = None
    """Set on training rows only; `Study.test_labels` holds the rest."""
    observed: Observed | None = None
    """In place of a group. Set on training rows only; `Study.test_observed` holds the rest."""
    experimental_unit: str | None = None
    """Its cage, litter, family, culture or clone."""
    visit: str | None = None
    condition: str = ""
    batch: str | None = None
    acquired: datetime | None = None
    order: float | None = None
    """Its place in the order of measurement, where the sheet numbers that."""
    exclude: str | None = None
    """Why the analyst left it out. Its file need not exist."""
    extra: Mapping[str, str] = field(default_factory=dict)
    """The sheet's other columns as typed, by header, but for the codes under `missing`."""
    sample_name: str = ""
    """What a client sees of the sample: `sample`, unless that is a path."""
    name: str = ""
    """What a client sees of the spectrum: `sample_name`, with a replicate's number."""

    @property
    def truth(self) -> Truth | None:
        return self.group or self.observed

    @property
    def file_name(self) -> str:
        """`file` without the `#id`."""
        return self.file.removesuffix(f"#{self.spot}")


@dataclass(frozen=True)
class Study:
    folder: Path
    settings: Settings
    rows: tuple[Row, ...]
    """Sorted by file, so that no result depends on the order of the sheet."""
    groups: tuple[str, ...]
    """The training groups to analyse: the reference first, then in natural order. May be empty."""
    reference_group: str | None
    test_labels: Mapping[str, str]
    """The true group of samples outside the training set, from the sheet and the key."""
    columns: frozenset[str]
    """Which standard columns the sheet fills in, such as "sample" and "subject"."""
    commentary: str
    input_hashes: Mapping[str, str]
    """SHA-256 of the sheet, study.toml, key and commentary, by name in the study folder."""
    findings: tuple[Finding, ...]
    adjust_for: tuple[str, ...] = ()
    """The headers, as in `Row.extra`, of the columns that the tests allow for."""
    report_columns: tuple[str, ...] = ()
    """The headers, as in `Row.extra`, of the columns that the client sees."""
    compare_with: tuple[str, ...] = ()
    """The headers, as in `Row.extra`, of the values that the clinic uses now."""
    outcome: OutcomeName | None = None
    """None in a study of groups. Otherwise `groups` is empty."""
    test_observed: Mapping[str, Observed] = field(default_factory=dict)
    """As `test_labels`, in a study with an `outcome`."""
    unit_name: str = ""
    """What one `Row.experimental_unit` is called, such as "cage"."""
    visits: tuple[str, ...] = ()
    """In the order of time."""
    library: Library | None = None
    merged_groups: Mapping[str, str] = field(default_factory=dict)
    """The new name of each group that `[groups]` takes in, by its folded old name."""

    def current_group(self, name: str) -> str:
        """Return a group's name after `[groups]`, as when reading the call of an earlier run."""
        return self.merged_groups.get(folded(name), name)
