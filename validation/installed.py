"""Install reportgen away from the checkout, and see that the demo writes both reports.

Usage: python -m validation.installed [wheel|git|lowest]

git takes the last commit, by its file URL. lowest takes the wheel, with the lowest version of each
library that pyproject.toml allows, and also runs the commands that need other libraries.
"""

import os
import shutil
import subprocess
import sys
import tomllib
import venv
from pathlib import Path
from tempfile import TemporaryDirectory

CHECKOUT = Path(__file__).resolve().parents[1]
PIP = ("-m", "pip", "--quiet", "--disable-pip-version-check")
OTHER_COMMANDS = (
    "export demo --out paper",
    "send demo --dry-run --to a@example.org",
    "archive add demo",
)


def build_wheel(scratch: Path) -> str:
    # From a copy, so that no stale build folder can supply a missing file.
    source = scratch / "source"
    for folder in ("reportgen", "templates"):
        shutil.copytree(CHECKOUT / folder, source / folder)
    for file in ("pyproject.toml", "README.md"):
        shutil.copy(CHECKOUT / file, source)
    subprocess.run([sys.executable, *PIP, "wheel", "--no-deps", "-w", scratch, source], check=True)
    shutil.rmtree(source)
    return str(next(scratch.glob("*.whl")))


def lowest_versions() -> list[str]:
    project = tomllib.loads((CHECKOUT / "pyproject.toml").read_text("utf-8"))["project"]
    return [requirement.replace(">=", "==") for requirement in project["dependencies"]]


def main(origin: str = "wheel") -> None:
    os.environ.pop("PYTHONPATH", None)  # it could lead back to the checkout
    with TemporaryDirectory() as folder:
        scratch = Path(folder)
        package = f"git+{CHECKOUT.as_uri()}" if origin == "git" else build_wheel(scratch)
        pins = lowest_versions() if origin == "lowest" else []
        venv.create(scratch / "venv", with_pip=True)
        scripts = scratch / "venv" / ("Scripts" if sys.platform == "win32" else "bin")
        subprocess.run([scripts / "python", *PIP, "install", package, *pins], check=True)
        subprocess.run([scripts / "reportgen", "demo"], cwd=scratch, check=True)
        for command in OTHER_COMMANDS if pins else ():
            subprocess.run([scripts / "reportgen", *command.split()], cwd=scratch, check=True)
        for name in ("report.html", "report.pdf"):
            size = (scratch / "demo/reports/001" / name).stat().st_size
            print(f"Installed ({origin}): {name}, {size:,} bytes")


if __name__ == "__main__":
    main(*sys.argv[1:])
