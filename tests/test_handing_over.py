"""A saved model holds nothing of any patient, and can be adapted to another clinic."""

import json
import shutil
import sys
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from conftest import ROOT, clustered_images, finished
from sklearn.metrics import roc_auc_score

import deepreap
from deepreap.cohort.cohort import load_cohort
from deepreap.io.arrays import read_arrays
from deepreap.io.files import read_table
from deepreap.models.adapting import adapt_predictor, adapted_out_of_fold
from deepreap.models.frozen import FrozenLearner
from deepreap.settings import Settings


@pytest.fixture(scope="module")
def options(inputs):
    return {"cache_dir": inputs.cache, "weights_dir": inputs.weights}


def closest_likeness(arrays, features):
    """The highest correlation of any row or column in `arrays` with an image's own features."""
    centre, spread = features.mean(0), features.std(0) + 1e-6
    own, best = (features - centre) / spread, 0
    for array in arrays:
        for axis in np.flatnonzero(np.array(array.shape) == features.shape[1]):
            rows = np.moveaxis(array, axis, -1).reshape(-1, features.shape[1]).astype(float)
            # A row may be kept as it is or standardised.
            for form in (rows, rows * spread, rows / spread, (rows - centre) / spread):
                with np.errstate(invalid="ignore"):
                    likeness = np.corrcoef(form, own)[: len(form), len(form) :]
                best = max(best, np.nan_to_num(np.abs(likeness)).max())
    return best


