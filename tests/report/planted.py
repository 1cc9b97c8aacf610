"""The text of everything that a client can be given, in which to look for planted strings."""

import base64
import email
import email.policy
import io
import re
import zipfile
from unittest import mock

from pypdf import PdfReader

from tests.commands import reportgen
from tests.studies import latest


def client_files(study, out):
    """The study has been run, and its email drafted."""
    run, [draft] = latest(study), (study / "outbox").iterdir()
    with mock.patch("reportgen.report.export.folder.figure_png", return_value=b""):
        reportgen("export", study, "--out", out / "paper")
    for name in ("calls.pdf", "calls.xlsx"):
        reportgen("predict", run, study, "--out", out / name)
    return {
        "pdf": _pdf((run / "report.pdf").read_bytes()),
        "html": _html((run / "report.html").read_text("utf-8")),
        "workbook": _unzipped(run / "results.xlsx"),
        "email": _email(draft.read_bytes()),
        "export": [
            *_unzipped(out / "paper/report.docx"),
            *_unzipped(out / "paper/results.xlsx"),
            *(path.name for path in out.glob("paper/**/*")),
            *(re.sub(r'base64,[^"]*', "", p.read_text("utf-8")) for p in out.glob("paper/*/*.svg")),
        ],
        "calls": [*_pdf((out / "calls.pdf").read_bytes()), *_unzipped(out / "calls.xlsx")],
    }


def _pdf(content):
    reader = PdfReader(io.BytesIO(content))
    objects = [reader.get_object(number) for number in reader.xref_objStm]
    # A reference prints the reader's address in memory, whose digits are anyone's guess.
    printed = repr([reader.metadata, objects]).replace(str(id(reader)), "")
    return [
        *(sheet.extract_text() for sheet in reader.pages),
        *(b"".join(parts).decode() for parts in reader.attachments.values()),
        reader.trailer["/Root"]["/Metadata"].get_data().decode(),
        *re.findall(r"'([^']*)'", printed),
    ]


def _html(text):
    text = re.sub(r"<script>[^<]{0,200}plotly\.js.*?</script>", "", text, flags=re.DOTALL)
    carried = re.findall(r"data:(?:text/csv|image/svg\+xml);base64,([\w+/=]+)", text)
    return [re.sub(r"[\w+/]{80,}", "", text), *(base64.b64decode(c).decode() for c in carried)]


def _unzipped(path):
    with zipfile.ZipFile(path) as book:
        return [
            book.read(name).decode() for name in book.namelist() if name.endswith((".xml", ".rels"))
        ]


def _email(content):
    parts = list(email.message_from_bytes(content, policy=email.policy.default).walk())
    return [
        *(f"{name}: {value}" for part in parts for name, value in part.items()),
        *(part.get_content() for part in parts if part.get_content_maintype() == "text"),
    ]


def without_measurements(text):
    """Among a million measured digits, any six occur by chance."""
    return re.sub(r"\d*\.\d+|[0-9a-f]{16,}", "", text)
