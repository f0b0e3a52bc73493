"""The sweep's curve, with intervals."""

import pandas as pd
from adapter import Job, run

from deepreap.io.files import read_table
from deepreap.reap.sweep import summarise_sweep


def main(job: Job) -> None:
    counts = pd.concat(map(read_table, job.input.counts))
    job.write({"sweep": summarise_sweep(counts, job.settings.seed)})


run(main)
