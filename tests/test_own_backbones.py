"""Backbones that users bring: by Hugging Face name, from a folder, or in an ONNX file."""

import json
import shutil
from pathlib import Path

import huggingface_hub
import numpy as np
import onnx
import pytest
from conftest import copy_workflow, runner, snakemake, write_small_dinov2
from onnx import helper, numpy_helper
from onnx.reference import ReferenceEvaluator
from references.make_references import picture

import deepreap
from deepreap.cohort.inspection import photographs_in
from deepreap.cohort.synthetic import LESIONS
from deepreap.encoders.pooling import pool
from deepreap.encoders.weights import find_weights
from deepreap.errors import UserError
from deepreap.io.files import read_table

REVISION = "0123456789" * 4


def write_onnx(file, side="side", outputs=("map", "vector")):
    """One convolution, whose result is given as a map, as tokens, or as its mean."""
    kernel = np.random.default_rng(0).normal(0, 0.1, (24, 3, 12, 12)).astype(np.float32)
    steps = [
        helper.make_node("Conv", ["pixels", "kernel"], ["summed"], strides=[12, 12]),
        helper.make_node("Relu", ["summed"], ["map"]),
        helper.make_node("Reshape", ["summed", "flat"], ["columns"]),
        helper.make_node("Transpose", ["columns"], ["tokens"], perm=[0, 2, 1]),
        helper.make_node("GlobalAveragePool", ["map"], ["mean"]),
        helper.make_node("Flatten", ["mean"], ["vector"]),
    ]
    graph = helper.make_graph(
        steps,
        "network",
        [helper.make_tensor_value_info("pixels", onnx.TensorProto.FLOAT, ["n", 3, side, side])],
        [helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, None) for name in outputs],
        [
            numpy_helper.from_array(kernel, "kernel"),
            numpy_helper.from_array(np.array([0, 0, -1]), "flat"),
        ],
    )
    onnx.save(helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)]), file)


@pytest.mark.slow
def test_an_onnx_network_matches_the_reference_evaluator(tmp_path):
    write_onnx(file := tmp_path / "net.onnx", outputs=("map", "tokens", "vector"))
    scaling = {"image_mean": [0.1, 0.2, 0.3], "image_std": [0.5, 0.6, 0.7]}
    (tmp_path / "preprocessor_config.json").write_text(json.dumps(scaling))
    scaled = (picture(84) / 255 - scaling["image_mean"]) / scaling["image_std"]
    given = {"pixels": scaled.transpose(2, 0, 1)[None].astype(np.float32)}
    (image,), (tokens,), vector = ReferenceEvaluator(str(file)).run(None, given)
    tokens = (tokens - tokens.mean(1, keepdims=True)) / tokens.std(1, keepdims=True)
    maps = runner(find_weights(str(file), tmp_path), 84, tmp_path).maps(picture(84))
    for found, expected in zip(maps, (image.reshape(24, -1).T, tokens, vector), strict=True):
        np.testing.assert_allclose(found.values, expected, atol=1e-3)
    assert [each.grid for each in maps] == [7, 7, 1]
    assert np.isfinite(pool([maps])).all()


@pytest.mark.slow
def test_an_onnx_network_of_another_size_says_so(tmp_path):
    write_onnx(tmp_path / "net.onnx", side=96)
    with pytest.raises(UserError, match=r"96,96.*preparation\.size"):
        runner(find_weights(str(tmp_path / "net.onnx"), tmp_path), 84, tmp_path)


