"""Choose which images to label next, without reading their labels.

The grading page, the batches and the stages selected_N all choose through `rank`.
"""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from deepreap.cohort.dataset import Dataset
from deepreap.cohort.targets import Targets
from deepreap.labelling.chooser import choose, surprises
from deepreap.models.head import KernelRidgeHead
from deepreap.models.shared_kernel import SharedKernel
from deepreap.pairwise import EXACT_ROWS

# The page chooses an image while the two before it still wait for their answers.
SMALLEST_ROUND = 3
# Candidates and labelled images together.
_MOST_ROWS = EXACT_ROWS * 3 // 2
# An image's label varies this many times as much as a typical one's, or more.
_SURPRISING = 1.0

# Takes the labels that are known so far, with NaN for the rest, and how many rows to choose.
Strategy = Callable[[np.ndarray, int], Sequence[int] | np.ndarray]


class Ranking(NamedTuple):
    rows: list[int]
    # For every image and output. With no labels there is one column, and all are alike.
    surprises: np.ndarray


def rank(
    kernel: SharedKernel,
    targets: Targets,
    labels: np.ndarray,
    count: int,
    spent: np.ndarray | None = None,
    repeats: bool = False,
) -> Ranking:
    """Fit the head to `labels`, and rank up to `count` images of eyes that have no label.

    `spent` marks images that have been shown, and have given no label. With `repeats`, other
    photographs of labelled eyes follow once no other is left.
    """
    is_labelled = ~np.isnan(labels).all(1)
    seen = is_labelled if spent is None else is_labelled | spent
    found = np.ones((len(labels), 1))
    if is_labelled.any():
        found = surprises(kernel.fit(labels, targets).left_out, targets.to_outputs(labels))
    allowed = ~seen & ~np.isin(kernel.eyes, kernel.eyes[is_labelled])
    if repeats and not allowed.any():
        allowed = ~seen
    return Ranking(choose(kernel.matrix, found.sum(1), kernel.eyes, seen, allowed, count), found)


def own_strategy(kernel: SharedKernel, targets: Targets) -> Strategy:
    return lambda labels, count: rank(kernel, targets, labels, count, repeats=True).rows


def pool_rows(is_labelled: np.ndarray, eyes: np.ndarray) -> np.ndarray:
    """As many images as one exact kernel holds: the labelled ones, then the others in a random order.

    Unlabelled photographs of labelled eyes come last. As labels are added, the pool changes little.
    """
    order = np.random.default_rng(0).permutation(len(eyes))
    labelled, unlabelled = order[is_labelled[order]], order[~is_labelled[order]]
    is_repeat = np.isin(eyes[unlabelled], eyes[labelled])
    unlabelled = np.r_[unlabelled[~is_repeat], unlabelled[is_repeat]][:EXACT_ROWS]
    return np.r_[labelled[: _MOST_ROWS - len(unlabelled)], unlabelled]


def pool_kernel(
    head: KernelRidgeHead, features: np.ndarray, groups: np.ndarray, eyes: np.ndarray
) -> SharedKernel:
    return head.kernel(features, groups, eyes, exact_rows=_MOST_ROWS)


def label_next(head: KernelRidgeHead, images: Dataset, count: int) -> pd.DataFrame:
    """Rank the unlabelled images. Eyes that already have a label are left out."""
    images = images[~np.isin(images.eyes, images.eyes[images.is_labelled]) | images.is_labelled]
    if images.is_labelled.all():
        return pd.DataFrame(columns=["rank", "image", "reason"])
    # Sorted by name, so that the order in which the images come changes nothing.
    images = images[np.argsort(images.names, kind="stable")]
    images = images[pool_rows(images.is_labelled, images.eyes)]
    kernel = pool_kernel(head, images.inputs, images.groups, images.eyes)
    ranking = rank(kernel, images.targets, images.labels, count)
    names = [target.name for target in images.targets for _ in range(target.output_count)]

    def reason(row: int) -> str:
        if (own := ranking.surprises[row]).max() > _SURPRISING:
            return f"the model is unsure of {names[own.argmax()]}"
        return "stands for images that are unlike those labelled or ranked so far"

    rows = ranking.rows
    ranks = range(1, len(rows) + 1)
    return pd.DataFrame({"rank": ranks, "image": images.names[rows], "reason": map(reason, rows)})


def select_in_rounds(
    strategy: Strategy, hidden: np.ndarray, sizes: Sequence[int], growth: float = 0.1
) -> Iterator[np.ndarray]:
    """Yield a mask of the chosen rows at each of `sizes`. A round adds the share `growth` to them.

    The `hidden` labels stand in for a grader: the strategy sees a row's only once it has chosen it.
    """
    labels, is_chosen = np.full(hidden.shape, np.nan), np.zeros(len(hidden), bool)
    for size in sorted(sizes):
        while (missing := min(size, len(labels)) - is_chosen.sum()) > 0:
            round_size = max(SMALLEST_ROUND, int(growth * is_chosen.sum()))
            rows = list(strategy(labels, min(round_size, missing)))
            labels[rows], is_chosen[rows] = hidden[rows], True
        yield is_chosen.copy()


def random_order(eyes: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """The control of every choice: one image of each eye, and only then a second."""
    order = rng.permutation(len(eyes))
    repeat = pd.Series(order).groupby(eyes[order]).cumcount()
    return order[np.argsort(repeat.to_numpy(), kind="stable")]
