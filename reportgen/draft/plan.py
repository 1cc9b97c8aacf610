"""`reportgen plan`: from a patient list to a plate map, and a picture of each plate to print."""

from collections import Counter
from collections.abc import Sequence
from importlib.resources import files
from pathlib import Path
from statistics import median

import pandas as pd
from jinja2 import Environment

from reportgen.cells.words import folded, is_missing
from reportgen.draft.account import Account
from reportgen.draft.layout import BLANK, QC, SHAPES, Plate, Tube, lay_out, well_at
from reportgen.draft.patients import PatientList, read_patients
from reportgen.draft.plate_map import is_empty_well
from reportgen.draft.words import control_set
from reportgen.draft.write import write_all
from reportgen.errors import InputError
from reportgen.findings import count, listing
from reportgen.storage.csv_file import csv_bytes
from reportgen.study.columns import covariate_of, standard_columns
from reportgen.study.covariates import ages_in, categories_in
from reportgen.study.group_order import in_order, usual_reference
from reportgen.study.groups import placeholders
from reportgen.study.settings import Settings

NO_GROUP = "no group"


def plan_plates(
    patient_list: Path,
    id_column: str | None,
    group_column: str | None,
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
    patients = read_patients(patient_list, id_column, group_column, account)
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
    write_all(contents)
    account.say(
        f"Laid out {count(len(specimens), 'sample')} of {count(replicates, 'replicate')} on "
        f"{count(len(plates), 'plate')} of {wells} wells, with seed {seed}.",
        f"Wrote {out}, for `reportgen init --plate-map`, and {picture.name}, to print.",
        "Measure the plates in turn, each row by row from A1.",
    )
    return account.lines, _balance(named, specimens)


def _specimens(patients: PatientList, account: Account) -> list[Tube]:
    if not patients.group:
        raise InputError(f"{patients.name}: which column holds the groups? Name it with --group.")
    if patients.undecided:
        raise InputError(
            f"{patients.name} gives different groups to one ID, in "
            f"{listing(sorted(patients.undecided), 12)}. Give each sample an ID of its own."
        )
    if taken := [repr(n) for n in patients.records if control_set(n) or is_empty_well(n)]:
        raise InputError(
            f"{patients.name} has {listing(taken, 12)} among its IDs. In a plate map, such a name "
            "means a QC, blank or empty well. If it is a sample, give it another ID. If not, "
            "remove it: QC and blanks are added for you."
        )
    headers = list(next(iter(patients.records.values())))
    covariates = {h: kind for h in headers if h != patients.group and (kind := covariate_of(h))}
    age = next((header for header, kind in covariates.items() if kind == "age"), None)
    cells = {h: [record[h] for record in patients.records.values()] for h in covariates}
    ages = ages_in(age, cells[age]) if age else []
    if all(each is None for each in ages):
        age = None  # Bands such as 50-59 are balanced like sites.
    categories = {h: categories_in(h, cells[h]) for h in covariates if h != age}
    subject = standard_columns(headers).get("subject")
    subjects = {
        name: cell
        for name, record in patients.records.items()
        if subject is not None and not is_missing(cell := record[headers[subject]])
    }
    typed = [record[patients.group] for record in patients.records.values()]
    no_label = placeholders(set(typed), Settings()) | {""}
    spelling = {folded(cell): cell for cell in sorted(set(typed), reverse=True)}
    account.say(f"Balanced for {listing([patients.group, *covariates], 8)}.")
    return [
        Tube(
            name,
            subject=subjects.get(name, name),
            group=NO_GROUP if cell in no_label else spelling[folded(cell)],
            age=ages[i] if age else None,
            categories={header: folded(own[i] or "") for header, own in categories.items()},
        )
        for i, ((name, record), cell) in enumerate(
            zip(patients.records.items(), typed, strict=True)
        )
    ]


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
    has_ages = any(specimen.age is not None for specimen in specimens)
    table = [["", *groups, *(["median age"] if has_ages else []), *sexes, QC, BLANK]]
    for name, plate in plates.items():
        own = [by_name[sample] for sample in set(plate) - {QC, BLANK}]
        sizes = Counter(specimen.group for specimen in own)
        ages = [specimen.age for specimen in own if specimen.age is not None]
        row = [name, *(str(sizes[group]) for group in groups)]
        if has_ages:
            row.append(f"{median(ages):g}" if ages else "")
        for header in sexes:
            values = Counter(specimen.categories[header].upper() for specimen in own)
            row.append(", ".join(f"{n} {value}" for value, n in sorted(values.items()) if value))
        table.append([*row, str(plate.count(QC)), str(plate.count(BLANK))])
    return table
