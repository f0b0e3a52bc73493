"""`deepreap predict`, `deepreap evaluate` and `deepreap compare`."""

import json
import shutil
import sys

import numpy as np
import pandas as pd
import pytest
from conftest import finished
from PIL import Image
from sklearn.metrics import roc_auc_score

from deepreap import __version__
from deepreap.api.cohorts import make_cohort
from deepreap.api.models import evaluate
from deepreap.cli.evaluate import parted_rename
from deepreap.cohort.vietai import submission
from deepreap.io.files import read_json, read_table, write_table
from deepreap.io.photograph import Photograph
from deepreap.models.classifier import Classifier


@pytest.fixture
def deepreap(inputs, tmp_path):
    def run(*arguments, check=True):
        options = [
            "--out",
            tmp_path / "out",
            "--cache-dir",
            inputs.cache,
            "--weights-dir",
            inputs.weights,
        ]
        return finished(
            [sys.executable, "-m", "deepreap", *arguments, *options], check=check
        ).stdout

    return run


@pytest.fixture
def tested(study, inputs, tmp_path):
    """The full model's test predictions, with their images copied to `new`."""
    predictions = read_table(study.images / "grouped/test_predictions.csv").query("stage == 'full'")
    (tmp_path / "new").mkdir()
    for name in set(predictions.image):
        shutil.copy(inputs.images / name, tmp_path / "new")
    return predictions


def test_predict_gives_the_studys_probabilities_and_flags_the_rest(
    study, deepreap, tested, tmp_path
):
    Image.new("RGB", (200, 100), "skyblue").save(tmp_path / "new/=sky.png")
    (tmp_path / "new/broken.jpg").write_text("no picture")
    (tmp_path / "new/scan.heic").touch()
    output = deepreap("predict", study.images / "model", tmp_path / "new", "--explain")
    found = read_table(tmp_path / "out/predictions.csv")
    assert list(found) == ["image", "label", "probability", "predicted"]
    both = tested.merge(found, on=["image", "label"], how="left")
    np.testing.assert_allclose(both.probability_y, both.probability_x, atol=1e-4)
    flagged = set(read_table(tmp_path / "out/flagged.csv").image)
    assert {"=sky.png", "broken.jpg", "scan.heic"} <= flagged
    assert len(flagged) < 7
    images = read_table(tmp_path / "out/images.csv").set_index("image")
    assert images.decision["broken.jpg"] == "retake"
    assert (images.usable["=sky.png"], "scan.heic" in images.index) == (0, False)
    assert images.decision["=sky.png"] != "no referral"
    of_the_study = read_table(study.images / "patient_data/images.csv").set_index("image")
    assert list(images.decision[of_the_study.index]) == list(of_the_study.decision)
    assert "not a medical device" in output
    (first,) = (tmp_path / "out/heat_maps").glob(f"{tested.image.iloc[0]}.1_*.png")
    assert Image.open(first).size == (384, 384)

    (tmp_path / "out/mine.txt").touch()
    deepreap("predict", study.images / "model", tmp_path / "new" / tested.image.iloc[0])
    left = {path.name for path in (tmp_path / "out").glob("[!.]*")}
    tables = ("predictions", "flagged", "images", "eyes", "patients")
    assert left == {"mine.txt", *(f"{name}.csv" for name in tables)}


def test_the_model_has_no_pickle_or_file_name_and_a_newer_one_is_refused(
    study, deepreap, inputs, tmp_path
):
    model = shutil.copytree(study.images / "model", tmp_path / "model")
    for path in model.glob("*.npz"):
        assert all(array.dtype != object for array in np.load(path, allow_pickle=False).values())
    for path in model.iterdir():
        assert not any(
            "synthetic_".encode(encoding) in path.read_bytes()
            for encoding in ("utf-8", "utf-32-le")
        )
    description = read_json(model / "model.json")
    assert {"labels", "thresholds", "preparation", "backbone", "format_version"} <= set(description)
    (model / "model.json").write_text(json.dumps(description | {"format_version": 99}))
    assert deepreap("predict", model, inputs.images, check=False).startswith(
        f"Error: {model} has format version 99"
    )


def test_evaluate_maps_labels_and_knows_a_training_eye(study, inputs, deepreap, tested, tmp_path):
    seen = read_table(study.images / "work/grouped/train.csv").image[0]
    Image.open(inputs.images / seen).rotate(3).resize((500, 500)).save(tmp_path / "new" / seen)
    sheet = (
        read_table(inputs.images / "labels.csv").set_index("image").loc[[*set(tested.image), seen]]
    )
    write_table(
        sheet[["exudates", "normal"]].set_axis(["EX", "Normal"], axis=1).reset_index(),
        tmp_path / "s.csv",
    )
    output = deepreap(
        "evaluate",
        study.images / "model",
        tmp_path / "new",
        tmp_path / "s.csv",
        "--label-columns",
        "EX >= 1,Normal",
        "--map",
        "exudates=EX >= 1",
    )
    assert f"1 of {len(sheet)} images show an eye that was in training" in output
    assert read_table(tmp_path / "out/in_training.csv").image.tolist() == [seen]
    measures = read_table(tmp_path / "out/measures_unseen.csv").set_index("label")
    own = tested[tested.label == "exudates"]
    assert set(measures.index) == {"exudates", "normal"}
    assert measures.auroc["exudates"] == pytest.approx(
        roc_auc_score(sheet.exudates[own.image], own.probability), abs=1e-6
    )
    saved = read_table(study.images / "clinical/test/measures.csv").set_index("label")
    assert list(measures.loc["exudates", ["tp", "fp"]]) == list(saved.loc["exudates", ["tp", "fp"]])
    assert set(read_table(tmp_path / "out/images.csv").image) == set(sheet.index)
    page = (tmp_path / "out/report.html").read_text()
    assert "They flatter these scores" in page
    assert "TRIPOD+AI" in page
    assert "synthetic_0" not in page
    assert (tmp_path / "out/report.docx").exists()