def test_no_saved_array_holds_a_training_images_features(study, options):
    folder, cohort = study.images / "model", load_cohort(study.images / "work/cohort.json")
    training = cohort.subset(read_table(study.images / "work/grouped/train.csv").image)
    pooled = deepreap.load(folder, **options).inputs_of(training).inputs["pooled"].astype(float)
    arrays = [array for path in folder.glob("*.npz") for array in read_arrays(path).values()]
    for features in (pooled, pooled[:, : pooled.shape[1] // 2]):
        assert 0 < closest_likeness(arrays, features) < 0.95
        assert closest_likeness([features[:1].astype(np.float16)], features) > 0.99
    assert all(array.dtype.kind in "fb" and len(training) not in array.shape for array in arrays)
    text = (folder / "model.json").read_text()
    photographs = training.photographs
    assert not any(each in text for each in [*photographs.index, *photographs.digest])


def test_only_the_owner_can_read_what_comes_from_patients(study, inputs):
    for folder in (inputs.cache, study.images / "work", study.images / "patient_data"):
        assert folder.stat().st_mode & 0o077 == 0, folder


def test_training_eyes_stay_with_the_study(study, options, tmp_path):
    assert deepreap.load(study.images / "model", **options).trained.training_eyes
    travelled = shutil.copytree(study.images / "model", tmp_path / "model")
    elsewhere = options | {"cache_dir": tmp_path / "cache"}
    assert deepreap.load(travelled, **elsewhere).trained.training_eyes is None
    # Another model's eyes are not taken for its own.
    (tmp_path / "patient_data").mkdir()
    np.savez(
        tmp_path / "patient_data/training_eyes.npz",
        model="other",
        digests=[],
        keypoints=[],
        ends=[],
    )
    assert deepreap.load(travelled, **elsewhere).trained.training_eyes is None
    (travelled / "quality.npz").unlink()
    with pytest.raises(deepreap.UserError, match="incomplete"):
        deepreap.load(travelled, **options)


def test_a_model_of_format_one_is_neither_saved_again_nor_adapted(options, tmp_path):
    model = deepreap.load(ROOT / "tests/stored/frozen_model", **options)
    for attempt in (lambda: model.save(tmp_path / "copy"), lambda: deepreap.adapt(model, None)):
        with pytest.raises(deepreap.UserError, match="format 1"):
            attempt()
    assert not (tmp_path / "copy").exists()


@pytest.mark.parametrize("seed", range(3))
def test_adapting_beats_both_the_old_model_and_the_new_labels_alone(seed):
    images, learner = (
        clustered_images(1400, width=60, seed=seed, noise=4),
        FrozenLearner(Settings()),
    )
    # In the new clinic each label shows partly as in the first, and partly in other features.
    rng = np.random.default_rng(seed)
    images.inputs[800:] += 1.2 * images.labels[800:] @ rng.normal(size=(4, 60)) + 2
    old, few, test = learner.fit(images[:800]), images[800:920:2], images[920:]
    labels = few.labels.copy()
    labels[:, 3] = np.nan
    adapted = adapt_predictor(old, few.with_labels(labels), old.scores(few.inputs))
    before, alone, after = (
        model.decisions.probabilities(model.scores(test.inputs))
        for model in (old, learner.fit(few), adapted)
    )
    scores = [roc_auc_score(test.labels[:, :3], each[:, :3]) for each in (before, alone, after)]
    assert scores[2] > max(scores[:2])
    np.testing.assert_allclose(after[:, 3], before[:, 3], atol=1e-6)


def test_out_of_fold_an_adaptation_to_meaningless_labels_shows_no_gain():
    images = clustered_images(600, width=200)
    old, shuffled = (
        FrozenLearner(Settings()).fit(images[:400]),
        replace(images[400:], labels=images.labels[:200]),
    )
    found = adapted_out_of_fold(old, shuffled, old.scores(shuffled.inputs), 0)
    by_image = found.pivot(index="image", columns="label", values="probability").loc[shuffled.names]
    assert roc_auc_score(shuffled.labels, by_image) < 0.6


def test_the_command_writes_a_model_that_predicts_and_can_be_adapted_again(
    study, inputs, options, tmp_path
):
    sheet = read_table(inputs.images / "labels.csv").dropna(subset="exudates")[:40]
    sheet[["image", "exudates"]].rename(columns={"exudates": "hard"}).to_csv(
        tmp_path / "few.csv", index=False
    )
    command = [
        sys.executable,
        "-m",
        "deepreap",
        "adapt",
        study.images / "model",
        inputs.images,
        "few.csv",
    ]
    command += [
        "--map",
        "exudates=hard",
        "--cache-dir",
        inputs.cache,
        "--weights-dir",
        inputs.weights,
    ]
    assert "the adapted model is" in finished([*command, "--out", "new"], tmp_path).stdout
    assert not any(name in (tmp_path / "new/report.html").read_text() for name in sheet.image)
    assert json.loads((tmp_path / "new/model.json").read_text())["format_version"] == 2

    old, new = (
        deepreap.load(each, **options) for each in (study.images / "model", tmp_path / "new")
    )
    paths = [inputs.images / name for name in sheet.image[:5]]
    before, after = (model.score(paths).predictions for model in (old, new))
    is_moved = (before.probability - after.probability).abs() > 1e-5
    assert set(after.label[is_moved]) == {"exudates"}
    heats = [[model.explain(path, "exudates")[0].heat for path in paths] for model in (old, new)]
    np.testing.assert_array_equal(*heats)
    assert np.max(heats) == 1

    cohort = deepreap.read_cohort(inputs.images, tmp_path / "few.csv", cache_dir=inputs.cache)
    twice = deepreap.adapt(new, cohort, {"exudates": "hard"}).model
    twice.save(tmp_path / "new")
    pd.testing.assert_frame_equal(
        deepreap.load(tmp_path / "new", **options).predict(paths), twice.predict(paths)
    )


def test_a_head_that_does_not_help_gets_no_weight():
    images, rng = clustered_images(600), np.random.default_rng(0)
    old, few = FrozenLearner(Settings()).fit(images[:500]), images[500::2]
    noise = replace(few, inputs=rng.normal(size=few.inputs.shape).astype(np.float32))
    scores = old.scores(few.inputs) + rng.normal(0, 0.3, few.labels.shape)
    assert not adapt_predictor(old, noise, scores).correction.slopes.any()
