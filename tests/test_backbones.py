"""Backbones with their real weights, which are downloaded once into the default cache."""

from pathlib import Path

import cv2
import keras_hub
import numpy as np
import pytest
from conftest import runner, write_small_dinov2
from references import make_references as references

import deepreap
from benchmarks.every_patch import on_every_patch
from benchmarks.heat_maps import peak_hits
from deepreap.backbones import IMAGENET_MEAN, IMAGENET_SPREAD
from deepreap.cohort.synthetic import LESIONS, draw_eye, photograph, write_synthetic_study
from deepreap.encoders.convolutional import convolutional_backbone
from deepreap.encoders.export import keras_backbone
from deepreap.encoders.pooling import pool
from deepreap.encoders.preparation import prepare
from deepreap.encoders.runtime import patches_to_run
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
    last = runner(weights, 518, CACHE).maps(picture)[-1]
    scale, shift = reference.layernorm.get_weights()
    np.testing.assert_allclose(
        np.vstack([last.class_token, last.values]) * scale + shift, tokens, 2e-4, 2e-3
    )


@pytest.mark.parametrize(("name", "size"), references.TRANSFORMERS)
def test_a_transformer_matches_the_transformers_library(name, size, tmp_path):
    if name == references.GATED:
        write_small_dinov2(tmp_path / name, is_gated=True)
    weights = find_weights(str(tmp_path / name) if name == references.GATED else name, CACHE)
    maps = runner(weights, size, CACHE).maps(references.picture(size))
    on_the_disc = references.patches_on_the_disc(size, weights.record().patch)
    np.testing.assert_array_equal(maps[0].cells, on_the_disc)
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
    backbone = runner(find_weights("dinov2_small", CACHE), 224, CACHE, mirror)
    left, right = (pool(backbone.views(each)) for each in (RETINA, RETINA[:, ::-1].copy()))
    assert np.allclose(left, right, atol=1e-4) == mirror


def test_sixteen_bits_change_a_retinas_features_little():
    weights = find_weights("dinov2_small", CACHE)
    exact, near = (pool(runner(weights, 224, CACHE, False, b).views(RETINA)) for b in (False, True))
    assert np.linalg.norm(exact - near) < 0.03 * np.linalg.norm(exact)


def test_compiled_inception_matches_keras_at_its_own_size():
    weights, picture = find_weights("inception_v3", CACHE), cv2.resize(RETINA, (299, 299))
    network = keras_backbone(weights.record(), weights.file, 299)
    expected, maps = (
        network(picture[None].astype(np.float32)),
        runner(weights, 299, CACHE).maps(picture),
    )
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


def test_the_benchmarks_full_features_skip_nothing_and_stay_out_of_a_studys_cache(inputs):
    def seen():
        model = deepreap.Classifier(cache_dir=inputs.cache, weights_dir=inputs.weights)
        encoder = model.learner.encoder.coarse
        return len(encoder.views(RETINA)[0][0].cells), encoder.features.key

    with on_every_patch():
        all_patches, own_key = seen()
    patches, key = seen()
    assert patches < all_patches == 256
    assert key != own_key
