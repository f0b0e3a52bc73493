"""The finer backbone pass. Its patches are too large for a file of the results, and stay in the cache."""

from adapter import Job, run
from embedding import frozen_encoder, own_share

from deepreap.encoders.two_sizes import TwoSizeEncoder


def main(job: Job) -> None:
    encoder = TwoSizeEncoder(frozen_encoder(job), job.settings.patch_head.size)
    # A folder of few pictures and many unreadable files can leave a part with nothing to do.
    count = len(encoder.training_inputs(share)) if (share := own_share(job)) else 0
    job.write({"note": f"The cache holds the saved model's inputs for {count} files."})


run(main)
