"""Rank the unlabelled images by what their labels would teach."""

from adapter import Job, run
from learning import Catalogue

from deepreap.labelling.selection import label_next
from deepreap.models.frozen import closed_form_head


def main(job: Job) -> None:
    images, count = (
        Catalogue(job).read(job.input.train, job.input.unlabelled),
        job.settings.labelling.listed,
    )
    job.write({"ranking": label_next(closed_form_head(job.settings), images, count)})


run(main)
