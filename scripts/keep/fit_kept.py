"""Train the kind of model that is saved, and predict the test images. No test label is read."""

from pathlib import Path

from adapter import Job, run
from learning import KeptCatalogue

from deepreap.reap.stages import fit_stage, require_a_study
from deepreap.reap.training_sets import read_sets, write_sets


def main(job: Job) -> None:
    images, given = KeptCatalogue(job), job.input
    test, labels = images.pick(images.part("test")), read_sets(given.sets)[0]
    require_a_study(images.cohort.photographs.group[images.part("train").index], len(test))
    unlabelled = images.read(given.unlabelled) if given.unlabelled else images.pick(labels[:0])
    predictions, predictor = fit_stage(
        images.learner,
        job.wildcards.stage,
        {0: labels},
        images.pick,
        test,
        job.settings.seed,
        None,
        unlabelled,
    )
    job.write({"predictions": predictions})
    write_sets([labels], job.output.sets)
    predictor.save(Path(job.output.model))


run(main)
