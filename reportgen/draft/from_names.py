"""What the spectra's names and times say of their batches and their subjects."""

import re
from collections import defaultdict
from collections.abc import Sequence
from datetime import datetime, timedelta

from reportgen.draft.account import Account
from reportgen.draft.guess import Guess
from reportgen.draft.lines import DraftRow
from reportgen.draft.words import control_set
from reportgen.errors import InputError
from reportgen.findings import listing
from reportgen.study.dates import read_times
from reportgen.study.records import Records
from reportgen.study.remarks import Remarks

_SHIMADZU_NAME = re.compile(r".+_\d{4}_[A-P]\d\d?_(\d\d-\d\d-\d\d_\d\d-\d\d)(_\d{4})?")
"""Such as serum_0001_G1_25-03-13_13-13_0001. Its profiles' headers show that the year is first."""
LONGEST_PAUSE = timedelta(hours=1)
"""A run that goes on past midnight, with no longer pause, is of the day on which it began."""


def copy_times_in_names(lines: Sequence[DraftRow], account: Account) -> None:
    """Shimadzu's peak lists have the time of measurement nowhere but in their names."""
    names = [_SHIMADZU_NAME.fullmatch(line.guess.stem) for line in lines]
    if not all(names) or any(line.guess.acquired or line.cells.get("acquired") for line in lines):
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


def days_as_batches(lines: Sequence[DraftRow], account: Account) -> None:
    """An instrument differs from day to day, so where nothing gives a batch, the day is one."""
    used = [line for line in lines if not line.cells.get("exclude")]
    if any(line.cells["batch"] for line in used):
        return
    times = _times(lines)
    days: dict[datetime, str] = {}
    last = None
    for time in sorted(set(times.values())):
        goes_on = last and time - last <= LONGEST_PAUSE
        days[time], last = days[last] if last and goes_on else f"{time:%Y-%m-%d}", time
    n_days = len({days[times[line]] for line in used if line in times})
    if n_days < 2:
        return
    if 2 * n_days > len({line.cells["sample"] for line in used}):
        account.say(
            f"The spectra were acquired on {n_days} days, with too few samples a day to compare "
            "within them, so the days were not taken for batches."
        )
        return
    for line, time in times.items():
        line.cells["batch"], line.is_batch_a_day = days[time], True
    account.say(f"Nothing names the batches, so each of the {n_days} days of acquisition is one.")


def _times(lines: Sequence[DraftRow]) -> dict[DraftRow, datetime]:
    """Return each time by the lab's clock: from the paperwork, or else from the file."""
    cells = {i: {"acquired": line.cells.get("acquired", "")} for i, line in enumerate(lines)}
    typed = read_times(Records(cells, {}, {}, ()), None, "", Remarks())
    times = {line: typed.get(i) or line.guess.acquired for i, line in enumerate(lines)}
    return {line: time.replace(tzinfo=None) for line, time in times.items() if time}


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


def refuse_repeated_worksheets(guesses: Sequence[Guess]) -> None:
    """The worksheets `raw` and `normalised` are no replicates, though `run 1` and `run 2` are."""
    namesakes = defaultdict(list)
    for guess in guesses:
        if guess.worksheet and not (guess.is_numbered or control_set(guess.name_in_table)):
            namesakes[guess.path, guess.name_in_table].append(guess)
    for (path, name), own in namesakes.items():
        are_labelled_apart = len({tuple(guess.columns.values()) for guess in own}) == len(own)
        if len({re.sub(r"\d+", "", g.worksheet) for g in own}) > 1 and not are_labelled_apart:
            raise InputError(
                f"{path.name}: {name!r} stands in the worksheets "
                f"{listing([repr(guess.worksheet) for guess in own])}. If they hold the same "
                "measurements, hide all but one. Otherwise say what they are, with --pattern "
                '"*#{group}/{sample}", "*#{condition}/{sample}", "*#{replicate}/{sample}" or '
                '"*#{visit}/{subject}".'
            )
