"""A user's own study from outside: `init`, grades and classes, and reruns that leave nothing stale."""

import os
import shutil
import sys
from pathlib import Path

import numpy as np
import pytest
import yaml
from conftest import ROOT, finished, snakemake

import deepreap
from deepreap.io.files import read_table, write_table
from deepreap.settings.as_typed import as_typed


def init(folder, *arguments, check=True):
    return finished([sys.executable, "-m", "deepreap", "init", *arguments], folder, check).stdout


def test_init_writes_settings_that_read_the_same_and_holds_a_doubt(read, tmp_path):
    files = ["a.jpg", "b.jpg", "c.jpg", "d.jpg"]
    (tmp_path / "2024_01").mkdir()
    for name in files:
        (tmp_path / "2024_01" / name).touch()
    text = 'file,Patient #,"yes: #\nno",grade\na,1,0,0\nb,1,1,2\nc,2,1,5\nd,2,0,1\n'
    (tmp_path / "s.csv").write_text(text)
    assert "ungradable_codes: [5]" in init(tmp_path, "2024_01", "s.csv", check=False)
    assert "ungradable_codes: [5]" in (tmp_path / "study.yaml").read_text()
    assert "is there already" in init(tmp_path, "2024_01", "s.csv", check=False)
    init(tmp_path, "2024_01", "s.csv", "--ungradable-codes", "5", "--out", "mended.yaml")
    written = yaml.safe_load((tmp_path / "mended.yaml").read_text())
    assert (
        written.items()
        >= {"images": "2024_01", "group_column": "Patient #", "grade_columns": ["grade"]}.items()
    )
    assert read(files=files, **written).cohort.values.equals(
        read(text, files, ungradable_codes=5).cohort.values
    )


def test_a_name_that_looks_like_a_number_stays_as_typed(tmp_path):
    (tmp_path / "s.yaml").write_text("labels: 010\noutdir: 2024-01-31\nseed: 1_0")
    config = yaml.safe_load((tmp_path / "s.yaml").read_text()) | {"images": 202401, "table": 7}
    assert as_typed(config, [tmp_path / "s.yaml"], ["--config", "images=2024_01"]) == {
        "images": "2024_01",
        "labels": "010",
        "outdir": "2024-01-31",
        "seed": 10,
        "table": 7,
    }


def test_grades_classes_and_patients_labels_from_a_sheet_to_the_report(study, inputs, tmp_path):
    sheet = read_table(inputs.images / "labels.csv")
    sheet["patient"] = sheet.image.str[10:14].astype(int) // 2
    sheet["grade"] = sheet.exudates + sheet.haemorrhage
    sheet["kind"] = np.where(sheet.normal, "normal", "青光眼")
    sheet["any"] = sheet.groupby("patient")["cotton wool"].transform("max")
    sheet["clinic"] = np.where(sheet.patient < 5, "small", "large")
    write_table(sheet, tmp_path / "s.csv")
    settings = [
        "labels=s.csv",
        "grade_columns=grade",
        "class_column=kind",
        "label_columns=any",
        "patient_labels=any",
    ]
    arguments = ["image_study", "--configfile", inputs.config, "--config", "table=null", *settings]
    images = tmp_path / "results/images"

    stopped = snakemake(tmp_path, *arguments, check=False).stdout
    assert "can't be held out" in stopped
    assert "need the backbone" not in stopped

    shutil.copytree(study.images / "clinical/by_site", images / "clinical/by_site")
    snakemake(tmp_path, *arguments, "site_column=null")
    assert not (images / "clinical/by_site").exists()
    predictions = read_table(images / "grouped/test_predictions.csv")
    for name in ("grade=", "kind="):
        own = predictions[predictions.label.str.startswith(name)].groupby(["stage", "run", "image"])
        np.testing.assert_allclose(own[["probability", "predicted"]].sum(), 1, atol=1e-5)
    full = predictions.query("stage == 'full'")
    scored = read_table(images / "clinical/test/measures.csv").set_index("label").images
    assert (
        scored["any"] == sheet.patient[sheet.image.isin(full.image)].nunique() < scored["grade=0"]
    )
    grades = read_table(images / "clinical/test/grades.csv")
    assert list(grades.target + " by " + grades.by) == [
        "grade by image",
        "grade by eye",
        "kind by image",
        "kind by eye",
    ]
    assert "grade>=2" in scored
    assert "known only by patient" in (tmp_path / "results/report.html").read_text()
    model = deepreap.load(images / "model", cache_dir=inputs.cache, weights_dir=inputs.weights)
    again = model.predict([inputs.images / name for name in full.image.unique()])
    np.testing.assert_allclose(again.probability, full.probability, atol=1e-4)


@pytest.mark.parametrize(
    ("setting", "target"), [("labels", "read_label_sheet"), ("table", "read_feature_table")]
)
def test_a_corrected_file_with_an_older_date_is_read_again(inputs, tmp_path, setting, target):
    path = Path(shutil.copy(inputs.images / "labels.csv", tmp_path))
    arguments = [
        target,
        "--configfile",
        inputs.config,
        "--config",
        f"{setting}={path}",
        "target_column=normal",
    ]
    snakemake(tmp_path, *arguments)
    path.write_text(path.read_text().replace(",1,", ",0,", 1))
    os.utime(path, (0, 0))
    assert "Nothing to be done" not in snakemake(tmp_path, "-n", *arguments).stdout


def test_spaces_in_the_paths_of_the_environment_and_the_clone(inputs, tmp_path):
    (folder := tmp_path / "My Research").mkdir()
    (folder / "clone").symlink_to(ROOT)
    (folder / "env").symlink_to(sys.prefix)
    (folder / "2024_01").symlink_to(inputs.images)
    command = [
        folder / "env/bin/python",
        "-m",
        "snakemake",
        "-s",
        folder / "clone/Snakefile",
        "check_images",
    ]
    finished([*command, "--config", "images=2024_01", f"cache_dir={inputs.cache}"], folder)
    assert (folder / "results/images/reading.csv").exists()
