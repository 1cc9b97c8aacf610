"""The visits of a time course, in the order of time."""

from collections.abc import Sequence

from reportgen.findings import listing
from reportgen.study.covariates import meaning
from reportgen.study.dates import looks_like_date
from reportgen.study.group_order import in_order, in_order_of_time
from reportgen.study.remarks import rows_named, toml
from reportgen.study.study import Row

MOST_VISITS = 24
_NO_VISITS = 'set visit = "" under [columns] in study.toml'


def visits_in_order(
    rows: Sequence[Row], listed: Sequence[str], sheet: str, problems: list[str]
) -> tuple[str, ...]:
    """Return the visits of the training and test samples. `listed` is the analyst's order."""
    rows = [row for row in rows if row.set in ("train", "test") and not row.exclude]
    visits = in_order({row.visit for row in rows if row.visit}, None)
    shown = listing([*map(repr, visits)], 6)
    if visits and (bare := [row.number for row in rows if row.set == "train" and not row.visit]):
        problems.append(
            f"{sheet}, {rows_named(bare)}: there is no visit, though other rows have one. Fill it "
            f"in, or {_NO_VISITS}."
        )
    if listed:
        places = {meaning(visit): place for place, visit in enumerate(listed)}
        if unlisted := [repr(visit) for visit in visits if meaning(visit) not in places]:
            problems.append(
                f"study.toml: [study] visits lacks {listing(unlisted, 6)}, which {sheet} has. "
                "List every visit, in the order of time."
            )
        return tuple(sorted(visits, key=lambda visit: places.get(meaning(visit), len(places))))
    if len(visits) > MOST_VISITS or any(map(looks_like_date, visits)):
        problems.append(
            f"{sheet}: the visits {shown} look like dates or codes. Give the samples of one time "
            f"point one name, such as `week 2`, or {_NO_VISITS}."
        )
    elif (in_time := in_order_of_time(visits)) is not None:
        return in_time
    else:
        problems.append(
            f"{sheet}: the names of the visits do not settle their order. List them in the order "
            f"of time under [study] in study.toml, as in visits = {toml(visits)}, or {_NO_VISITS}."
        )
    return visits
