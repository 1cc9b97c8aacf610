"""Samples that are not this client's, or no longer in their report."""

import pytest

from reportgen.runs.record import read_run
from reportgen.runs.sent_log import LOG_NAME, Attempt, Receipt, append
from reportgen.study.study import NOT_IN_LIST
from tests.commands import reportgen, run_without_report
from tests.studies import LDA, StudyBuilder, latest, read_results, two_groups


def settings(client, more=""):
    return f'[study]\nclient = "{client}"\n{more}\n{LDA}'


def test_spectra_reported_to_one_client_enter_anothers_report_only_when_confirmed(tmp_path):
    study = StudyBuilder(tmp_path).add(3, "", set="unlabelled").add(2, "", set="qc")
    study.add(3, "control").add(3, "disease")
    run_without_report(study.write(settings("Acme")))
    theirs, study.rows = study.rows, study.rows[3:5]
    study.add(3, "control").add(3, "disease")
    reportgen("check", study.write(settings("Beta")))  # The QC pool is the laboratory's own.

    study.rows += [theirs[0] | {"sample": "renamed"}, theirs[5] | {"exclude": "Acme's"}]
    for command in ("check", "run"):
        said = reportgen(command, study.write(), expect=2)
        assert "2 samples that run 001 reported to Acme: S006 and renamed." in said
    run_without_report(study.write(settings("Beta", said.splitlines()[-1])))
    # That answer was Beta's, and does not pass on with the folder.
    third = settings("Gamma", 'reuse_spectra_of = ["Acme"]')
    assert "reported to Beta" in reportgen("run", study.write(third), expect=2)


@pytest.mark.parametrize("was_sent", [True, False])
def test_a_report_says_how_many_earlier_calls_it_leaves_out_and_why(tmp_path, was_sent):
    study = two_groups(tmp_path, n=6, test=4, labelled=False).add(1, "third", set="train")
    chosen = settings("Acme", 'groups = ["control", "disease"]')
    run_without_report(study.write(chosen))
    if was_sent:
        receipt = Receipt(address="a@example.org", status="sent")
        append(tmp_path / LOG_NAME, [Attempt.now(read_run(latest(tmp_path)), [receipt])])
    excluded, unlisted, third, trained, renamed, removed, removed_too = study.rows[12:19]
    excluded["exclude"], unlisted["exclude"], third["group"] = "haemolysed", NOT_IN_LIST, "third"
    trained |= {"set": "train", "group": "control"}
    renamed["sample"] = "another name"
    study.rows = [row for row in study.rows if row not in (removed, removed_too)]
    run_without_report(study.write())
    (told,) = (
        finding["message"]
        for finding in read_results(tmp_path)["findings"]
        if "earlier run called" in finding["message"] and not finding["analyst_only"]
    )
    assert f"leaves out {6 if was_sent else 4} test samples" in told
    for words in ("2 are no longer in the study", "1 is excluded by", "1 is now in the training"):
        assert words in told
    assert ("1 is in a group that" in told) == ("1 is not in your list" in told) == was_sent
