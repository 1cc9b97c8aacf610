import gzip
import hashlib
import os
import zipfile

import numpy as np
import pytest

from reportgen import InputError, read_spectra
from reportgen.readers import describe, find_spectra, read_file, readable, survey_folder
from reportgen.spectra.spectrum import Spectrum
from tests.readers.spectrum_files import (
    INTENSITY,
    ciphergen,
    lines,
    mzml,
    workbook,
    write,
    write_bruker,
)

SPECTRA = {
    "a/1.csv": "Sample: 1, serum\n" + lines(),
    "a/no ending": lines("{0} {1}"),
    "a/damaged.csv": "<html>Not found",
    "a/archive/old.csv": lines(),
    "b/binary.txt": bytes(range(256)),
    "b/empty.csv": "",
    "b/header only.dat": "M/Z,Intensity\n",
    "c/plate.mzML": mzml({"a": INTENSITY}),
    "c/chip.xml": ciphergen(),
    "c/sciex.t2d": bytes(99),
    "c/tissue.imzML": "",
    "f/one peak.txt": "2030.12,212.29,0,89356.09\n",
    "f/no peak.csv": "Mass (Da),Intensity (mV),Area (mV)\n",
    "f/lists.xlsx": workbook(A1=[["m/z", "Intens."], [2030.12, 5]]),
    "f/table.csv": "sample,group,X2006.02,X2500.1,X3000.7\nS1,a,1,2,3\nS2,b,4,5,6\n",
}
OTHERS = {
    "samples.csv": "file\n1,2\n",
    "Key.CSV": "1,2\n3,4\n",
    "~$samples.xlsx": bytes(9),
    "study.toml": "",
    "sent.jsonl": "{}",
    "a/README.txt": "1 2\n3 4\n",
    "a/LICENSE": "Permission is granted",
    "a/._1.csv": bytes(9),
    "a/calls.csv": "sample,true_group,assigned,p_a\n1,,a,0.9\n",
    "a/feature_values.csv": "sample,group,set,F1\n1,1,train,0.5\n",
    "a/ages.csv": "patient,age\n1,60\n2,70\n",
    "a/weights.csv": "No,age,weight\n101,60,70.5\n105,70,81.5\n190,65,66.2\n",
    "a/clinic.csv": "Proband,age,sex,AST\n1001,60,M,27\n1050,70,F,22\n1900,65,M,31\n",
    "a/body.csv": "id,sex,body mass,height\nP1,M,70.5,180\nP2,F,60.5,170\nP3,F,66.1,160\n",
    "a/patients.xlsx": workbook(
        all=[["ID", "age", "AST"], [101, 60, 27], [150, 70, 22], [190, 5, 6]]
    ),
    "a/plate.csv": ",1,2,3\nA,101,150,190\nB,102,151,191\nC,103,152,192\n",
    "a/markers.csv": "m/z,mean a,mean b,p-value\n2006.2,1,2,0.1\n2500.1,3,4,0.2\n3000.7,5,6,0.3\n",
    "a/tested.csv": "mz,intensity,fold change\n2006.2,1,2\n2500.1,3,4\n3000.7,5,6\n",
    "a/remarks.txt": "Mass calibration redone, twice, on Monday.\nSee the log, page 3, line 2.\n",
    "a/old_values.csv": "sample,group,set,mz2006.2,mz2500.1,mz3000.7\nS1,a,train,1,2,3\n",
    "a/all.zip": b"PK\x05\x06" + bytes(18),
    "c/tissue.ibd": bytes(99),
    "a/photo.tif": bytes(99),
    "reports/001/tables/loo.csv": "k,errors\n1,2\n3,4\n",
    "outbox/report.eml": "To: x",
    ".git/a.csv": lines(),
}


