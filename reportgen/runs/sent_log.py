"""sent.jsonl: a line for each step in delivering a report, only ever appended to."""

import json
import os
from collections.abc import Iterable, Sequence
from datetime import datetime
from pathlib import Path
from typing import Literal, Self

from pydantic import BaseModel, ConfigDict

from reportgen.errors import InputError
from reportgen.runs.record import Run
from reportgen.storage.disk import flush_folder, share, writing_to

FORMAT_VERSION = 2
LOG_NAME = "sent.jsonl"
Status = Literal["sending", "sent", "marked_sent", "draft", "refused", "failed", "unconfirmed"]


class Receipt(BaseModel):
    """What became of the report for one recipient."""

    model_config = ConfigDict(frozen=True, defer_build=True)

    address: str
    status: Status
    answer: str = ""
    """The server's last word, or the reason why there was none."""

    @property
    def delivered(self) -> bool:
        return self.status in ("sent", "marked_sent")


class Attempt(BaseModel):
    """One line. Format 1 had no "sending", and lacked the keys from `client` on."""

    model_config = ConfigDict(frozen=True, defer_build=True)

    time: str
    run: int
    pdf_sha256: str
    recipients: tuple[Receipt, ...]
    server: str | None = None
    message_id: str | None = None
    client: str = ""
    results_sha256: str | None = None
    answers: str | None = None
    """The time of the "sending" line whose outcome this is."""

    @classmethod
    def now(cls, run: Run, receipts: Sequence[Receipt], **more: str | None) -> Self:
        return cls(
            time=datetime.now().astimezone().isoformat(timespec="microseconds"),
            run=run.number,
            pdf_sha256=run.results.run.pdf_sha256 or "",
            recipients=tuple(receipts),
            client=run.results.run.client,
            results_sha256=run.sha256,
            **more,
        )

    def concerns(self, run: Run) -> bool:
        return (self.run, self.pdf_sha256) == (run.number, run.results.run.pdf_sha256 or "")


def delivered(attempts: Iterable[Attempt]) -> dict[str, Attempt]:
    """Return, by address in lower case, the last attempt that is known to have reached it."""
    return {r.address.lower(): a for a in attempts for r in a.recipients if r.delivered}


def in_doubt(attempts: Sequence[Attempt]) -> dict[str, Attempt]:
    """Return those to whom a message may or may not have gone, since no answer was recorded."""
    answered, sure = {attempt.answers for attempt in attempts}, delivered(attempts)
    return {
        receipt.address.lower(): attempt
        for attempt in attempts
        for receipt in attempt.recipients
        if receipt.address.lower() not in sure
        and (
            receipt.status == "unconfirmed"
            or (receipt.status == "sending" and attempt.time not in answered)
        )
    }


def read_log(path: Path) -> tuple[list[Attempt], list[int]]:
    """Return the attempts, and the numbers of the lines that cannot be read."""
    attempts, unreadable = [], []
    for number, line in enumerate(path.read_bytes().splitlines() if path.is_file() else [], 1):
        try:
            entry = json.loads(line)
            if entry["format_version"] > FORMAT_VERSION:
                raise InputError(f"{path} was written by a newer reportgen. Upgrade reportgen.")
            attempts.append(Attempt.model_validate(entry))
        except (ValueError, KeyError, TypeError):
            if line.strip():
                unreadable.append(number)
    return attempts, unreadable


def append(path: Path, attempts: Iterable[Attempt]) -> None:
    """Return only when the lines are on the disk."""
    lines = [json.dumps({"format_version": FORMAT_VERSION, **a.model_dump()}) for a in attempts]
    is_new = not path.exists()
    with writing_to(path), path.open("a+b") as log:
        if is_new:
            share(path)
            flush_folder(path.parent)
        log.seek(max(log.tell() - 1, 0))
        # A line cut short by a crash must not swallow the next one.
        gap = "" if log.read() in (b"", b"\n") else "\n"
        log.write((gap + "".join(f"{line}\n" for line in lines)).encode())
        log.flush()
        os.fsync(log.fileno())
