"""The backbone pass."""

from adapter import Job, run

from deepreap.cohort.inspection import photographs_in
from deepreap.encoders.frozen import FrozenEncoder
from deepreap.encoders.weights import Weights
from deepreap.io.files import read_json, read_table


def main(job: Job) -> None:
    settings, files = job.settings, read_table(job.input.files)
    encoder = FrozenEncoder(
        Weights(**read_json(job.input.weights)),
        settings.frozen.mirror,
        settings.preparation,
        settings.cache_dir,
        job.threads,
    )
    is_readable = files.digest.notna().to_numpy()
    features = encoder.training_inputs(photographs_in(files[is_readable]))
    # A row for each file. That of an unreadable one repeats another, and is never used.
    job.write({"features": features if is_readable.all() else features[is_readable.cumsum() - 1]})


run(main)
