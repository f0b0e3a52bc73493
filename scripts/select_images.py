"""The stages selected_N, and random sets of the same sizes."""

import numpy as np
import pandas as pd
from adapter import Job, run
from learning import collection

from deepreap.data.dataset import read_eyes, read_part, require_enough
from deepreap.files import write_table
from deepreap.learners.frozen import FrozenLearner
from deepreap.learners.interface import PREDICTION_COLUMNS, predict
from deepreap.pairwise import EXACT_ROWS, landmark_rows
from deepreap.reap.selection import select_in_rounds
from deepreap.seeds import generator


def main(job: Job) -> None:
    images = collection(job)
    training, test = (
        require_enough(images.read(job.input.train)),
        images.pick(read_part(job.input.split, "test")),
    )
    learner = FrozenLearner(job.params.learner["model"], job.params.learner["decisions"])
    pool = training[landmark_rows(len(training), EXACT_ROWS)]
    sizes = [size for size in job.params.sizes if size <= len(pool) / 2]
    eyes = read_eyes(job.input.eyes)[pool.names].to_numpy()
    blind = pool.with_labels(np.full_like(pool.labels, np.nan))
    empty = pd.DataFrame(columns=PREDICTION_COLUMNS)
    members, predictions, controls = [empty[["stage", "run", "image"]]], [empty], [empty]
    for chosen in select_in_rounds(learner, blind, eyes, lambda rows: pool.labels[rows], sizes):
        stage = f"selected_{len(chosen)}"
        members.append(pd.DataFrame({"stage": stage, "run": 0, "image": chosen.names}))
        predictions.append(
            predict(learner.fit(chosen), test, chosen.categories).assign(stage=stage, run=0)
        )
        for number in range(job.params.runs):
            drawn = training[
                generator(job.params.seed, "unchosen", number).permutation(len(training))[
                    : len(chosen)
                ]
            ]
            controls.append(
                predict(learner.fit(drawn), test, drawn.categories).assign(
                    stage=f"random_{len(drawn)}", run=number
                )
            )
    write_table(pd.concat(members), job.output.members)
    write_table(pd.concat(predictions), job.output.predictions)
    write_table(pd.concat(controls), job.output.controls)


run(main)
