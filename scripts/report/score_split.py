"""One split's tables and figures. This is the first job that reads the test labels."""

import numpy as np
import pandas as pd
from adapter import Job, run

from deepreap.cohort.dataset import read_groups, read_labels
from deepreap.io.files import read_json, read_table
from deepreap.report import image_figures, image_scores
from deepreap.report.published import PUBLISHED
from deepreap.report.style import save_table
from deepreap.seeds import integer_seed


def main(job: Job) -> None:
    given, out = job.input, job.output
    truth, training, sets = (
        read_labels(given.test),
        read_labels(given.train),
        read_table(given.sets),
    )
    groups = read_groups(given.groups)[truth.index].to_numpy()
    is_vietai, seed = (
        read_json(given.data)["is_vietai"],
        integer_seed(job.params.seed, job.wildcards.split),
    )
    predictions = pd.concat(map(read_table, [given.predictions, *given.controls]))
    stages = {
        stage: image_scores.score_stage(own, truth, groups, seed)
        for stage, own in predictions.groupby("stage", sort=False)
    }
    known = pd.concat([training, read_labels(given.spread).drop(training.index, errors="ignore")])
    save_table(
        image_scores.table_one(stages, sets, known, truth, job.params.least_cases, is_vietai),
        out.table1,
    )
    save_table(image_scores.gains(stages), out.gains)
    np.save(out.resampled, stages["refined"].resampled["f2"][:, 0])

    curve = image_scores.f2_by_labels_read(stages, sets, len(training))
    printed = [stage["overall"][::4] for stage in PUBLISHED["deep_reap"]["table1"].values()]
    save_table(curve, out.labels_read)
    image_figures.labels_curve(curve, printed if is_vietai else [], out.labels_curve)
    sweep, ranking = read_table(given.sweep), read_table(given.ranking)
    save_table(sweep, out.sweep)
    image_figures.sweep_curve(sweep, job.params.tolerance, out.sweep_curve)
    save_table(ranking, out.under_fit)
    save_table(read_table(given.additions).convert_dtypes(), out.additions)
    image_figures.spreading_components(read_table(given.components), out.figure2)
    image_figures.spreading_curves(read_table(given.curves), list(ranking.label), out.figure3)


run(main)
