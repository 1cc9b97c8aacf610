"""An attempt to deliver a report, in words: who has it and who has not."""

from collections.abc import Sequence
from dataclasses import dataclass

from reportgen.findings import count
from reportgen.runs.sent_log import Attempt, Status

ASK_THEM = (
    "Ask whether it came. If it did, record that with --mark-sent. If not, send it with --again, "
    "and --to for each who lacks it."
)
_SENTENCES: dict[Status, str] = {
    "sent": "Report {run} was sent to {who} ({answer}).",
    "marked_sent": "Recorded that you sent report {run} to {who}.",
    "draft": "Open it in your mail program and send it to {who}. Then record that with "
    "`reportgen send STUDY --run {run} --mark-sent`.",
    "refused": "Report {run} was NOT sent to {who}: the server refused the address ({answer}).",
    "failed": "Report {run} was NOT sent to {who}: {answer}.",
    "unconfirmed": "Report {run} may or may not have reached {who}: {answer} before the server "
    f"confirmed it. It may still arrive. {ASK_THEM}",
}
_RETRY = "`reportgen send STUDY` tries again for those who do not have it, without a new analysis."


@dataclass(frozen=True)
class Delivery:
    lines: tuple[str, ...]
    """What to tell the user."""
    summary: str
    """The same in a few words."""
    failed: bool
    """Somebody who should have got the report did not."""


def delivery_of(attempt: Attempt, notes: Sequence[str]) -> Delivery:
    alike: dict[tuple[Status, str], list[str]] = {}
    for receipt in attempt.recipients:
        alike.setdefault((receipt.status, receipt.answer), []).append(receipt.address)
    lines = [*notes] + [
        _SENTENCES[status].format(run=f"{attempt.run:03}", who=", ".join(who), answer=answer)
        for (status, answer), who in alike.items()
    ]
    if attempt.recipients[0].status == "draft":
        return Delivery(tuple(lines), "draft written, not sent", failed=False)
    reached, owed = sum(r.delivered for r in attempt.recipients), len(attempt.recipients)
    if reached == owed:
        return Delivery(tuple(lines), f"sent to {count(owed, 'recipient')}", failed=False)
    if any(receipt.status == "unconfirmed" for receipt in attempt.recipients):
        return Delivery(tuple(lines), "sending unconfirmed", failed=True)
    summary = f"sent to only {reached} of {owed}" if reached else "not sent"
    return Delivery((*lines, _RETRY), summary, failed=True)
