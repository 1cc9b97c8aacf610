import numpy as np
import pytest
from numpy.testing import assert_array_equal

from reportgen.naming.matching import name_columns, name_peaks
from reportgen.pipeline import analyse
from reportgen.study.library import Library, read_library
from reportgen.study.remarks import Remarks
from tests.extract.fitted import PEAKS_MZ, fitted, measured
from tests.extract.test_studies import study_of_lists
from tests.readers.spectrum_files import delimited, workbook, write

TRUE_MZ = (
    np.sort(np.random.default_rng(0).choice(np.arange(1000, 3000, 3), 60, replace=False)) * 1.0005
)
NAMES = tuple(f"G{i}" for i in range(40))


def study(kind, offset_ppm, targets=None, library=None):
    rng, mz = np.random.default_rng(1), TRUE_MZ * (1 + 1e-6 * offset_ppm)
    mz = mz * rng.normal(1, 8e-6, len(mz))
    spectra = [
        measured(kind, rng, np.full(60, 900.0), mz, resolution=5000, error_ppm=5) for _ in range(8)
    ]
    return fitted(spectra, library, features={"targets": targets or {}})


def named(found, mz=TRUE_MZ[:40]):
    library = None if mz is None else Library("list.csv", NAMES, mz)
    return name_peaks(found.table, library, found.settings.features)


@pytest.mark.parametrize("kind", ["peak_list", "peak_table"])
@pytest.mark.parametrize("offset_ppm", [0, -155, 600])
def test_the_offset_is_found_and_each_peak_gets_its_own_name(kind, offset_ppm):
    found = study(kind, offset_ppm)
    naming = named(found)
    assert naming.offset_ppm == pytest.approx(offset_ppm, abs=8)
    assert name_columns(found.table.features, naming)["candidates"].tolist() == [*NAMES, *[""] * 20]
    assert naming.tolerance_ppm < 100 and naming.by_chance < 4


def test_lists_of_wrong_masses_get_no_offset_and_as_many_names_as_chance_gives():
    found, rng = study("peak_list", 0), np.random.default_rng(2)
    wrong = [
        named(found, np.sort(rng.choice(np.arange(1000, 3000), 40)) * 1.0005) for _ in range(40)
    ]
    assert sum(naming.offset_ppm is not None for naming in wrong) <= 2
    matched, expected = np.mean([(n.matched, n.by_chance) for n in wrong], axis=0)
    assert matched == pytest.approx(expected, abs=0.5)


def test_a_wide_peak_has_several_candidates_nearest_first():
    rng = np.random.default_rng(0)
    mz = np.array([3000.0, 5000, 7000])
    found = fitted([measured("profile", rng, np.full(3, 900.0), mz, error_ppm=0) for _ in range(6)])
    library = Library("list.csv", ("far", "near", "out"), np.array([4996.5, 5001, 5030]))
    naming = name_peaks(found.table, library, found.settings.features)
    ((near, far),) = naming.candidates.values()
    assert (near.name, far.name, naming.offset_ppm) == ("near", "far", None)
    assert (near.error_ppm, far.error_ppm) == pytest.approx((-200, 700), abs=40)


@pytest.mark.parametrize("kind", ["peak_list", "peak_table"])
def test_targets_that_agree_on_an_offset_find_their_peaks(kind):
    found = study(kind, 600, dict(zip("abcdef", TRUE_MZ[::10].tolist(), strict=True)))
    assert found.table.features.targets[::10] == tuple("abcdef")
    assert_array_equal(found.table.values, study(kind, 600).table.values)
    naming = named(found, None)
    assert naming.offset_ppm == pytest.approx(600, abs=15)
    assert max(map(abs, naming.target_errors_ppm.values())) < 30


@pytest.mark.parametrize("kind", ["peak_list", "peak_table"])
def test_a_single_target_finds_its_peak_by_the_librarys_offset(kind):
    found = study(kind, 600, {"a": float(TRUE_MZ[45])}, Library("list.csv", NAMES, TRUE_MZ[:40]))
    assert found.table.features.targets.index("a") == 45
    assert_array_equal(found.table.values, study(kind, 600).table.values)
    assert abs(named(found).target_errors_ppm["a"]) < 30


ROWS = [["name", "mz"], ["H3N2", 933.317], ["H5N4", 1663.581]]
SAVED = {
    "plain": delimited(ROWS),
    "other order and words": delimited(
        [["m/z", "Composition"], *(r[::-1] for r in ROWS[:0:-1])], "\t"
    ),
    "decimal commas": delimited(ROWS, ";").replace(".", ","),
    "thousands": 'name,mz\nH3N2,933.317\nH5N4,"1,663.581"\n',
    "title, section and repeat": "Glycan masses\n\nname,mz\nNeutral,\n" + delimited(ROWS[1:] * 2),
    "neutral masses too": "No,Glycan,Mass,[M+Na]+,Note\n"
    "1,H3N2,910.3,933.317,a\n2,H5N4,1640.6,1663.581,b\n",
    "workbook": workbook(notes=[["From the atlas"]], masses=[[], *ROWS]),
}


@pytest.mark.parametrize("way", SAVED)
def test_a_list_saved_any_way_is_the_same_and_is_hashed(tmp_path, way):
    write(tmp_path / "lists/a.csv", SAVED[way])
    library = read_library(tmp_path, "lists/a.csv", remarks := Remarks())
    assert (library.names, library.mz.tolist()) == (("H3N2", "H5N4"), [933.317, 1663.581])
    assert list(remarks.hashes) == ["lists/a.csv"]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("name,mz\na,933.3 or 949.3\n", "row 2: has '933.3 or 949.3' under 'mz'"),
        ("name,[M+H]+,[M+Na]+\na,911.3,933.3\n", "could each be the mz"),
        ("933.3,a\n", "needs a header row with the columns name and mz"),
    ],
)
def test_an_unclear_list_is_refused(tmp_path, content, message):
    write(tmp_path / "a.csv", content)
    assert read_library(tmp_path, "a.csv", remarks := Remarks()) is None
    assert message in remarks.problems[0]


def test_a_list_changes_no_result_and_is_hashed_with_the_study(tmp_path):
    plain = analyse(study_of_lists(tmp_path))
    write(tmp_path / "known.csv", delimited([["name", "mz"], ["SAA", PEAKS_MZ[3]]]))
    settings = tmp_path / "study.toml"
    settings.write_text(settings.read_text() + '\n[features]\nlibrary = "known.csv"\n')
    listed = analyse(tmp_path)
    assert listed.classification.model.fingerprint == plain.classification.model.fingerprint
    assert_array_equal(listed.markers.table["q"], plain.markers.table["q"])
    assert listed.markers.table["candidates"].tolist() == ["", "", "", "SAA", *[""] * 12]
    assert "known.csv" in listed.provenance["inputs"]
    assert [f.code for f in listed.findings] == [f.code for f in plain.findings]
