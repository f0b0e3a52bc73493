"""Extract D: a row for each training image, and then for each unlabelled one that may be used."""

from pathlib import Path

from adapter import Job, run
from learning import Catalogue, learner

from deepreap.reap.spreading import normalised


def main(job: Job) -> None:
    images = Catalogue(job).read(job.input.train, job.input.unlabelled)
    predictor = learner(job).load(Path(job.input.model), images.targets)
    job.write({"representations": normalised(predictor.represent(images.inputs))})


run(main)
