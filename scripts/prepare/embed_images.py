"""The backbone pass."""

from adapter import Job, run
from embedding import frozen_encoder

from deepreap.cohort.inspection import photographs_in
from deepreap.io.files import read_table


def main(job: Job) -> None:
    encoder, files = frozen_encoder(job), read_table(job.input.files)
    is_readable = files.digest.notna().to_numpy()
    features = encoder.training_inputs(photographs_in(files[is_readable]))
    # A row for each file. That of an unreadable one repeats another, and is never used.
    job.write({"features": features if is_readable.all() else features[is_readable.cumsum() - 1]})


run(main)
