"""Rank the unlabelled images by what their labels would teach."""

from adapter import Job, run
from learning import collection

from deepreap.data.dataset import read_eyes
from deepreap.files import write_table
from deepreap.learners.frozen import FrozenLearner
from deepreap.reap.selection import label_next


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
