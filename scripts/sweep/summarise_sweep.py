"""The sweep's curve, with intervals."""

import pandas as pd
from adapter import Job, run

from deepreap.io.files import read_table, write_table
from deepreap.reap.sweep import summarise_sweep


def main(job: Job) -> None:
    counts = pd.concat(map(read_table, job.input.counts))
    write_table(summarise_sweep(counts, job.params.seed), job.output.sweep)


run(main)