def test_spectra_are_found_damaged_or_not_and_nothing_else(tmp_path):
    for name, content in (SPECTRA | OTHERS).items():
        write(tmp_path / name, content)
    write(write_bruker(tmp_path / "d/0_A1/1/1SLin").with_name("pdata") / "1/peaks.txt", lines())
    write_bruker(tmp_path / "d/0_A2/1/1SLin").unlink()
    write(tmp_path / "e/run.d/analysis.baf", bytes(9))
    found = {path.relative_to(tmp_path).as_posix() for path in find_spectra(tmp_path)}
    assert found == {*SPECTRA, "d/0_A1/1/1SLin/fid", "d/0_A2/1/1SLin/fid", "e/run.d"}


@pytest.mark.parametrize(
    ("file", "named"), [("run.d/analysis.baf", "run.d"), ("run.d/fid", "run.d/fid"), ("a.t2d",) * 2]
)
def test_an_unreadable_vendor_format_names_the_export_to_ask_for(tmp_path, file, named):
    write(tmp_path / file, bytes(99))
    with pytest.raises(InputError, match=r"cannot be read\. Ask for the profile spectra as mzML"):
        read_spectra(tmp_path / named)


def test_an_archive_is_named_for_what_it_is_where_there_is_nothing_else(tmp_path):
    with zipfile.ZipFile(tmp_path / "spectra.zip", "w") as archive:
        archive.writestr("a.csv", lines())
    (file,) = survey_folder(tmp_path).files
    assert (file.kind, file.problem[:28]) == (None, "is a zip archive. Unpack it,")
    write(tmp_path / "a.csv", lines())
    assert "zip archive" in survey_folder(tmp_path).others[tmp_path / "spectra.zip"]


def test_our_own_table_is_an_input_where_it_is_alone(tmp_path):
    write(tmp_path / "feature_values.csv", OTHERS["a/old_values.csv"])
    assert [file.kind for file in survey_folder(tmp_path).files] == ["peak_table"]


def test_the_start_of_a_long_file_tells_its_kind(tmp_path):
    rng = np.random.default_rng(0)
    for kind, mz in (
        ("profile", np.arange(2000.5, 5000)),
        ("peak_list", rng.uniform(2e3, 2e4, 3000)),
    ):
        path = write(tmp_path / "a.txt", lines(mz=np.sort(mz), intensity=rng.random(3000)))
        assert describe(path).kind == read_spectra(path)[0].kind == kind


def test_a_name_that_is_not_utf8_can_be_written_down_and_found_again(tmp_path):
    try:
        write(tmp_path / os.fsdecode(b"s\xe9rum.csv"), lines())
    except (OSError, UnicodeError):
        pytest.skip("this file system takes only Unicode names")
    (found,) = find_spectra(tmp_path)
    assert readable(found.name) == "s%E9rum.csv"
    assert len(read_spectra(tmp_path / "s%E9rum.csv")[0].mz) == 400


@pytest.mark.parametrize("name", ["a/1.csv", "c/plate.mzML", "f/lists.xlsx", "f/table.csv"])
def test_the_hash_is_of_the_bytes_on_disk_that_were_parsed(tmp_path, monkeypatch, name):
    content = SPECTRA[name]
    content = gzip.compress(content.encode()) if isinstance(content, str) else content
    path = write(tmp_path / name, content)
    parse = Spectrum.__post_init__
    monkeypatch.setattr(Spectrum, "__post_init__", lambda s: (path.write_text("new"), parse(s)))
    reading = read_file(path, ["S1" if "table" in name else None], name)
    assert isinstance(reading.spectra[0], Spectrum)
    assert reading.sha256 == {path: hashlib.sha256(content).hexdigest()}


def test_every_file_of_a_bruker_spot_is_hashed(tmp_path):
    write_bruker(tmp_path, name="acqus")
    write_bruker(tmp_path)
    expected = {path: hashlib.sha256(path.read_bytes()).hexdigest() for path in tmp_path.iterdir()}
    assert read_file(tmp_path, [None], "spot").sha256 == expected


def test_a_header_alone_is_a_failed_export_among_profiles_and_a_list_among_lists(tmp_path):
    write(tmp_path / "a.csv", "m/z,intensity\n")
    for company, kind in (lines(), None), (SPECTRA["f/one peak.txt"], "peak_list"):
        write(tmp_path / "b.csv", company)
        assert survey_folder(tmp_path).files[0].kind == kind
