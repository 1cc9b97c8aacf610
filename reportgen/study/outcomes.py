"""An outcome in place of groups: a number, ordered stages, or a time with an event."""

import re
from collections.abc import Collection, Mapping, Sequence

from reportgen.errors import suggest
from reportgen.findings import count, listing
from reportgen.study.columns import column_key, find_column, name_and_unit
from reportgen.study.covariates import is_quantity, meaning, numbers_in
from reportgen.study.group_order import in_order, stages_in_order
from reportgen.study.remarks import Remarks, rows_named, toml
from reportgen.study.settings import OutcomeSettings
from reportgen.study.study import Observed, OutcomeName
from reportgen.study.values import (
    age_problems,
    is_unknown,
    number_problems,
    question,
    without_codes,
)

Column = Mapping[int, str]
"""Cells by row number."""
_ANSWERS = {"1": True, "yes": True, "ja": True, "0": False, "no": False, "nein": False}
_STATES = {
    **dict.fromkeys(("dead", "died", "death", "deceased", "event"), True),
    **dict.fromkeys(("relapse", "relapsed", "recurrence", "recurred"), True),
    **dict.fromkeys(("progression", "progressed"), True),
    **dict.fromkeys(("alive", "living", "censored", "no event", "lost to follow-up"), False),
    **dict.fromkeys(("no relapse", "no recurrence", "no progression"), False),
}
_ASKS_THE_OPPOSITE = re.compile(r"alive|living|cens|cnsr|surviv(ed|or|al$)|free$")
"""Under such a header, 1 and yes may mean that the event did not happen."""


def outcome_headers(chosen: OutcomeSettings, headers: Collection[str]) -> list[str]:
    """Return the header of the number or stage, or those of time and event; none if one lacks."""
    found = [header for name in chosen.headers if (header := find_column(name, headers))]
    return found if len(found) == len(chosen.headers) else []


def outcome_name(chosen: OutcomeSettings, headers: Collection[str]) -> OutcomeName | None:
    if not chosen.headers:
        return None
    value, *event = outcome_headers(chosen, headers) or chosen.headers
    if chosen.levels:
        return OutcomeName("stages", value, levels=chosen.levels)
    if event:
        return OutcomeName("survival", *name_and_unit(value), event=event[0])
    return OutcomeName("number", *name_and_unit(value))


def settings_for(outcome: OutcomeName, own: OutcomeSettings) -> OutcomeSettings:
    """Return how to read a model's outcome from a new sheet, which may have its `own` headers."""
    value = f"{outcome.name} ({outcome.unit})" if outcome.unit else outcome.name
    if outcome.kind == "survival":
        return own if own.time else OutcomeSettings(time=value, event=outcome.event)
    return OutcomeSettings(column=own.column or value, levels=outcome.levels)


def read_outcome(
    chosen: OutcomeSettings,
    records: Mapping[int, Mapping[str, str]],
    source: str,
    remarks: Remarks,
    missing: Sequence[str] = (),
    subjects: Column | None = None,
) -> dict[int, Observed]:
    """Return the outcomes that are known, by row number. `records` has the cells by header.

    Events are counted by `subjects`, if rows may share one.
    """
    if not records:
        return {}
    present = [*next(iter(records.values()))]
    if not (headers := outcome_headers(chosen, present)):
        remarks.problems += [
            f"study.toml: [outcome] names {name!r}, and {source} has no such column."
            f"{suggest(name, present) or f' It has {listing(present, 12) or None}.'}"
            for name in chosen.headers
            if not find_column(name, present)
        ]
        return {}
    cells = {row: without_codes(record, missing) for row, record in records.items()}
    column, *rest = [{row: own[header] for row, own in cells.items()} for header in headers]
    reader = _Reader(chosen, source, missing, remarks)
    if chosen.levels:
        return {row: Observed(place) for row, place in reader.stages(headers[0], column).items()}
    numbers = reader.numbers(headers[0], column)
    if not rest:
        return {row: Observed(number) for row, number in numbers.items()}
    events = reader.events(headers[1], rest[0], numbers, subjects or {})
    if halves := numbers.keys() ^ events.keys():
        remarks.note(
            "outcome_incomplete",
            f"{source}, {rows_named(halves)}: only one of {headers[0]!r} and {headers[1]!r} is "
            "known, so the outcome counts as unknown.",
            serious=True,
        )
    return {row: Observed(time, events[row]) for row, time in numbers.items() if row in events}


