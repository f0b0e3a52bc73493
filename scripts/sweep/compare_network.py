"""Score one backbone at one learning rate on validation images."""

from adapter import Job, run
from learning import collection, learner

from deepreap.cohort.dataset import require_enough
from deepreap.io.files import read_json, write_json
from deepreap.metrics import scores
from deepreap.reap.sweep import sweep_fractions


def main(job: Job) -> None:
    choice = {"backbone": job.wildcards.backbone, "learning_rate": float(job.wildcards.rate)}
    f2 = None
    if not job.input.get("weights") or read_json(job.input.weights):
        training = require_enough(collection(job).read(job.input.train))
        (counts,) = sweep_fractions(
            learner(job, **choice), training, [1.0], 1, False, job.params.seed
        )
        f2 = scores(counts[["tp", "fp", "fn"]].sum().to_numpy())["f2"]
    write_json(choice | {"validation_f2": f2}, job.output.score)


run(main)
