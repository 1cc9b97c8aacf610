"""A marked string is typed into every place a user can type. No private one may reach a client."""

import re
import shutil
from dataclasses import dataclass

import pytest

from reportgen import run
from reportgen.report.client_view import client_tables, client_view
from reportgen.results import Results
from reportgen.study.study import NOT_IN_LIST
from tests.commands import reportgen, run_without_report
from tests.report.planted import client_files, without_measurements
from tests.report.reading import page, rows
from tests.studies import LDA, StudyBuilder, latest, two_groups

PRIVATE = re.compile(r"priv[a-z]+x|194701|881122", re.IGNORECASE)
"""A private word, or the start of a birth date or of a record number."""
PUBLIC = (
    *("PubTitle", "PubClient", "PubAnalyst", "PubQuestion", "PubProject", "PubCommentary"),
    *("PubLab", "PubSample", "PubGroup", "PubBatch", "PubStage", "PubUnnamed"),
)
PROFILE = """# privprofilecommentx
[branding]
name = "PubLab"
logo = "privlogox.svg"
[archive]
folder = "privarchivex"
"""
SETTINGS = """# privcommentx
[study]
title = "{title}"
client = "{client}"
question = "{question}"
project = "{project}"
analyst = "PubAnalyst"
groups = ["control", "PubGroup"]
exclude_where = {{ privflagx = "privflaggedx" }}
adjust_for = []
reuse_spectra_of = ["privclientx"]
[columns]
subject = "privheaderx"
[report]
columns = ["stage"]
[key]
labels = {{ privcodex = "PubGroup" }}
[email]
to = "{to}"
[classifier]
method = "lda"
[comparison]
enabled = false
[clustering]
methods = ["kmeans"]
[semi_supervised]
methods = ["llgc"]
"""


def _move(study, row, path):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("# privfilecommentx\n" + (study.folder / row["file"]).read_text())
    (study.folder / row["file"]).unlink()
    inside = path.is_relative_to(study.folder)
    row["file"] = path.relative_to(study.folder).as_posix() if inside else str(path)


def _marked_study(root):
    study = StudyBuilder(root / "privfolderx")
    study.add(7, "control", replicates=2, set="train").add(7, "PubGroup", 3, 2, set="train")
    study.add(2, "privgroupx", set="train").add(1, "privgroupx", set="test")
    study.add(3, "PubGroup", 3, labelled=False, set="test")
    study.add(2, "PubGroup", 3, labelled=False, set="unlabelled")
    for i, row in enumerate(study.rows):
        n, foreign = int(row["sample"][1:]), row["group"] == "privgroupx"
        _move(study, row, study.folder / "privdirx" / f"privfilex{i}.txt")
        row |= {
            "sample": f"privsamplex{n}" if foreign else f"PubSample{n}",
            "privheaderx": f"privsubjectx{n}",
            "batch": "privbatchx" if foreign else f"PubBatch{n % 2}",
            "stage": "privstagex" if foreign else f"PubStage{n % 2}",
            "diagnosis notes": f"privnotex {row['group']}",
            "born": 19470100 + n,
            "privcolumnx": 88112200 + n,
        }
    first, second, third = study.rows[:6:2]
    _move(study, first, root / "privoutsidex" / "privfilex.txt")
    second["exclude"] = study.rows[28]["exclude"] = "privreasonx"
    third["privflagx"] = "privflaggedx"
    # Samples without a name go by the stem of their file, and never by its folder.
    for row in study.rows[-3:-1]:
        _move(study, row, study.folder / "privdirx" / f"PubUnnamed{row['born'] % 100}.txt")
        row["sample"] = ""
    for copy, original in (("privtwinx", study.rows[8]), ("privstrayx", first)):
        shutil.copy(study.folder / original["file"], study.folder / "privdirx" / f"{copy}.txt")
    study.rows.append(study.rows[8] | {"file": "privdirx/privtwinx.txt"})
    study.rows.append({"file": "privlostx.txt", "sample": "W", "group": "control"})
    study.rows[-1] |= {"privheaderx": "privwithdrawnx", "exclude": "privconsentx"}
    # Another client's samples on the same plate, which the patient list lacks.
    for n, more in enumerate(({}, {"set": "test"})):
        study.add(1, "", batch="privplatex", exclude=NOT_IN_LIST, privheaderx=f"privpatientx{n}")
        study.rows[-1] |= {"sample": f"privunlistedx{n}"} | more
    return study


