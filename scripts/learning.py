"""What the scripts that train or predict share."""

from typing import Any

import numpy as np
import pandas as pd
from adapter import Job

from deepreap.cohort.cohort import load_cohort
from deepreap.cohort.dataset import Dataset
from deepreap.cohort.inspection import photographs_in
from deepreap.encoders.weights import Weights
from deepreap.io.files import read_json, read_labels, read_table
from deepreap.models.interface import Learner
from deepreap.models.learners import make_kept_learner, make_learner


class Catalogue:
    """Every image of the study. A job picks only those that it may use, by a table of their labels."""

    def __init__(self, job: Job) -> None:
        self.cohort, self._job = load_cohort(job.input.cohort), job

    def pick(self, labels: pd.DataFrame) -> Dataset:
        rows = self.cohort.photographs.position[labels.index].to_numpy()
        # Mapped anew each time, so that the file's pages don't count against the job's memory.
        inputs = np.asarray(np.load(self._job.input.inputs, mmap_mode="r")[rows])
        return self.cohort.dataset(inputs, labels)

    def read(self, *paths: str) -> Dataset:
        return self.pick(pd.concat(map(read_labels, paths)))

    def part(self, name: str) -> pd.DataFrame:
        """The images of one part of the job's split, with no labels."""
        return read_table(self._job.input.split).query("part == @name").set_index("image")[[]]


class KeptCatalogue(Catalogue):
    """The same, with the inputs of the kind of model that is saved. They come from the cache."""

    def __init__(self, job: Job) -> None:
        super().__init__(job)
        cards = job.resources.get("cards", 0)
        self.learner = make_kept_learner(job.settings, weights(job), job.threads, cards)

    def pick(self, labels: pd.DataFrame) -> Dataset:
        # With no image at all, the first one gives the inputs their form.
        names = labels.index if len(labels) else self.cohort.photographs.index[:1]
        inputs = self.learner.encoder.training_inputs(
            photographs_in(self.cohort.photographs.loc[names])
        )
        return self.cohort.dataset(inputs[: len(labels)], labels)


def weights(job: Job) -> Weights | None:
    record = read_json(job.input.weights) if job.input.weights else None
    return Weights.named_in(record) if record else None


def learner(job: Job, settings: Any = None) -> Learner:
    cards = job.resources.get("cards", 0)
    return make_learner(settings or job.settings, weights(job), job.threads, cards)
