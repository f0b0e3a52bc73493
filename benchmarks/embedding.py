"""From files to DINOv2-small features, of each picture and of its mirror image."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import keras_hub
import numpy as np
from threadpoolctl import threadpool_limits

from benchmarks.samples import photographs
from benchmarks.timing import Inputs, Row, timed
from deepreap.backbones import BACKBONES, IMAGENET_MEAN, IMAGENET_SPREAD
from deepreap.encoders.pooling import pool
from deepreap.encoders.preparation import prepare
from deepreap.encoders.runtime import CompiledBackbone, patches_to_run
from deepreap.encoders.weights import find_weights
from deepreap.io.decoding import decode
from deepreap.settings.images import Preparation

COUNT, WIDTH, BLOCKS = 96, 384, max(BACKBONES["dinov2_small"].pooled_blocks)
# Takes scaled pixels and a batch size.
Peer = Callable[[np.ndarray, int], Any]


def _load(path: Path) -> np.ndarray:
    return prepare(decode(path), Preparation(size=224))


def _keras(folder: Path, **changes: int) -> Peer:
    model = keras_hub.models.DINOV2Backbone.from_preset(
        str(folder), image_shape=(224, 224, 3), **changes
    )
    return lambda pixels, batch_size: model.predict({"images": pixels}, batch_size, verbose=0)


def _at_best_batch(peer: Peer, files: list[Path], cores: int) -> tuple[float, int]:
    """The peer's seconds for the files at the fastest of some batch sizes, and that size."""

    def predict(batch_size: int, paths: list[Path]) -> None:
        with ThreadPoolExecutor(cores) as threads:
            pixels = (np.stack(list(threads.map(_load, paths))) - IMAGENET_MEAN) / IMAGENET_SPREAD
        peer(np.vstack([pixels, pixels[:, :, ::-1]], dtype=np.float32), batch_size)

    def trial(batch_size: int) -> float:
        predict(batch_size, files[: batch_size // 2])
        return timed(partial(predict, batch_size, files[:16]))[0]

    best = min((2, 4, 8, 16), key=trial)
    return timed(partial(predict, best, files))[0], best


def _peak_flops() -> float:
    """The best rate of a large float32 matrix product, which comes close to the processor's peak."""
    matrix = np.ones((4096, 4096), np.float32)
    other = matrix.copy()
    return 2 * 4096**3 / min(timed(lambda: matrix @ other)[0] for _ in range(3))


def measure(inputs: Inputs) -> list[Row]:
    files, weights = photographs(inputs, COUNT), find_weights("dinov2_small", inputs.cache_dir)
    backbone = CompiledBackbone(weights, 224, True, inputs.cache_dir, inputs.cores)

    def features(load: Callable[[Path], np.ndarray]) -> list[np.ndarray]:
        """As the encoder does it, but without the cache."""
        with threadpool_limits(1), ThreadPoolExecutor(inputs.cores) as threads:
            return list(threads.map(lambda path: pool(backbone.views(load(path))), files))

    ours, _ = timed(lambda: features(_load))
    # On a grey square no patch can be skipped.
    unskipped, _ = timed(lambda: features(lambda path: _load(path).clip(64)))
    tokens = np.array([len(patches_to_run(_load(path), 14)) + 1 for path in files])
    flops = 2 * BLOCKS * (24 * WIDTH**2 * tokens + 4 * WIDTH * tokens**2).sum()
    peak = _peak_flops()
    note = f"{len(files) / ours:.1f} images a second, warm, on {tokens.mean() / 257:.0%} of the tokens: "
    note += f"{flops / ours / peak:.0%} of the {peak / 1e9:.0f} GFLOP/s of a large matrix product."

    folder, same = Path(weights.file).parent, f"The peer also stops after {BLOCKS} blocks."
    peers = [
        ("embedding", "Keras predict", _keras(folder), note),
        ("embedding_same_blocks", "Keras predict", _keras(folder, num_layers=BLOCKS), same),
    ]
    if find_spec("onnxruntime"):
        from benchmarks.runtimes import torch_and_onnx

        in_torch, in_onnx = torch_and_onnx(folder, BLOCKS, inputs.cores)
        peers.append(("embedding_pytorch", "PyTorch", in_torch, same))
        peers.append(("embedding_onnx", "ONNX Runtime", in_onnx, same))
    else:
        print('PyTorch and ONNX Runtime are left out. They need `pip install -e ".[runtimes]"`.')
    rows = []
    for name, title, peer, about in peers:
        theirs, batch_size = _at_best_batch(peer, files, inputs.cores)
        rows.append(Row(name, ours, f"{title}, batches of {batch_size}", theirs, about))
    all_patches = rows[1]._replace(
        name="embedding_same_work", ours_seconds=unskipped, note=f"{same} We skip no patch."
    )
    return [*rows, all_patches]
