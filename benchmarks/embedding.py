"""From files to pooled DINOv2-small features."""

from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import keras_hub
import numpy as np

from benchmarks.samples import photographs
from benchmarks.timing import Inputs, Row, timed
from deepreap.data.decoding import decode
from deepreap.data.preparation import prepare
from deepreap.learners.backbone import Backbone, patches_to_run
from deepreap.learners.convolutional import IMAGENET_MEAN, IMAGENET_STD
from deepreap.learners.weights import find_weights

COUNT = 160


def _load(path: Path) -> np.ndarray:
    return prepare(decode(path), {"size": 224, "crop": True})


def measure(inputs: Inputs) -> list[Row]:
    files, weights = photographs(inputs, COUNT), find_weights("dinov2_small", inputs.cache_dir)
    backbone = Backbone(weights, 224, inputs.cache_dir, inputs.cores)
    peer = keras_hub.models.DINOV2Backbone.from_preset(
        str(Path(weights.file).parent), image_shape=(224, 224, 3)
    )

    def predict(batch_size: int, paths: list[Path]) -> np.ndarray:
        with ThreadPoolExecutor(inputs.cores) as threads:
            pixels = (np.stack(list(threads.map(_load, paths))) - IMAGENET_MEAN) / IMAGENET_STD
        return peer.predict({"images": pixels.astype(np.float32)}, batch_size, verbose=0)

    def trial(batch_size: int) -> float:
        predict(batch_size, files[:batch_size])
        return timed(partial(predict, batch_size, files[:32]))[0]

    trials = {batch_size: trial(batch_size) for batch_size in (2, 4, 8, 16, 32)}
    best = min(trials, key=trials.__getitem__)
    ours, _ = timed(lambda: list(backbone.features(files, _load)))
    theirs, _ = timed(partial(predict, best, files))
    # On a grey square no patch can be skipped, so both sides do the same sums.
    whole, _ = timed(lambda: list(backbone.features(files, lambda path: _load(path).clip(64))))
    share = np.mean([len(patches_to_run(_load(path))) for path in files]) / 256
    note = f"{len(files)} images, warm; we run {share:.0%} of the patches. At Keras's default batch of 32 "
    note += f"the peer takes {trials[32] / trials[best]:.1f} times as long."
    name = f"Keras predict, batches of {best}"
    return [
        Row("embedding", ours, name, theirs, note),
        Row("embedding_all_patches", whole, name, theirs, "No patch is skipped."),
    ]
