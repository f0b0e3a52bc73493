"""Step 1: train on fractions of the training part."""

import pandas as pd
from adapter import Job, run
from learning import Catalogue, learner

from deepreap.progress import progress
from deepreap.reap.sweep import sweep_fractions


def main(job: Job) -> None:
    settings, fractions, folds = job.settings, job.params.fractions, job.params.folds
    training = Catalogue(job).read(job.input.train)
    counts = sweep_fractions(
        learner(job), training, fractions, folds, settings.sweep.repeats_last, settings.seed
    )
    job.write({"counts": pd.concat(progress(counts, "Sweep", len(fractions) * folds))})


run(main)
