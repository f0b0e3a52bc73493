"""The finetune learner. A small network stands in for the backbone, to keep this quick."""

import subprocess
import sys
from dataclasses import replace

import keras
import numpy as np
import pytest
from conftest import default_config, finished
from sklearn.metrics import roc_auc_score

from deepreap.cohort.dataset import Dataset
from deepreap.cohort.targets import Grade, Targets
from deepreap.encoders import convolutional
from deepreap.models import finetune
from deepreap.models.batches import Batches
from deepreap.models.finetune import LAST_MAP, FinetuneLearner, known_cross_entropy
from deepreap.models.finetuned_heat import finetuned_cams

SETTINGS = {"epochs": 3, "learning_rate": 0.02, "dense_units": 16, "validation_fraction": 0.25}


@pytest.fixture
def small_backbone(monkeypatch):
    def build(name, file, size):
        pixels = keras.Input((size, size, 3))
        maps = keras.layers.Conv2D(8, 4, 4, activation="relu")(
            keras.layers.Rescaling(1 / 64)(pixels)
        )
        return keras.Model(pixels, keras.layers.BatchNormalization()(maps))

    monkeypatch.setattr(convolutional, "convolutional_backbone", build)


@pytest.fixture(scope="module")
def squares(tmp_path_factory):
    """The label `red` is a square at the top left, and `blue` one at the bottom right."""
    folder, rng = tmp_path_factory.mktemp("squares"), np.random.default_rng(0)
    labels = rng.integers(2, size=(240, 2)).astype(float)
    for number, (red, blue) in enumerate(labels):
        picture = rng.integers(40, size=(32, 32, 3), dtype=np.uint8)
        picture[4:12, 4:12, 0], picture[20:28, 20:28, 2] = 255 * red, 255 * blue
        np.save(folder / f"{number}.npy", picture)
    paths = np.array([str(folder / f"{number}.npy") for number in range(240)])
    return Dataset(
        paths, paths, labels, np.arange(240), np.arange(240), Targets.findings(["red", "blue"])
    )


def learner(cache, **changes):
    return FinetuneLearner(
        default_config(finetune=SETTINGS | changes | {"pretrained": False}, cache_dir=cache)
    )


def test_it_learns_and_explains_after_saving(small_backbone, squares, tmp_path):
    trained = learner(tmp_path, epochs=6).fit(squares[:200], 0)
    trained.save(tmp_path / "model")
    model, test = learner(tmp_path).load(tmp_path / "model", squares.targets), squares[200:]
    np.testing.assert_allclose(model.scores(test.inputs), trained.scores(test.inputs), atol=1e-5)
    called = model.decisions.calls(model.scores(test.inputs))
    assert (called == test.labels).mean() > 0.9
    assert model.represent(test.inputs).shape == (40, 16)

    picture = np.load(test.inputs[test.labels.all(1)][0])
    red, blue = finetuned_cams(model.network, LAST_MAP, picture, [0, 1])
    assert min(red.min(), blue.min()) == 0
    assert set(np.unravel_index(red.argmax(), red.shape)) <= {1, 2}
    assert set(np.unravel_index(blue.argmax(), blue.shape)) <= {5, 6}
    head = model.network.layers[-1]
    head.set_weights(
        [np.random.default_rng(0).normal(size=each.shape) for each in head.get_weights()]
    )
    assert not np.allclose(
        finetuned_cams(model.network, LAST_MAP, picture, [0])[0], red, atol=red.max() / 10
    )

    # A later stage validates on the same eyes, which its start never trained on.
    assert (
        learner(tmp_path, epochs=1).fit(squares, 1, trained).validation_cut
        == trained.validation_cut
    )


def test_an_interrupted_training_goes_on_to_the_same_weights(
    small_backbone, squares, tmp_path, monkeypatch
):
    whole = learner(tmp_path / "whole").fit(squares, 0)
    epochs, fit = [], keras.Model.fit

    def fail_once_in_the_third_epoch(*arguments, **options):
        epochs.append(1)
        if len(epochs) == 3:
            raise KeyboardInterrupt
        return fit(*arguments, **options)

    monkeypatch.setattr(keras.Model, "fit", fail_once_in_the_third_epoch)
    with pytest.raises(KeyboardInterrupt):
        learner(tmp_path / "cut").fit(squares, 0)
    resumed = learner(tmp_path / "cut").fit(squares, 0)
    assert len(epochs) == 4
    np.testing.assert_allclose(
        resumed.scores(squares.inputs), whole.scores(squares.inputs), atol=1e-4
    )


