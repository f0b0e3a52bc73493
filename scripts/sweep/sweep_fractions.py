"""Step 1: train on fractions of the training part."""

import pandas as pd
from adapter import Job, run
from learning import collection, learner

from deepreap.cohort.dataset import require_enough
from deepreap.io.files import write_table
from deepreap.progress import progress
from deepreap.reap.sweep import sweep_fractions


def main(job: Job) -> None:
    training = require_enough(collection(job).read(job.input.train))
    fractions, folds = job.params.fractions, job.params.folds
    counts = sweep_fractions(
        learner(job), training, fractions, folds, job.params.repeats_last, job.params.seed
    )
    write_table(pd.concat(progress(counts, "Sweep", len(fractions) * folds)), job.output.counts)


run(main)
