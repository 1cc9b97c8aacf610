import gzip
from datetime import datetime

import pytest

from reportgen import InputError, read_spectra
from reportgen.readers import describe_files, read_file, spot_ids
from tests.readers.spectrum_files import INTENSITY, MZ, ciphergen, mzml, mzxml, term, write

ONE = mzml({"a1": INTENSITY})
SHARED_TERMS = ONE.replace(term(1000523), '<referenceableParamGroupRef ref="g"/>').replace(
    "<run", f'<referenceableParamGroup id="g">{term(1000523)}</referenceableParamGroup><run'
)
FORMS = {
    "mzML": ONE,
    "plain mzML": mzml({"a1": INTENSITY}, compress=False),
    "indexed mzML": ONE.replace("<mzML", "<indexedmzML><mzML") + "</indexedmzML>",
    "mzML with shared terms": SHARED_TERMS,
    "gzipped mzML": gzip.compress(ONE.encode()),
    "UTF-16 mzML": ONE.encode("utf-16"),
    "mzXML": mzxml(INTENSITY),
    "plain mzXML": mzxml(INTENSITY, compress=False),
    "mzXML without declaration": mzxml(INTENSITY).partition("\n")[2],
}


@pytest.mark.parametrize("form", FORMS)
def test_formats_go_by_their_root_element_and_are_read_quietly(tmp_path, capfd, form):
    (spectrum,) = read_spectra(write(tmp_path / "a.xml", FORMS[form]))
    assert spectrum.mz.tolist() == MZ.tolist()
    assert spectrum.intensity.tolist() == INTENSITY.tolist()
    assert capfd.readouterr() == ("", "")


def test_ciphergen_calibration(tmp_path):
    # The flight times are -1, 0, 1 and 2, so m/z = 100 · (3 · t · |t| + 0.5).
    (spectrum,) = read_spectra(write(tmp_path / "a.xml", ciphergen()))
    assert spectrum.mz.tolist() == [-250, 50, 350, 1250]
    assert spectrum.intensity.tolist() == [5, 6, 7, 8]
    assert spectrum.acquired == datetime(2002, 6, 26, 15, 57, 16)


@pytest.mark.parametrize(
    ("content", "ids"),
    [
        (mzml({"a1": INTENSITY, "a2": 2 * INTENSITY}), ["a1", "a2"]),
        (mzxml(INTENSITY, 2 * INTENSITY), ["1", "2"]),
    ],
    ids=["mzML", "mzXML"],
)
def test_spots_are_addressed_by_id_and_never_the_first_silently(tmp_path, content, ids):
    path = write(tmp_path / "plate #3.xml", content)
    assert [spectrum.id for spectrum in read_spectra(path)] == spot_ids(path) == ids
    assert read_spectra(f"{path}#{ids[1]}")[0].intensity.tolist() == (2 * INTENSITY).tolist()
    second, unnamed, unknown = read_file(path, [ids[1], None, "z9"], "plate").spectra
    assert second.id == ids[1]
    assert "plate: holds 2 spectra" in str(unnamed)
    assert f"as in plate#{ids[0]}" in str(unnamed)
    assert f"'z9'. Its ids are {ids[0]} and {ids[1]}." in str(unknown)


def test_a_spot_is_also_found_by_its_position(tmp_path):
    path = write(tmp_path / "p.mzML", mzml({"a1": INTENSITY, "a2": INTENSITY}))
    assert read_spectra(f"{path}#A2")[0].id == "a2"


def test_one_bad_spot_leaves_the_others_readable(tmp_path):
    path = write(tmp_path / "p.mzML", mzml({"a1": INTENSITY[:9], "a2": INTENSITY}))
    bad, good = read_file(path, ["a1", "a2"], "p.mzML").spectra
    assert str(bad).startswith("p.mzML#a1: is damaged")
    assert len(good.mz) == 400


@pytest.mark.parametrize(
    ("content", "kind", "polarity", "points"),
    [
        (ONE, "profile", None, 400),
        (mzml({"a": INTENSITY}, term(1000127) + term(1000129)), "peak_list", "negative", 400),
        (mzml({"a": []}, term(1000127) + term(1000130), mz=[]), "peak_list", "positive", 0),
        (mzxml(INTENSITY, attributes='centroided="1" polarity="-"'), "peak_list", "negative", 400),
    ],
    ids=range(4),
)
def test_kind_and_polarity(tmp_path, content, kind, polarity, points):
    (spectrum,) = read_spectra(write(tmp_path / "a.xml", content))
    assert (spectrum.kind, spectrum.polarity, len(spectrum.mz)) == (kind, polarity, points)


