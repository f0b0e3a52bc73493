"""The Python interface, and the examples of docs/python.md."""

import inspect
import re
import shutil
import sys

import numpy as np
import pandas as pd
import pytest
from conftest import ROOT, clustered_images, finished
from PIL import Image

import deepreap
from deepreap.io.files import read_table


@pytest.fixture(scope="module")
def options(inputs):
    return {"cache_dir": inputs.cache, "weights_dir": inputs.weights}


def test_a_short_script_gives_the_workflows_probabilities(study, inputs, tmp_path):
    script = f"""
import sys
import deepreap

shared = {{"cache_dir": {str(inputs.cache)!r}, "preparation": {{"size": 112}}}}
shared["patch_head"] = {{"size": 168, "steps": 60}}
cohort = deepreap.read_cohort({str(inputs.images)!r}, **shared)
train, test = cohort.split(test_fraction=0.2, seed=0)
model = deepreap.Classifier(weights_dir={str(inputs.weights)!r}, **shared).fit(train)
model.score(test).predictions.to_csv("predictions.csv", index=False)
deepreap.evaluate(model, test).measures.to_csv("measures.csv", index=False)
assert not {{"snakemake", "tensorflow"}} & set(sys.modules)
"""
    assert "images need" not in finished([sys.executable, "-c", script], tmp_path).stdout
    expected = read_table(study.images / "clinical/test/predictions.csv")
    full = read_table(study.images / "grouped/test_predictions.csv").query("stage == 'full'")
    np.testing.assert_array_equal(full.probability, expected.probability)
    pd.testing.assert_frame_equal(read_table(tmp_path / "predictions.csv"), expected, atol=1e-4)
    measures = [
        read_table(folder / "measures.csv") for folder in (tmp_path, study.images / "clinical/test")
    ]
    np.testing.assert_allclose(measures[0].auroc, measures[1].auroc, atol=1e-6)


@pytest.mark.slow
def test_the_examples_in_the_docs(tmp_path):
    examples = re.findall(r"```python\n(.*?)```", (ROOT / "docs/python.md").read_text(), re.DOTALL)
    assert len(examples) > 5
    finished([sys.executable, "-c", "\n".join(examples)], tmp_path)
    assert (tmp_path / "heat_map.png").exists()


def test_files_and_arrays_score_alike(study, inputs, options):
    model = deepreap.load(study.images / "model", **options)
    paths = sorted(inputs.images.glob("*.jpg"))[:3]
    arrays = [np.asarray(Image.open(path)) for path in paths]
    expected = model.predict(paths)
    assert list(expected.image.unique()) == [path.name for path in paths]
    for images in (arrays, np.stack(arrays), [paths[0], *arrays[1:]]):
        np.testing.assert_allclose(
            model.predict(images).probability, expected.probability, atol=1e-5
        )
    np.testing.assert_allclose(
        model.predict(arrays[0]).probability, expected.probability[:5], atol=1e-5
    )
    with pytest.raises(deepreap.UserError, match="uint8"):
        model.predict(arrays[0] / 255)


def test_a_cohort_from_arrays_trains_and_its_model_survives_saving(inputs, options, tmp_path):
    sheet = read_table(inputs.images / "labels.csv")
    arrays = [np.asarray(Image.open(inputs.images / name)) for name in sheet.image]
    cohort = deepreap.make_cohort(arrays, sheet[["exudates"]], sheet.age, cache_dir=inputs.cache)
    train, test = cohort.split()
    assert not set(train.photographs.patient) & set(test.photographs.patient)
    model = deepreap.Classifier(preparation={"size": 112}, patch_head={"size": None}, **options)
    model.fit(train)
    (tmp_path / "notes.txt").write_text("mine")
    for _ in range(2):
        model.save(tmp_path)
    pd.testing.assert_frame_equal(
        deepreap.load(tmp_path, **options).predict(test), model.predict(test)
    )
    assert (tmp_path / "notes.txt").exists()
    assert "<img" in deepreap.evaluate(model, test)._repr_html_()


def test_the_lists_are_the_workflows(study, inputs, options):
    options = options | {"preparation": {"size": 112}}
    train, _ = deepreap.read_cohort(inputs.images, **options).split()
    chosen = deepreap.choose_images(train, count=1000, **options)
    assert list(chosen.image) == list(read_table(study.images / "label_next.csv").image)
    suspects = deepreap.find_suspect_labels(train, **options)
    expected = read_table(study.images / "suspect_labels.csv")
    np.testing.assert_allclose(suspects.score, expected.score, atol=1e-5)


@pytest.mark.parametrize("name", ["head.npz", "quality.npz", "model.json"])
def test_a_damaged_model_is_a_sentence(study, options, tmp_path, name):
    model = shutil.copytree(study.images / "model", tmp_path / "model")
    (model / name).write_bytes((model / name).read_bytes()[:200])
    with pytest.raises(deepreap.UserError, match="damaged"):
        deepreap.load(model, **options)


def test_choosing_checking_and_spreading_work_on_plain_arrays():
    images = clustered_images(noise=0.5)
    labels = images.labels.copy()
    labels[120:] = np.nan
    chosen = deepreap.choose_images(images.inputs, labels, count=10, eyes=images.eyes).image
    assert len(set(images.eyes[chosen])) == 10
    assert chosen.min() >= 120
    assert len(deepreap.choose_images(images.inputs, count=7)) == 7
    assert (deepreap.spread_labels(images.inputs, labels) == images.labels)[120:].mean(
        axis=None
    ) > 0.9
    labels[7, 1] = 1 - labels[7, 1]
    first = deepreap.find_suspect_labels(images.inputs, labels, groups=images.groups).iloc[0]
    assert (first.image, first.label) == (7, "1")
    with pytest.raises(deepreap.UserError, match="1, 0 or NaN"):
        deepreap.spread_labels(images.inputs, labels * 2)


def test_a_notebook_can_show_each_public_signature():
    """An annotation that names a type imported only for checkers would raise a NameError here."""
    public = [getattr(deepreap, name) for name in deepreap.__all__]
    classes = [each for each in public if inspect.isclass(each)]
    methods = [method for each in classes for method in vars(each).values()]
    functions = list(filter(inspect.isfunction, public + methods))
    assert deepreap.evaluate in functions
    assert all(inspect.signature(each).parameters for each in functions)
