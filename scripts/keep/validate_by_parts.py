"""Hold out each site, or each fold of all labelled images, in turn."""

from adapter import Job, run
from learning import Catalogue, learner

from deepreap.evaluation.validation import cross_validate, hold_out_sites


def main(job: Job) -> None:
    images, settings = Catalogue(job), job.settings
    given = learner(job), images.pick(images.cohort.labelled), images.read(job.input.unlabelled)
    if job.wildcards.design == "by_site":
        predictions = hold_out_sites(*given, images.cohort.photographs.site, settings.seed)
    else:
        predictions = cross_validate(*given, settings.cross_validation_folds, settings.seed)
    job.write({"predictions": predictions})


run(main)
