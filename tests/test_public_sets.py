"""Each study.yaml of docs/public-sets.md, on made-up rows in that set's published form."""

import re
from pathlib import Path

import pandas as pd
import pytest
import yaml
from conftest import ROOT, shown

from deepreap.cohort.reading.drafting import read_draft
from deepreap.io.listing import list_pictures
from deepreap.settings import Settings

PAGE = (ROOT / "docs/public-sets.md").read_text()
STUDIES = {
    name: yaml.safe_load(text)
    for name, text in re.findall(r"## (\S+).*?```yaml(.*?)```", PAGE, re.DOTALL)
}

IDRID = (
    "Image name,Retinopathy grade,Risk of macular edema ,,,\nIDRiD_001,{},2,,,\nIDRiD_002,0,0,,, "
)
DEEPDRID = (
    "patient_id,image_id,image_path,Overall quality,left_eye_DR_Level,right_eye_DR_Level,patient_DR_Level,Clarity\n"
    "{0},{0}_l1,\\regular-fundus-{1}\\{0}\\{0}_l1.jpg,1,{0},,3,8\n{0},{0}_r1,\\regular-fundus-{1}\\{0}\\{0}_r1.jpg,0,,3,3,4"
)
ODIR = (
    "ID,Patient Age,Left-Fundus,Right-Fundus,Left-Diagnostic Keywords,Right-Diagnostic Keywords,N,D,G,C,A,H,M,O\n"
    "1,60,1_left.jpg,1_right.jpg,cataract，glaucoma，mild nonproliferative retinopathy,normal fundus,0,1,1,1,0,0,0,0\n"
    "2,70,2_left.jpg,2_right.jpg,hypertensive retinopathy,pathological myopia，dry age-related macular degeneration,0,0,0,0,1,1,1,0"
)
RFMID = "ID,Disease_Risk,DR,ARMD,MH\n1,1,{},1,0\n2,0,0,0,0"
BRSET = (
    "image_id,patient_id,camera,patient_age,patient_sex,exam_eye,diabetes,focus,DR_ICDR,macular_edema,amd,drusens,increased_cup_disc,quality\n"
    "img00001,1,Canon CR,48.0,1,1,yes,1,2,0,0,1,0,Adequate\nimg00002,1,Canon CR,48.0,1,2,yes,2,0,1,1,0,1,Inadequate"
)
# For each set: its files, its sheets, and then the first target's values, the parts and the number of patients.
FORMS = {
    "EyePACS": (
        "test/1_left.jpeg test/1_right.jpeg train/10_left.jpeg",
        ["image,level\n10_left,4", "image,level,Usage\n1_left,0,Private\n1_right,2,Public"],
        ("0 2 4", "test test train", 2),
    ),
    "APTOS": (
        "000c1434.png 00e12345.png",
        ["id_code,diagnosis\n000c1434,2\n00e12345,0"],
        ("2 0", ". .", 0),
    ),
    "IDRiD": (
        [
            f"{folder} Set/IDRiD_00{n}.jpg"
            for folder in ("a. Training", "b. Testing")
            for n in (1, 2)
        ],
        [IDRID.format(3), IDRID.format(4).replace(" edema ", "")],
        ("3 0 4 0", "train train test test", 0),
    ),
    "Messidor-2": (
        "IM01.JPG IM02.JPG a_PP.png b_PP.png",
        [
            "image_id,adjudicated_dr_grade,adjudicated_dme,adjudicated_gradable\nIM01.jpg,2,1,1\nIM02.jpg,,,0\na_PP.png,0,0,1\nb_PP.png,1,0,1",
            "left;right \nIM01.JPG;IM02.JPG\na_PP.png;b_PP.png",
        ],
        ("2 . 0 1", ". . . .", 2),
    ),
    "DDR": (
        "test/007-3.jpg train/007-0.jpg train/007-1.jpg valid/007-2.jpg",
        ["007-0.jpg 0\n007-1.jpg 5\n", "007-2.jpg 4\n", "007-3.jpg 2\n"],
        ("2 0 . 4", "test train train train", 0),
    ),
    "DeepDRiD": (
        [
            f"regular-fundus-{part}/Images/{n}/{n}_{eye}1.jpg"
            for n, part in ((1, "training"), (2, "validation"))
            for eye in "lr"
        ],
        [DEEPDRID.format(1, "training"), DEEPDRID.format(2, "validation")],
        ("1 3 2 3", "train train test test", 2),
    ),
    "ODIR": ("1_left.jpg 1_right.jpg 2_left.jpg 2_right.jpg", [ODIR], ("0 1 0 0", ". . . .", 2)),
    "RFMiD": (
        [
            f"{folder}/{n}.png"
            for folder in ("Evaluation_Set/Validation", "Test_Set/Test", "Training_Set/Training")
            for n in (1, 2)
        ],
        [RFMID.format(1), RFMID.format(0), RFMID.format(1)],
        ("0 0 1 0 1 0", "train train test test train train", 0),
    ),
    "BRSET": ("img00001.jpg img00002.jpg", [BRSET], ("2 0", ". .", 1)),
}


def read_set(name, **changes):
    settings, (files, sheets, _) = Settings().changed(STUDIES[name], changes), FORMS[name]
    for file in files.split() if isinstance(files, str) else files:
        Path(settings.images, file).parent.mkdir(parents=True, exist_ok=True)
        Path(settings.images, file).touch()
    for source, text in zip(settings.named_sheets(), sheets, strict=True):
        Path(source.sheet).parent.mkdir(parents=True, exist_ok=True)
        if source.sheet.endswith("xlsx"):
            pd.DataFrame(line.split(",") for line in text.splitlines()).to_excel(
                source.sheet, header=False, index=False
            )
        else:
            Path(source.sheet).write_text(text)
    return read_draft(list_pictures(Path(settings.images)), settings)


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("name", STUDIES | FORMS)
def test_the_documented_study_reads_the_published_form(name):
    draft = read_set(name)
    photographs = draft.cohort.photographs
    assert draft.problems == []
    found = (
        shown(draft.cohort.values.iloc[:, 0]),
        shown(photographs.split),
        photographs.patient.nunique(),
    )
    assert found == FORMS[name][2]
    assert not any(target.by_patient for target in draft.cohort.targets)


def test_odir_by_eye_and_by_patient():
    assert shown(read_set("ODIR").cohort.values["diabetic retinopathy"]) == "1 0 0 0"
    cohort = read_set("ODIR", label_columns="N,D,G,C,A,H,M,O").cohort
    assert shown(cohort.values.D) == "1 1 0 0"
    assert all(target.by_patient for target in cohort.targets)
