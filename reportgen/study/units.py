"""Cages, litters, families and the like: which subjects share one."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from statistics import median

from reportgen.findings import Finding, count, listing
from reportgen.study.checks import Fault, rows_by, spoken
from reportgen.study.group_order import in_order
from reportgen.study.remarks import Remarks
from reportgen.study.study import Row


def unit_name(header: str) -> str:
    """`Cage No.` numbers cages, and `LitterID` litters."""
    words = re.findall(r"[^\W\d_]+", re.sub(r"(?<=[a-z])(?=[A-Z])|\(.*", " ", header))
    idle = ("id", "no", "nr", "num", "number", "code", "name")
    return " ".join(word for word in map(str.lower, words) if word not in idle) or "unit"


def with_restarts_apart(
    rows: list[Row], name: str, shared: bool | None, remarks: Remarks
) -> list[Row]:
    """Make cage 1 of the controls and cage 1 of the treated two cages, unless they are one.

    Taking two cages for one would pass their difference off as the groups'. Taking one cage for
    two only loses power, and so is the safe reading. With an outcome neither is safe.
    """
    housed = [row for row in rows if row.experimental_unit and row.truth]
    if shared or (shared is None and not _may_restart(rows)):
        return rows
    if shared is None and any(row.observed for row in housed):
        remarks.problems.append(
            f"One {name} number stands with every value of the outcome. Under [study] in "
            f"study.toml, put shared_units = true if it is one {name}, or shared_units = false if "
            "the numbers start again for each value."
        )
    elif shared is None:
        remarks.note(
            "units_restart",
            f"Each group seems to count its {name} from the start, so one {name} number in two "
            "groups was taken for two. If the groups really share them, the test gains power "
            "from shared_units = true under [study] in study.toml; false ends this note.",
            serious=True,
        )
    names = {
        row.number: f"{row.experimental_unit} ({row.group or spoken(row.observed)})"
        for row in housed
    }
    return [replace(r, experimental_unit=names.get(r.number, r.experimental_unit)) for r in rows]


def _may_restart(rows: Sequence[Row]) -> bool:
    """No test sample's group counts here, since it may be filled in later."""
    everyone = in_order({row.experimental_unit for row in rows if row.experimental_unit}, None)
    set_aside = {row.experimental_unit for row in rows if row.set != "train"}
    rows = [row for row in rows if row.experimental_unit and row.set == "train" and row.truth]
    by_group = rows_by(lambda row: row.truth, rows).values()
    own_units = [{row.experimental_unit for row in own} for own in by_group]
    if len(own_units) < 2 or int(re.sub(r"\D", "", everyone[0])[:9] or 0) > 1:
        return False
    # A subject in two groups shows that they share a cage. Where subjects hardly have a cage
    # mate of their own group or outcome, parting the cages would leave single subjects.
    places = {(row.subject, row.truth, row.experimental_unit) for row in rows}
    mates = Counter((truth, unit) for _, truth, unit in places)
    if len(places) > len({row.subject for row in rows}) or median(mates.values()) < 2:
        return False
    first = next((unit for unit in everyone if unit not in set_aside), None)
    least = len(own_units) if any(row.observed for row in rows) else 2
    return sum(first in own for own in own_units) >= least or first is None


def unit_faults(rows: list[Row], name: str) -> Iterator[Fault]:
    housed = [row for row in rows if row.experimental_unit and not row.exclude]
    for subject, own in rows_by(lambda row: row.subject, housed).items():
        if len(units := sorted({repr(row.experimental_unit) for row in own})) > 1:
            yield (
                own,
                f"the subject {subject!r} is in more than one {name}: {listing(units)}. Give it "
                f"one {name}, or different subjects different names.",
            )
    training = rows_by(lambda row: row.experimental_unit, (r for r in housed if r.set == "train"))
    if all(len({row.truth for row in own}) == 1 for own in training.values()):
        for unit, own in rows_by(lambda row: row.experimental_unit, _mates_in_test(rows)).items():
            yield (
                [*training[unit], *own],
                f"the {name} {unit!r} is in both the training and the test set, so a call could "
                f"be right for the {name}'s sake. Put all of it in one set, or exclude the rest.",
            )


def unit_findings(rows: list[Row], name: str) -> Iterator[Finding]:
    if mates := {row.sample for row in _mates_in_test(rows)}:
        yield Finding(
            "unit_in_both_sets",
            f"The training set has subjects from the same {name} as "
            f"{count(len(mates), 'test sample')}, which may flatter the test.",
            serious=True,
        )


def _mates_in_test(rows: list[Row]) -> list[Row]:
    housed = [row for row in rows if row.experimental_unit and not row.exclude]
    trained = {row.experimental_unit for row in housed if row.set == "train"}
    return [row for row in housed if row.set == "test" and row.experimental_unit in trained]
