"""Train a stage's runs, and predict the test images. No test label is read."""

from pathlib import Path

from adapter import Job, run
from learning import Catalogue, learner

from deepreap.models.frozen import closed_form_head
from deepreap.models.kernel_model import KernelModel
from deepreap.reap.shared_fits import refit_together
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
    stage = job.wildcards.stage
    if isinstance(start, KernelModel):
        head = closed_form_head(job.settings)
        job.write({"predictions": refit_together(head, stage, sets, images.pick, test, start)})
        return
    predictions, predictor = fit_stage(
        trainer, stage, sets, images.pick, test, job.settings.seed, start
    )
    job.write({"predictions": predictions})
    if job.output.get("model"):
        predictor.save(Path(job.output.model))


run(main)
