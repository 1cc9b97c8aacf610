"""The report says what is true for each outcome."""

import re
from dataclasses import replace

import numpy as np
import pytest
from scipy.special import expit

from reportgen.findings import percent
from reportgen.report import formats
from reportgen.report.write import write_report
from reportgen.runs.correction import Correction
from reportgen.work import Work
from tests.report.cases import CASES
from tests.report.reading import page, pdf_pages, rows, squeezed, words


@pytest.mark.parametrize("case", CASES)
def test_every_report_is_whole_and_clean(case, analysed, written, tmp_path_factory):
    root, text = page(written(case)), words(written(case))
    assert not re.search(r"\b(nan|NaN|inf|NaT|None(?! of| is))\b|<NA>|np\.float|\{\{ [a-z]", text)
    assert str(tmp_path_factory.getbasetemp()) not in text
    assert text.count("research use") == text.count("does not identify a molecule") == 1

    for kind in ("Figure", "Table"):
        numbers = root.xpath(f"//*[@class='caption']/span[starts-with(., '{kind}')]/text()")
        assert numbers == [f"{kind} {n}" for n in range(1, len(numbers) + 1)]
    ids = root.xpath("//@id")
    assert len(ids) == len(set(ids))
    assert {href[1:] for href in root.xpath("//a/@href") if href[0] == "#"} <= set(ids)

    summary = words(written(case), "summary")
    assert squeezed(analysed(case).verdict.headline) in summary
    for finding in analysed(case).findings:
        if finding.analyst_only:
            assert squeezed(finding.message) not in text
        else:
            assert squeezed(finding.message) in (summary if finding.serious else text)

    cited = {int(number) for number in re.findall(r"\[(\d+)\]", words(written(case), "methods"))}
    assert cited == set(range(1, len(root.xpath("//ol[@class='references']/li")) + 1))
    assert not re.search(r"[A-Z]\w+ (19|20)\d\d\)", text), "a citation without a reference"


@pytest.mark.parametrize(
    ("case", "section", "said", "unsaid"),
    [
        ("complete", "summary", "times as high in disease", "Unconfirmed"),
        ("complete", "summary", "Accuracy in the unblinded test", "held-out batches"),
        ("complete", "limits", "could not be made: raw signal", "the spot ran dry"),
        ("complete", "test", "held out, but not blinded", "was blinded"),
        ("complete", "classifier", "positive predictive value", "No working"),
        ("complete", "methods", "probabilistic quotient", "internal standard"),
        ("null", "summary", "None of the 20 peaks is shown to differ", "times as high"),
        ("null", "features", "These are not markers", "Candidate markers"),
        ("null", "classifier", "No working classifier", "The cut-off is"),
        ("null", "test", "no call should be relied on", "called correctly"),
        ("null", "test", "The true groups of 2 test samples are awaited", "blinded"),
        ("null", "quality", "Not checked: raw signal below m/z 10", "no sign"),
        ("null", "limits", "Without the raw spectra", "could not be made"),
        ("null", "quality", "No training sample was measured twice", "saturated"),
        ("null", "methods", "A table of peaks", "SNIP"),
        ("not_reproduced", "features", "still to be reproduced", "Candidate markers"),
        ("not_reproduced", "classifier", "do not quote the cross-validated", "No working"),
        ("panel", "summary", "SAA (m/z 2500.0) differs", "other (m/z 3000.0) differs"),
        ("panel", "classifier", "age alone would reach a balanced accuracy", "one batch"),
        ("panel", "samples", "rare has too few subjects", "cannot be fully separated"),
        ("panel", "samples", "the batch explains", "excluded"),
        ("panel", "features", "The tests allow for batch and age", "not adjusted"),
        ("confounded", "summary", "it may not be biology", "times as high"),
        ("six_groups", "summary", "In which batches each group", "How alike"),
        ("not_reproduced", "summary", "What became of the accuracy", "How alike"),
        ("complete", "limits", "name only the groups that it knows", "Without the raw"),
        ("six_groups", "classifier", "Which groups are taken for which", "ROC"),
        ("three_groups", "classifier", "Each group is taken against the rest", "The band"),
        ("confounded", "samples", "cannot be fully separated", "the batch explains"),
        ("confounded", "quality", "may be technical", "There is no sign"),
        ("confounded", "features", "No peak can be tested fairly", "Candidate markers"),
        ("tiny", "summary", "too few samples", "balanced accuracy"),
        ("tiny", "methods", "Wilcoxon rank-sum", "cross-validation"),
        ("no_groups", "features", "no groups to compare", "q"),
        ("no_groups", "summary", "stable clusters", "Markers"),
        ("three_groups", "summary", "sensitivity for late", "held-out"),
        ("three_groups", "features", "Which groups differ from which", "pooled"),
        ("six_groups", "features", "Each group is compared with strain 0", "pooled"),
        ("unordered_groups", "features", "compared with all other groups, pooled", "Each pair"),
        ("unordered_groups", "summary", "in E as in the other groups", "specificity"),
        ("conditions", "conditions", "CM10 F2 high scored highest", "No condition"),
        ("conditions", "methods", "maximal cliques", "area over its width"),
        ("blinded", "summary", "Accuracy in the blinded test (5 samples)", "likeliest group"),
        ("blinded", "summary", "In the blinded test, the balanced accuracy", "held-out"),
        ("blinded", "test", "The test was blinded", "not blinded"),
        ("blinded", "test", "The true groups of 1 more are awaited", "has changed"),
        ("model_changed", "test", "that is not a blind test", "The test was blinded"),
        ("model_changed", "summary", "blinded test of an earlier model", "max_features"),
    ],
)
def test_each_outcome_has_its_own_words(case, section, said, unsaid, written):
    text = words(written(case), section)
    assert said in text
    assert unsaid not in text


