"""A number, stages or survival in the client's paperwork, in place of groups."""

from collections.abc import Sequence

from reportgen.cells.words import folded, is_missing_number
from reportgen.draft.account import Account
from reportgen.draft.lines import DraftRow
from reportgen.draft.paper import Choices, Paper
from reportgen.draft.write import SHEET_FILE, sheet_cell
from reportgen.errors import InputError
from reportgen.findings import listing
from reportgen.study.covariates import numbers_in
from reportgen.study.group_order import in_order, stages_in_order
from reportgen.study.outcomes import read_outcome
from reportgen.study.remarks import Remarks
from reportgen.study.settings import OutcomeSettings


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
    subjects = {number: sheet_cell(line, "subject") for number, line in by_row.items()}
    known = read_outcome(outcome, records, SHEET_FILE, remarks, missing, subjects)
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
    # Among stages, `none` is the lowest.
    typed = [*known, *(cell for cell in cells if folded(cell) == "none")]
    names = {folded(cell): cell for cell in sorted(typed, reverse=True)}.values()
    numbers = numbers_in(header, known)
    if None in numbers and (stages := stages_in_order(names)):
        return stages
    if 2 * numbers.count(None) <= len(known):
        return ()
    stages = in_order(names, None)
    raise InputError(
        f"The column {header!r} holds words: {listing(stages, 12)}. If they are stages, list them "
        f'from the lowest to the highest, as in --levels "{",".join(stages[:12])}", but check that '
        f'order. If they have none, give --group "{header}" instead.'
    )
