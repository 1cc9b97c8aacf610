from reportgen.cli.problems import merge_findings, summarise
from reportgen.findings import Finding
from tests.commands import reportgen
from tests.readers.spectrum_files import write


def test_a_sheet_that_is_wrong_throughout_fits_a_screen(tmp_path):
    rows = "".join(f"raw data/Control {i}.csv,{'tset' if i == 9 else ''}\n" for i in range(300))
    write(tmp_path / "samples.csv", "file,set\n" + rows)
    output = reportgen("check", tmp_path, expect=2)
    assert len(output.splitlines()) == 4
    assert "row 11: the set 'tset'" in output
    assert "row 2: there is no file 'raw data/Control 0.csv'" in output
    assert "298 more: rows 3 to 10 and 12 to 301." in output


def test_files_with_one_fault_are_named_together_and_settings_apart():
    damaged = [
        f"{name}.csv: line {i} holds 'x{i}'. Export it anew." for i, name in enumerate("abcd")
    ]
    settings = [f"study.toml: [study] has no setting '{name}'." for name in "abcd"]
    assert summarise([*damaged, *settings]) == [
        f"{damaged[0]}\n    The same goes for 3 more: b.csv, c.csv and d.csv.",
        *settings,
    ]


def test_findings_of_one_kind_are_one_sentence():
    alike = [Finding("column", f"They differ in {name} (p = 0.01). Mind it.") for name in "abcd"]
    other = Finding("column", "They differ in age (p = 0.01). That was allowed for.")
    assert [finding.message for finding in merge_findings([*alike, other])] == [
        "They differ in a (p = 0.01), b (p = 0.01), c (p = 0.01) and d (p = 0.01). Mind it.",
        other.message,
    ]
