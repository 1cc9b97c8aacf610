"""Do the spectra add to what the clinic uses now?"""

from typing import Any

from reportgen.report import formats
from reportgen.report.client_view import ClientResults
from reportgen.report.evidence import MEANINGS, estimates, row_name
from reportgen.report.tables import Column, Table
from reportgen.runs.results_file import FIGURE_NAMES
from reportgen.validate.added_value import AddedValue, Term


def build(results: ClientResults) -> dict[str, Any] | None:
    if not (found := results.added_value):
        return None
    return {"found": found, "gains": _gains(found, results), "rule": _rule(found, results)}


def _gains(found: AddedValue, results: ClientResults) -> Table:
    gains, over, meaning = found.gains, FIGURE_NAMES[found.figure], MEANINGS[found.figure]
    sides = {"Clinical values": "clinical", "Spectra": "spectra", "Both": "both"}
    columns = [
        Column("Measured in", "", [row_name(gain.source, results) for gain in gains]),
        Column("Samples", "", [gain.samples for gain in gains], formats.whole),
        *(
            Column(header, meaning, [getattr(gain, name) for gain in gains], formats.score, over)
            for header, name in sides.items()
        ),
        estimates(
            "Gain",
            "of both over the clinical values alone, with its 95 % interval",
            [gain.rounded for gain in gains],
            formats.gain,
        ),
    ]
    note = (
        "All three are scored alike, on the samples that have every clinical value, so the "
        "spectra’s figure may differ a little from that under Accuracy."
    )
    return Table("added-value", "The clinical values, the spectra, and both", columns, note)


def _logarithm(of: str, shift: float | None) -> str:
    if shift is None:
        return of
    return f"ln({of} + {formats.number(shift)})" if shift else f"ln({of})"


def _term(term: Term) -> str:
    if term.value is not None:
        return f"1 if {term.column} is “{term.value}”, otherwise 0"
    return _logarithm(term.column, term.log_shift)


def _rule(found: AddedValue, results: ClientResults) -> Table:
    groups, rule = results.groups[len(results.groups) == 2 :], found.log_shift
    spectra = [f"ln(p / (1 − p)), with p the probability of “{g}”" for g in groups]
    if results.outcome:
        name = "risk score" if results.outcome.kind == "survival" else "prediction"
        spectra = [_logarithm(f"the model’s {name}", rule)]
    meaning = "multiplies the term; the constant is added as it is"
    columns = [
        Column("Term", "", ["constant", *map(_term, found.terms), *spectra]),
        *(
            Column(name, meaning, weights, formats.precise, "Weight" if len(groups) > 1 else "")
            for name, weights in zip(
                groups if len(groups) > 1 else ["Weight"], found.weights.T, strict=True
            )
        ),
    ]
    return Table("combined-rule", "The combined rule", columns)
