"""Time reportgen and MALDIquant in turn, from the raw files, and print the ratios.

Usage: python -m validation.benchmark [speed] [outcomes] [table] [others] [large] [conditions]
The default is speed. Needs REPORTGEN_DATA, Chromium, and R with MALDIquant and MALDIquantForeign.
"""

import os
import shutil
import subprocess
import sys
import time
from collections.abc import Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from random import Random
from statistics import median
from tempfile import TemporaryDirectory
from threading import Event
from typing import NamedTuple

import psutil
from playwright.sync_api import sync_playwright

from validation import benchmark_studies as studies
from validation import public

REPORTGEN = (sys.executable, "-m", "reportgen")
PEER = ("Rscript", Path(__file__).with_name("maldiquant.R"))
PAPERWORK = ("samples.csv", "patients.csv", "plate_map.csv")
Command = tuple[str | Path, ...]


class Cost(NamedTuple):
    seconds: float
    megabytes: float

    def __str__(self) -> str:
        return f"{self.seconds:.2f} s, {self.megabytes:.0f} MB"


def _peak_bytes(process: psutil.Process, done: Event) -> int:
    """Look seldom, since looking takes time from a command that uses every core."""
    peak = 0
    while not done.wait(0.2):
        with suppress(psutil.Error):
            family = [process, *process.children(recursive=True)]
            peak = max(peak, sum(member.memory_info().rss for member in family))
    return peak


def cost(command: Command) -> Cost:
    """Memory is the peak of the resident sizes of all the command's processes together."""
    start, done = time.perf_counter(), Event()
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process, ThreadPoolExecutor() as w:
        peak = w.submit(_peak_bytes, psutil.Process(process.pid), done)
        try:
            process.wait()
        finally:
            done.set()
        seconds = time.perf_counter() - start
    if process.returncode:
        sys.exit(f"{command} failed")
    return Cost(seconds, peak.result() / 1e6)


def seconds_to_open(page: Path) -> float:
    """Until Chromium has loaded the page and drawn its first plot."""
    with sync_playwright() as playwright:
        tab = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        start = time.perf_counter()
        tab.goto(page.as_uri())
        tab.locator("figure").first.scroll_into_view_if_needed()
        tab.wait_for_selector(".main-svg")
        return time.perf_counter() - start


def in_turn(commands: Mapping[str, Command], rounds: int, study: Path) -> dict[str, Cost]:
    """Each further round has another order: whatever follows a large process runs slower."""
    costs: dict[str, list[Cost]] = {name: [] for name in commands}
    turns, random = list(commands.items()), Random(0)
    for _ in range(rounds):
        for name, command in turns:
            shutil.rmtree(study.parent / "archive", ignore_errors=True)
            if "run" in command:
                shutil.rmtree(study / "reports", ignore_errors=True)
            costs[name].append(cost(command))
        random.shuffle(turns)
    return {
        name: Cost(median(c.seconds for c in own), max(c.megabytes for c in own))
        for name, own in costs.items()
    }


def ratio(name: str, ours: Cost, other_name: str, other: Cost) -> str:
    return f"{name}: {ours}; {other_name}: {other}; ratio {ours.seconds / other.seconds:.2f}"


def _commands(study: Path) -> dict[str, Command]:
    return {
        "features": (*REPORTGEN, "features", study),
        "one core": (*REPORTGEN, "features", study, "--jobs", "1"),
        "check": (*REPORTGEN, "check", study),
        "run": (*REPORTGEN, "run", study),
    }


def _against_features(costs: Mapping[str, Cost], size: str) -> Iterator[str]:
    yield ratio(f"features, {size}", costs["features"], "MALDIquant tuned", costs["tuned"])
    yield ratio(f"features on one core, {size}", costs["one core"], "on all", costs["features"])
    yield ratio(f"check, {size}", costs["check"], "features", costs["features"])


