"""Set aside a test set in the sheet, once."""

import hashlib
import math
from collections import defaultdict
from collections.abc import Set
from pathlib import Path

from reportgen.draft.rewrite import write_cells
from reportgen.errors import InputError
from reportgen.findings import count, listing
from reportgen.study.checks import rows_by
from reportgen.study.columns import standard_columns
from reportgen.study.load import load_study
from reportgen.study.sheet import find_sheet, read_sheet
from reportgen.study.study import MIN_SUBJECTS, Row


def split_study(folder: Path, test_fraction: float, called: Set[str] = frozenset()) -> list[str]:
    """Draw the test subjects, write the sheet's `set` column, and return an account of it.

    `called` names the samples that earlier runs tested.
    """
    problems: list[str] = []
    if not 0 < test_fraction < 1:
        problems.append(f"--test is {test_fraction:g}. Give a fraction between 0 and 1, as in 0.3.")
    study = load_study(folder, problems)
    table = read_sheet(find_sheet(folder), study.settings.columns)
    if tested := {row.sample for row in study.rows if row.set == "test"} | called:
        problems.append(
            f"The study has a test set already, of {count(len(tested), 'sample')}. It is "
            "drawn only once, since choosing among draws would flatter the result."
        )
    elif len(study.groups) < 2 and not problems:
        problems.append(f"{table.path.name}: a test set needs two groups or more. Fill in `group`.")
    if problems:
        raise InputError(*problems)
    training = [row for row in study.rows if row.set == "train"]
    analysed = [row for row in training if not row.exclude]
    drawn = draw_subjects(analysed, test_fraction, study.settings.study.seed)
    sets = {row.number: "test" if row.subject in drawn else "train" for row in training}
    width = len(table.header)
    column = standard_columns(table.header, study.settings.columns).get("set", width)
    cells = {(row.number, column): sets.get(row.number, row.set) for row in study.rows}
    if column == width:
        cells[table.header_number, column] = "set"
    write_cells(table, cells, study.settings.columns)
    lines = [
        f"Set aside {count(len(drawn), 'subject')} in {table.path.name}, "
        f"drawn with seed {study.settings.study.seed}:"
    ]
    for group in study.groups:
        samples = {row.sample: row.subject in drawn for row in analysed if row.group == group}
        test = sum(samples.values())
        lines.append(f"  {group}: {len(samples) - test} training and {count(test, 'test sample')}")
        if len({row.subject for row in analysed if row.group == group} - drawn) < MIN_SUBJECTS:
            lines[-1] += f"; too few for a classifier, which needs {MIN_SUBJECTS} training subjects"
    return lines


def draw_subjects(rows: list[Row], fraction: float, seed: int) -> set[str]:
    """Draw that fraction of each group's subjects; each mix of groups is a stratum too."""
    strata = defaultdict(list)
    for subject, own in rows_by(lambda row: row.subject, rows).items():
        strata[frozenset(row.group for row in own)].append(subject)
    drawn = set()
    for subjects in strata.values():
        # Ordered by a hash, the draw is the same for any row order, machine and numpy version.
        subjects.sort(key=lambda subject: hashlib.sha256(f"{seed}:{subject}".encode()).digest())
        wanted = max(1, math.floor(fraction * len(subjects) + 0.5))
        drawn.update(subjects[: min(wanted, len(subjects) - 1)])
    tested = {row.group for row in rows if row.subject in drawn}
    if small := sorted({str(row.group) for row in rows if row.group not in tested}):
        raise InputError(
            f"There are too few subjects in {listing(small)} to have some on each side. Add "
            "samples, or leave such groups out with groups under [study] in study.toml."
        )
    return drawn