def test_the_question_and_its_answer_come_first_and_then_the_figures(written):
    question, verdict, _, figures = page(written("complete")).xpath("//section[1]/*")[1:5]
    assert question.text_content().startswith("Question.")
    assert (verdict.get("class"), figures.get("class")) == ("verdict difference", "key-figures")


def test_the_clients_part_comes_before_the_technical_record(written):
    sections = page(written("complete")).xpath("//section")
    assert [section.get("id") for section in sections if section.get("class") == "client"] == [
        *("summary", "samples", "features", "replication", "classifier", "test")
    ]
    assert not sections[6].get("class")
    pages = pdf_pages(written("complete", pdf=True))
    assert ["The results end here" in text for text in pages].index(True) <= 5
    assert re.search("Question.*sensitivity.*specificity.*Next step.*Figure 1", pages[0])


def test_the_first_page_gives_the_figures_of_the_held_out_batches(analysed, written):
    held_out = analysed("panel").accuracy.new_batch
    specificity, sensitivity = (percent(own.value) for own in held_out.groups.recall)
    summary = words(written("panel"), "summary")
    for said in (
        f"{sensitivity} sensitivity for disease",
        f"{specificity} specificity for control",
        f"{held_out.ranking.value:.2f} AUC",
    ):
        assert squeezed(said) in summary


def test_a_reader_who_applies_the_panel_by_hand_gets_the_models_probabilities(analysed, written):
    results, text = analysed("panel"), words(written("panel"), "classifier").replace("−", "-")
    values = results.table.to_frame()
    score = sum(
        float(weight.replace("−", "-"))
        * np.arcsinh(values["mz" + peak.split()[-1]] / float(divisor))
        for peak, divisor, weight in rows(written("panel"), "panel")
    )
    cut_off, low, high = map(
        float, re.search(r"cut-off is (\S+):.*between (\S+) and (\S+) gets", text).groups()
    )
    chances = results.classification.model.classifier.predict(results.table.values)
    assert list(expit(score - cut_off)) == pytest.approx(chances[:, 1], abs=0.002)
    # At the ends of the no-call zone, the two probabilities differ by p-diff.
    assert expit(np.array([low, high]) - cut_off) == pytest.approx([0.44, 0.56], abs=0.002)


def test_with_nothing_significant_there_are_no_close_ups(analysed, written):
    assert analysed("tiny").markers.significant == 0
    assert "close up" not in words(written("tiny"))
    assert "close up" in words(written("complete"), "features")


def test_a_correction_and_the_project_stand_above_the_verdict(analysed, tmp_path):
    results = analysed("null")
    study = results.settings.study.model_copy(update={"project": "P-14"})
    settings = results.settings.model_copy(update={"study": study})
    corrected = replace(results, settings=settings, supersedes=Correction(1, "Two were swapped."))
    corrected = replace(corrected, previous_run=1, changes=("The verdict changed.",))
    write_report(corrected, tmp_path, pdf=False, work=Work())
    assert re.search(
        "Project P-14.*replaces report 001.*Two were swapped.*No difference", words(tmp_path)
    )
    assert "Since report 001. The verdict changed." in words(tmp_path, "summary")

    page_of_a_lab = "<body>{% for section in sections %}{{ section.html }}{% endfor %}</body>"
    (own := tmp_path / "templates").mkdir()
    (own / "report.html").write_text(page_of_a_lab)
    branding = settings.branding.model_copy(update={"templates": own})
    corrected = replace(corrected, settings=settings.model_copy(update={"branding": branding}))
    write_report(corrected, tmp_path, pdf=False, work=Work())
    assert "Two were swapped." in (tmp_path / "report.html").read_text("utf-8")


def test_a_marker_that_was_planted_lower_in_disease_is_said_to_be_higher_in_control(written):
    said = re.findall(
        r"m/z (\d+)\.\d \([\d.]+ times as high in (\w+)", words(written("complete"), "summary")
    )
    planted = {2863: "disease", 4469: "control", 5905: "disease", 7766: "control", 9290: "disease"}
    assert len(said) >= 3
    for mz, group in said:
        nearest = min(planted, key=lambda marker: abs(marker - int(mz)))
        assert (abs(nearest - int(mz)) < 10, group) == (True, planted[nearest])


def test_significant_features_are_unconfirmed_when_the_groups_do_not_separate(analysed, tmp_path):
    results = replace(analysed("complete"), verdict=analysed("null").verdict)
    write_report(results, tmp_path, pdf=False, work=Work())
    assert "Unconfirmed differences" in words(tmp_path, "summary")
    assert "Candidate markers" not in words(tmp_path)
    assert len(rows(tmp_path, "markers")) == min(results.markers.significant, 10)


def test_sections_that_do_not_apply_are_left_out(written):
    assert page(written("no_groups")).xpath("//section/@id") == [
        *("summary", "samples", "features", "limits", "preprocessing", "quality"),
        *("feature_details", "clustering", "methods", "appendix"),
    ]


def test_the_feature_table_holds_the_means_of_the_training_samples(analysed, written):
    values = analysed("complete").table.to_frame().query("set == 'train'")
    for feature, _, control, disease, *_ in rows(written("complete"), "leading-features"):
        means = values.groupby("group")[feature].mean()
        assert float(control.replace("−", "-")) == pytest.approx(means["control"], rel=0.006)
        assert float(disease.replace("−", "-")) == pytest.approx(means["disease"], rel=0.006)


def test_sentences_and_tables_write_a_tiny_share_alike():
    assert percent(0.001) == formats.percent(0.001) == "<1\u00a0%"
    assert percent(0) == formats.percent(0) == "0\u00a0%"
