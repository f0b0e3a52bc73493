"""Score one backbone at one learning rate on validation images."""

from adapter import Job, run
from learning import Catalogue, learner, weights

from deepreap.reap.sweep import validation_f2


def main(job: Job) -> None:
    choice, f2 = (
        {"backbone": job.wildcards.backbone, "learning_rate": float(job.wildcards.rate)},
        None,
    )
    if weights(job) or not job.settings.finetune.pretrained:
        changed = job.settings.model_copy(
            update={"finetune": job.settings.finetune.changed(choice)}
        )
        f2 = validation_f2(
            learner(job, changed), Catalogue(job).read(job.input.train), changed.seed
        )
    job.write({"score": choice | {"validation_f2": f2}})


run(main)
