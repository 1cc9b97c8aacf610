"""Which column of a list, a plate map or a peak table plays which role. In doubt, it is asked."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from reportgen.cells.words import are_row_numbers, is_missing
from reportgen.draft.words import plate_key
from reportgen.errors import InputError, suggest
from reportgen.findings import listing
from reportgen.study.columns import candidates, find_column, find_header, is_label, role_of
from reportgen.study.settings import OutcomeSettings
from reportgen.study.sheet import Sheet

DESIGN_ROLES = ("subject", "batch", "experimental_unit", "visit")
MAP_ROLES = ("sample", "plate", "well")
Record = Mapping[str, str]
"""A row's cells, by header."""


@dataclass(frozen=True)
class Choices:
    """What the analyst has said of the columns."""

    id: str | None = None
    group: str | None = None
    outcome: OutcomeSettings = field(default_factory=OutcomeSettings)
    roles: Mapping[str, str] = field(default_factory=dict)
    """The header of each role that --column names. An empty one says that there is none."""

    def __post_init__(self) -> None:
        outcome, known = self.outcome, (*DESIGN_ROLES, *MAP_ROLES)
        if sum(map(bool, (self.group, outcome.column, outcome.time or outcome.event))) > 1:
            raise InputError(
                "A study asks one question. Give only one of --group, --outcome, --time, and an "
                "[outcome] in study.toml."
            )
        if bool(outcome.time) != bool(outcome.event):
            raise InputError("Survival needs two columns. Give both --time and --event.")
        if outcome.levels and not outcome.column:
            raise InputError("--levels orders the stages in a column. Name that with --outcome.")
        for role in self.roles.keys() - set(known):
            raise InputError(
                f"--column takes ROLE=HEADER, and {role!r} is none of {listing(known, 9)}."
                f"{suggest(role, known)}"
            )


@dataclass(frozen=True)
class Paper:
    name: str
    rows: Sequence[Record]
    choices: Choices

    @cached_property
    def headers(self) -> list[str]:
        return list(dict.fromkeys(header for row in self.rows for header in row))

    def cells(self, header: str) -> list[str]:
        return [row.get(header, "") for row in self.rows]

    def named(self, option: str, name: str) -> str:
        return named_column(option, name, self.headers, self.name)

    def group(self) -> str | None:
        """Return the column that --group names, or else the only one that is headed like one."""
        if self.choices.group:
            return self.named("--group", self.choices.group)
        if self.choices.outcome.headers:
            return None
        usual = [h for h in self.headers if role_of(h) == "group"]
        usual = usual or [*filter(is_label, self.headers)]
        return usual[0] if len(usual) == 1 else None

    @cached_property
    def outcome_headers(self) -> list[str]:
        found = (find_column(name, self.headers) for name in self.choices.outcome.headers)
        return [header for header in found if header]

    def usual(self, role: str) -> list[str]:
        """Return the filled columns whose headers are usual for this role, the best first."""
        taken = [*self.choices.roles.values(), *self.outcome_headers, self.choices.group or ""]
        free = [h for h in self.headers if any(self.cells(h)) and not find_header(h, taken)]
        return [free[i] for i in candidates(free).get(role, [])]

    def chosen(self, role: str) -> str | None:
        """Return the column that --column gives this role, if it is one of this paper's."""
        return find_header(self.choices.roles.get(role, ""), self.headers)

    def column(self, role: str, usual: Sequence[str] | None = None) -> str | None:
        """Return the column of a role. Two that agree give one result."""
        if self.chosen(role) or self.choices.roles.get(role) == "":
            return self.chosen(role)
        usual = self.usual(role) if usual is None else usual
        if not all(self._agree(usual[0], other) for other in usual[1:]):
            raise self.question(role, usual)
        return next(iter(usual), None)

    def question(self, role: str, headers: Sequence[str]) -> InputError:
        options = " or ".join(f'--column "{role}={header}"' for header in headers)
        return InputError(
            f"{self.name}: {listing([*map(repr, headers)])} could each be the "
            f"{role.replace('_', ' ')}. Say which, with {options}."
        )

    def counts_rows(self, header: str) -> bool:
        cells = list(filter(None, self.cells(header)))
        return len(cells) > 2 and are_row_numbers(cells)

    def _agree(self, *headers: str) -> bool:
        """Tell whether two columns divide the rows alike, and use no name for different rows."""
        one, other = (
            [() if is_missing(c) else plate_key(c) for c in self.cells(h)] for h in headers
        )
        pairs, shared = set(zip(one, other, strict=True)), set(one) & set(other)
        is_alike = len(pairs) == len(set(one)) == len(set(other))
        return is_alike and all((name, name) in pairs for name in shared)


def named_column(option: str, name: str, headers: Sequence[str], source: str) -> str:
    if header := find_column(name, headers):
        return header
    raise InputError(
        f"{option} names {name!r}, and {source} has no such column.{suggest(name, headers)} "
        f"It has {listing([repr(header) for header in headers if header], 12) or 'none'}."
    )


def record_of(headers: Sequence[str], cells: Sequence[str]) -> dict[str, str]:
    return {header: cell for header, cell in zip(headers, cells, strict=False) if header}


def distinct_headers(sheets: Sequence[Sheet]) -> list[str]:
    """Return a header of its own, on one line, for each column that holds anything."""
    typed = [" ".join(header.split()) for header in sheets[0].header]
    filled = {i for s in sheets for _, cells in s.rows() for i, cell in enumerate(cells) if cell}
    return [
        f"{header} (column {i + 1})"
        if header and header in typed[:i]
        else header or (f"column {i + 1}" if i in filled else "")
        for i, header in enumerate(typed)
    ]
