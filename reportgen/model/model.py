"""The locked model. A run's test samples and `predict` go through the same two steps."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from reportgen.classify.classifier import NO_CALL, Classifier, assign
from reportgen.extract.extractor import Extractor
from reportgen.model.call import Call
from reportgen.model.novelty import NoveltyCheck
from reportgen.outcomes.survival import RISK_GROUPS
from reportgen.readers import with_dropped_zeros
from reportgen.spectra.features import Features
from reportgen.spectra.measurement import Exclusion, Measurement, average, for_call
from reportgen.spectra.spectrum import Spectrum
from reportgen.study.study import UNDEFINED, OutcomeName


@dataclass(frozen=True, eq=False)
class Model:
    fingerprint: str
    groups: tuple[str, ...]
    condition: str
    """The experimental condition it was trained on; "" in a study without conditions."""
    extractor: Extractor
    novelty: NoveltyCheck
    classifier: Classifier
    p_diff: float
    verdict: str
    """Of the study that trained it, so that its calls are never read without it."""
    outcome: OutcomeName | None = None
    """What it predicts, if not groups."""
    training_spectra: tuple[str, ...] = ()
    """The start of each one's hash, so that they are known when they come back."""

    @property
    def features(self) -> Features:
        return self.extractor.features

    @property
    def method(self) -> str:
        return self.classifier.recipe.method

    def call(self, *replicates: Spectrum) -> Call:
        """Call one sample from its spectra."""
        whole = map(with_dropped_zeros, replicates)
        return self.decide([for_call(self.extractor.measure(s)) for s in whole])

    def decide(self, measured: Sequence[Measurement | Exclusion]) -> Call:
        """Call one sample from those of its replicates that are usable."""
        usable = [e for e in measured if isinstance(e, Measurement)]
        if not usable:
            return Call(UNDEFINED, {}, _reasons(e for e in measured if isinstance(e, Exclusion)))
        values = average(usable)
        ratio = self.novelty.distance(values) / max(self.novelty.typical, 1e-12)
        if not self.novelty.resembles(values):
            reason = "far from every training sample"
            return Call(UNDEFINED, {}, reason, ratio)
        (scores,), cut_off = self.classifier.predict(values[None]), self.classifier.cut_off
        if self.outcome:
            return Call(
                _in_words(self.outcome, scores[0], cut_off), {}, "", ratio, float(scores[0])
            )
        by_group = dict(zip(self.groups, scores.tolist(), strict=True))
        group = int(assign(scores, self.p_diff) if cut_off is None else scores[1] > cut_off)
        if group == NO_CALL:
            reason = f"the two likeliest groups differ by less than p-diff ({self.p_diff:g})"
            return Call(UNDEFINED, by_group, reason, ratio)
        return Call(self.groups[group], by_group, "", ratio)


def _in_words(outcome: OutcomeName, score: float, cut_off: float | None) -> str:
    if outcome.levels:
        return outcome.levels[min(max(round(score), 0), len(outcome.levels) - 1)]
    return f"{score:.4g}" if cut_off is None else RISK_GROUPS[int(score > cut_off)]


def _reasons(exclusions: Iterable[Exclusion]) -> str:
    return (
        "; ".join(sorted({exclusion.reason for exclusion in exclusions})) or "no spectrum to call"
    )
