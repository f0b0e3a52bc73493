"""What the frozen learner runs on a GPU. With none at hand, TensorFlow runs it on the processor."""

import sys

import numpy as np
from conftest import finished, runner, snakemake
from references.make_references import picture

from deepreap.encoders import engines
from deepreap.encoders.runtime import Runner
from deepreap.encoders.weights import find_weights
from deepreap.models.patch_gradients import Batch, gradients, on_card
from deepreap.models.patch_head import PatchHead


def test_the_backbone_gives_the_processors_features(inputs, monkeypatch):
    monkeypatch.setattr(engines, "configure", lambda *_, **__: None)
    weights = find_weights("dinov2_small", inputs.cache, inputs.weights)
    in_tensorflow = Runner(weights.record(), engines.on_gpu(weights, 112, 1), 112, False)
    expected = runner(weights, 112, inputs.cache).maps(picture(112))
    for found, wanted in zip(in_tensorflow.maps(picture(112)), expected, strict=True):
        np.testing.assert_allclose(found.values, wanted.values, atol=1e-4)


def test_the_patch_head_gets_the_processors_gradients():
    rng = np.random.default_rng(0)
    shapes = [(6, 4), (4,), (4, 2), (2,)]
    head = PatchHead(*(rng.normal(0, 0.1, shape).astype(np.float32) for shape in shapes))
    patches = [rng.integers(-9, 9, (count, 6), np.int8) for count in (3, 9, 5, 1, 7)]
    batch = Batch(patches, rng.integers(2, size=(5, 2)), np.array([np.eye(5)] * 2), np.ones((5, 4)))
    on_both = (
        gradients(head, batch, np.zeros(4), on_card())[0],
        gradients(head, batch, np.zeros(4))[0],
    )
    for found, wanted in zip(*on_both, strict=True):
        np.testing.assert_allclose(found, wanted, 1e-4, 1e-6)


def test_the_default_learner_stops_if_it_sees_no_gpu(inputs, tmp_path, monkeypatch):
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")
    script = "import deepreap; deepreap.Classifier(gpu=True).learner"
    assert "asked for a GPU" in finished([sys.executable, "-c", script], check=False).stdout
    run = ["embed_images", "--configfile", inputs.config, "--config", "gpu=true"]
    assert "asked for a GPU" in snakemake(tmp_path, *run, check=False).stdout
