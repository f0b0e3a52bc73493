"""Rank the unlabelled images by what their labels would teach."""

from adapter import Job, run
from learning import collection

from deepreap.cohort.dataset import read_eyes
from deepreap.io.files import write_table
from deepreap.labelling.selection import label_next
from deepreap.models.frozen import FrozenLearner


def main(job: Job) -> None:
    images = collection(job)
    labelled, candidates = images.read(job.input.train), images.read(job.input.unlabelled)
    ranking = label_next(
        FrozenLearner(job.params.head),
        labelled,
        candidates,
        read_eyes(job.input.eyes),
        job.params.length,
    )
    write_table(ranking, job.output.ranking)


run(main)
