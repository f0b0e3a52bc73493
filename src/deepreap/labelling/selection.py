"""Choose which images to label next, without reading their labels."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial

import numpy as np
import pandas as pd

from deepreap.cohort.dataset import Dataset
from deepreap.cohort.targets import Targets
from deepreap.labelling.chooser import Chooser
from deepreap.models.head import KernelRidgeHead
from deepreap.models.shared_kernel import SharedKernel
from deepreap.pairwise import EXACT_ROWS, landmark_rows

ROUNDS = 10
# Candidates and labelled images together.
_MOST_ROWS = EXACT_ROWS * 3 // 2
# The variance of a prediction whose probability lies between 0.2 and 0.8.
_UNSURE = 0.16

# Takes the labels that are known so far, with NaN for the rest, and how many rows to choose.
Strategy = Callable[[np.ndarray, int], Sequence[int] | np.ndarray]


def _doubts(kernel: SharedKernel, targets: Targets, labels: np.ndarray) -> np.ndarray:
    """The variance of each label's prediction. With no labels, all are alike."""
    if np.isnan(labels).all():
        return np.ones((len(labels), 1))
    model = kernel.fit(labels, targets)
    probabilities = model.decisions.probabilities(model.left_out)
    return probabilities * (1 - probabilities)


def _choose(kernel: SharedKernel, labels: np.ndarray, doubts: np.ndarray, count: int) -> list[int]:
    chooser = Chooser(kernel.matrix, kernel.eyes, kernel.penalty)
    return chooser.choose(~np.isnan(labels).all(1), doubts.sum(1), count)


def own_strategy(kernel: SharedKernel, targets: Targets) -> Strategy:
    doubts = partial(_doubts, kernel, targets)
    return lambda labels, count: _choose(kernel, labels, doubts(labels), count)


def label_next(head: KernelRidgeHead, images: Dataset, count: int) -> pd.DataFrame:
    """Rank the unlabelled images. Eyes that already have a label are left out."""
    labelled = np.flatnonzero(images.is_labelled)
    candidates = np.flatnonzero(~np.isin(images.eyes, images.eyes[labelled]))
    candidates = candidates[landmark_rows(len(candidates), EXACT_ROWS)]
    if len(candidates) == 0:
        return pd.DataFrame(columns=["rank", "image", "reason"])
    labelled = labelled[landmark_rows(len(labelled), _MOST_ROWS - len(candidates))]
    images = images[np.r_[candidates, labelled]]
    kernel = head.kernel(images.inputs, images.groups, images.eyes, exact_rows=_MOST_ROWS)
    doubts = _doubts(kernel, images.targets, images.labels)
    rows = _choose(kernel, images.labels, doubts, count)

    def reason(row: int) -> str:
        if len(labelled) and doubts[row].max() > _UNSURE:
            return f"the model is unsure of {images.targets.labels[doubts[row].argmax()]}"
        return "stands for images that are unlike those labelled or ranked so far"

    ranks = range(1, len(rows) + 1)
    return pd.DataFrame({"rank": ranks, "image": images.names[rows], "reason": map(reason, rows)})


def select_in_rounds(
    strategy: Strategy, hidden: np.ndarray, sizes: Sequence[int]
) -> Iterator[np.ndarray]:
    """Yield a mask of the chosen rows at each of `sizes`.

    The `hidden` labels stand in for a grader: the strategy sees a row's only once it has chosen it.
    """
    labels, is_chosen = np.full(hidden.shape, np.nan), np.zeros(len(hidden), bool)
    round_size = -(-max(sizes, default=0) // ROUNDS)
    for size in sorted(sizes):
        while (missing := min(size, len(labels)) - is_chosen.sum()) > 0:
            rows = list(strategy(labels, min(round_size, missing)))
            labels[rows], is_chosen[rows] = hidden[rows], True
        yield is_chosen.copy()
