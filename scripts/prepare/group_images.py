"""Join the photographs of one eye, one patient or one row of the sheet."""

import numpy as np
from adapter import Job, run

from deepreap.cohort.groups import patient_groups
from deepreap.io.files import read_table, write_table


def main(job: Job) -> None:
    table = read_table(job.input.photographs)
    table["eye"] = np.load(job.input.eyes)[table.position]
    table["group"] = patient_groups(table, table.eye.to_numpy())
    write_table(table[["image", "group"]], job.output.groups)
    write_table(table[["image", "eye"]], job.output.eyes)


run(main)