@pytest.fixture(scope="module")
def delivered(tmp_path_factory):
    """Return the results and the files of a study whose folder was first another client's."""
    root = tmp_path_factory.mktemp("privhomex")
    (root / "config.toml").write_text(PROFILE)
    (root / "privlogox.svg").write_text('<svg xmlns="http://www.w3.org/2000/svg"/>')
    study = _marked_study(root)
    fields = ("title", "client", "question", "project")
    earlier = {name: f"priv{name}x" for name in fields} | {"to": "privrecipientx@example.org"}
    present = {name: f"Pub{name.title()}" for name in fields} | {"to": "client@example.org"}
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("REPORTGEN_CONFIG", str(root / "config.toml"))
        run_without_report(study.write(SETTINGS.format(**earlier)))
        next(row for row in study.rows if row["sample"] == "PubSample18")["exclude"] = "privlatex"
        (study.folder / "commentary.md").write_text("PubCommentary")
        (study.folder / "key.csv").write_text(
            "sample,group,remark\nPubSample18,privcodex,privremarkx\nPubSample19,privcodex,\n"
        )
        results = run(study.write(SETTINGS.format(**present)), jobs=1)
        reportgen("send", study.folder, "--dry-run")
        return results, client_files(study.folder, root)


@pytest.mark.parametrize("form", ["pdf", "html", "workbook", "email", "export", "calls"])
def test_nothing_private_reaches_the_client(form, delivered):
    text = without_measurements("\n".join(delivered[1][form]))
    assert {text[max(m.start() - 40, 0) : m.end()] for m in PRIVATE.finditer(text)} == set()
    assert ("PubSample" if form == "calls" else "PubTitle") in text


@pytest.mark.parametrize("form", ["pdf", "html"])
def test_what_was_meant_for_the_client_does_reach_them(form, delivered):
    text = "\n".join(delivered[1][form])
    assert [word for word in PUBLIC if word not in text] == []


def test_the_analysts_own_tables_keep_the_files_and_the_subjects(delivered):
    table = (delivered[0].folder / "tables" / "spectra.csv").read_text("utf-8")
    assert all(word in table for word in ("privfilex", "privsubjectx", "privreasonx", "privgroupx"))


def test_excluded_samples_are_named_and_subjects_are_numbered(delivered):
    results, _ = delivered
    excluded = {row[0]: row[-1] for row in rows(results.folder, "exclusions")}
    assert excluded["W"] == "excluded by the analyst"
    spectra = client_tables(client_view(results))["spectra"]
    assert set(spectra["subject"]) == set(range(1, spectra["sample"].nunique() + 1))
    assert set(spectra.groupby("sample")["subject"].nunique()) == {1}


def test_a_new_field_of_the_results_is_private_until_it_is_allowed(delivered):
    @dataclass(frozen=True, eq=False)
    class Later(Results):
        carers: str = "privdefaultx"

    view = client_view(Later(**vars(delivered[0]) | {"carers": "privcarerx"}))
    assert (view.carers, view.folder, view.blinding_record) == (None, None, None)
    assert view.title == "PubTitle"


def test_spectra_that_the_clients_list_lacks_change_nothing_that_the_client_sees(tmp_path):
    def seen(study):
        shutil.rmtree(study.folder / "reports", ignore_errors=True)
        reportgen("run", study.write(LDA), "--no-pdf")
        text = page(latest(study.folder)).find(".//main").text_content()
        return re.sub(r"[0-9a-f]{12,}|\d\d:\d\d", "", text)  # The sheet's hash, and the time.

    for n in (3, 6):  # Without a model, and with one.
        study = two_groups(tmp_path / str(n), n=n, test=1)
        alone = seen(study)
        study.add(2, "", exclude=NOT_IN_LIST).add(1, "", exclude=NOT_IN_LIST, set="test")
        assert seen(study) == alone
