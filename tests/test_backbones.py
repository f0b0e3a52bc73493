"""Backbones with their real weights, which are downloaded once into the default cache."""

from pathlib import Path

import cv2
import keras_hub
import numpy as np
import pytest
from references import make_references as references

import deepreap
from benchmarks.heat_maps import peak_hits
from deepreap.backbones import IMAGENET_MEAN, IMAGENET_SPREAD
from deepreap.cohort.synthetic import LESIONS, draw_eye, photograph, write_synthetic_study
from deepreap.encoders.convolutional import convolutional_backbone
from deepreap.encoders.export import keras_backbone
from deepreap.encoders.pooling import pool
from deepreap.encoders.preparation import prepare
from deepreap.encoders.runtime import CompiledBackbone, patches_to_run
from deepreap.encoders.weights import find_weights
from deepreap.io.files import read_json
from deepreap.settings.images import Preparation

CACHE = "~/.cache/deepreap"
PREPARATION = Preparation()
RNG = np.random.default_rng(0)
RETINA = prepare(photograph(draw_eye(RNG)[0], RNG)[0], PREPARATION)


def test_only_a_retinas_corners_are_skipped():
    assert len(patches_to_run(RETINA, 14)) == pytest.approx(256 * np.pi / 4, abs=14)
    assert len(patches_to_run(RETINA.clip(64), 14)) == 256


def test_compiled_dinov2_matches_keras_hub():
    # At the size of the pretraining, since keras-hub resizes positions unlike the original.
    weights, picture = find_weights("dinov2_small", CACHE), cv2.resize(RETINA.clip(64), (518, 518))
    reference = keras_hub.models.DINOV2Backbone.from_preset(
        str(Path(weights.file).parent), image_shape=(518, 518, 3), num_layers=8
    )
    tokens = np.asarray(reference({"images": (picture[None] - IMAGENET_MEAN) / IMAGENET_SPREAD}))[0]
    last = CompiledBackbone(weights, 518, False, CACHE).maps(picture)[-1]
    scale, shift = reference.layernorm.get_weights()
    np.testing.assert_allclose(
        np.vstack([last.class_token, last.values]) * scale + shift, tokens, 2e-4, 2e-3
    )


@pytest.mark.parametrize(("name", "size"), references.DINOV2_CASES)
def test_dinov2_matches_the_transformers_library_at_the_sizes_in_use(name, size):
    maps = CompiledBackbone(find_weights(name, CACHE), size, False, CACHE).maps(
        references.picture(size)
    )
    np.testing.assert_array_equal(maps[0].cells, references.patches_on_the_disc(size))
    found = [references.sample(np.vstack([each.class_token, each.values])) for each in maps]
    np.testing.assert_allclose(found, read_json(references.RECORDS)[f"{name} {size}"], atol=1e-3)


def test_inceptions_weights_give_what_they_give_in_timm():
    model = convolutional_backbone("inception_v3", find_weights("inception_v3", CACHE).file, 224)
    last_map = np.asarray(model(references.picture(224)[None].astype(np.float32)))
    expected = read_json(references.RECORDS)["inception_v3"]
    assert np.std(expected) > 0.1
    np.testing.assert_allclose(references.sample(last_map.mean((1, 2))), expected, atol=1e-3)


@pytest.mark.parametrize("mirror", [True, False])
def test_left_and_right_look_alike_only_with_the_mirror_image(mirror):
    backbone = CompiledBackbone(find_weights("dinov2_small", CACHE), 224, mirror, CACHE)
    left, right = (pool(backbone.views(each)) for each in (RETINA, RETINA[:, ::-1].copy()))
    assert np.allclose(left, right, atol=1e-4) == mirror


def test_compiled_inception_matches_keras():
    weights = find_weights("inception_v3", CACHE)
    expected = keras_backbone("inception_v3", weights.file, 224)(RETINA[None].astype(np.float32))
    maps = CompiledBackbone(weights, 224, False, CACHE).maps(RETINA)
    for found, reference in zip(maps, expected, strict=True):
        np.testing.assert_allclose(found.values.ravel(), np.ravel(reference), atol=2e-3)


def test_resnet50_matches_keras_hub():
    file = find_weights("resnet50", CACHE).file
    reference = keras_hub.models.ResNetBackbone.from_preset(str(Path(file).parent))
    model, pixels = convolutional_backbone("resnet50", file, 224), RETINA[None].astype(np.float32)
    np.testing.assert_allclose(
        model(pixels), reference((pixels - IMAGENET_MEAN) / IMAGENET_SPREAD), atol=2e-3
    )


def test_a_saved_models_heat_peaks_on_the_drawn_lesions(tmp_path):
    write_synthetic_study(tmp_path, 150)
    cohort = deepreap.read_cohort(tmp_path, label_columns=list(LESIONS))
    names = cohort.labelled.index
    is_training = names.str[10:14].astype(int) < 120
    deepreap.Classifier().fit(cohort.subset(names[is_training])).save(tmp_path / "model")
    hits = peak_hits(deepreap.load(tmp_path / "model"), tmp_path, names[~is_training])
    assert len(hits) > 20
    assert hits.mean() >= 0.8
