"""The finer backbone pass. Its patches are too large for a file of the results, and stay in the cache."""

from adapter import Job, run
from embedding import frozen_encoder

from deepreap.cohort.inspection import photographs_in
from deepreap.encoders.two_sizes import TwoSizeEncoder
from deepreap.io.files import read_table


def main(job: Job) -> None:
    encoder = TwoSizeEncoder(frozen_encoder(job), job.settings.patch_head.size)
    photographs = photographs_in(read_table(job.input.files).dropna(subset="digest"))
    encoder.training_inputs(photographs)
    job.write({"note": f"The cache holds the saved model's inputs for {len(photographs)} files."})


run(main)
