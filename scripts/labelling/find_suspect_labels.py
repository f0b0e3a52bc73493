"""Rank the training labels that are probably wrong."""

from adapter import Job, run
from learning import Catalogue

from deepreap.labelling.suspects import suspect_labels
from deepreap.models.frozen import closed_form_head


def main(job: Job) -> None:
    images = Catalogue(job)
    suspects = suspect_labels(closed_form_head(job.settings), images.read(job.input.train))
    # Only on the random split can a test patient have training images.
    groups = images.cohort.photographs.group
    is_tested = suspects.image.map(groups).isin(groups[images.part("test").index])
    job.write({"suspects": suspects[~is_tested]})


run(main)
