"""The stages of an analysis, in order."""

from collections.abc import Sequence
from pathlib import Path

from reportgen.difference.setup import set_up
from reportgen.difference.unknown_columns import ask_about_columns
from reportgen.explore.stages import cluster
from reportgen.extract.extraction import extract_study
from reportgen.markers.table import find_markers
from reportgen.model.training import validate
from reportgen.results import Results
from reportgen.results.collect import Stages, collect_results
from reportgen.stages.answer import answer, no_answer
from reportgen.stages.conditions import (
    classifiable,
    rank_conditions,
    richest,
)
from reportgen.stages.description import describe
from reportgen.stages.intake import Check, Intake, take_in
from reportgen.work import Work


def analyse(
    folder: Path, work: Work | None = None, number: int | None = None, checks: Sequence[Check] = ()
) -> Results:
    """Analyse a study as run `number`, by default the next. Nothing is written."""
    work = work or Work()
    with take_in(folder, work, checks, number) as intake:
        return collect_results(_run_stages(intake, work))


def _run_stages(intake: Intake, work: Work) -> Stages:
    study, readings = intake.study, intake.readings
    extractions, failed = extract_study(study, readings, work)
    setup = set_up(extractions, study)
    ready, unready = classifiable(setup)
    ask_about_columns(setup)
    validation = validate(ready, setup.to_classify, study, work) if ready else None
    ranked = rank_conditions(setup, validation, failed | unready)

    # From here on, all is about the best condition.
    trained = validation.winner if validation else None
    best = trained.extraction if trained else richest(setup.conditions)
    groups, reference = setup.groups_in(best), setup.reference_in(best)
    fair = setup.fair.tables[best.condition]
    with work.meanwhile(lambda: (describe(setup, best), cluster(fair, best.settings))) as described:
        tested, change = setup.to_test[best.condition], setup.changes[best.condition]
        markers = find_markers(best, tested, groups, reference, trained, change)
        found = (
            answer(intake, setup, validation, markers, work)
            if validation
            else no_answer(intake, setup, best)
        )
        return Stages(
            intake,
            extractions,
            failed,
            setup,
            validation,
            ranked,
            best,
            found,
            markers,
            *described(),
        )
