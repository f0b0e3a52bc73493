"""A part of a large backbone pass, into the cache."""

from adapter import Job, run
from embedding import frozen_encoder, own_share


def main(job: Job) -> None:
    count = len(frozen_encoder(job).training_inputs(share)) if (share := own_share(job)) else 0
    job.write({"note": f"The cache holds the features of {count} files."})


run(main)
