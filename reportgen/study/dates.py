"""When each spectrum was measured: the columns `acquired` and `order`. No date is guessed."""

import re
from collections.abc import Mapping
from contextlib import suppress
from datetime import datetime, timedelta
from typing import get_args

from dateutil import parser

from reportgen.cells.words import is_missing_number, number_in
from reportgen.study.records import Records
from reportgen.study.remarks import Remarks
from reportgen.study.settings import DateOrder

_EXCEL_DAY_ZERO = datetime(1899, 12, 30)
_FIRST_EXCEL_DAY = 20_000
"""In 1954. Smaller numbers count spectra, and not days."""
_FIRST_SHORT_YEAR = "69"
"""Of the last century. It is fixed, so that a sheet is read alike in any year."""
_THREE_NUMBERS = re.compile(r"(?<![\d:])(\d{1,4})([-/.]) ?(\d\d?)\2 ?(\d{1,4})(?![\d:])")
_ISO = re.compile(r"\d{4}-\d\d-\d\d([ T][\d:.]+)?")
_ORDERS: tuple[DateOrder, ...] = get_args(DateOrder)


def read_order(records: Records, sheet: str, remarks: Remarks) -> dict[int, float]:
    """Return each row's place in the run, from `order` or from 1, 2, 3 under `acquired`."""
    acquired = _filled(records, "acquired")
    order = {}
    for row, cell in (_filled(records, "order") or (acquired if _counts(acquired) else {})).items():
        if (place := number_in(cell)) is not None:
            order[row] = place
        else:
            remarks.problems.append(
                f"{sheet}, row {row}: the run order {cell!r} is not a number. Number the spectra, "
                'or set order = "" under [columns] in study.toml.'
            )
    return order


def read_times(
    records: Records, order: DateOrder | None, sheet: str, remarks: Remarks
) -> dict[int, datetime]:
    """Return each row's time by the lab's clock, if all rows can be read in one way only."""
    typed = _filled(records, "acquired")
    if _counts(typed):
        return {}
    if all(map(_ISO.fullmatch, typed.values())):
        with suppress(ValueError):
            return {row: datetime.fromisoformat(text) for row, text in typed.items()}
    orders = (order,) if order else _ORDERS
    times = {text: {each: _read(text, each) for each in orders} for text in set(typed.values())}
    if unread := [row for row, text in typed.items() if not any(times[text].values())]:
        remarks.problems += [
            f"{sheet}, row {row}: acquired {typed[row]!r} is not a date"
            f"{f' in the order {order}' if order else ''}. Write it as 2024-03-28 or 2024-03-28 "
            '14:05, or set acquired = "" under [columns] in study.toml.'
            for row in unread
        ]
        return {}
    fitting = [each for each in orders if all(found[each] for found in times.values())]
    if not fitting:
        rows = sorted({next(r for r in typed if not times[typed[r]][each]) for each in orders})
        shown = " and ".join(f"{typed[row]!r} in row {row}" for row in rows)
        remarks.problems.append(
            f"{sheet}: acquired has day, month and year in different orders: {shown}. Write all "
            "dates year first, as in 2024-03-28."
        )
        return {}
    for row, text in typed.items():
        if len({times[text][each] for each in fitting}) > 1:
            dates = " or ".join(f"{times[text][each]:%d %B %Y}" for each in fitting)
            choices = " or ".join(f'"{each}"' for each in fitting)
            remarks.problems.append(
                f"{sheet}, row {row}: the date {text!r} is ambiguous: it could be {dates}. Under "
                f"[study] in study.toml, set date_order = {choices} (day, month and year)."
            )
            return {}
    return {row: time for row, text in typed.items() if (time := times[text][fitting[0]])}


def looks_like_date(cell: str) -> bool:
    return bool(_THREE_NUMBERS.search(cell) or re.search(r"(?i)[a-z]{3}\W.*\b(19|20)\d\d\b", cell))


def _filled(records: Records, column: str) -> dict[int, str]:
    cells = ((row, record[column]) for row, record in records.standard.items())
    return {row: cell for row, cell in cells if not is_missing_number(cell)}


def _counts(cells: Mapping[int, str]) -> bool:
    numbers = [float(cell) for cell in cells.values() if re.fullmatch(r"[0-9]{1,5}(\.0)?", cell)]
    return len(numbers) == len(cells) and min(numbers, default=0) < _FIRST_EXCEL_DAY


def _read(text: str, order: DateOrder) -> datetime | None:
    if re.fullmatch(r"[2-7][0-9]{4}([.,][0-9]+)?", text):
        return _EXCEL_DAY_ZERO + timedelta(seconds=round(float(text.replace(",", ".")) * 86_400))
    text = re.sub(r"^(\d{4}|\d\d)(\d\d)(\d\d)(?!\d)", r"\1-\2-\3", text[:100])
    text = re.sub(r"^(\d{4})[年년] ?(\d\d?)[月월] ?(\d\d?)[日일]", r"\1-\2-\3 ", text)
    if not (numbers := _THREE_NUMBERS.search(text)):
        # A month that is spelled out leaves no doubt, unless two digits put the year in the future.
        time = _parse(text) if re.search("[a-z]{3}", text.lower()) else None
        return time if time and (str(time.year) in text or time < datetime.now()) else None
    first, mark, second, third = numbers.groups()
    parts = dict(zip("ymd" if len(first) == 4 else order, (first, second, third), strict=True))
    if (mark, order) == (".", "mdy") and len(first) < 4:
        return None  # Nobody writes the month first between full stops.
    if len(parts["d"]) > 2 or int(parts["m"]) > 12:
        return None
    century = "19" if parts["y"] >= _FIRST_SHORT_YEAR else "20"
    year = {2: century + parts["y"], 4: parts["y"]}.get(len(parts["y"]))
    return _parse(f"{year}-{parts['m']:0>2}-{parts['d']:0>2} {text.replace(numbers[0], '')}")


def _parse(text: str) -> datetime | None:
    with suppress(ValueError):
        return datetime.fromisoformat(text.strip().replace(" T", "T")).replace(tzinfo=None)
    try:
        # A part that the text leaves out shows as a difference between two defaults.
        one, other = (
            parser.parse(text, default=datetime(2000 + i, i, i), ignoretz=True) for i in (1, 3)
        )
    except (ValueError, OverflowError):
        return None
    return one if one == other else None
