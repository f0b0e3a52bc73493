"""Hold out each site, or each fold of all labelled images, in turn."""

from adapter import Job, run
from learning import KeptCatalogue

from deepreap.evaluation.validation import cross_validate, hold_out_sites


def main(job: Job) -> None:
    images, settings = KeptCatalogue(job), job.settings
    given = images.learner, images.pick(images.cohort.labelled), images.read(job.input.unlabelled)
    if job.wildcards.design == "by_site":
        predictions = hold_out_sites(
            *given, images.cohort.photographs.site, settings.decisions, settings.seed
        )
    else:
        predictions = cross_validate(
            *given, settings.cross_validation_folds, settings.decisions, settings.seed
        )
    job.write({"predictions": predictions})


run(main)
