"""A real list of masses on real peak lists, whose mass scale is off."""

import pandas as pd

from reportgen.pipeline import analyse


def test_serum_glycans_name_the_liver_study_and_wrong_masses_do_not(public_data):
    study = public_data("hcc-glycome")
    glycans = pd.read_csv(public_data("mass-lists") / "serum_glycans.csv")
    (study / "study.toml").write_text(
        '[study]\ngroups = ["healthy", "HCC"]\n[features]\nlibrary = "glycans.csv"\n'
        "[comparison]\nenabled = false\n[clustering]\nenabled = false\n"
    )

    def naming(shift_da):
        glycans.assign(mz=glycans["mz"] + shift_da).to_csv(study / "glycans.csv", index=False)
        return analyse(study).naming

    right, wrong = naming(0), naming(7)
    assert right.matched >= 55 and -150 < right.offset_ppm < -100
    assert wrong.matched <= 5 and wrong.offset_ppm is None
