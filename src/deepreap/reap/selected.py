"""The stages selected_N, and their random controls. No test label is read."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from deepreap.cohort.dataset import Dataset, require_enough
from deepreap.labelling.selection import own_strategy, random_order, select_in_rounds
from deepreap.models.head import KernelRidgeHead
from deepreap.pairwise import EXACT_ROWS, landmark_rows
from deepreap.reap.shared_fits import predict_from_each
from deepreap.seeds import generator

_MOST_RANDOM_CONTROLS = 5


class Selected(NamedTuple):
    members: pd.DataFrame
    predictions: pd.DataFrame
    controls: pd.DataFrame


def selected_stages(
    head: KernelRidgeHead, training: Dataset, test: Dataset, sizes: list[int], runs: int, seed: int
) -> Selected:
    """The stages selected_N, chosen in rounds, and as their controls random sets of the same sizes."""
    require_enough(training.groups)
    pool = training[landmark_rows(len(training), EXACT_ROWS)]
    kernel = head.kernel(pool.inputs, pool.groups, pool.eyes)
    sizes = [size for size in sizes if size <= len(pool) / 2]
    chosen, drawn = {}, {}
    for mask in select_in_rounds(own_strategy(kernel, pool.targets), pool.labels, sizes):
        chosen[f"selected_{mask.sum()}", 0] = mask
        for run in range(min(runs, _MOST_RANDOM_CONTROLS)):
            order = random_order(pool.eyes, generator(seed, "unchosen", run))
            drawn[f"random_{mask.sum()}", run] = np.argsort(order) < mask.sum()
    masks = (chosen | drawn).items()
    known = {key: np.where(mask[:, None], pool.labels, np.nan) for key, mask in masks}
    predictions = predict_from_each(kernel, known, test)
    members = [(*key, name) for key, mask in chosen.items() for name in pool.names[mask]]
    is_chosen = predictions.stage.isin([stage for stage, _ in chosen])
    return Selected(
        pd.DataFrame(members, columns=["stage", "run", "image"]),
        predictions[is_chosen],
        predictions[~is_chosen],
    )
