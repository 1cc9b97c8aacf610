"""What could make a test result mean less than it seems to."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from pathlib import PurePosixPath

from reportgen.blinding.scoring import Scoring, TestSample
from reportgen.feature_table import Sample
from reportgen.findings import Finding, count, listing, percent
from reportgen.model.fingerprint import METHOD_VERSION


def _words(text: str) -> str:
    parted = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", text).casefold()
    return " {} ".format(" ".join(re.findall(r"\d+|[^\W\d_]+", parted)))


def _hinted_groups(
    scoring: Scoring, training: Sequence[Sample]
) -> Iterator[tuple[TestSample, str]]:
    """Yield test samples whose name spells one group, or whose folder trains only one."""
    by_folder = defaultdict(set)
    for sample in training:
        for file in sample.files:
            by_folder[PurePosixPath(file).parent].add(sample.group)
    # A group called 1 or 2 would be found in any numbered name.
    spelled = {g: w for g in scoring.groups if re.search(r"[^\d\s]", w := _words(g))}
    for tested in scoring.samples:
        text = _words(" ".join([tested.specimen.name, *tested.files]))
        hints = {group for group, words in spelled.items() if words in text}
        folders = [by_folder.get(PurePosixPath(file).parent, set()) for file in tested.files]
        hints |= {group for own in folders if len(own) == 1 for group in own if group}
        # "non-responder" spells "responder" too.
        longest = max(sorted(hints), key=len, default=None)
        if longest and all(_words(hint) in _words(longest) for hint in hints):
            yield tested, longest


def _revealing_names(scoring: Scoring, training: Sequence[Sample]) -> Iterator[Finding]:
    hinted = list(_hinted_groups(scoring, training))
    agree = [sample.label == group for sample, group in hinted if sample.label]
    named = {group for _, group in hinted}
    if (len(named) > 1 or any(len(g) > 2 for g in named)) and sum(agree) >= 0.8 * len(agree):
        yield Finding(
            "names_reveal_group",
            f"The group of {count(len(hinted), 'test sample')}, such as "
            f"{hinted[0][0].specimen.shown_name}, can be told from the name of the sample, its "
            "file or its folder. The classifier never reads names, but whoever handled the files "
            "was not blind.",
            tuple(file for sample, _ in hinted for file in sample.files),
        )


def _about(
    scoring: Scoring,
    code: str,
    applies: Callable[[TestSample], object],
    message: str,
    serious: bool,
) -> Iterator[Finding]:
    if own := [sample for sample in scoring.samples if applies(sample)]:
        names = listing([sample.specimen.shown_name for sample in own], 3)
        text = message.format(f"{count(len(own), 'test sample')} ({names})")
        yield Finding(code, text, tuple(file for sample in own for file in sample.files), serious)


def _relabelled(sample: TestSample) -> bool:
    first, now = sample.history.first_label, sample.specimen.label
    return bool(first and now and first.casefold() != now.casefold())


def _remeasured(sample: TestSample) -> bool:
    record = sample.history.of_record
    return bool(sample.label and record and set(sample.specimen.spectra) - set(record.spectra))


def _model_changes(scoring: Scoring) -> Iterator[Finding]:
    tally = scoring.tally
    standing = [(s, call) for s in scoring.samples if (call := s.standing_call)]
    outdated = [(s, call) for s, call in standing if call.fingerprint != scoring.fingerprint]
    if older := {c.run for _, c in outdated if c.basis.method_version != METHOD_VERSION}:
        runs = listing([f"{run:03}" for run in sorted(older)])
        yield Finding(
            "software_changed",
            f"The software has changed since the test samples were called blind in report {runs}, "
            "and now builds another model from the same data. The calls of that report remain "
            "the ones that count.",
        )
    if any(sample.label and not sample.only_software_changed for sample, _ in outdated):
        present = (
            f"The present model gets {scoring.present_tally.correct} right, which does not count "
            "as a blind test."
            if scoring.fingerprint
            else "This run has no model."
        )
        score = "." if scoring.outcome else f" ({tally.correct} of {tally.n} correct). {present}"
        yield Finding(
            "model_changed",
            "The model has changed since test samples were called blind. The blind calls remain "
            f"the result{score}",
            serious=True,
        )
    if merged := [call for _, call in standing if len(call.groups) < len(call.groups_then)]:
        then, now = len(merged[-1].groups_then), len(merged[-1].groups)
        yield Finding(
            "groups_changed",
            f"The groups have changed since the blind calls: {then} were merged into {now}. The "
            "calls are read under the new names, so a mix-up between merged groups now counts as "
            f"correct. Chance has changed too, from {percent(1 / then)} to {percent(1 / now)}.",
            serious=True,
        )
    elif any(sample.label and sample.label != sample.specimen.label for sample, _ in standing):
        yield Finding(
            "groups_changed",
            "The groups have changed since the blind calls: a merged group was parted again. The "
            "calls are scored under the groups of that time, and chance is that of those groups.",
            serious=True,
        )
    elif any(call.groups != call.groups_then for _, call in standing):
        yield Finding(
            "groups_changed",
            "The names of the groups have changed since the blind calls. The calls are read under "
            "the new names.",
        )


def _partial_scores(scoring: Scoring) -> Iterator[Finding]:
    tally = scoring.tally
    if tally.n and scoring.awaiting:
        yield Finding(
            "partial_key",
            f"The test score covers {count(tally.n, 'sample')}; labels are still awaited for "
            f"{len(scoring.awaiting)}. If the labelled ones were chosen after the calls were seen, "
            "the score may be biased.",
        )
    for part in scoring.parts:
        if not part.in_headline:
            yield Finding(
                "not_blind",
                f"No blind call was made for {count(part.tally.n, 'test sample')}; they are "
                "kept apart from the blinded result.",
            )


def caveat_findings(scoring: Scoring, training: Sequence[Sample]) -> Iterator[Finding]:
    yield from _model_changes(scoring)
    yield from _partial_scores(scoring)
    for code, applies, message, serious in (
        (
            "labels_changed",
            _relabelled,
            "The label of {} has changed since it first appeared.",
            True,
        ),
        (
            "labels_withdrawn",
            lambda s: s.history.first_label and not s.specimen.label,
            "An earlier run saw the label of {}, so the present calls are not blind.",
            True,
        ),
        (
            "spectra_changed",
            _remeasured,
            "The spectra of {} were replaced after the blind call. That call is still the one "
            "scored.",
            True,
        ),
        (
            "renamed",
            lambda s: (record := s.history.of_record) and record.name != s.specimen.name,
            "The name of {} has changed since the blind call. The spectra are the same, so the "
            "call counts.",
            False,
        ),
        (
            "call_stands",
            lambda s: s.fingerprint and s.call.is_judged and not s.present.is_judged,
            "This run makes no new call for {}. The earlier blind call is still the one scored.",
            False,
        ),
        (
            "other_group",
            lambda s: not s.in_scope,
            "The score leaves out {}, whose true group is not among those analysed.",
            False,
        ),
        (
            "cannot_call",
            lambda s: not s.call.is_judged,
            "The model cannot judge {}. Such a sample is listed as UNDEFINED, with the reason.",
            True,
        ),
    ):
        yield from _about(scoring, code, applies, message, serious)
    yield from _revealing_names(scoring, training)
