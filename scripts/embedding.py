"""What the scripts of the backbone passes share."""

from adapter import Job

from deepreap.encoders.frozen import FrozenEncoder
from deepreap.encoders.weights import Weights
from deepreap.io.files import read_json


def frozen_encoder(job: Job) -> FrozenEncoder:
    settings, weights = job.settings, Weights(**read_json(job.input.weights))
    return FrozenEncoder(
        weights, settings.frozen.mirror, settings.preparation, settings.cache_dir, job.threads
    )
