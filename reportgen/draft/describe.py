"""What `init` tells the analyst of the draft, so that a wrong guess is seen."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from reportgen.draft.account import Account
from reportgen.draft.guess import ALONE, NameSource, named_like_replicates
from reportgen.draft.lines import DraftRow
from reportgen.draft.pattern import pattern_for, suggest_replicates
from reportgen.findings import count, listing
from reportgen.study.group_order import in_order, usual_reference
from reportgen.study.study import NOT_IN_LIST


def describe_samples(lines: Sequence[DraftRow], account: Account) -> None:
    """Say how samples and subjects were told, and how to say otherwise."""
    lines = [line for line in lines if not (line.is_control or line.cells.get("exclude"))]
    account.name(
        "Samples of the plate map that are named like replicates, and were kept apart",
        named_like_replicates(n.own_name for n in lines if n.is_mapped and not n.cells["subject"]),
        "If they are replicates of one specimen, give them one sample name.",
    )
    if lines and not any(line.is_named for line in lines):
        bases = {line.guess.basis for line in lines}
        suggestion = (
            "" if NameSource.PATTERN in bases else suggest_replicates([n.guess for n in lines])
        )
        if bases <= set(ALONE):
            advice = suggestion or "If some are replicates, give them one sample name."
            account.say(f"Each spectrum was taken for a sample of its own. {advice}")
        else:
            sources = listing(sorted(basis.value for basis in bases))
            account.say(f"Samples were taken from {sources}. {suggestion}".strip())
        if not suggestion:
            _mention_namesakes(lines, account)
    groups = defaultdict(set)
    for line in lines:
        if "subject" in line.guess.cells and "group" in line.guess.cells and line.cells["group"]:
            groups[line.cells["subject"]].add(line.cells["group"])
    account.name(
        "Subjects that stand in several groups, and will be compared with themselves",
        sorted(subject for subject, own in groups.items() if len(own) > 1),
        "If each group numbers its own subjects, write {group+subject} for {group} in the pattern.",
    )


def _mention_namesakes(lines: Sequence[DraftRow], account: Account) -> None:
    """before/M1 and after/M1 may be one mouse, but control/S1 and cancer/S1 are two people."""
    namesakes = [
        line.guess
        for line in lines
        if line.guess.number and not line.cells["subject"]
        if line.guess.basis not in (NameSource.SPOT_FOLDER, NameSource.WELL, NameSource.SPOT_ID)
    ]
    if namesakes:
        names = listing(sorted({guess.sample for guess in namesakes}), 3)
        account.say(
            f"The same names stand in several places ({names}), and were taken for different "
            "subjects. If they are the same, as before and after a treatment, delete the sheet and "
            f'draft it again with --pattern "{pattern_for(namesakes[0], "subject")}", putting '
            "{group} or {visit} for the * of the folder that tells them apart."
        )


def describe_draft(lines: Sequence[DraftRow], account: Account, *, has_truth: bool) -> None:
    """`has_truth` says that the study has groups or an outcome, though these lines show none."""
    lines = [n for n in lines if not n.is_calibrant and n.cells.get("exclude") != NOT_IN_LIST]
    if not lines:
        return
    replicates = Counter(line.cells["sample"] for line in lines)
    fewest, most = min(replicates.values()), max(replicates.values())
    each = count(most, "replicate") if fewest == most else f"{fewest} to {most} replicates"
    account.say(
        f"Listed {count(len(lines), 'spectrum', 'spectra')}: "
        f"{count(len(replicates), 'sample')} of {each}."
    )
    subjects = {n.cells["sample"]: n.cells["subject"] for n in lines if not n.is_control}
    if (n_subjects := len({own or sample for sample, own in subjects.items()})) < len(subjects):
        account.say(f"They come from {count(n_subjects, 'subject')}.")
    samples = {line.cells["sample"]: line.cells for line in lines}
    sizes = Counter(
        c["group"] for c in samples.values() if c["group"] and c["set"] in ("", "train")
    )
    if sizes:
        groups = in_order(sizes, usual_reference(sizes))
        named = [f"{group} ({count(sizes[group], 'sample')})" for group in groups]
        account.say(f"Groups: {listing(named, 20)}.")
    account.name("Visits", in_order({line.visit for line in lines} - {""}, None))
    account.name("Batches", in_order({line.cells["batch"] for line in lines} - {""}, None))
    by_kind: dict[tuple[str, bool], list[str]] = defaultdict(list)
    for line in sorted(lines, key=lambda line: line.cells["sample"]):
        own = by_kind[line.cells["set"], bool(line.cells["group"]) or line.has_outcome]
        if not line.cells.get("exclude") and own[-1:] != [line.cells["sample"]]:
            own.append(line.cells["sample"])
    for name in ("qc", "blank", "unlabelled"):
        if own := by_kind[name, True] + by_kind[name, False]:
            account.say(f"Set {name}: {count(len(own), 'sample')} ({listing(own)}).")
    truth = "outcome" if any(line.has_outcome for line in lines) else "group"
    if own := by_kind["test", False]:
        account.say(f"Set test, with no {truth}: {count(len(own), 'sample')} ({listing(own)}).")
    if own := by_kind["test", True]:
        account.say(
            f"Set test: {count(len(own), 'sample')} ({listing(own)}). Their {truth}s came with the "
            "paperwork, so the test is held out, but it is not blind."
        )
    if sizes or has_truth:
        advice = "They are test samples until you give them one."
        account.name(f"Samples that have no {truth}", by_kind["", False], advice)
    elif by_kind["", False]:
        account.say(
            "No groups were found: fill in the group column, or use --patients and --group."
        )
