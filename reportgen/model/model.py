"""The locked model. A run's test samples and `predict` go through the same two steps."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from reportgen.classify.classifier import NO_CALL, Classifier, assign
from reportgen.extract.extractor import Extractor
from reportgen.model.call import Call
from reportgen.model.novelty import NoveltyCheck
from reportgen.readers import with_dropped_zeros
from reportgen.spectra.features import Features
from reportgen.spectra.measurement import Exclusion, Measurement, average, for_call
from reportgen.spectra.spectrum import Spectrum
from reportgen.study.study import UNDEFINED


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
        probabilities = self.classifier.probabilities(values[None])
        by_group = dict(zip(self.groups, probabilities[0].tolist(), strict=True))
        group = assign(probabilities, self.p_diff)[0]
        if group == NO_CALL:
            reason = f"the two likeliest groups differ by less than p-diff ({self.p_diff:g})"
            return Call(UNDEFINED, by_group, reason, ratio)
        return Call(self.groups[group], by_group, "", ratio)


def _reasons(exclusions: Iterable[Exclusion]) -> str:
    return (
        "; ".join(sorted({exclusion.reason for exclusion in exclusions})) or "no spectrum to call"
    )
