"""What could make a test result mean less than it seems to."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from pathlib import PurePosixPath

import numpy as np

from reportgen.blinding.scoring import Scoring, TestSample
from reportgen.classify.metrics import exact_interval
from reportgen.feature_table import Sample
from reportgen.findings import Finding, count, listing, percent

DRIFT, DRIFT_OF_ONE = 0.3, 1.2
"""How much farther than usual counts as drift; more for a few samples, which vary by chance."""
MIN_FOR_DRIFT = 3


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
            f"The names or folders of {count(len(hinted), 'test sample')} give a group away, such "
            f"as {hinted[0][0].files[0]}. The classifier never reads names, but whoever handled "
            "the files was not blind.",
            tuple(file for sample, _ in hinted for file in sample.files),
        )


def drift(scoring: Scoring) -> float | None:
    """Return how far the median test sample is from the training samples, where 1 is usual."""
    distances = [s.present.distance for s in scoring.samples if s.present.distance is not None]
    return float(np.median(distances)) if len(distances) >= MIN_FOR_DRIFT else None


def _about(
    scoring: Scoring,
    code: str,
    applies: Callable[[TestSample], object],
    message: str,
    serious: bool,
) -> Iterator[Finding]:
    if own := [sample for sample in scoring.samples if applies(sample)]:
        names = listing([sample.specimen.name for sample in own], 3)
        text = message.format(f"{count(len(own), 'test sample')} ({names})")
        yield Finding(code, text, tuple(file for sample in own for file in sample.files), serious)


def _relabelled(sample: TestSample) -> bool:
    first, now = sample.history.first_label, sample.specimen.label
    return bool(first and now and first.casefold() != now.casefold())


def _remeasured(sample: TestSample) -> bool:
    record = sample.history.of_record
    return bool(sample.label and record and set(sample.specimen.spectra) - set(record.spectra))


def _accounting(scoring: Scoring) -> Iterator[Finding]:
    tally = scoring.tally
    if scoring.status == "model_changed":
        present = (
            f"The present model gets {scoring.present_tally.correct} right, which does not count "
            "as a blind test."
            if scoring.fingerprint
            else "This run has no model."
        )
        yield Finding(
            "model_changed",
            f"The model has changed since test samples were called blind. The blind calls remain "
            f"the result ({tally.correct} of {tally.n} correct). {present}",
            serious=True,
        )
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
                f"No blind call was made for {count(part.tally.n, 'test sample')}; their score "
                f"({part.tally.correct} correct) is kept apart from the blinded result.",
            )


def caveat_findings(
    scoring: Scoring, training: Sequence[Sample], expected_from: float
) -> Iterator[Finding]:
    """`expected_from` is the lower end of the cross-validated accuracy's interval."""
    yield from _accounting(scoring)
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
            "The spectra of {} have changed since the blind call, which remains the one scored.",
            True,
        ),
        (
            "renamed",
            lambda s: (record := s.history.of_record) and record.name != s.specimen.name,
            "The blind call of {} was made under another name, and matched by the spectra.",
            False,
        ),
        (
            "call_stands",
            lambda s: s.fingerprint and s.call.probabilities and not s.present.probabilities,
            "This run excludes or cannot judge {}; the blind call remains the one scored.",
            False,
        ),
        (
            "other_group",
            lambda s: not s.in_scope,
            "The true group of {} is not among those analysed; the calls are not scored.",
            False,
        ),
        (
            "cannot_call",
            lambda s: not s.call.probabilities,
            "The model cannot judge {}. Each is UNDEFINED, with its reason, and still counts.",
            True,
        ),
    ):
        yield from _about(scoring, code, applies, message, serious)
    yield from _revealing_names(scoring, training)
    if (ratio := drift(scoring)) and ratio > 1 + max(
        DRIFT, DRIFT_OF_ONE / len(scoring.samples) ** 0.5
    ):
        yield Finding(
            "test_drift",
            f"The test spectra have drifted: they lie {ratio:.1f} times as far from the training "
            "samples as those do from each other. The cross-validated accuracy may not apply.",
            serious=True,
        )
    tally = scoring.tally
    if (called := tally.correct + tally.errors) and (
        exact_interval(tally.correct, called)[1] < expected_from
    ):
        yield Finding(
            "test_contradicts",
            f"Only {percent(tally.correct / called)} of the test calls were right, clearly fewer "
            "than cross-validation promised. Believe the test.",
            serious=True,
        )
