"""What a file holds, as `init` needs to know it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from reportgen.spectrum import Kind


@dataclass(frozen=True)
class Entry:
    """One spectrum, peak list or row of a table."""

    id: str | None
    """What follows `file#` in a sheet; None where the file's name is enough."""
    columns: Mapping[str, str] = field(default_factory=dict)
    """What else the file says of it: a table's labels, or a worksheet's `path` and `well`."""
    spot: str | None = None
    """Entries of one file that share a spot are scans of it, and so replicates of one sample."""


@dataclass(frozen=True)
class Contents:
    path: Path
    kind: Kind | None
    """None for a file that cannot be read, which `check` will then explain."""
    entries: tuple[Entry, ...] = (Entry(None),)
    how_read: str = ""
    """For a table, the sentences that say which way it was read. They follow the file's name."""
    problem: str = ""
    """Why it cannot be read, where that is known already. It follows the file's name."""


@dataclass(frozen=True)
class Survey:
    files: list[Contents]
    others: list[Path]
    """Files that might have been meant as spectra, and are not."""
