"""Simulated studies that between them reach every outcome the report has words for."""

import numpy as np
import pandas as pd

from reportgen.simulate import write_spectrum
from reportgen.spectra.spectrum import Spectrum
from tests.commands import run_without_report
from tests.studies import LDA, QUICK, StudyBuilder, two_groups

MARKUP_GROUP = "<b>腫瘍</b> $x^2$ & <a href='#x'>опухоль</a>"
FORMULA_GROUP = "=1+1 سليم"
MARKUP_TITLE = "<script>alert(1)</script> </title> {{ 7*7 }} Μελέτη ορού " + "of a long name " * 6


def complete(folder):
    """Every section but conditions, with replicates, batches, a QC pool and an exclusion."""
    study = StudyBuilder(folder)
    study.add(8, "control", replicates=2, set="train").add(
        8, "disease", 3, replicates=2, set="train"
    )
    study.add(3, "control", set="test").add(3, "disease", 3, set="test")
    study.add(3, "disease", 3, labelled=False, set="unlabelled").add(4, "", set="qc")
    for i, row in enumerate(study.rows):
        row |= {"batch": f"plate {i // 2 % 2 + 1}", "age": 40 + i // 2 * 7 % 30}
    study.rows[0]["exclude"] = "the spot ran dry"
    (folder / "commentary.md").write_text("# Summary\nSera came *frozen*.\n# Features\nSee 2863.")
    return study.write(
        '[study]\ntitle = "Cohort 2"\nclient = "A client"\nprevalence = 0.1\n'
        '[comparison]\nmethods = ["lda", "knn"]\n[clustering]\nmethods = ["kmeans", "som"]\n'
    )


def _table(folder, effects, settings=QUICK, **columns):
    """A peak table in which the sample's effect, in SD, raises the peak at m/z 2500."""
    rng = np.random.default_rng(0)
    logs = rng.normal(size=(len(effects), 20))
    logs[:, 5] += effects
    names = [f"S{i}" for i in range(len(effects))]
    values = pd.DataFrame(100 * np.exp(0.2 * logs), names, 2000.0 + 100 * np.arange(20))
    values.rename_axis("sample").round(2).to_csv(folder / "peaks.csv")
    sheet = {"file": [f"peaks.csv#{name}" for name in names], "sample": names, "subject": names}
    pd.DataFrame(sheet | columns).to_csv(folder / "samples.csv", index=False)
    (folder / "study.toml").write_text(settings)
    return folder


def null(folder):
    groups, sets = ["control", "disease"] * 10 + [""] * 2, ["train"] * 20 + ["test"] * 2
    return _table(folder, [0] * 22, group=groups, set=sets)


def not_reproduced(folder):
    """The test samples lack the marker."""
    groups, sets = ["control", "disease"] * 30, ["train"] * 30 + ["test"] * 30
    return _table(folder, [0, 6] * 15 + [0] * 30, group=groups, set=sets)


def panel(folder):
    """One marker, two plates, ages that follow the groups, a small group and named peaks."""
    settings = QUICK + "[features]\ntargets = { SAA = 2500, other = 3000 }\n"
    return _table(
        folder,
        [0, 3] * 24 + [0] * 2,
        settings + '[classifier]\nmethod = "lda"\nselection = "wilcoxon"\nmax_features = 3\n',
        group=["control", "disease"] * 24 + ["rare"] * 2,
        batch=["I", "I", "II", "II"] * 12 + ["I"] * 2,
        age=[40 + 12 * (i % 2) + i * 7 % 19 for i in range(50)],
    )


def unordered_groups(folder):
    """Too many to compare in pairs, and none is the reference."""
    return _table(folder, [0, 0, 0, 0, 6] * 6, LDA, group=list("ABCDE") * 6)


def confounded(folder):
    study = two_groups(folder)
    for i, row in enumerate(study.rows):
        row |= {"acquired": f"2026-03-{1 + i:02d} 09:00", "batch": f"plate {1 + i // 8}"}
    return study.write(LDA)


def tiny(folder):
    return two_groups(folder, n=2).write()


def single(folder):
    return StudyBuilder(folder).add(1, "").write()


def no_groups(folder):
    return (
        StudyBuilder(folder).add(8, "").add(8, "", 4).write('[clustering]\nmethods = ["kmeans"]\n')
    )


def three_groups(folder):
    study = StudyBuilder(folder).add(6, "benign").add(6, "early", 2).add(6, "late", 4)
    return study.add(2, "late", 4, set="test").write(LDA)


def six_groups(folder):
    study = StudyBuilder(folder)
    for i in range(6):
        study.add(5, f"strain {i}", 2 * i - 5, batch=f"plate {i % 2}", site="north")
    return study.add(2, "strain 0", -5, set="test").write(LDA)


def conditions(folder):
    study = StudyBuilder(folder)
    study.add_conditions(7, "control", {"H50 F1 low": 0, "CM10 F2 high": 0, "IMAC F3 low": 0})
    study.add_conditions(7, "disease", {"H50 F1 low": 0, "CM10 F2 high": 3, "IMAC F3 low": 0})
    study.add_conditions(2, "control", {"Q10 F4 low": 0})
    recipe = '[features]\nmethod = "clique"\n[classifier]\nmethod = "kernel_knn"\n'
    return study.write(QUICK + recipe)


def _called_blind(folder):
    study = two_groups(folder, test=3, labelled=False)
    run_without_report(study.write(LDA))
    return study


def blinded(folder):
    study = _called_blind(folder)
    study.write_key(list(study.truth)[16:21])
    return folder


def model_changed(folder):
    study = _called_blind(folder)
    study.write_key(list(study.truth)[16:])
    study.add(2, "control", set="test")
    return study.write(QUICK + '[classifier]\nmethod = "knn"\nmax_features = 5\n')


def awkward(folder):
    """Long, non-Latin and markup-like names, and more findings than a page holds."""
    study = StudyBuilder(folder)
    for i in range(18):
        specimen = study.simulator.specimen(study.rng, 3 * (i % 2))
        spectrum = study.simulator.measure(specimen, study.rng)
        if i == 0:
            spectrum = Spectrum(spectrum.mz, np.minimum(spectrum.intensity, 1500))
        study.add_spectrum(
            f"{'血清_Сыворотка_' * 3}{'VeryLongNameWithoutAnyBreak' * 2}_{i // 2}({i % 2 + 1})",
            spectrum,
            sample=f"<img src=x onerror=alert({i})>",
            group=(FORMULA_GROUP, MARKUP_GROUP)[i % 2],
            set="test" if i >= 16 else "train",
            batch=f"</script>{i % 2}",
            note="@SUM(A1)",
        )
    write_spectrum(folder / "spectra" / "unlisted.txt", spectrum)
    for i in range(14):
        reason = f"<i>reason {i}</i>, which takes a good many words to give " * 3
        study.rows.append({"file": f"lost{i}.txt", "group": FORMULA_GROUP, "exclude": reason})
    words = "<script>alert(2)</script> ![x](samples.csv) हिन्दी टिप्पणी. " * 30
    (folder / "commentary.md").write_text(f"{words}\n# Conditions\nOnly one.", encoding="utf-8")
    return study.write(f'[study]\ntitle = "{MARKUP_TITLE}"\nclient = "<u>客户</u>"\n{LDA}')


CASES = {
    make.__name__: make
    for make in (
        *(
            complete,
            null,
            not_reproduced,
            panel,
            confounded,
            tiny,
            single,
            no_groups,
            three_groups,
            six_groups,
        ),
        *(unordered_groups, conditions, blinded, model_changed, awkward),
    )
}
