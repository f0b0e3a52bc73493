import json
import os
import shutil
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
import yaml
from hypothesis import settings
from safetensors.numpy import save_file

from deepreap.cohort.dataset import Dataset
from deepreap.cohort.reading.drafting import read_draft
from deepreap.cohort.synthetic import write_synthetic_study
from deepreap.cohort.targets import Targets
from deepreap.encoders.engines import on_processor
from deepreap.encoders.runtime import Runner
from deepreap.io.listing import Listing
from deepreap.settings import Settings

ROOT = Path(__file__).parent.parent
TINY = ROOT / "tests/tiny.yaml"
# Two thirds of the width, rounded up to a multiple of 8, as in the reference.
GATED_UNITS = 48

os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")
settings.register_profile("quick", derandomize=True, deadline=None, max_examples=25, database=None)
settings.load_profile("quick")


# These import TensorFlow, so the quick tier does not even collect them.
NEED_TENSORFLOW = ("test_backbones.py", "test_finetune.py", "test_gpu.py", "test_network.py")


def pytest_ignore_collect(collection_path, config):
    return (
        config.option.markexpr == "not slow" and collection_path.name in NEED_TENSORFLOW
    ) or None


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if "inputs" in item.fixturenames or item.path.name in NEED_TENSORFLOW:
            item.add_marker(pytest.mark.slow)
        # A group stays in one worker, so that its fixtures are built once.
        group = "study" if "study" in item.fixturenames else item.path.stem
        item.add_marker(pytest.mark.xdist_group(group))
    # The longest group starts first, so that no worker is left alone with it at the end.
    items.sort(key=lambda item: "study" not in item.fixturenames)


def snakemake_command(*arguments, root=ROOT, cores=2):
    # The greedy scheduler starts no solver for each decision.
    command = [sys.executable, "-m", "snakemake", "--scheduler", "greedy"]
    return [*command, "-s", str(root / "Snakefile"), "-c", str(cores), *map(str, arguments)]


def finished(command, folder=None, check=True, **options):
    done = subprocess.run(
        command, cwd=folder, text=True, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, **options
    )
    assert not check or done.returncode == 0, done.stdout[-6000:]
    return done


def snakemake(folder, *arguments, check=True, root=ROOT, cores=2, **options):
    return finished(snakemake_command(*arguments, root=root, cores=cores), folder, check, **options)


def copy_workflow(folder):
    for part in ("rules", "scripts", "src", "config", "envs", "profiles"):
        shutil.copytree(ROOT / part, folder / part)
    shutil.copy2(ROOT / "Snakefile", folder)
    return folder


def default_config(**changes):
    return Settings().changed(changes)


def write_small_dinov2(folder, width=64, is_gated=False):
    """Random weights in DINOv2's layout, so that the workflow's tests need no download."""
    rng = np.random.default_rng(0)
    shapes = {
        "embeddings.cls_token": (1, 1, width),
        "embeddings.position_embeddings": (1, 37, width),
    }
    layers = {"embeddings.patch_embeddings.projection": (width, 3, 14, 14)}
    for block in (f"encoder.layer.{n}" for n in range(12)):
        dense = [f"attention.attention.{part}" for part in ("query", "key", "value")]
        dense += ["attention.output.dense", "mlp.fc1", "mlp.fc2"]
        layers |= {f"{block}.{name}": (width, width) for name in dense}
        if is_gated:
            del layers[f"{block}.mlp.fc1"], layers[f"{block}.mlp.fc2"]
            layers[f"{block}.mlp.weights_in"] = (2 * GATED_UNITS, width)
            layers[f"{block}.mlp.weights_out"] = (width, GATED_UNITS)
        layers |= {f"{block}.norm{n}": (width,) for n in (1, 2)}
        shapes |= {f"{block}.layer_scale{n}.lambda1": (width,) for n in (1, 2)}
    for name, shape in layers.items():
        shapes |= {f"{name}.weight": shape, f"{name}.bias": shape[:1]}
    folder.mkdir(parents=True)
    tensors = {name: rng.normal(0, 0.1, shape).astype(np.float32) for name, shape in shapes.items()}
    save_file(tensors, folder / "model.safetensors")
    config = {
        "model_type": "dinov2",
        "hidden_size": width,
        "num_hidden_layers": 12,
        "patch_size": 14,
    }
    config |= {"num_attention_heads": 2, "layer_norm_eps": 1e-6, "image_size": 84, "mlp_ratio": 1}
    (folder / "config.json").write_text(json.dumps(config | {"use_swiglu_ffn": is_gated}))


def runner(weights, size, cache, mirror=False, sixteen_bits=False):
    network = on_processor(weights, size, cache, 1, sixteen_bits)
    return Runner(weights.record(), network, size, mirror)


def clustered_images(count=240, labels=4, width=24, seed=0, noise=1.0):
    """Features that carry the labels; every eye is there twice."""
    rng = np.random.default_rng(seed)
    groups = np.arange(count) // 2
    truth = (rng.random((count, labels)) < np.linspace(0.45, 0.15, labels)).astype(float)[groups]
    eyes = noise * rng.normal(size=(count, width))[groups]
    features = truth @ rng.normal(size=(labels, width)) + eyes + 0.1 * rng.normal(size=eyes.shape)
    names = np.array([f"image{n}" for n in range(count)], object)
    return Dataset(
        names,
        features.astype(np.float32),
        truth,
        groups,
        groups.copy(),
        Targets.findings("abcdefgh"[:labels]),
    )


@pytest.fixture
def read(tmp_path, monkeypatch):
    """Reads a sheet's text, or the sheets that the settings name, for files that need not exist."""
    monkeypatch.chdir(tmp_path)

    def read(text=None, files=("a1.jpg", "b2.jpg", "sub/c3.png", "d4.jpg"), **settings):
        if text is not None:
            (tmp_path / "s.csv").write_bytes(text.encode())
            settings = {"labels": "s.csv"} | settings
        return read_draft(Listing(tmp_path, list(files), {}), default_config(**settings))

    return read


def shown(values):
    """A column as one string, with a dot for what is unknown."""
    return " ".join(values.astype(object).fillna("."))


@pytest.fixture(scope="session")
def inputs(tmp_path_factory):
    """Pictures, small weights and a cache, with `config`, a file that names them."""
    folder = tmp_path_factory.mktemp("inputs")
    paths = SimpleNamespace(
        images=folder / "clinic photos",
        weights=folder / "weights",
        cache=folder / "cache",
        config=folder / "config.json",
    )
    write_synthetic_study(paths.images, 84)
    sheet = paths.images / "labels.csv"
    sheet.write_text(sheet.read_text().replace("pigment", "<b>$pigment_1</b> & 50%"))
    write_small_dinov2(paths.weights / "dinov2_small")
    named = {"images": paths.images, "weights_dir": paths.weights, "cache_dir": paths.cache}
    paths.config.write_text(json.dumps(yaml.safe_load(TINY.read_text()) | named, default=str))
    return paths


@pytest.fixture(scope="session")
def study(inputs, tmp_path_factory):
    """Both studies, run to the report from a copy of the workflow. Tests must not change it."""
    folder = copy_workflow(tmp_path_factory.mktemp("study"))
    output = snakemake(folder, "--configfile", inputs.config, root=folder).stdout
    return SimpleNamespace(
        folder=folder, results=folder / "results", images=folder / "results/images", output=output
    )
