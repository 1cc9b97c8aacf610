"""Whatever a sheet, a key or study.toml holds, loading gives a study or an input error."""

import io
import re
import zipfile
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from reportgen import InputError
from reportgen.study.columns import COLUMNS
from reportgen.study.load import load_study
from reportgen.study.settings_errors import SECTIONS
from tests.readers.spectrum_files import write
from tests.study.sheets import add_spectra, write_workbook

USUAL = ["", "a", "b", "a#1", "test", "QC", "1/2/2024", "31.1.24 9:99", "x" * 300, '"']
TEXT = st.sampled_from(USUAL) | st.text(max_size=6) | st.text("0123456789/.-: Te", max_size=20)
# No cell may point outside the scratch folder.
CELLS = TEXT.filter(lambda cell: not re.search(r"\.\.|(^|\W)[/\\]", cell))
SCALARS = st.sampled_from(
    ['"auto"', '"a"', '"2 %"', '". %"', "1", "-1.5", "true", "nan", "2024-03-28"]
)
VALUES = SCALARS | SCALARS.map("[{}]".format) | SCALARS.map("{{ a = {} }}".format)


@st.composite
def tables(draw, first):
    header = [first, *draw(st.lists(st.sampled_from(list(COLUMNS)), max_size=4))]
    rows = draw(st.lists(st.lists(CELLS, max_size=len(header) + 1), max_size=4))
    return "\n".join(",".join(row) for row in [header, *rows])


@st.composite
def sections(draw):
    name = draw(st.sampled_from(list(SECTIONS)))
    title = draw(st.sampled_from([name, f"conditions.a.{name}", "conditions", f"[{name}]"]))
    keys = st.sampled_from([*SECTIONS[name].model_fields, name])
    settings = draw(st.dictionaries(keys, VALUES, max_size=2))
    return f"[{title}]\n" + "".join(f"{key} = {value}\n" for key, value in settings.items())


@pytest.fixture(scope="module")
def scratch(tmp_path_factory):
    return add_spectra(tmp_path_factory.mktemp("fuzz"), "text/a", "text/b", "book/a")


def check(folder):
    with suppress(InputError):
        problems = []
        study = load_study(folder, problems)
        assert study.rows or problems


@given(tables("file"), tables("sample,group"), st.lists(sections(), max_size=2).map("".join))
def test_text_files(scratch, sheet, key, toml):
    for name, text in {"samples.csv": sheet, "key.csv": key, "study.toml": toml}.items():
        write(scratch / "text" / name, text)
    check(scratch / "text")


@given(st.randoms(use_true_random=False))
def test_a_damaged_workbook(scratch, random):
    whole = io.BytesIO()
    write_workbook(whole, plate=[["file", "group"], ["a", 1.5]])
    with zipfile.ZipFile(whole) as old, zipfile.ZipFile(scratch / "book/samples.xlsx", "w") as new:
        victim = random.choice([name for name in old.namelist() if name.startswith("xl/")])
        for name in old.namelist():
            data = bytearray(old.read(name))
            if name == victim:
                data[random.randrange(len(data))] = random.choice(b'09AZaz"<-')
            new.writestr(name, bytes(data))
    check(scratch / "book")