def speed(scratch: Path) -> Iterator[str]:
    study = studies.jittered(scratch, 160)
    extras: dict[str, Command] = {
        "archive": (*REPORTGEN, "archive", "add", study),
        "tuned": (*PEER, study, "tuned"),
        "stock": (*PEER, study, "stock"),
        "help": (*REPORTGEN, "--help"),
    }
    small = in_turn(_commands(study) | extras, 5, study)
    yield f"--help: {small['help'].seconds:.2f} s"
    yield from _against_features(small, "160")
    yield ratio("archive add, 160", small["archive"], "features", small["features"])
    yield ratio("run, 160", small["run"], "MALDIquant stock", small["stock"])
    study = studies.jittered(scratch, 1600)
    tenfold = in_turn(_commands(study) | {"tuned": (*PEER, study, "tuned")}, 3, study)
    yield from _against_features(tenfold, "1,600")
    yield ratio("run, 1,600", tenfold["run"], "run, 160", small["run"])


def outcomes(scratch: Path) -> Iterator[str]:
    """Time one table under each kind of question."""
    for samples, rounds in ((120, 3), (3000, 1)):
        folders = studies.with_outcomes(scratch, samples)
        commands: dict[str, Command] = {
            name: (*REPORTGEN, "run", at) for name, at in folders.items()
        }
        found = {
            name: median(cost(own).seconds for _ in range(rounds)) for name, own in commands.items()
        }
        found["in Python"] = cost(_in_python("run(sys.argv[1])", folders["survival"])).seconds
        yield f"run, {samples:,} x 500: " + ", ".join(
            f"{name} {s:.1f} s" for name, s in found.items()
        )


def table(scratch: Path) -> Iterator[str]:
    small, big = (cost((*REPORTGEN, "run", studies.peak_table(scratch, n))) for n in (2000, 20_000))
    yield ratio("run, table of 20,000 x 1,000", big, "2,000 x 1,000", small)
    page = scratch / "table-20000/reports/001/report.html"
    yield f"table of 20,000 x 1,000, opening the HTML: {seconds_to_open(page):.2f} s"


def _in_python(call: str, *paths: Path) -> Command:
    return (sys.executable, "-c", f"import sys, reportgen; reportgen.{call}", *paths)


def others(scratch: Path) -> Iterator[str]:
    for name, study in {
        "96 Bruker spectra": public.unpack("species-bruker", scratch),
        "160 reflector spectra in mzML": studies.reflector_mzml(scratch),
        "384 peak lists in workbooks": public.unpack("hcc-glycome", scratch),
        "400 spectra in twenty groups": public.unpack("maldirppa-isolates", scratch),
    }.items():
        run, bare = study / "reports/001", scratch / f"bare-{study.name}"
        shutil.copytree(study, bare, ignore=shutil.ignore_patterns(*PAPERWORK))
        commands = {"init": (*REPORTGEN, "init", bare)} | _commands(study)
        commands |= {
            "predict": (*REPORTGEN, "predict", run, study, "--out", scratch / "calls.csv"),
            "export": (*REPORTGEN, "export", study, "--out", scratch / f"export-{study.name}"),
            "archive add": (*REPORTGEN, "archive", "add", study),
            "reportgen.predict": _in_python(
                "predict(reportgen.load_model(sys.argv[1]), sys.argv[2])", run / "model.json", study
            ),
            "reportgen.run": _in_python("run(sys.argv[1])", study),
        }
        for command, spent in in_turn(commands, 1, study).items():
            yield f"{name}, {command}: {spent}"
        yield f"{name}, opening the HTML: {seconds_to_open(run / 'report.html'):.2f} s"


def large(scratch: Path) -> Iterator[str]:
    yield f"run, 5,000: {cost((*REPORTGEN, 'run', studies.jittered(scratch, 5000)))}"


def conditions(scratch: Path) -> Iterator[str]:
    study = studies.many_conditions(scratch)
    yield f"run, 32 conditions x 60 samples x 2: {cost((*REPORTGEN, 'run', study))}"


if __name__ == "__main__":
    for part in (speed, outcomes, table, others, large, conditions):
        if part.__name__ in (sys.argv[1:] or ["speed"]):
            with TemporaryDirectory() as folder:
                profile = Path(folder, "config.toml")
                profile.write_text(f"[archive]\nfolder = '{Path(folder, 'archive')}'\n")
                os.environ["REPORTGEN_CONFIG"] = str(profile)
                for line in part(Path(folder)):
                    print(line, flush=True)
