"""Join the photographs of one eye, one patient or one row of the sheet."""

import numpy as np
from adapter import Job, run

from deepreap.cohort.cohort import load_cohort, write_cohort
from deepreap.cohort.grouping import with_groups
from deepreap.io.files import read_table


def main(job: Job) -> None:
    cohort = with_groups(
        load_cohort(job.input.cohort), read_table(job.input.files), np.load(job.input.eyes)
    )
    write_cohort(cohort, job.output.cohort)
    write_cohort(cohort.without_gradings(), job.output.catalogue)
    job.write({"groups": cohort.photographs.group.reset_index()})


run(main)
