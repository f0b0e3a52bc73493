"""Step 2: drop labels, spread the rest, and score each category."""

import numpy as np
import pandas as pd
from adapter import Job, run

from deepreap.cohort.cohort import load_cohort
from deepreap.io.files import read_labels
from deepreap.reap.step_two import step_two
from deepreap.reap.training_sets import read_sets


def main(job: Job) -> None:
    settings, labels = (
        job.settings,
        pd.concat(map(read_labels, (job.input.train, job.input.unlabelled))),
    )
    images = load_cohort(job.input.cohort).dataset(np.load(job.input.representations), labels)
    is_initial = labels.index.isin(read_sets(job.input.initial)[0].index)
    found = step_two(
        images, is_initial, job.params.saw_labels, settings.spreading, settings.runs, settings.seed
    )
    job.write(found._asdict())


run(main)