@pytest.mark.parametrize(
    ("minutes", "expected"),
    [
        ([0, 1.5], ["12:05:00", "12:06:30"]),
        ([2], ["12:07:00"]),
        ([0, 0], [None, None]),
        ([None, None], [None, None]),
        ([None], [None]),
    ],
)
def test_a_spectrums_time_is_the_runs_plus_its_own_in_ut(tmp_path, minutes, expected):
    content = mzml({f"a{i}": INTENSITY for i in range(len(minutes))}, "@").replace(
        "00Z", "00+02:00"
    )
    for minute in minutes:
        start = f'<cvParam accession="MS:1000016" value="{minute}" unitAccession="UO:0000031"/>'
        scan = "" if minute is None else f"<scanList><scan>{start}</scan></scanList>"
        content = content.replace("@", scan, 1)
    path = write(tmp_path / "a.mzML", content)
    times = [read_spectra(f"{path}#a{i}")[0].acquired for i in range(len(minutes))]
    assert times == [time and datetime.fromisoformat(f"2024-03-28 {time}") for time in expected]


def test_scans_of_one_spot_are_told_from_the_spots_of_a_plate(tmp_path):
    def spots(*contents):
        files = describe_files(write(tmp_path / f"p{i}.xml", c) for i, c in enumerate(contents))
        return [entry.spot for entry in files[0].entries], files[0].how_read

    named = mzml({f"scan={i}": INTENSITY for i in (1, 2, 3)}).replace("SCAN=2", "SCAN=1")
    assert spots(named) == (["SCAN=1", "SCAN=1", "SCAN=3"], "")
    numbered = mzxml(INTENSITY, INTENSITY)
    plate, plate_remark = spots(numbered)
    sample, sample_remark = spots(*[numbered] * 4)
    assert (plate, sample) == ([None, None], ["p0", "p0"])
    assert "taken for different samples" in plate_remark
    assert "taken for replicates of one sample" in sample_remark


REFUSED = {
    "imaging file.*Ask for": mzml({"a": INTENSITY}, '<cvParam accession="IMS:1000101"/>'),
    "mMass.*Ask for": '<?xml version="1.0"?><mSD version="2.2"><spectrum/></mSD>',
    "fragment": mzml({"a": INTENSITY}, term(1000511, "2")),
    "is a fragment": mzml({"a": INTENSITY}, "<precursorList><precursor/></precursorList>"),
    "is a fragment ": mzxml(INTENSITY).replace("<peaks", "<precursorMz>1500</precursorMz><peaks"),
    "a fragment": mzml({"a": INTENSITY}, term(1000580)),
    "Numpress": ONE.replace("1000574", "1002312"),
    "intensity of point 1 is nan": mzml({"a": INTENSITY * float("nan")}),
    "cut short at line 2": ONE[:3000],
    "encoded numbers are damaged": ONE.replace("<binary>eJ", "<binary>AA"),
    "holds no spectrum": mzml({}),
    "Shimadzu.*Ask for": '<?xml version="1.0"?><ShimadzuData><spectrum/></ShimadzuData>',
    "tofDataSamples holds 'x'": ciphergen("1 2 x"),
    "no rising m/z axis": ciphergen(hertz=0),
}


@pytest.mark.parametrize("message", REFUSED)
def test_refusals(tmp_path, message):
    with pytest.raises(InputError, match=rf"a\.xml: .*{message}"):
        read_spectra(write(tmp_path / "a.xml", REFUSED[message]))


def test_entities_are_never_resolved(tmp_path):
    other = write(tmp_path / "other.txt", "1 2 3 4")
    doctype = f'?><!DOCTYPE spectrum [<!ENTITY counts SYSTEM "{other.as_uri()}">]>'
    with pytest.raises(InputError, match="DOCTYPE"):
        read_spectra(write(tmp_path / "a.xml", ciphergen("&counts;").replace("?>", doctype)))


def test_nested_entities_are_refused(tmp_path):
    entities = "".join(f'<!ENTITY e{i + 1} "{f"&e{i};" * 10}">' for i in range(9))
    content = f'<!DOCTYPE mzML [<!ENTITY e0 "ha">{entities}]><mzML id="&e9;">&e9;</mzML>'
    with pytest.raises(InputError, match=r"DOCTYPE|damaged"):
        read_spectra(write(tmp_path / "a.mzML", content))
