"""Gather the outer folds into the paper's tables and figures."""

import numpy as np
import pandas as pd
from adapter import Job, run
from manuscript import write_for_print

from deepreap.io.files import read_json, read_table
from deepreap.report.table_results import table_results


def main(job: Job) -> None:
    data, predictions = np.load(job.input.data), pd.concat(map(read_table, job.input.predictions))
    folds, final = list(map(read_json, job.input.found)), read_json(job.input.final)
    targets, is_debrecen = (
        pd.Series(data["y"], data["rows"]),
        read_json(job.input.about)["is_debrecen"],
    )
    job.write({"predictions": predictions})
    write_for_print(job, table_results(predictions, targets, folds, final, is_debrecen))


run(main)
