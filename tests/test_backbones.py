"""Backbones with their real weights, which are downloaded once into the default cache."""

from pathlib import Path

import cv2
import keras_hub
import numpy as np
import pytest

from benchmarks.heat_maps import peak_hits
from deepreap.cohort.dataset import Images
from deepreap.cohort.synthetic import LESIONS, draw_eye, photograph, write_synthetic_study
from deepreap.encoders.convolutional import IMAGENET_MEAN, IMAGENET_STD, convolutional_backbone
from deepreap.encoders.export import keras_backbone
from deepreap.encoders.preparation import prepare
from deepreap.encoders.runtime import Backbone, patches_to_run
from deepreap.encoders.weights import find_weights
from deepreap.io.decoding import decode
from deepreap.io.files import read_table
from deepreap.models.frozen import FrozenLearner
from deepreap.models.saved import SavedModel, save_image_model

CACHE = "~/.cache/deepreap"
PREPARATION = {"size": 224, "crop": True}
RNG = np.random.default_rng(0)
RETINA = prepare(photograph(draw_eye(RNG)[0], RNG)[0], PREPARATION)


def test_only_a_retinas_corners_are_skipped():
    assert len(patches_to_run(RETINA)) == pytest.approx(256 * np.pi / 4, abs=14)
    assert len(patches_to_run(RETINA.clip(64))) == 256


def test_compiled_dinov2_matches_keras_hub():
    # At the size of the pretraining, since keras-hub resizes positions unlike the original.
    weights, picture = find_weights("dinov2_small", CACHE), cv2.resize(RETINA.clip(64), (518, 518))
    reference = keras_hub.models.DINOV2Backbone.from_preset(
        str(Path(weights.file).parent), image_shape=(518, 518, 3), num_layers=8
    )
    tokens = np.asarray(reference({"images": (picture[None] - IMAGENET_MEAN) / IMAGENET_STD}))[0]
    last = Backbone(weights, 518, False, CACHE).maps(picture)[-1]
    scale, shift = reference.layernorm.get_weights()
    np.testing.assert_allclose(
        np.vstack([last.class_token, last.values]) * scale + shift, tokens, 2e-4, 2e-3
    )


@pytest.mark.parametrize("mirror", [True, False])
def test_left_and_right_look_alike_only_with_the_mirror_image(mirror):
    backbone = Backbone(find_weights("dinov2_small", CACHE), 224, mirror, CACHE)
    left, right = backbone.features([RETINA, RETINA[:, ::-1].copy()], lambda picture: picture)
    assert np.allclose(left, right, atol=1e-4) == mirror


def test_compiled_inception_matches_keras():
    weights = find_weights("inception_v3", CACHE)
    expected = keras_backbone("inception_v3", weights.file, 224)(RETINA[None].astype(np.float32))
    maps = Backbone(weights, 224, False, CACHE).maps(RETINA)
    for found, reference in zip(maps, expected, strict=True):
        np.testing.assert_allclose(found.values.ravel(), np.ravel(reference), atol=2e-3)


def test_resnet50_matches_keras_hub():
    file = find_weights("resnet50", CACHE).file
    reference = keras_hub.models.ResNetBackbone.from_preset(str(Path(file).parent))
    model, pixels = convolutional_backbone("resnet50", file, 224), RETINA[None].astype(np.float32)
    np.testing.assert_allclose(
        model(pixels), reference((pixels - IMAGENET_MEAN) / IMAGENET_STD), atol=2e-3
    )


def test_a_saved_models_heat_peaks_on_the_drawn_lesions(tmp_path):
    write_synthetic_study(tmp_path, 150)
    sheet = read_table(tmp_path / "labels.csv").set_index("image")[list(LESIONS)]
    weights = find_weights("dinov2_small", CACHE)
    features = Backbone(weights, 224, True, CACHE, 2).features(
        sheet.index, lambda name: prepare(decode(tmp_path / name), PREPARATION)
    )
    groups = sheet.index.str[10:14].astype(int).to_numpy()
    images = Images(
        sheet.index.to_numpy(),
        np.array(list(features)),
        sheet.to_numpy(float),
        groups,
        tuple(sheet),
    )
    training = images[groups < 120]
    save_image_model(
        tmp_path / "model",
        FrozenLearner({"gamma": 0.5, "penalty": 0.2}).fit(training),
        training,
        PREPARATION,
        weights,
        True,
    )
    hits = peak_hits(
        SavedModel(tmp_path / "model", CACHE, None, 2), tmp_path, sheet.index[groups >= 120]
    )
    assert len(hits) > 20
    assert hits.mean() >= 0.8
