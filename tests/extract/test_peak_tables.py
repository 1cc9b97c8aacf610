import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from reportgen.errors import InputError
from reportgen.extract.peak_tables.scale import judge_scale
from reportgen.spectra.spectrum import Spectrum
from tests.extract.fitted import fitted

MZ = np.geomspace(2000, 9000, 30)


def intensities(rows=30):
    rng = np.random.default_rng(0)
    return rng.lognormal(7, 1, len(MZ)) * rng.lognormal(0, 0.3, (rows, len(MZ)))


def table(values, mz=MZ):
    return [
        Spectrum(np.array(mz, float), np.array(row, float), kind="peak_table") for row in values
    ]


@pytest.mark.parametrize(
    ("treat", "scale"),
    [
        (lambda x: x, "linear"),
        (lambda x: x / x.sum(axis=1, keepdims=True), "linear"),
        (lambda x: x / 1000 - 0.2, "linear"),
        (lambda x: x / x.mean(axis=0), "linear"),
        (np.log2, "logged"),
        (np.log10, "logged"),
        (lambda x: np.log(x / 200), "logged"),
        (lambda x: np.log(x / x.sum(axis=1, keepdims=True)), "centred"),
        (lambda x: (x - x.mean(axis=0)) / x.std(axis=0), "centred"),
    ],
    ids=["raw", "shares", "less background", "ratios", "log2", "log10", "ln", "ln share", "z"],
)
def test_the_values_show_their_scale(treat, scale):
    assert judge_scale(treat(intensities())) == scale


def test_logarithms_are_not_divided_and_are_undone_when_their_base_is_named():
    logs = np.log2(intensities())
    found = fitted(table(logs))
    assert_array_equal(found.table.values, logs)
    assert not found.table.features.linear
    assert "look like logarithms" in found.fit.findings[0].message
    undone = fitted(table(logs), preprocessing={"table_scale": "log2", "normalization": "none"})
    assert_allclose(undone.table.values, intensities())
    with pytest.raises(InputError, match="cannot be logarithms"):
        fitted(table(intensities()), preprocessing={"table_scale": "log2"})


def test_a_normalised_table_stays_as_it_is_but_a_new_row_on_another_scale_does_not():
    gains = np.geomspace(0.5, 2, 30)[:, None]
    once = fitted(table(intensities() * gains)).table.values
    twice = fitted(table(once))
    assert_array_equal(twice.table.values, once)
    (louder,) = table(once[:1] * 3)
    assert_allclose(twice.fit.extractor.measure(louder).values, once[0], rtol=0.05)


@pytest.mark.parametrize("missing", [0, np.nan])
def test_a_missing_peak_is_the_same_as_a_zero_or_a_blank(missing):
    values = np.array([[4, 8, 0], [6, 0, 0], [2, 6, 5], [0, 0, 0]], float)
    found = fitted(table(np.where(values == 0, missing, values), MZ[:3]))
    assert found.table.values.tolist() == [[4, 8, 0], [6, 3, 0], [2, 6, 5]]
    assert found.fit.measured["S003"].code == "no_signal"
    assert found.fit.parameters["missing_values"] == 3


def test_a_new_table_is_matched_by_mz_and_must_have_the_usual_peaks():
    values = intensities()
    found = fitted(table(values))
    (wider,) = table([[7, *values[0]]], [1500, *MZ * 1.0004])
    assert_array_equal(found.fit.extractor.measure(wider).values, found.table.values[0])
    (narrower,) = table(values[:1, 1:], MZ[1:])
    assert "lacks 1 peak of the training table (m/z 2000.0)" in (
        found.fit.extractor.measure(narrower).reason
    )


def test_a_column_that_only_one_training_table_has_is_left_out_and_named():
    values = intensities()
    found = fitted([*table(values[:20]), *table(values[20:, 1:], MZ[1:] + 0.3)])
    assert_array_equal(found.table.features.mz, MZ[1:])
    assert len(found.table) == 30 and "(m/z 2000.0)" in found.fit.findings[0].message


@pytest.mark.parametrize("rows", [1, 8])
def test_a_new_table_on_another_scale_is_told_from_one_in_another_unit(rows):
    plain, new = intensities(), intensities(30 + rows)[30:]
    of_plain, of_logs = (fitted(table(own)).fit.extractor for own in (plain, np.log2(plain)))
    assert "look logged" in of_plain.other_scale(table(np.log10(new)))
    assert "look like plain intensities" in of_logs.other_scale(table(new))
    assert of_logs.other_scale(table(np.log2(new))) is None
    for unit in (1, 1e-4, 50):
        assert of_plain.other_scale(table(unit * new)) is None


def test_rows_of_a_table_with_an_even_noise_floor_keep_their_calls():
    rng = np.random.default_rng(0)
    values = intensities()
    values = np.where(rng.random(values.shape) < 0.3, rng.normal(50, 3, values.shape), values)
    extractor = fitted(table(values)).fit.extractor
    assert not any(extractor.measure(row).no_call for row in table(values))


def test_a_weak_row_less_its_background_is_not_taken_for_logarithms():
    values = intensities()
    extractor = fitted(table(values - 300)).fit.extractor
    assert extractor.measure(*table([values[0] / 2.5 - 300])).no_call is None
