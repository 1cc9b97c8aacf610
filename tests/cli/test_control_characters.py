"""A control character, pasted anywhere, reaches no file of the client's and spoils none."""

import json
import re
import zipfile
from email import message_from_bytes, policy

from lxml import etree
from pypdf import PdfReader

from tests.commands import reportgen
from tests.studies import LDA, StudyBuilder

PASTED = "a\x0b\x01\x1b\x85\u202e\uffffz"


def test_every_output_is_sound(tmp_path, profile, monkeypatch):
    monkeypatch.setattr("reportgen.report.export.folder.DPI", 20)
    profile(branding={"name": PASTED, "contact": PASTED})
    study = StudyBuilder(tmp_path / "study").add(5, f"1{PASTED}").add(5, f"2{PASTED}", 3)
    study.rows[0]["sample"] += PASTED
    heading = "".join(f"{key} = {json.dumps(PASTED)}\n" for key in ("title", "client", "question"))
    folder = study.write(f'[study]\n{heading}[report]\nsections = ["summary"]\n{LDA}')
    (folder / "commentary.md").write_text(PASTED, encoding="utf-8")
    run, out = folder / "reports/001", tmp_path / "out"
    said = reportgen("run", folder) + reportgen("export", folder, "--out", out)
    said += reportgen("send", folder, "--to", "a@example.org")
    said += reportgen("predict", run, folder, "--out", out / "calls.pdf")
    assert "font" not in said

    xml = [path.read_bytes() for path in out.glob("figures/*.svg")]
    for path in (run / "report.pdf", out / "calls.pdf"):
        xml.append(PdfReader(path).trailer["/Root"]["/Metadata"].get_data())
    for path in (out / "report.docx", out / "results.xlsx"):
        with zipfile.ZipFile(path) as book:
            xml += [book.read(name) for name in book.namelist() if name.endswith(".xml")]
    draft = (folder / "outbox/report-001.eml").read_bytes()
    mail = message_from_bytes(draft, policy=policy.default)
    texts = [said, mail["Subject"], mail.get_body(["plain"]).get_content()]
    texts += ["".join(etree.fromstring(document).itertext()) for document in xml]
    texts.append(re.sub("(?s)<script>.*?</script>", "", (run / "report.html").read_text("utf-8")))
    assert not set("".join(texts)) & set(PASTED[1:-1])
    assert "a z" in mail["Subject"]
