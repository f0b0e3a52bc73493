"""Plain fine-tuning of InceptionV3 with the paper's head, as the peer of whole runs."""

import os
from functools import partial

import numpy as np

from benchmarks.timing import timed

BATCH = 20


def epoch_seconds(images: int, outputs: int, size: int) -> float:
    """Warm, and from pictures in memory. The time depends on neither the pixels nor the weights."""
    os.environ["TF_ENABLE_ONEDNN_OPTS"] = "1"
    import keras

    backbone = keras.applications.InceptionV3(
        False, None, input_shape=(size, size, 3), pooling="avg"
    )
    head = keras.layers.Dense(512, "relu"), keras.layers.Dense(outputs, "sigmoid")
    model, rng = keras.Sequential([backbone, *head]), np.random.default_rng(0)
    model.compile("adam", "binary_crossentropy")
    pixels, labels = (
        rng.random((images, size, size, 3), np.float32),
        rng.integers(2, size=(images, outputs)),
    )
    # A whole batch and a short one, so that no tracing is timed.
    warm = slice(BATCH + images % BATCH)
    model.fit(pixels[warm], labels[warm], BATCH, verbose=0)
    return timed(partial(model.fit, pixels, labels, BATCH, verbose=0))[0]
