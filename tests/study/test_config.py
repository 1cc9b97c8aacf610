import re
from pathlib import Path

import pytest

from reportgen import InputError
from reportgen.study.config import load_profile, load_settings
from reportgen.study.settings_errors import SECTIONS
from tests.readers.spectrum_files import write
from tests.study.sheets import loaded, make_study

TOML = '[study]\ntitle = "Sérum"\n[preprocessing]\nmin_mz = 1500\nnormalization = "none"\n'


@pytest.fixture
def profile(tmp_path, monkeypatch):
    monkeypatch.setenv("REPORTGEN_CONFIG", str(tmp_path / "facility/config.toml"))
    return lambda text: write(tmp_path / "facility/config.toml", text)


@pytest.mark.parametrize(
    "content",
    [
        TOML.encode("utf-8-sig"),
        TOML.encode("utf-16"),
        TOML.replace("\n", "\r\n").encode("cp1252"),
        TOML.replace(" = ", "\u00a0= "),
        TOML.replace("1500", '"1500"').replace("none", "None"),
    ],
    ids=["byte-order mark", "UTF-16", "Windows", "pasted from a page", "quotes and capitals"],
)
def test_settings_as_people_save_them(tmp_path, content):
    clean = load_settings(write(tmp_path / "study.toml", TOML).parent)
    assert (clean.study.title, clean.preprocessing.min_mz) == ("Sérum", 1500)
    assert load_settings(write(tmp_path / "study.toml", content).parent) == clean


def test_the_profile_lies_beneath_the_study(tmp_path, profile):
    path = profile(
        '[preprocessing]\nsnr = 3\nmin_mz = 900\n[branding]\nlogo = "art/logo.png"\n'
        "[conditions.low.preprocessing]\nsnr = 4\n[conditions.unused.features]\n"
    )
    toml = TOML + "[conditions.low.preprocessing]\nmin_mz = 100\n"
    settings = loaded(make_study(tmp_path / "s", "file,condition\n1,low\n", toml=toml)).settings
    low = settings.for_condition("low").preprocessing
    assert (settings.preprocessing.snr, settings.preprocessing.min_mz) == (3, 1500)
    assert (low.snr, low.min_mz, low.normalization) == (4, 100, "none")
    assert Path(settings.branding.logo) == path.parent / "art/logo.png"
    assert load_profile().preprocessing.min_mz == 900


@pytest.mark.parametrize(
    ("toml", "message"),
    [
        ("[preprocessing]\nminmz = 1", "has no setting 'minmz'. Did you mean 'min_mz'?"),
        ("[study]\nsnr = 1", "It belongs under [preprocessing]."),
        ("min_mz = 1", "min_mz stands above every section. It belongs under [preprocessing]."),
        ("[preprocesing]", "Did you mean 'preprocessing'?"),
        ("study = 1", "study is a section"),
        ('[preprocessing]\nmin_mz = "low"', "found 'low', but it must be a number or 'auto'."),
        ('[preprocessing]\nmin_mz = "1,500"', "found '1,500'"),
        ("[preprocessing]\nsnr = 0", "snr: found 0, but it must be greater than 0."),
        ("[preprocessing]\nsnr = true", "snr: found true, but it must be a number."),
        ("[preprocessing]\nmin_mz = 9\nmax_mz = 2", "] min_mz (9) must be below max_mz (2)."),
        ('[preprocessing]\npeak_width = "2 Da"', "peak_width: '2 Da' is not a window"),
        ("[preprocessing]\npeak_width = 20", "found 20, but it must be a width with its unit"),
        ("[features]\ntolerance = 2", 'such as "2000 ppm"'),
        ('[features]\ntolerance = "3 Da"', 'such as "2000 ppm"'),
        ('[preprocessing]\nmin_mz = "2 kDa"', "It is an m/z, in Da"),
        ("[study]\nprevalence = 20", "20 % is written 0.2"),
        ('[features]\ntargets = { SAA = "11.7k" }', "targets = { SAA = 11683 }"),
        ('[preprocessing]\nnormalization = "standard"', "needs standard_mz"),
        ("[groups]\ncancer = { a = 1 }", "[groups] cancer: found"),
        ('[classifier]\nmethod = "logistik"', "Did you mean 'logistic'?"),
        ('[clustering]\nmethods = ["som", "kmean"]', "found 'kmean'"),
        ("[conditions.a.study]\nseed = 1", "[conditions.\"a\"] cannot set 'study'"),
        ("[conditions.a]\nmin_mz = 1", "cannot set 'min_mz'"),
        ("[conditions.a.preprocessing]\nsnr = -1", '[conditions."a".preprocessing] snr: found -1'),
        ('[smtp]\nhost = "mail"', "[smtp] is refused here"),
        ("[branding]", "[branding] is refused here"),
        ('[archive]\nfolder = "x"', "[archive] is refused here"),
        ("[study]\ntitle = “A”", "curly quotes"),
        ("[classifier]\np_diff = 0,12", "line 2, column 11). Write numbers with a decimal point"),
    ],
)
def test_a_mistake_is_one_plain_problem(tmp_path, toml, message):
    with pytest.raises(InputError) as refused:
        load_settings(write(tmp_path / "study.toml", toml).parent)
    (problem,) = refused.value.problems
    assert problem.startswith("study.toml: ")
    assert message in problem


@pytest.mark.parametrize(
    ("toml", "message"),
    [
        ('[email]\nto = ["a@example.org"]', "[email] to is refused here"),
        ('[smtp]\nhost = "mail"\npassword = "s3cret"', "REPORTGEN_SMTP_PASSWORD"),
        ("[smtp]\npassword = s3cret", "not valid TOML"),
        ("[smtp]\nport = 25", "[smtp] needs host"),
        (None, "there is no such file"),
    ],
)
def test_mistakes_in_the_profile_never_show_a_secret(profile, toml, message):
    if toml:
        profile(toml)
    with pytest.raises(InputError, match=re.escape(message)) as refused:
        load_profile()
    assert "s3cret" not in str(refused.value)


def test_the_manual_has_every_setting():
    manual = (Path(__file__).parents[2] / "docs/settings.md").read_text(encoding="utf-8")
    for name, section in SECTIONS.items():
        part = manual.partition(f"## `[{name}]`")[2].partition("\n#")[0]
        assert [key for key in section.model_fields if f"`{key}`" not in part] == [], name
