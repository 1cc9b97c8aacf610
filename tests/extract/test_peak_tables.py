import json
from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from reportgen.errors import InputError
from reportgen.extract.peak_tables.scale import settled_scale
from reportgen.model.stored_extractors import StoredPeakTableExtractor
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
        (lambda x: (100 * x / x.sum(axis=1, keepdims=True)).round(1), "linear"),
        (lambda x: (30 * x / x.max()).round(), "linear"),
        (lambda x: x / x.mean(axis=0), None),
        (np.log2, None),
        (lambda x: np.log10(x).round(2), None),
        (lambda x: 20 + np.log2(x / np.median(x, axis=1, keepdims=True)), None),
        (lambda x: np.log2(np.sort(x).mean(axis=0))[x.argsort().argsort()], None),
        (lambda x: np.log(x / x.sum(axis=1, keepdims=True)), "centred"),
        (lambda x: (x - x.mean(axis=0)) / x.std(axis=0), "centred"),
    ],
    ids=[
        "raw",
        "shares",
        "percent",
        "counts",
        "ratios",
        "log2",
        "log10",
        "median",
        "quantiles",
        "ln share",
        "z",
    ],
)
def test_only_some_values_settle_their_scale(treat, scale):
    assert settled_scale(treat(intensities())) == scale


def test_logarithms_are_not_divided_and_are_undone_when_their_base_is_named():
    logs = np.log2(intensities())
    with pytest.raises(InputError, match=r'could be intensities or their.*table_scale = "log2"'):
        fitted(table(logs))
    found = fitted(table(logs), preprocessing={"table_scale": "logged"})
    assert_array_equal(found.table.values, logs)
    assert not found.table.features.linear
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
    of_plain, of_logs = (
        fitted(table(own), preprocessing={"table_scale": scale}).fit.extractor
        for own, scale in ((plain, "auto"), (np.log2(plain), "log2"))
    )
    assert "look logged" in of_plain.other_scale(table(np.log10(new)))
    assert "look like plain intensities" in of_logs.other_scale(table(new))
    assert of_logs.other_scale(table(np.log2(new))) is None
    assert of_logs.other_scale(table(np.log2(20 * new))) is None
    for other in (np.log(new), np.log10(new)):
        assert "another scale" in of_logs.other_scale(table(other))
    assert of_plain.other_scale(table((new - plain.mean(axis=0)) / plain.std(axis=0)))
    of_format_2 = replace(of_plain, usual=None)
    assert of_format_2.other_scale(table(np.log2(new))) and not of_format_2.other_scale(table(new))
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


def test_some_logged_rows_among_the_training_rows_are_named():
    values = intensities()
    values[[3, 7]] = np.log2(values[[3, 7]])
    with pytest.raises(InputError, match="S003 and S007 look like logarithms"):
        fitted(table(values))


def test_zero_is_a_value_among_the_logarithms_of_ratios():
    logs = np.log2(intensities(31) / np.median(intensities(31), axis=0))
    found = fitted(table(logs), preprocessing={"table_scale": "log2", "normalization": "none"})
    assert_allclose(found.table.values, 2**logs)


def test_named_features_are_matched_by_name_and_survive_being_stored():
    def named(values, names):
        return [
            Spectrum(np.full(len(names), np.nan), row, kind="peak_table", names=names)
            for row in values
        ]

    values, names = intensities(), tuple(f"H{i:02}" for i in range(30))
    found = fitted(named(values, names), table={"across": "features"})
    assert found.table.features.ids == names
    assert_array_equal(found.table.values, fitted(table(values)).table.values)
    stored = StoredPeakTableExtractor.model_validate(found.fit.extractor).model_dump(mode="json")
    extractor = StoredPeakTableExtractor.model_validate(
        json.loads(json.dumps(stored, allow_nan=False))
    ).restored()
    assert extractor.table.across == "features"
    (wider,) = named([np.append(7, values[0])], ("A", *names))
    assert_array_equal(extractor.measure(wider).values, found.table.values[0])
    assert "(H00)" in extractor.measure(*named(values[:1, 1:], names[1:])).reason
    assert "lacks 30 peaks" in extractor.measure(*table(values[:1])).reason


def test_logarithms_that_were_given_one_mean_are_no_shares():
    logs = np.log2(intensities())
    assert settled_scale(logs - logs.mean(axis=1, keepdims=True) + 17) is None
