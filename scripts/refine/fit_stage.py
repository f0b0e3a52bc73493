"""Train a stage's runs, and predict the test images. No test label is read."""

from pathlib import Path

import pandas as pd
from adapter import Job, run
from learning import collection, learner

from deepreap.cohort.dataset import read_eyes, read_part, require_enough
from deepreap.errors import UserError
from deepreap.io.files import write_table
from deepreap.models.frozen import FrozenLearner, fit_with_repeats
from deepreap.models.interface import Model, predict
from deepreap.progress import progress
from deepreap.reap.training_sets import read_sets
from deepreap.seeds import integer_seed


def main(job: Job) -> None:
    images, trainer, stage = collection(job), learner(job), job.wildcards.stage
    require_enough(images.pick(read_part(job.input.split, "train")))
    test = images.pick(read_part(job.input.split, "test"))
    if len(test) == 0:
        raise UserError(
            "The test part is empty. Check `split_column`, or run the target `test_batch`."
        )
    start = trainer.load(Path(job.input.start)) if job.input.get("start") else None
    sets = [
        each for each in read_sets(job.input.sets) if job.wildcards.batch in ("all", str(each[0]))
    ]
    predictions = []
    for number, labels in progress(sets, f"Training {stage}"):
        # A run and its control draw alike, so that they differ in their images alone.
        seed = integer_seed(job.params.seed, "additions" if start else stage, number)
        if isinstance(trainer, FrozenLearner) and job.input.get("unlabelled"):
            unlabelled, eyes = images.read(job.input.unlabelled), read_eyes(job.input.eyes)
            model: Model = fit_with_repeats(trainer, images.pick(labels), unlabelled, eyes)
        else:
            model = trainer.fit(images.pick(labels), seed, start)
        predictions.append(predict(model, test, tuple(labels)).assign(stage=stage, run=number))
    write_table(pd.concat(predictions), job.output.predictions)
    if job.output.get("model"):
        model.save(Path(job.output.model))


run(main)
