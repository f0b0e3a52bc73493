"""The backbone pass. Each image's features are cached as soon as they exist."""

import numpy as np
from adapter import Job, run

from deepreap.encoders.preparation import picture_store
from deepreap.encoders.runtime import Backbone, feature_store
from deepreap.encoders.weights import Weights
from deepreap.io.files import read_json, read_table
from deepreap.progress import progress, tell


def main(job: Job) -> None:
    digests = read_table(job.input.files).digest
    weights, cache = Weights(**read_json(job.input.weights)), job.params.cache
    size, mirror = job.params.preparation["size"], job.params.mirror
    pictures = picture_store(cache, job.params.preparation)
    store = feature_store(cache, weights, size, mirror, pictures)
    readable = digests.dropna()
    new = [digest for digest in readable.unique() if digest not in store]
    tell(f"{len(new)} of {len(readable)} images need the backbone.")
    if new:
        backbone = Backbone(weights, size, mirror, cache, job.threads)
        features = backbone.features(new, pictures.__getitem__)
        for digest, row in zip(new, progress(features, "Backbone", len(new)), strict=True):
            store[digest] = row
    stacked = np.zeros((len(digests), len(store[readable.iloc[0]])), np.float32)
    for position, digest in readable.items():
        stacked[position] = store[digest]
    np.save(job.output.features, stacked)


run(main)
