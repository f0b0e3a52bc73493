"""The whole default image study from an empty cache, against three epochs of plain training."""

import subprocess
import sys
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

from benchmarks.timing import Inputs, Row, timed
from deepreap.cohort.synthetic import synthetic_study
from deepreap.encoders.weights import find_weights
from deepreap.reap.training_sets import read_sets

EPOCHS, BATCH, GENERATED_EYES = 3, 20, 3000


def _epoch_seconds(labels: np.ndarray) -> float:
    """InceptionV3 with the paper's head. The time depends on neither the pixels nor the weights."""
    import keras

    backbone = keras.applications.InceptionV3(False, None, input_shape=(224, 224, 3), pooling="avg")
    head = keras.layers.Dense(512, "relu"), keras.layers.Dense(labels.shape[1], "sigmoid")
    model = keras.Sequential([backbone, *head])
    model.compile("adam", "binary_crossentropy")
    pixels = np.random.default_rng(0).random((len(labels), 224, 224, 3), np.float32)
    # A whole batch and a short one, so that no tracing is timed.
    warm = slice(BATCH + len(labels) % BATCH)
    model.fit(pixels[warm], labels[warm], BATCH, verbose=0)
    return timed(partial(model.fit, pixels, labels, BATCH, verbose=0))[0]


def measure(inputs: Inputs) -> list[Row]:
    images = inputs.images or synthetic_study(inputs.cache_dir, GENERATED_EYES)
    weights = Path(find_weights("dinov2_small", inputs.cache_dir).file).parent
    command = [sys.executable, "-m", "deepreap", "run", "image_study", "--cores", str(inputs.cores)]
    command += ["--config", f"images={images.absolute()}", f"weights_dir={weights}"]
    command += ["cache_dir=cache", "splits=[grouped, random]"]
    with TemporaryDirectory() as scratch:
        ours, _ = timed(partial(subprocess.run, command, cwd=scratch, check=True))
        initial = read_sets(Path(scratch, "results/images/work/grouped/sets/initial.csv"))[0]
        timings = Path(scratch, "results/timings").rglob("*.tsv")
        peak = max(pd.read_csv(path, sep="\t").max_rss.fillna(0).max() for path in timings)
    theirs = EPOCHS * _epoch_seconds(initial.fillna(0).to_numpy(np.float32))
    peer = f"{EPOCHS} Keras epochs of InceptionV3 on {len(initial)} images"
    note = f"One epoch is timed, warm. Our largest job takes {peak:.0f} MB. No download is timed."
    return [Row("study", ours, peer, theirs, note)]
