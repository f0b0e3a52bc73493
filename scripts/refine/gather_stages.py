"""Put every stage's training sets and test predictions into one table each."""

from pathlib import Path

import pandas as pd
from adapter import Job, run

from deepreap.io.files import read_table, write_table
from deepreap.models.interface import PREDICTION_COLUMNS
from deepreap.reap.training_sets import read_sets


def main(job: Job) -> None:
    sets = [
        pd.DataFrame({"stage": Path(path).stem, "run": number, "image": labels.index})
        for path in job.input.sets
        for number, labels in read_sets(path)
    ]
    write_table(pd.concat([*sets, *map(read_table, job.input.selected)]), job.output.sets)
    write_table(
        pd.concat(map(read_table, job.input.predictions))[PREDICTION_COLUMNS],
        job.output.predictions,
    )


run(main)
