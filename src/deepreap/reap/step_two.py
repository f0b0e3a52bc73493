"""Step 2 as a whole: the curves, the under-fit categories, and labels for the unlabelled."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from sklearn.decomposition import PCA

from deepreap.cohort.dataset import LEAST_GROUPS, Dataset
from deepreap.errors import UserError
from deepreap.metrics import outcomes, scores
from deepreap.pairwise import Graph, landmark_rows
from deepreap.reap.spreading import best_gamma, spread_from
from deepreap.reap.underfit import drop_and_recover, rank_categories, trials
from deepreap.settings.images import Spreading


class StepTwo(NamedTuple):
    curves: pd.DataFrame
    ranking: pd.DataFrame
    spread: pd.DataFrame
    components: pd.DataFrame
    about: dict[str, Any]


def _components(images: Dataset, is_initial: np.ndarray, labels: np.ndarray) -> pd.DataFrame:
    """For Figure 2: three principal components, and each image's rarest label."""
    rows = landmark_rows(len(images), 4000)
    points = PCA(3, svd_solver="randomized", random_state=0).fit_transform(images.inputs[rows])
    positive = labels[rows] == 1
    rarest = np.array(images.targets.labels, object)[np.argmax(positive / (1 + positive.sum(0)), 1)]
    rarest[~positive.any(1)] = None
    table = pd.DataFrame(points, columns=["pc1", "pc2", "pc3"])
    return table.assign(is_initial=is_initial[rows], label=rarest)


def step_two(
    images: Dataset,
    is_initial: np.ndarray,
    saw_labels: bool,
    settings: Spreading,
    runs: int,
    seed: int,
) -> StepTwo:
    """`images` are the training part and the unlabelled images, with their representations as inputs.

    `saw_labels` says that the representation was trained on the initial set, whose labels it would
    then give away. So the curves are drawn on the other eyes, unless the settings ask for the
    paper's way.
    """
    is_training, guards_against_leaks = images.is_labelled, settings.unflattered
    initial = images[is_initial]
    is_unseen = is_training & ~np.isin(images.groups, initial.groups)

    def groups_of(part: Dataset) -> np.ndarray:
        return part.groups if guards_against_leaks else np.arange(len(part))

    graph, alpha = Graph(initial.inputs), settings.alpha
    gamma = best_gamma(graph, initial.labels, groups_of(initial), settings, seed)

    for_curves = initial
    if saw_labels and guards_against_leaks:
        for_curves = images[is_unseen]
        if len(set(for_curves.groups)) < LEAST_GROUPS // 4:
            raise UserError(
                "Too few eyes are left outside the initial set for step 2. Lower `sweep.initial_fraction`."
            )
        graph = Graph(for_curves.inputs)
    false_count = int(np.ceil(settings.false_share * is_training.sum()))
    planned = trials(
        for_curves.labels,
        groups_of(for_curves),
        settings.dropped,
        false_count,
        runs,
        seed,
        images.targets,
    )
    curves = drop_and_recover(
        graph.diffusion(gamma, alpha), for_curves.labels, images.targets.labels, planned
    )
    ranking = rank_categories(curves, for_curves.label_table().eq(1).sum(), settings.least_cases)

    spread = spread_from(images, is_initial, gamma, alpha)
    scored = is_unseen if guards_against_leaks else is_training & ~is_initial
    on_unused = scores(outcomes(images.labels[scored], spread[scored]).sum(0))["f2"]
    on_unused[(images.labels[scored] == 1).sum(0) < settings.least_cases] = np.nan
    ranking["f2_on_u"] = ranking.label.map(dict(zip(images.targets.labels, on_unused, strict=True)))
    return StepTwo(
        curves,
        ranking,
        images.with_labels(spread).label_table()[~is_initial].reset_index(),
        _components(images, is_initial, np.where(is_initial[:, None], images.labels, spread)),
        {
            "gamma": gamma,
            "false_labels": false_count,
            "images": len(for_curves),
            "on_initial": for_curves is initial,
        },
    )
