"""What the spectra's names say of their times and their subjects."""

import re
from collections import defaultdict
from collections.abc import Sequence
from datetime import datetime

from reportgen.draft.account import Account
from reportgen.draft.lines import DraftRow
from reportgen.findings import listing

_SHIMADZU_NAME = re.compile(r".+_\d{4}_[A-P]\d\d?_(\d\d-\d\d-\d\d_\d\d-\d\d)(_\d{4})?")
"""Such as serum_0001_G1_25-03-13_13-13_0001. Its profiles' headers show that the year is first."""


def copy_times_in_names(lines: Sequence[DraftRow], account: Account) -> None:
    """Shimadzu's peak lists have the time of measurement nowhere but in their names."""
    names = [_SHIMADZU_NAME.fullmatch(line.guess.stem) for line in lines]
    if not all(names) or any(line.guess.is_dated or line.cells.get("acquired") for line in lines):
        return
    try:
        times = [datetime.strptime(name[1], "%y-%m-%d_%H-%M") for name in names if name]
    except ValueError:
        return
    for line, time in zip(lines, times, strict=True):
        line.cells["acquired"] = f"{time:%Y-%m-%d %H:%M}"
    account.say(
        f"Took the times of measurement from the files' names, as Shimadzu writes them: "
        f"{min(times):%d %B %Y, %H:%M} to {max(times):%d %B %Y, %H:%M}."
    )


def mention_pairs(lines: Sequence[DraftRow], account: Account) -> None:
    """before/M1 and after/M1 may be one mouse, but control/S1 and cancer/S1 are two people."""
    groups = defaultdict(set)
    for line in lines:
        if line.cells["group"] and not (line.cells["subject"] or line.is_named or line.guess.well):
            groups[line.cells["sample"].rpartition("/")[2]].add(line.cells["group"])
    if groups and all(len(own) > 1 for own in groups.values()):
        account.say(
            f"The same names stand in several groups ({listing(sorted(groups), 3)}), and were "
            "taken for different subjects. If they are the same, as before and after a "
            "treatment, name them in a column `subject`, so that each is compared with itself."
        )


def join_namesakes(lines: Sequence[DraftRow], account: Account) -> None:
    """A name that several tables give, always with the same group, is one subject's."""
    by_name = defaultdict(list)
    for line in lines:
        if line.guess.kind == "peak_table" and not line.guess.stem.isdecimal():
            by_name[line.guess.stem].append(line)
    twice = {
        name: own
        for name, own in by_name.items()
        if len({line.cells["sample"] for line in own}) > 1
    }
    groups = [{line.cells["group"] for line in own} for own in twice.values()]
    is_settled = any(line.cells["subject"] for line in lines)
    if is_settled or any(len(own) > 1 for own in groups) or not any(map(any, groups)):
        return
    for name, own in twice.items():
        for line in own:
            line.cells["subject"] = name
    account.name(
        "Names that stand in several tables, and now share a subject",
        sorted(twice),
        "If they are different people, empty the subject column. If the tables are different "
        "protocols, name those in a column `condition`.",
    )
