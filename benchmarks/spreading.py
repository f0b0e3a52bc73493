"""Step 2's experiment at the paper's size: 320 spreadings on 1,374 rows of a 512-unit D."""

from concurrent.futures import ThreadPoolExecutor
from functools import partial

import numpy as np
import pandas as pd
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.semi_supervised import LabelSpreading
from threadpoolctl import threadpool_limits

from benchmarks.timing import Inputs, Row, timed
from deepreap.cohort.splits import combinations
from deepreap.metrics import outcomes, scores
from deepreap.pairwise import Graph
from deepreap.reap.spreading import normalised
from deepreap.reap.underfit import Trial, drop_and_recover, trials

GAMMA, ALPHA, REPEATS = 5, 0.2, 10


def measure(inputs: Inputs) -> list[Row]:
    rng = np.random.default_rng(0)
    labels = (rng.random((1374, 7)) < [0.45, 0.2, 0.15, 0.12, 0.1, 0.05, 0.03]).astype(float)
    points = normalised(
        labels @ rng.normal(size=(7, 512)) + 0.7 * rng.normal(size=(1374, 512))
    ).astype(np.float32)
    planned = list(trials(labels, np.arange(1374), [n / 10 for n in range(1, 9)], 28, 20, 0))

    def ours_once() -> pd.DataFrame:
        diffusion = Graph(points).diffusion(GAMMA, ALPHA)
        return drop_and_recover(diffusion, labels, list("abcdefg"), iter(planned))

    # One run is too short to time well.
    seconds, (curves, *_) = timed(lambda: [ours_once() for _ in range(REPEATS)])
    ours = seconds / REPEATS

    def one_trial(kernel: np.ndarray, trial: Trial) -> list[np.ndarray]:
        classes, codes = combinations(trial.labels)
        counts = []
        for dropped in trial.dropped.values():
            fitted = LabelSpreading(lambda *_: kernel, alpha=ALPHA).fit(
                points, np.where(dropped, -1, codes)
            )
            counts.append(outcomes(labels[dropped], classes[fitted.transduction_[dropped]]).sum(0))
        return counts

    def all_trials() -> list[list[np.ndarray]]:
        kernel = rbf_kernel(points, gamma=GAMMA)
        with threadpool_limits(1), ThreadPoolExecutor(inputs.cores) as threads:
            return list(threads.map(partial(one_trial, kernel), planned))

    theirs, counts = timed(all_trials)
    gap = np.nanmax(np.abs(scores(np.array(counts))["f2"].ravel() - curves.f2))
    return [
        Row(
            "spreading",
            ours,
            "LabelSpreading in a loop, with one shared kernel",
            theirs,
            f"Ours is the mean of {REPEATS} runs. The F2 scores differ by at most {gap:.4f}.",
        )
    ]
