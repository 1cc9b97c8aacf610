"""sent.jsonl: one line for each attempt to deliver a report, only ever appended to."""

import json
import os
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass
from datetime import datetime
from pathlib import Path
from typing import Literal, Self

from reportgen.errors import InputError
from reportgen.runs.record import Run

FORMAT_VERSION = 1
LOG_NAME = "sent.jsonl"
Status = Literal["sent", "marked_sent", "draft", "refused", "failed", "unconfirmed"]


@dataclass(frozen=True)
class Receipt:
    """What became of the report for one recipient."""

    address: str
    status: Status
    answer: str = ""
    """The server's last word, or the reason why there was none."""

    @property
    def delivered(self) -> bool:
        return self.status in ("sent", "marked_sent")


@dataclass(frozen=True)
class Attempt:
    time: str
    run: int
    pdf_sha256: str
    recipients: tuple[Receipt, ...]
    server: str | None = None
    message_id: str | None = None

    @classmethod
    def now(
        cls,
        run: Run,
        receipts: Sequence[Receipt],
        server: str | None = None,
        message_id: str | None = None,
    ) -> Self:
        time = datetime.now().astimezone().isoformat(timespec="milliseconds")
        pdf_sha256 = run.results["run"]["pdf_sha256"]
        return cls(time, run.number, pdf_sha256, tuple(receipts), server, message_id)

    def concerns(self, run: Run) -> bool:
        return (self.run, self.pdf_sha256) == (run.number, run.results["run"]["pdf_sha256"])


def read_log(path: Path) -> tuple[list[Attempt], list[int]]:
    """Return the attempts, and the numbers of the lines that cannot be read."""
    attempts, unreadable = [], []
    for number, line in enumerate(path.read_bytes().splitlines() if path.exists() else [], 1):
        try:
            entry = json.loads(line)
            if entry.pop("format_version") > FORMAT_VERSION:
                raise InputError(f"{path} was written by a newer reportgen. Upgrade reportgen.")
            receipts = tuple(Receipt(**receipt) for receipt in entry.pop("recipients"))
            attempts.append(Attempt(**entry, recipients=receipts))
        except (ValueError, KeyError, TypeError, AttributeError):
            if line.strip():
                unreadable.append(number)
    return attempts, unreadable


def append(path: Path, attempts: Iterable[Attempt]) -> None:
    lines = [json.dumps({"format_version": FORMAT_VERSION, **asdict(a)}) + "\n" for a in attempts]
    with path.open("a+b") as log:
        log.seek(max(log.tell() - 1, 0))
        # A line cut short by a crash must not swallow the next one.
        gap = "" if log.read() in (b"", b"\n") else "\n"
        log.write((gap + "".join(lines)).encode())
        log.flush()
        os.fsync(log.fileno())


def log_beside(bundle: Path) -> Path:
    return bundle.with_suffix(f".{LOG_NAME}")


def copy_beside(bundle: Path, study_folder: Path, run: Run) -> None:
    """Bring the log beside a bundle up to date with the study's attempts to deliver that run."""
    copied, _ = read_log(log_beside(bundle))
    attempts, _ = read_log(study_folder / LOG_NAME)
    if new := [a for a in attempts if a.concerns(run) and a not in copied]:
        append(log_beside(bundle), new)
