"""The client's two questions: do the groups differ, and can new samples be told apart?"""

from dataclasses import dataclass, replace

from reportgen.blinding.calling import Tested, call_test_samples
from reportgen.difference.compare import GroupComparison, compare_groups
from reportgen.difference.setup import Setup
from reportgen.extract.extraction import Extraction
from reportgen.model.classification import Classification, classification
from reportgen.model.drift import Drift, measure_drift
from reportgen.model.training import Validation
from reportgen.quality.confounding import Confounding, audit_confounding
from reportgen.stages.intake import Intake
from reportgen.stats.randomness import stage_rng
from reportgen.stats.sample_size import NextStudy, next_study
from reportgen.verdict.rule import Evidence
from reportgen.verdict.sentences import Verdict, decide, descriptive
from reportgen.work import Work


@dataclass(frozen=True, eq=False)
class Answer:
    verdict: Verdict
    tested: Tested
    confounding: Confounding | None = None
    next_study: NextStudy | None = None
    comparison: GroupComparison | None = None
    classification: Classification | None = None
    drift: Drift | None = None
    """Of the test samples."""


def no_answer(intake: Intake, setup: Setup, best: Extraction) -> Answer:
    """For a study that is too small for a classifier, or has nothing to compare."""
    groups = setup.groups_in(best)
    study, training, table = intake.study, best.table.training, setup.to_test[best.condition]
    tested = call_test_samples(study, intake.readings, intake.ledger, best, None)
    if len(groups) < 2:
        return Answer(descriptive(training, groups, None), tested)
    rng, plan = stage_rng(study.settings.study.seed, "confounding"), next_study(table, False)
    audit = audit_confounding(training, groups, table, {}, rng)
    return Answer(descriptive(training, groups, plan), tested, audit, plan)


def answer(intake: Intake, setup: Setup, validation: Validation, work: Work) -> Answer:
    study, groups, best = intake.study, setup.groups, validation.winner.extraction
    seed, training = study.settings.study.seed, best.table.training
    names = [trained.extraction.condition for trained in validation.conditions]
    tables, shuffles = {n: setup.to_test[n] for n in names}, best.settings.classifier.permutations

    comparison = compare_groups(tables, best.condition, groups, seed, shuffles)
    raw, rng = best.fit.details.raw_signals(training), stage_rng(seed, "confounding")
    audit = audit_confounding(training, groups, tables[best.condition], raw, rng)
    found = classification(validation, groups, study, work)
    tested = call_test_samples(study, intake.readings, intake.ledger, best, found.model)
    tests = best.table.in_sets("test")
    drift = measure_drift(found.model.novelty, tests.values, tests.batches)

    evidence = Evidence(
        training.subjects_by_group(groups),
        comparison,
        audit,
        found.performance,
        found.new_batch,
        found.covariates_alone,
        tested.scoring,
    )
    plan = next_study(tables[best.condition], differ=evidence.code == "difference")
    found = replace(found, model=replace(found.model, verdict=evidence.code))
    return Answer(decide(evidence, plan), tested, audit, plan, comparison, found, drift)
