"""The stages selected_N, and random sets of the same sizes."""

import pandas as pd
from adapter import Job, run
from learning import collection

from deepreap.cohort.dataset import read_eyes, read_labels, read_part, require_enough
from deepreap.io.files import write_table
from deepreap.labelling.selection import predict_from_each, select_in_rounds
from deepreap.models.frozen import Design, FrozenLearner
from deepreap.pairwise import EXACT_ROWS, landmark_rows
from deepreap.seeds import generator


def main(job: Job) -> None:
    images, training = collection(job), read_labels(job.input.train)
    pool = require_enough(images.pick(training.iloc[landmark_rows(len(training), EXACT_ROWS)]))
    learner = FrozenLearner(job.params.learner["model"], job.params.learner["decisions"])
    design = Design(learner, pool, read_eyes(job.input.eyes)[pool.names].to_numpy())
    sizes = [size for size in job.params.sizes if size <= len(pool) / 2]
    chosen, drawn = {}, {}
    for mask in select_in_rounds(design, lambda rows: pool.labels[rows], sizes):
        chosen[f"selected_{mask.sum()}", 0] = mask
        for number in range(job.params.runs):
            order = generator(job.params.seed, "unchosen", number).permutation(len(pool))
            drawn[f"random_{mask.sum()}", number] = order < mask.sum()
    test = images.pick(read_part(job.input.split, "test"))
    predictions = predict_from_each(design, pool, chosen | drawn, test)
    members = [(*key, name) for key, mask in chosen.items() for name in pool.names[mask]]
    is_chosen = predictions.stage.isin([stage for stage, _ in chosen])
    write_table(pd.DataFrame(members, columns=["stage", "run", "image"]), job.output.members)
    write_table(predictions[is_chosen], job.output.predictions)
    write_table(predictions[~is_chosen], job.output.controls)


run(main)
