"""Hold out each site, or each fold of all labelled images, in turn."""

import pandas as pd
from adapter import Job, run
from learning import collection, learner

from deepreap.cohort.dataset import read_labels
from deepreap.cohort.splits import group_folds
from deepreap.evaluation.validation import hold_out_each
from deepreap.io.files import read_table, write_table
from deepreap.seeds import generator


def main(job: Job) -> None:
    images, seed = (
        collection(job).pick(read_labels(job.input.labels).dropna(how="all")),
        job.params.seed,
    )
    is_by_site = job.wildcards.design == "by_site"
    if is_by_site:
        parts = read_table(job.input.photographs).set_index("image").site[images.names]
    else:
        parts = pd.Series(
            group_folds(
                images.labels, images.groups, job.params.folds, generator(seed, "all folds")
            )
        )
    predictions = pd.concat(hold_out_each(learner(job), images, parts, seed))
    write_table(
        predictions if is_by_site else predictions.rename(columns={"site": "fold"}),
        job.output.predictions,
    )


run(main)