def test_it_trains_in_mixed_precision(small_backbone, squares, tmp_path):
    keras.mixed_precision.set_global_policy("mixed_float16")
    try:
        model = learner(tmp_path, epochs=1).fit(squares[:60], 0)
    finally:
        keras.mixed_precision.set_global_policy("float32")
    assert model.network.get_layer(finetune.REPRESENTATION).compute_dtype == "float16"
    assert np.isfinite(model.scores(squares.inputs)).all()


def test_an_unknown_label_adds_no_loss():
    losses = [
        known_cross_entropy(np.array([[1, -1.0]]), np.array([[0, logit]])) for logit in (-5.0, 5.0)
    ]
    np.testing.assert_allclose(losses, np.log(2) / 2, rtol=1e-5)


def test_a_patients_label_judges_the_mean_of_their_images(small_backbone, squares, tmp_path):
    truth, logits = np.array([[1, 1, 7], [1, 1, 7]], "f4"), np.array([[5, 5], [-5, -5]], "f4")
    losses = finetune.patient_cross_entropy(np.array([True, False]))(truth, logits)
    np.testing.assert_allclose(losses, (np.log(2) + np.logaddexp(0, [-5, 5])) / 2, rtol=1e-5)

    groups = np.arange(240) // 2
    labels = np.maximum(squares.labels[::2], squares.labels[1::2])[groups]
    targets = Targets(replace(target, by_patient=True) for target in squares.targets)
    _, with_bags = Batches(squares.inputs, labels, 20, 0, 0, 0, 0, 1, groups)[0]
    assert len(set(with_bags[:, -1])) == 10
    model = learner(tmp_path, epochs=8).fit(
        replace(squares, labels=labels, groups=groups, targets=targets), 0
    )
    assert roc_auc_score(squares.labels, model.scores(squares.inputs)) > 0.95


def test_it_learns_a_grade(small_backbone, squares, tmp_path):
    labels = np.eye(3)[squares.labels.sum(1).astype(int)]
    graded = replace(squares, labels=labels, targets=Targets([Grade("squares", ("0", "1", "2"))]))
    model = learner(tmp_path, epochs=8).fit(graded[:200], 0)
    assert (model.decisions.calls(model.scores(graded.inputs[200:])) == labels[200:]).all(
        1
    ).mean() > 0.8


def test_an_epoch_holds_every_image_and_differs_from_the_next(squares):
    def epoch(number):
        batches = Batches(squares.inputs[:50], np.arange(50.0)[:, None], 20, 0.1, 0.1, 0, number, 1)
        return [
            np.concatenate(part)
            for part in zip(*(batches[n] for n in range(len(batches))), strict=True)
        ]

    assert set(epoch(0)[1].ravel()) == set(range(50))
    np.testing.assert_array_equal(epoch(0)[0], epoch(0)[0])
    assert not np.array_equal(epoch(0)[0], epoch(1)[0])


def test_a_job_that_asked_for_a_gpu_and_sees_none_stops(monkeypatch):
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")
    script = "from deepreap.encoders.devices import configure; configure(1, gpu=True)"
    assert (
        "UserError: This job asked for a GPU"
        in finished([sys.executable, "-c", script], check=False).stdout
    )


def test_no_two_jobs_hold_one_card(tmp_path):
    script = "import sys, pathlib; from deepreap.encoders.devices import claim_card; "
    script += "print(claim_card(2, pathlib.Path(sys.argv[1])), flush=True); input()"

    def start():
        return subprocess.Popen(
            [sys.executable, "-c", script, tmp_path],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
        )

    first, second = start(), start()
    cards = [job.stdout.readline() for job in (first, second)]
    assert sorted(cards) == ["0\n", "1\n"]
    third = start()
    second.communicate("\n")
    assert third.communicate("\n")[0] == cards[1]
    first.communicate("\n")
