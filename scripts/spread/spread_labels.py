"""Step 2: drop labels, spread the rest, and score each category."""

import numpy as np
import pandas as pd
from adapter import Job, run

from deepreap.cohort.dataset import Images, read_groups, read_labels
from deepreap.io.files import write_json, write_table
from deepreap.reap.step_two import step_two
from deepreap.reap.training_sets import first_set


def main(job: Job) -> None:
    labels = pd.concat(map(read_labels, (job.input.train, job.input.unlabelled)))
    groups = read_groups(job.input.groups)[labels.index].to_numpy()
    images = Images(
        labels.index.to_numpy(),
        np.load(job.input.representations),
        labels.to_numpy(),
        groups,
        tuple(labels),
    )
    is_initial = labels.index.isin(first_set(job.input.initial).index)
    found = step_two(
        images,
        is_initial,
        job.params.saw_labels,
        job.params.settings,
        job.params.runs,
        job.params.seed,
    )
    write_table(found.curves, job.output.curves)
    write_table(found.ranking, job.output.ranking)
    write_table(found.spread.reset_index(), job.output.spread)
    write_table(found.components, job.output.components)
    write_json(found.about, job.output.about)


run(main)
