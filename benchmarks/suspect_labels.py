"""How well false labels are found, against cleanlab on the same probabilities.

Run `python -m benchmarks.suspect_labels OUTDIR` after a study.
"""

import sys

import numpy as np
import pandas as pd
from cleanlab.multilabel_classification.rank import (
    get_label_quality_scores,
    get_label_quality_scores_per_class,
)
from sklearn.metrics import average_precision_score

from benchmarks.finished import part_of_study
from deepreap.cohort.dataset import Dataset
from deepreap.labelling.suspects import rank_labels
from deepreap.models.head import KernelRidgeHead
from deepreap.reap.underfit import falsify


def one_draw(training: Dataset, seed: int) -> dict[str, float]:
    given = falsify(training.labels, round(0.05 * len(training)), np.random.default_rng(seed))
    noisy, is_false = training.with_labels(given), given != training.labels
    probabilities = KernelRidgeHead().fit(noisy.inputs, given, noisy.groups).left_out_
    ranked = rank_labels(noisy, probabilities).pivot(index="image", columns="label", values="score")
    ours = ranked.loc[training.names, training.targets.labels].to_numpy()
    listed = [np.flatnonzero(row).tolist() for row in given]
    by_label = -np.asarray(get_label_quality_scores_per_class(listed, probabilities))
    return {
        "labels, ours": average_precision_score(is_false.ravel(), ours.ravel()),
        "labels, cleanlab": average_precision_score(is_false.ravel(), by_label.ravel()),
        "images, ours": average_precision_score(is_false.any(1), ours.max(1)),
        "images, cleanlab": average_precision_score(
            is_false.any(1), -get_label_quality_scores(listed, probabilities)
        ),
    }


def main(outdir: str) -> None:
    training = part_of_study(outdir, "grouped", "train")
    draws = pd.DataFrame(one_draw(training, seed) for seed in range(5))
    print(
        "Average precision over five draws:", draws.agg(["mean", "min", "max"]).T.round(3), sep="\n"
    )


if __name__ == "__main__":
    main(sys.argv[1])
