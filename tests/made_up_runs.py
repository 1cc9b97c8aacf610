"""Studies with made-up runs, for tests that need no analysis."""

import json
import random

from reportgen.runs.changes import given_settings
from reportgen.runs.earlier import find_earlier_runs
from reportgen.runs.record import read_run, run_folder
from reportgen.runs.results_file import ResultsFile
from reportgen.runs.writing import new_run
from reportgen.storage.hashing import hash_file, hash_place
from reportgen.study.config import load_settings

HEADLINE = "The groups differ: 92 % of samples were called correctly."
RECIPIENTS = ["a@example.org", "b@example.org"]


def write_settings(study, to=RECIPIENTS, title="Serum profiling", client="Example Clinic", more=""):
    """`more` follows the settings under [study]."""
    heading = f'title = "{title}"\nclient = "{client}"\nanalyst = "The analyst"'
    text = f"[email]\nto = {json.dumps(to)}\n[study]\n{heading}\n{more}"
    (study / "study.toml").write_text(text, encoding="utf-8")


def write_spectra(study, height=1):
    (study / "spectra").mkdir(parents=True, exist_ok=True)
    (study / "spectra/a 1.csv").write_text(f"1000,{height}\n1001,2\n")
    (study / "spectra/ü%.csv").write_text(f"1000,{height}\n1001,4\n")


def make_study(folder, **settings):
    write_spectra(folder)
    sheet = "file,group\nspectra/a 1.csv,control\nspectra/ü%.csv,cancer\n"
    (folder / "samples.csv").write_text(sheet, encoding="utf-8")
    write_settings(folder, **settings)
    (folder / "commentary.md").write_text("# Summary\nSimulated.\n")
    add_run(folder)
    return folder


def results_of(number=1, about=(), provenance=(), **more):
    heading = {"title": "Serum profiling", "client": "", "analyst": "", "headline": HEADLINE}
    created = f"2026-03-{number:02}T10:00:00+01:00"
    return ResultsFile.model_validate(
        {
            "format_version": 2,
            "verdict": "difference",
            "model": {"method": "lda", "fingerprint": "f1e2d3c4"},
            "cross_validation": None,
            "test": None,
            "blinding_record": [],
            "run": {"number": number, "created": created} | heading | dict(about),
            "provenance": {"versions": {"numpy": "2.1.0"}, "method_version": 2}
            | {name: {} for name in ("settings", "inputs", "spectra", "earlier_runs")}
            | dict(provenance),
        }
        | more
    )


def add_run(study, pdf=True, about=(), **more):
    """Write the study's next run, which records the inputs and settings that are there."""
    earlier, settings = find_earlier_runs(study, []), load_settings(study)
    number = earlier.next_number
    inputs = [study / name for name in ("samples.csv", "study.toml", "commentary.md", "key.csv")]
    provenance = {
        "settings": settings.portable(),
        "given_settings": given_settings(settings),
        "study_toml": (study / "study.toml").read_bytes(),
        "inputs": {p.name: hash_file(p) for p in inputs if p.exists()},
        "spectra": {f"spectra/{p.name}": hash_file(p) for p in study.glob("spectra/*")},
        "folder_sha256": hash_place(study),
        "earlier_runs": {run.folder.name: run.sha256 for run in earlier.own},
        "other_studies_runs": earlier.other_studies_numbers,
    }
    heading = settings.study.model_dump(include={"title", "client", "project", "analyst"})
    results = results_of(number, heading | dict(about), provenance, **more)
    with new_run(study, number) as folder:
        (folder / "tables").mkdir()
        (folder / "tables/test.csv").write_text(f"sample,assigned\ns1,cancer\n{results.test}")
        (folder / "model.json").write_text('{"weights": "the lab\'s own"}')
        if pdf:
            # With the bytes that mail is known to mangle.
            awkward = b"%PDF-1.7\n.\r\n\0\xff\rFrom \n"
            (folder / "report.pdf").write_bytes(awkward + random.Random(number).randbytes(3000))
        hashes = {name: hash_file(folder / name) for name in files_in(folder)}
        (folder / "results.json").write_bytes(results.with_files(hashes).to_bytes())
    return read_run(run_folder(study, number))


def revise(study, **more):
    """Add a run whose report differs from the last one's."""
    with (study / "commentary.md").open("a") as commentary:
        commentary.write("Revised.\n")
    return add_run(study, **more)


def files_in(folder):
    files = (path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}


def attempts(study):
    return [json.loads(line) for line in (study / "sent.jsonl").read_text().splitlines()]


def statuses(study):
    """Return how each attempt ended."""
    lines = [{r["address"]: r["status"] for r in a["recipients"]} for a in attempts(study)]
    return [line for line in lines if "sending" not in line.values()]