def test_compare_pairs_two_models_that_name_a_label_differently(
    study, inputs, deepreap, tested, tmp_path
):
    sheet = read_table(inputs.images / "labels.csv").set_index("image")
    is_tested = sheet.index.isin(tested.image)
    write_table(sheet.loc[is_tested, ["exudates", "normal"]].reset_index(), tmp_path / "s.csv")
    training = sheet[~is_tested].head(60)
    files = [inputs.images / name for name in training.index]
    options = {"cache_dir": inputs.cache, "preparation": {"size": 112}}
    cohort = make_cohort(files, {"EX": training.exudates}, **options)
    other = Classifier(weights_dir=inputs.weights, **options).fit(cohort)
    other.save(tmp_path / "other")
    models = study.images / "model", tmp_path / "other"
    output = deepreap(
        "compare", *models, tmp_path / "new", tmp_path / "s.csv", "--map", "EX=exudates"
    )
    differences = read_table(tmp_path / "out/differences.csv").set_index(["label", "measure"])
    first, second = (
        roc_auc_score(sheet.exudates[own.image], own.probability)
        for own in (tested[tested.label == "exudates"], other.predict(tmp_path / "new"))
    )
    found = differences.loc[("exudates", "auroc"), ["first", "second", "difference"]]
    assert list(found) == pytest.approx([first, second, second - first], abs=1e-6)
    assert "normal" not in differences.index.get_level_values("label")
    assert "the second model is" in output
    assert "the second model is" in (tmp_path / "out/report.html").read_text()


def test_a_model_of_shuffled_labels_is_said_to_have_no_skill(study, inputs):
    sheet = read_table(inputs.images / "labels.csv")
    files = [inputs.images / name for name in sheet.image]
    shuffled = sheet[["exudates", "cotton wool"]].sample(frac=1, random_state=0)
    options = {"cache_dir": inputs.cache, "preparation": {"size": 112}}
    train, test = make_cohort(files, shuffled, **options).split(test_fraction=0.4)
    results = evaluate(Classifier(weights_dir=inputs.weights, **options).fit(train), test)
    assert "The model shows no skill" in str(results)
    assert '<p class="notice">The model shows no skill' in results._repr_html_()


def test_a_saved_table_model_scores_new_rows(study, deepreap, tmp_path):
    table = read_table(study.results / "table/work/breast_cancer_wisconsin.csv")
    write_table(table[table.columns[-2::-1]], tmp_path / "reordered.csv")
    deepreap("predict", study.results / "table/model", tmp_path / "reordered.csv")
    called = read_table(tmp_path / "out/predictions.csv").predicted
    assert (called == (table.diagnosis == "malignant")).mean() > 0.95


def test_what_saved_models_rest_on_is_unchanged(study, inputs):
    """If this fails, saved models would score differently: add a format version and a migration."""
    rows, columns = np.mgrid[:150, :200]
    on_disc = np.hypot(rows - 70, columns - 110) < 60
    pixels = np.dstack([rows + 90, columns, rows * columns % 97]) * on_disc[..., None]
    options = {"cache_dir": inputs.cache, "weights_dir": inputs.weights}
    # In 32 bits, every processor gives these values.
    saved = Classifier.load(study.images / "model", frozen={"sixteen_bits": False}, **options)
    features = saved.learner.encoder.coarse.encode(Photograph("drawn", pixels.astype(np.uint8)))
    np.testing.assert_allclose(
        features[5::53],
        [
            0.6617,
            1.0998,
            -0.0698,
            -0.3815,
            0.9275,
            2.9057,
            0.6564,
            0.5169,
            -0.0775,
            -0.0228,
            0.0835,
            0.2455,
        ],
        atol=5e-4,
    )


def test_either_side_of_a_map_may_hold_an_equals_sign():
    assert parted_rename("DR_ICDR >= 2=grade == 2|3", ["dr_icdr >= 2"]) == (
        "DR_ICDR >= 2",
        "grade == 2|3",
    )


def test_the_version():
    assert (
        finished([sys.executable, "-m", "deepreap", "--version"]).stdout
        == f"deepreap {__version__}\n"
    )


def test_the_kaggle_submission():
    rows = {
        "image": list("aaabbb"),
        "probability": [0.9, 0.1, 0.8, 0, 0.1, 0],
        "predicted": [1, 0, 1, 0, 0, 0],
    }
    assert submission(pd.DataFrame(rows)).to_dict("list") == {
        "filename": ["a", "b"],
        "predicted": ["0 2", "1"],
    }