def event_in(chosen: OutcomeSettings, header: str, cell: str) -> bool | None:
    """Tell whether the event happened, if the cell and its header leave no doubt."""
    if chosen.event_values and meaning(cell) in map(meaning, chosen.event_values):
        return True
    if is_unknown(cell):
        return None
    if chosen.event_values:
        return False
    word = re.sub(r"^[01]: ?", "", meaning(cell))  # As in 1:DECEASED.
    if word in _ANSWERS and not _ASKS_THE_OPPOSITE.search(column_key(header)):
        return _ANSWERS[word]
    return _STATES.get(word)


class _Reader:
    def __init__(
        self, chosen: OutcomeSettings, source: str, missing: Sequence[str], remarks: Remarks
    ) -> None:
        self._chosen, self._source, self._missing = chosen, source, missing
        self._remarks, self._problems = remarks, remarks.problems

    def _ask(self, header: str, cells: Column, fault: str) -> None:
        if cells:
            self._problems.append(question(self._source, header, cells, fault, self._missing))

    def stages(self, header: str, cells: Column) -> dict[int, float]:
        places = {meaning(level): float(i) for i, level in enumerate(self._chosen.levels)}
        found = {row: places[meaning(c)] for row, c in cells.items() if meaning(c) in places}
        self._ask(
            header,
            {row: cell for row, cell in cells.items() if row not in found and not is_unknown(cell)},
            f"is not among levels = {toml(self._chosen.levels)}. Mend it, or add it there",
        )
        return found

    def numbers(self, header: str, cells: Column) -> dict[int, float]:
        numbers = numbers_in(header, [*cells.values()])
        found = {row: n for row, n in zip(cells, numbers, strict=True) if n is not None}
        known = [cell for cell in cells.values() if not is_unknown(cell)]
        stages = stages_in_order(set(known)) if len(found) < len(known) else None
        are_words = 2 * len(found) < len(known) and not is_quantity(header, numbers)
        if self._chosen.column and (stages or are_words):
            self._problems.append(
                f"{self._source}: {header!r} does not hold numbers. If it holds stages, list them "
                "in rising order under [outcome] in study.toml, as in levels = "
                f"{toml(stages or in_order(set(known), None)[:12])}."
            )
            return {}
        self._problems += number_problems(self._source, header, cells, numbers, self._missing)
        self._problems += age_problems(self._source, header, cells, self._missing)
        if self._chosen.time:
            negative = {row: cells[row] for row, time in found.items() if time < 0}
            self._ask(header, negative, "cannot be a time of observation. Mend it")
            return {row: time for row, time in found.items() if row not in negative}
        return found

    def events(
        self, header: str, cells: Column, timed: Collection[int], subjects: Column
    ) -> dict[int, bool]:
        meant = {cell: event_in(self._chosen, header, cell) for cell in set(cells.values())}
        events = {row: event for row, c in cells.items() if (event := meant[c]) is not None}
        typed = sorted(cell for cell in meant if not is_unknown(cell))
        if unclear := [cell for cell in typed if meant[cell] is None]:
            choices = [f"event_values = {toml([cell])}" for cell in typed[:4]]
            self._problems.append(
                f"{self._source}: {header!r} holds {listing([*map(repr, typed)], 8)}, and it is "
                f"not clear whether {unclear[0]!r} means that the event happened. Under [outcome] "
                f"in study.toml, list the values that do, as in {' or '.join(choices)}. A code for "
                '"not known" goes under [study], as in missing = ["999"].'
            )
        elif all(events.values()) and (empty := [row for row in timed if not cells[row]]):
            self._problems.append(
                f"{self._source}, {rows_named(empty)}: there is a time, but {header!r} is empty, "
                "and no row says that the event did not happen. Type no where it did not, and NA "
                "where that is not known."
            )
        elif events:
            of_subject = {subjects.get(row) or row: event for row, event in events.items()}
            said = [f"{c!r} as {'the event' if meant[c] else 'no event'}" for c in typed]
            self._remarks.note(
                "events_read",
                f"{self._source}: {header!r} gives {count(sum(of_subject.values()), 'event')} in "
                f"{count(len(of_subject), 'subject')}, reading {listing(said, 8)}.",
            )
        return events
