"""`reportgen plan`: from a patient list to a plate map, and a picture of each plate to print."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Sequence
from importlib.resources import files
from pathlib import Path
from statistics import median

import pandas as pd
from jinja2 import Environment

from reportgen.cells.words import folded, is_missing
from reportgen.draft.account import Account
from reportgen.draft.layout import BLANK, QC, SHAPES, Plate, Tube, lay_out, well_at, whole_units
from reportgen.draft.outcome import outcome_columns
from reportgen.draft.paper import Choices, Paper, Record
from reportgen.draft.patients import PatientList, read_patients
from reportgen.draft.plate_map import is_empty_well
from reportgen.draft.words import control_set
from reportgen.errors import InputError
from reportgen.findings import count, listing
from reportgen.storage.csv_file import csv_bytes
from reportgen.storage.disk import write_whole
from reportgen.study.columns import covariate_of
from reportgen.study.covariates import ages_in, categories_in, is_quantity, numbers_in
from reportgen.study.group_order import in_order, usual_reference
from reportgen.study.groups import placeholders
from reportgen.study.settings import Settings

NOT_KNOWN = "not known"
OUTCOME = ""
"""Its key among the numbers of a tube, which no header can be."""


def plan_plates(
    patient_list: Path,
    choices: Choices,
    out: Path,
    *,
    replicates: int,
    wells: int,
    seed: int,
) -> tuple[list[str], list[list[str]]]:
    """Write the map and its picture. Return an account, and a table of what each plate holds."""
    if wells not in SHAPES:
        raise InputError(f"--wells is {wells}. A plate has 96 or 384.")
    if out.suffix.lower() != ".csv" or not out.absolute().parent.is_dir():
        raise InputError(f"--out is {out}. Name a .csv file, in a folder that exists.")
    account = Account()
    patients = read_patients(patient_list, choices, account)
    specimens = _specimens(patients, account)
    plates = lay_out(specimens, replicates, wells, seed)
    named = {f"plate{number}": plate for number, plate in enumerate(plates, 1)}
    picture = out.with_suffix(".html")
    contents = {picture: _picture(named, wells, out.name, seed), out: _map(named, wells)}
    for path, content in contents.items():
        if path.exists() and path.read_bytes() != content:
            raise InputError(
                f"{path} is there already, and plates may have been spotted from it. Name another "
                "file with --out, or move it away."
            )
    write_whole(contents)
    account.say(
        f"Laid out {count(len(specimens), 'sample')} of {count(replicates, 'replicate')} on "
        f"{count(len(plates), 'plate')} of {wells} wells, with seed {seed}.",
        f"Wrote {out}, for `reportgen init --plate-map`, and {picture.name}, to print.",
        "Measure the plates in turn, each row by row from A1.",
    )
    return account.lines, _balance(named, specimens)


def _specimens(patients: PatientList, account: Account) -> list[Tube]:
    paper, records = patients.paper, _records(patients)
    for name in filter(None, paper.choices.roles.values()):
        paper.named("--column", name)
    own = Paper(paper.name, list(records.values()), paper.choices)
    outcome = outcome_columns(own)
    asked = [patients.group] if patients.group else list(outcome.values())
    numbers: dict[str, Sequence[float | None]] = {}
    groups = _groups(own.cells(asked[-1]))
    if not patients.group:
        numbers[OUTCOME] = values = numbers_in(asked[0], own.cells(asked[0]))
        # Stages and events are dealt out as groups are, and a number by its thirds.
        if "column" in outcome and is_quantity(asked[0], values):
            groups = _thirds(values)
        elif "event" in outcome:
            groups = [f"{asked[-1]}: {cell}" for cell in groups]
    covariates = [header for header in own.headers if header not in asked and covariate_of(header)]
    categories = {}
    for header in (*covariates, *filter(None, [patients.visit])):
        ages = ages_in(header, own.cells(header)) if covariate_of(header) == "age" else []
        if any(age is not None for age in ages):
            numbers[header] = ages
        else:  # Bands such as 50-59 are balanced like sites.
            categories[header] = categories_in(header, own.cells(header))
    account.say(f"Balanced for {listing([*asked, *covariates], 8)}.")
    together = [h for role in ("experimental_unit", "subject") if (h := paper.column(role))]
    if kept := [header for header in together if header != patients.ids]:
        account.say(f"Samples of one {' or '.join(map(repr, kept))} share a plate.")
    units = whole_units(
        [
            [f"{h} {row[h]}" for h in (*together, patients.ids) if not is_missing(row[h])]
            for row in own.rows
        ]
    )
    return [
        Tube(
            name,
            units[i],
            groups[i],
            {header: n for header, cells in numbers.items() if (n := cells[i]) is not None},
            {header: folded(cells[i] or "") for header, cells in categories.items()},
        )
        for i, name in enumerate(records)
    ]


def _records(patients: PatientList) -> dict[str, Record]:
    """Return the cells of each sample by its name. An ID has a sample for each of its visits."""
    name, records, undecided = patients.paper.name, {}, []
    if not (patients.group or patients.paper.choices.outcome.headers):
        raise InputError(
            f"{name}: which column holds the groups? Name it with --group, or give --outcome, or "
            "--time and --event."
        )
    for patient in patients.rows:
        visits = patients.visits(patient)
        for visit in visits if len(visits) > 1 else [None]:
            record = {patients.ids: patient, **patients.record(patient, visit)}
            records[f"{patient}_{visit}" if visit else patient] = record
            if patients.is_undecided(patient, visit):
                undecided.append(patient)
    if undecided:
        raise InputError(
            f"{name} gives different {'groups' if patients.group else 'outcomes'} to one ID, in "
            f"{listing(sorted(undecided), 12)}. Give each sample an ID of its own."
        )
    if taken := [repr(n) for n in patients.rows if control_set(n) or is_empty_well(n)]:
        raise InputError(
            f"{name} has {listing(taken, 12)} among its IDs. In a plate map, such a name "
            "means a QC, blank or empty well. If it is a sample, give it another ID. If not, "
            "remove it: QC and blanks are added for you."
        )
    return dict(records)


def _groups(cells: Sequence[str]) -> list[str]:
    no_label = placeholders(set(cells), Settings()) | {""}
    spelling = {folded(cell): cell for cell in sorted(set(cells), reverse=True)}
    return [NOT_KNOWN if cell in no_label else spelling[folded(cell)] for cell in cells]


def _thirds(values: Sequence[float | None]) -> list[str]:
    known = sorted(value for value in values if value is not None)
    edges = [known[len(known) * third // 3] for third in (1, 2)]
    names = ("low", "medium", "high")
    return [NOT_KNOWN if value is None else names[bisect_right(edges, value)] for value in values]


def _map(plates: dict[str, Plate], wells: int) -> bytes:
    """The map has no groups, so that whoever spots and measures need not know them."""
    spots = [
        (name, well_at(i, wells), sample)
        for name, plate in plates.items()
        for i, sample in enumerate(plate)
    ]
    table = pd.DataFrame(spots, columns=["plate", "position", "sample"])
    return csv_bytes(table.assign(order=range(1, len(spots) + 1)))


def _picture(plates: dict[str, Plate], wells: int, source: str, seed: int) -> bytes:
    n_rows, n_columns = SHAPES[wells]
    grids = {
        name: {
            well_at(start, wells)[0]: (plate + [""] * wells)[start : start + n_columns]
            for start in range(0, n_rows * n_columns, n_columns)
        }
        for name, plate in plates.items()
    }
    text = (files("reportgen_templates") / "study" / "plates.html").read_text(encoding="utf-8")
    template = Environment(autoescape=True, trim_blocks=True, lstrip_blocks=True).from_string(text)
    controls = {QC: "qc", BLANK: "blank", "": "empty"}
    page = template.render(
        grids=grids, wells=wells, n_columns=n_columns, controls=controls, source=source, seed=seed
    )
    return page.encode()


def _balance(plates: dict[str, Plate], specimens: Sequence[Tube]) -> list[list[str]]:
    by_name = {specimen.name: specimen for specimen in specimens}
    present = {specimen.group for specimen in specimens}
    groups = in_order(present, usual_reference(present))
    sexes = [header for header in specimens[0].categories if covariate_of(header) == "sex"]
    ages = sorted({header for specimen in specimens for header in specimen.numbers} - {OUTCOME})
    table = [["", *groups, *(f"median {header}" for header in ages), *sexes, QC, BLANK]]
    for name, plate in plates.items():
        own = [by_name[sample] for sample in set(plate) - {QC, BLANK}]
        sizes = Counter(specimen.group for specimen in own)
        row = [name, *(str(sizes[group]) for group in groups)]
        for header in ages:
            known = [specimen.numbers[header] for specimen in own if header in specimen.numbers]
            row.append(f"{median(known):g}" if known else "")
        for header in sexes:
            values = Counter(specimen.categories[header].upper() for specimen in own)
            row.append(", ".join(f"{n} {value}" for value, n in sorted(values.items()) if value))
        table.append([*row, str(plate.count(QC)), str(plate.count(BLANK))])
    return table
