"""From files to the default model's features: 224 pixels with the mirror image, and 448 pixels.

A peer runs the same blocks on every patch, in the fastest of its forms at each size. Like us, it
gives each core a picture of its own. Unlike us, it neither pools its features nor stores them.
"""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

from benchmarks.runtimes import Form, onnx_forms, torch_forms
from benchmarks.samples import photographs
from benchmarks.timing import Inputs, Row, timed
from deepreap import Classifier
from deepreap.backbones import BACKBONES, IMAGENET_MEAN, IMAGENET_SPREAD
from deepreap.encoders.engines import on_processor
from deepreap.encoders.preparation import prepare
from deepreap.encoders.runtime import Runner
from deepreap.encoders.weights import Weights, find_weights
from deepreap.io.decoding import decode
from deepreap.io.photograph import Photograph
from deepreap.settings.images import Preparation

COUNT, BACKBONE = 96, BACKBONES["dinov2_small"]
# Each size, and whether the mirror image is run too.
MIRRORED = {224: True, 448: False}
# For each size, what takes the prepared picture.
Networks = dict[int, Callable[[np.ndarray], Any]]


def _scaled(picture: np.ndarray) -> np.ndarray:
    views = np.stack([picture, picture[:, ::-1]] if MIRRORED[len(picture)] else [picture])
    scaled = (views - np.array(IMAGENET_MEAN, np.float32)) / np.array(IMAGENET_SPREAD, np.float32)
    return np.ascontiguousarray(scaled.transpose(0, 3, 1, 2))


def _seconds(networks: Networks, files: list[Path], cores: int) -> float:
    def run(path: Path) -> None:
        pixels = decode(path)
        for size, network in networks.items():
            network(prepare(pixels, Preparation(size=size)))

    with threadpool_limits(1), ThreadPoolExecutor(cores) as threads:
        list(threads.map(run, files[: 2 * cores]))
        return timed(lambda: list(threads.map(run, files)))[0]


def _on_pictures(form: Form) -> Callable[[np.ndarray], Any]:
    return lambda picture: form(_scaled(picture))


def _peer(make_forms: Any, weights: Weights, files: list[Path], cores: int) -> tuple[float, str]:
    best, said = {}, []
    for size in MIRRORED:
        example = _scaled(np.zeros((size, size, 3), np.uint8))
        forms = make_forms(Path(weights.file).parent, max(BACKBONE.pooled_blocks), example)
        trials = {}
        for name, form in forms.items():
            form(example)
            trials[name] = _seconds({size: _on_pictures(form)}, files[: 4 * cores], cores)
        fastest = min(trials, key=trials.__getitem__)
        best[size] = _on_pictures(forms[fastest])
        said.append(f"at {size} px: {fastest}")
    return _seconds(best, files, cores), "; ".join(said)


def _ours(weights: Weights, files: list[Path], cores: int) -> float:
    """The encoder itself, compiled but with nothing in its cache."""
    with TemporaryDirectory() as cache:
        encoder = Classifier(cache_dir=cache, weights=weights, threads=cores).learner.encoder
        encoder.encode(Photograph("warm-up", np.zeros((64, 64, 3), np.uint8)))
        return timed(partial(encoder.training_inputs, [Photograph(f.name, f) for f in files]))[0]


def _ours_on_every_patch(weights: Weights, files: list[Path], inputs: Inputs) -> float:
    def network(size: int) -> Callable[[np.ndarray], Any]:
        compiled = on_processor(weights, size, inputs.cache_dir, inputs.cores, sixteen_bits=True)
        runner = Runner(BACKBONE, compiled, size, MIRRORED[size])
        # On a grey square no patch can be skipped.
        return lambda picture: runner.views(picture.clip(64))

    return _seconds({size: network(size) for size in MIRRORED}, files, inputs.cores)


def measure(inputs: Inputs) -> list[Row]:
    files, weights = photographs(inputs, COUNT), find_weights(BACKBONE.name, inputs.cache_dir)
    ours, rows = _ours(weights, files, inputs.cores), []
    unskipped = _ours_on_every_patch(weights, files, inputs)
    for name, title, forms in (
        ("pytorch", "PyTorch", torch_forms),
        ("onnx", "ONNX Runtime", onnx_forms),
    ):
        theirs, form = _peer(forms, weights, files, inputs.cores)
        rows.append(Row(f"embedding_{name}", ours, title, theirs, f"Its fastest form {form}."))
    fastest = min(rows, key=lambda row: row.peer_seconds)
    rate = f"We do {len(files) / ours:.1f} images a second, skipping the patches off the retina."
    same = "We too run every patch, and neither pool nor store."
    return [
        fastest._replace(name="embedding_fastest_peer", note=rate),
        fastest._replace(name="embedding_same_work", ours_seconds=unskipped, note=same),
        *rows,
    ]
