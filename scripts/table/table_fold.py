"""Search, train and predict for one outer fold."""

import numpy as np
from adapter import Job, run

from deepreap.tabular.study import outer_fold


def main(job: Job) -> None:
    data, fold = np.load(job.input.data), int(job.wildcards.fold)
    predictions, found = outer_fold(data, fold, job.settings.table_study, job.settings.seed)
    job.write({"predictions": predictions, "found": found})


run(main)
