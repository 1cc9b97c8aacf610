"""The client's two questions: do the groups differ, and can new samples be told apart?"""

from dataclasses import dataclass, replace

from reportgen.blinding.calling import Tested, call_test_samples
from reportgen.difference.compare import GroupComparison, compare_groups
from reportgen.difference.setup import Setup
from reportgen.extract.extraction import Extraction
from reportgen.markers.replication import Replication
from reportgen.markers.table import Markers
from reportgen.model.classification import Classification, classification
from reportgen.model.drift import Drift, measure_drift
from reportgen.model.training import Validation
from reportgen.outcomes.groups import Groups
from reportgen.quality.confounding import Confounding, audit_confounding
from reportgen.stages.intake import Intake
from reportgen.stages.reproduction import agreement, replication
from reportgen.stages.scores import Scores, score_model
from reportgen.stats.agreement import BatchAgreement
from reportgen.stats.design import LabelledTable
from reportgen.stats.randomness import stage_rng
from reportgen.stats.sample_size import NextStudy, next_study
from reportgen.validate.confirmation import to_confirm
from reportgen.verdict.rule import Evidence
from reportgen.verdict.sentences import Verdict, decide, descriptive
from reportgen.verdict.words import Words
from reportgen.work import Work


@dataclass(frozen=True, eq=False)
class Answer:
    verdict: Verdict
    tested: Tested
    confounding: Confounding | None = None
    next_study: NextStudy | None = None
    comparison: GroupComparison | None = None
    classification: Classification | None = None
    scores: Scores | None = None
    agreement: BatchAgreement | None = None
    replication: Replication | None = None
    drift: Drift | None = None
    """Of the test samples."""


def _smallest_group(table: LabelledTable) -> int | None:
    if not isinstance(groups := table.outcome, Groups):
        return None
    return int(groups.sizes(table.design.counted_once(groups.labels)).min())


def no_answer(intake: Intake, setup: Setup, best: Extraction) -> Answer:
    """For a study that is too small for a model, or has nothing to compare."""
    words = Words(setup.groups_in(best), intake.study.outcome)
    study, training, table = intake.study, best.table.training, setup.to_test[best.condition]
    tested = call_test_samples(study, intake.readings, intake.ledger, best, None)
    if len(set(table.outcome.levels)) < 2:
        return Answer(descriptive(words, None, None), tested)
    rng, plan = (
        stage_rng(study.settings.study.seed, "confounding"),
        next_study(table, False, training.features.linear),
    )
    audit = audit_confounding(training, table, {}, rng)
    return Answer(descriptive(words, setup.too_few(best), plan), tested, audit, plan)


def answer(
    intake: Intake, setup: Setup, validation: Validation, markers: Markers, work: Work
) -> Answer:
    study, best = intake.study, validation.winner.extraction
    training, table = best.table.training, setup.to_test[best.condition]
    names = [trained.extraction.condition for trained in validation.conditions]
    comparison = compare_groups(setup, names, best.condition, best.settings.classifier.permutations)
    rng = stage_rng(study.settings.study.seed, "confounding")
    audit = audit_confounding(training, table, best.fit.details.raw_signals(training), rng)

    found = classification(validation, setup.groups, study, work)
    tested = call_test_samples(study, intake.readings, intake.ledger, best, found.model)
    tests = best.table.in_sets("test")
    drift = measure_drift(found.model.novelty, tests.values, tests.batches)
    new = score_model(validation, setup, tested.scoring)
    evidence = Evidence(
        Words(setup.groups, study.outcome),
        _smallest_group(table),
        comparison,
        audit,
        new.accuracy,
        agreement(setup, best, new.test_table) if comparison.test.differ else None,
        replication(setup, best, markers, new.test_table),
        tested.scoring,
    )
    plan = next_study(table, evidence.code == "difference", training.features.linear)
    # Groups that differ without a working classifier have their markers to confirm first.
    if evidence.code == "difference" and (study.outcome or new.accuracy.carry_over != "not_shown"):
        plan = to_confirm(plan, new.accuracy.headline)
    if evidence.code != "difference" and new.added_value:
        new = replace(new, added_value=new.added_value.in_doubt())
    found = replace(found, model=replace(found.model, verdict=evidence.code))
    verdict, repeats = decide(evidence, plan), (evidence.agreement, evidence.replication)
    return Answer(verdict, tested, audit, plan, comparison, found, new, *repeats, drift)
