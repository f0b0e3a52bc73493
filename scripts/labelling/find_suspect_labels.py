"""Rank the training labels that are probably wrong."""

import numpy as np
from adapter import Job, run
from learning import collection

from deepreap.cohort.dataset import read_eyes, read_groups, read_part, require_enough
from deepreap.io.files import write_table
from deepreap.labelling.suspects import suspect_labels
from deepreap.models.frozen import FrozenLearner


def main(job: Job) -> None:
    training = require_enough(collection(job).read(job.input.train))
    model = FrozenLearner(job.params.head).fit(training)
    eyes = read_eyes(job.input.eyes)[training.names].to_numpy()
    suspects = suspect_labels(training, model.decisions.probabilities(model.left_out), eyes)
    # Only on the random split can a test patient have training images.
    test_groups = read_groups(job.input.groups)[read_part(job.input.split, "test").index]
    allowed = training.names[~np.isin(training.groups, test_groups)]
    write_table(suspects[suspects.image.isin(allowed)], job.output.suspects)


run(main)
