"""Find the pairs of photographs whose vessels match."""

from adapter import Job, run

from deepreap.cohort.grouping import match_eyes
from deepreap.io.files import read_table


def main(job: Job) -> None:
    job.write(
        {"eyes": match_eyes(read_table(job.input.files), job.settings.cache_dir, job.threads)}
    )


run(main)
