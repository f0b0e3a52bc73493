"""Put every stage's training sets and test predictions into one table each."""

from pathlib import Path

import pandas as pd
from adapter import Job, run

from deepreap.io.files import read_table
from deepreap.reap.training_sets import read_sets, set_members


def main(job: Job) -> None:
    members = set_members(
        {Path(path).stem: read_sets(path) for path in [*job.input.sets, *job.input.kept]}
    )
    job.write({"sets": pd.concat([members, *map(read_table, job.input.selected)])})
    job.write({"predictions": pd.concat(map(read_table, job.input.predictions))})


run(main)
