"""Join the photographs of one eye, one patient or one row of the sheet."""

import numpy as np
from adapter import Job, run

from deepreap.data.groups import join_groups
from deepreap.files import read_table, write_table


def main(job: Job) -> None:
    table = read_table(job.input.photographs)
    table["eye"] = np.load(job.input.eyes)[table.position]
    table["group"] = join_groups(
        [table[key].to_numpy() for key in ("eye", "patient", "patient_in_name", "row")]
    )
    write_table(table[["image", "group"]], job.output.groups)
    write_table(table[["image", "eye"]], job.output.eyes)


run(main)
