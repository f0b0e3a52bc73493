"""Extract D: a row for each training image, and then for each unlabelled one that may be used."""

from pathlib import Path

import numpy as np
import pandas as pd
from adapter import Job, run
from learning import collection, learner

from deepreap.cohort.dataset import read_labels
from deepreap.reap.spreading import normalised


def main(job: Job) -> None:
    images = collection(job).pick(
        pd.concat(map(read_labels, (job.input.train, job.input.unlabelled)))
    )
    model = learner(job).load(Path(job.input.model))
    np.save(job.output.representations, normalised(model.represent(images.inputs)))


run(main)