@pytest.mark.parametrize("name", ["private net.onnx", "private net"])
def test_a_model_names_its_backbone_and_opens_wherever_that_is(inputs, tmp_path, name):
    (here := tmp_path / "secret place").mkdir()
    (write_onnx if name.endswith("onnx") else write_small_dinov2)(here / name)
    cohort = deepreap.read_cohort(
        inputs.images, label_columns=list(LESIONS)[:1], cache_dir=inputs.cache
    )
    # 99 is no multiple of a patch.
    settings = {"preparation": {"size": 99}, "patch_head": {"size": 130, "steps": 20}}
    model = deepreap.Classifier(
        frozen={"backbone": here / name}, cache_dir=inputs.cache, **settings
    )
    model.fit(cohort).save(tmp_path / "model")
    expected = model.predict(picture(200)).probability
    assert "secret" not in (tmp_path / "model/model.json").read_text() + model.about()["method"]
    assert model.explain(picture(200))[0].heat.shape == (200, 200)

    def opened(**options):
        return deepreap.load(tmp_path / "model", **options).predict(picture(200)).probability

    np.testing.assert_allclose(opened(cache_dir=inputs.cache), expected)
    there = shutil.move(here, tmp_path / "another clinic")
    with pytest.raises(UserError, match=f"needs the backbone {name},"):
        opened(cache_dir=inputs.cache)
    np.testing.assert_allclose(opened(cache_dir=inputs.cache, weights_dir=there), expected)
    beside = Path(there) if name.endswith("onnx") else Path(there, name)
    (beside / "preprocessor_config.json").write_text('{"do_normalize": false}')
    with pytest.raises(UserError, match="scaled its pixels otherwise"):
        opened(cache_dir=inputs.cache, weights_dir=there)


def test_the_users_hugging_face_cache_serves_without_the_network(tmp_path, monkeypatch):
    stored = tmp_path / "hub/models--lab--retina"
    write_small_dinov2(stored / "snapshots" / REVISION)
    (stored / "refs").mkdir()
    (stored / "refs/main").write_text(REVISION)
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path / "hub"))
    monkeypatch.setattr(huggingface_hub, "hf_hub_download", lambda *_, **__: 1 / 0)
    weights = find_weights("lab/retina", tmp_path / "cache")
    assert weights.backbone == f"lab/retina@{REVISION}"
    assert find_weights(weights.backbone, tmp_path / "cache") == weights
    assert (weights.record().pooled_blocks, weights.record().head_width) == ((6, 8), 32)
    with pytest.raises(UserError, match="lab/other could not be downloaded"):
        find_weights("lab/other", tmp_path / "cache")


@pytest.mark.parametrize(
    ("config", "message"),
    [
        ('{"model_type": "convnext"}', "Export any other network to ONNX"),
        ('{"model_type": "vit"}', "num_hidden_layers"),
        ("{}", "Export any other network to ONNX"),
        ("[", "needs a config.json"),
    ],
)
def test_a_folder_that_holds_something_else_says_so(tmp_path, config, message):
    write_small_dinov2(tmp_path / "net")
    (tmp_path / "net/config.json").write_text(config)
    with pytest.raises(UserError, match=message):
        find_weights(str(tmp_path / "net"), tmp_path).record()


def test_a_pass_in_parts_on_an_own_backbone_gives_the_librarys_features(inputs, tmp_path):
    root = copy_workflow(tmp_path)
    parts = root / "src/deepreap/encoders/parts.py"
    parts.write_text(parts.read_text().replace("2000", "40"))
    frozen = {"backbone": str(inputs.weights / "dinov2_small")}
    changes = [f"frozen={frozen}", f"cache_dir={tmp_path / 'cache'}"]
    snakemake(root, "embed_images", "--configfile", inputs.config, "--config", *changes, root=root)
    assert len(list(root.glob("results/logs/embed_part/*_of_3.log"))) == 3
    assert (root / "results/logs/embed_images.log").read_text().startswith("0 of 105")
    model = deepreap.Classifier(frozen=frozen, preparation={"size": 112}, cache_dir=inputs.cache)
    files = photographs_in(read_table(root / "results/images/work/files.csv"))
    expected = model.learner.encoder.coarse.training_inputs(files)
    np.testing.assert_allclose(
        np.load(root / "results/images/work/features.npy"), expected, atol=1e-4
    )
