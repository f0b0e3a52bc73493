"""What the scripts of the backbone passes share."""

from collections.abc import Sequence

from adapter import Job

from deepreap.cohort.inspection import photographs_in
from deepreap.encoders.devices import configure
from deepreap.encoders.frozen import FrozenEncoder
from deepreap.encoders.parts import share_of
from deepreap.encoders.weights import Weights
from deepreap.io.files import read_json, read_table
from deepreap.io.photograph import Photograph


def frozen_encoder(job: Job) -> FrozenEncoder:
    settings, weights = job.settings, Weights.named_in(read_json(job.input.weights))
    if on_gpu := job.params.on_gpu:
        configure(job.threads, True, job.resources.get("cards", 0))
    frozen, preparation, cache_dir = settings.frozen, settings.preparation, settings.cache_dir
    return FrozenEncoder(
        weights, frozen.mirror, preparation, cache_dir, job.threads, on_gpu, frozen.sixteen_bits
    )


def own_share(job: Job) -> Sequence[Photograph]:
    readable = read_table(job.input.files).dropna(subset="digest")
    return share_of(photographs_in(readable), job.wildcards.part)
