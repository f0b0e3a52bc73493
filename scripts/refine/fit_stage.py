"""Train a stage's runs, and predict the test images. No test label is read."""

from pathlib import Path

from adapter import Job, run
from learning import Catalogue, learner

from deepreap.reap.stages import fit_stage, require_a_study
from deepreap.reap.training_sets import read_sets


def main(job: Job) -> None:
    images, trainer, given = Catalogue(job), learner(job), job.input
    test = images.pick(images.part("test"))
    require_a_study(images.cohort.photographs.group[images.part("train").index], len(test))
    sets = {
        n: each
        for n, each in read_sets(given.sets).items()
        if job.wildcards.batch in ("all", str(n))
    }
    start = trainer.load(Path(given.start), test.targets) if given.get("start") else None
    predictions, predictor = fit_stage(
        trainer, job.wildcards.stage, sets, images.pick, test, job.settings.seed, start
    )
    job.write({"predictions": predictions})
    if job.output.get("model"):
        predictor.save(Path(job.output.model))


run(main)
