"""Part the images into training, test and unlabelled."""

from adapter import Job, run

from deepreap.cohort.cohort import load_cohort
from deepreap.cohort.parts import grouped_split, part_tables, random_split


def main(job: Job) -> None:
    cohort, fraction, seed = (
        load_cohort(job.input.cohort),
        job.settings.test_fraction,
        job.settings.seed,
    )
    if job.wildcards.split == "random":
        parts = random_split(cohort.photographs, cohort.labels, fraction, seed)
    else:
        parts = grouped_split(cohort.photographs, cohort.labels, fraction, seed, job.params.ledgers)
    job.write(part_tables(parts, cohort.labels))


run(main)
