"""A number, stages or survival in the client's paperwork, in place of groups."""

from collections.abc import Sequence

from reportgen.cells.words import folded, is_missing_number
from reportgen.draft.account import Account
from reportgen.draft.ids import parts
from reportgen.draft.lines import DraftRow
from reportgen.draft.paper import Choices, Paper
from reportgen.draft.write import SHEET_FILE
from reportgen.errors import InputError
from reportgen.findings import listing
from reportgen.study.group_order import in_order
from reportgen.study.outcomes import read_outcome
from reportgen.study.remarks import Remarks
from reportgen.study.settings import OutcomeSettings

_SCALES = (
    "0 i ii iii iv v vi",
    "0 1 2 3 4 5 6 7 8 9",
    "0 a b c d",
    "none low medium intermediate high",
    "none mild moderate severe",
)


def settle_outcome(
    lines: Sequence[DraftRow], choices: Choices, missing: Sequence[str], account: Account
) -> OutcomeSettings:
    """Return `[outcome]` for the sheet, and make training samples of the lines that have one."""
    if not (outcome := choices.outcome).headers:
        return outcome
    by_row = {
        number: line
        for number, line in enumerate(lines, 2)
        if not (line.is_control or line.cells.get("exclude"))
    }
    paper = Paper("the paperwork", [line.cells for line in by_row.values()], choices)
    outcome = outcome.model_copy(update=outcome_columns(paper))
    if outcome.column and not outcome.levels:
        levels = _levels(paper.cells(outcome.column), outcome.column)
        outcome = outcome.model_copy(update={"levels": levels})
    if outcome.levels:
        account.say(f"Stages, from the lowest: {listing(outcome.levels, 20)}.")
    remarks = Remarks()
    records = {n: {h: line.cells.get(h, "") for h in outcome.headers} for n, line in by_row.items()}
    known = read_outcome(outcome, records, SHEET_FILE, remarks, missing)
    account.repeat(remarks)
    account.say(*(f"To be settled before a run: {problem}" for problem in remarks.problems))
    for number, line in by_row.items():
        is_in_doubt = bool(remarks.problems) and any(records[number].values())
        line.has_outcome = number in known or is_in_doubt
        if number in known:
            line.cells["set"] = line.cells["set"] or "train"
    return outcome


def outcome_columns(paper: Paper) -> dict[str, str]:
    """Return the paper's header for each key of `[outcome]` that the options give."""
    options = {"column": "--outcome", "time": "--time", "event": "--event"}
    names = {key: getattr(paper.choices.outcome, key) for key in options}
    return {key: paper.named(options[key], name) for key, name in names.items() if name}


def _levels(cells: Sequence[str], header: str) -> tuple[str, ...]:
    """Return the stages where their names settle the order, and none for a column of numbers."""
    known = [cell for cell in cells if not is_missing_number(cell)]
    if 2 * sum(cell.lstrip("<>≤≥=+-. ")[:1].isdigit() for cell in known) >= len(known):
        return ()
    # Among stages, `none` is the lowest.
    known += [cell for cell in cells if folded(cell) == "none"]
    names = list({folded(cell): cell for cell in sorted(known, reverse=True)}.values())
    shared = set(parts(names[0])).intersection(*map(parts, names))
    steps = {name: " ".join(part for part in parts(name) if part not in shared) for name in names}
    for scale in map(str.split, _SCALES):
        if set(steps.values()) <= set(scale) and len(set(steps.values())) == len(names):
            return tuple(sorted(names, key=lambda name: scale.index(steps[name])))
    stages = in_order(names, None)
    raise InputError(
        f"The column {header!r} holds words: {listing(stages, 12)}. If they are stages, list them "
        f'from the lowest to the highest, as in --levels "{",".join(stages[:12])}". If they have '
        f'no order, give --group "{header}" instead.'
    )
