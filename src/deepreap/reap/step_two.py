"""Step 2 as a whole: the curves, the under-fit categories, and labels for the unlabelled."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from sklearn.decomposition import PCA

from deepreap.cohort.dataset import LEAST_GROUPS, Images
from deepreap.cohort.splits import group_folds
from deepreap.errors import UserError
from deepreap.metrics import outcomes, scores
from deepreap.pairwise import Graph, landmark_rows
from deepreap.reap.spreading import Spreader, choose_gamma
from deepreap.reap.underfit import drop_and_recover, rank_categories, trials
from deepreap.seeds import generator


class StepTwo(NamedTuple):
    curves: pd.DataFrame
    ranking: pd.DataFrame
    spread: pd.DataFrame
    components: pd.DataFrame
    about: dict[str, Any]


def _components(images: Images, is_initial: np.ndarray, labels: np.ndarray) -> pd.DataFrame:
    """For Figure 2: three principal components, and each image's rarest label."""
    rows = landmark_rows(len(images), 4000)
    points = PCA(3, svd_solver="randomized", random_state=0).fit_transform(images.inputs[rows])
    positive = labels[rows] == 1
    rarest = np.array(images.categories, object)[np.argmax(positive / (1 + positive.sum(0)), 1)]
    table = pd.DataFrame(points, columns=["pc1", "pc2", "pc3"])
    return table.assign(is_initial=is_initial[rows], label=np.where(positive.any(1), rarest, None))


def step_two(
    images: Images,
    is_initial: np.ndarray,
    saw_labels: bool,
    settings: Mapping[str, Any],
    runs: int,
    seed: int,
) -> StepTwo:
    """`images` are L, U and the unlabelled images, with D as their inputs.

    `saw_labels` says that D was trained on L. Its curves are then drawn on the eyes of U that
    L lacks, unless the settings ask for the paper's way.
    """
    is_training = ~np.isnan(images.labels).all(1)
    initial = images[is_initial]
    is_unseen = is_training & ~np.isin(images.groups, initial.groups)

    def groups_of(part: Images) -> np.ndarray:
        return part.groups if settings["unflattered"] else np.arange(len(part))

    graph, alpha = Graph(initial.inputs), settings["alpha"]
    folds = group_folds(initial.labels, groups_of(initial), 5, generator(seed, "gamma folds"))
    gamma = choose_gamma(
        graph, initial.labels, folds, np.atleast_1d(settings["gamma"]).tolist(), alpha
    )

    curved = initial
    if saw_labels and settings["unflattered"]:
        curved = images[is_unseen]
        if len(set(curved.groups)) < LEAST_GROUPS // 4:
            raise UserError(
                "Too few eyes are left outside L for step 2. Lower `sweep.initial_fraction`."
            )
        graph = Graph(curved.inputs)
    false_count = int(np.ceil(settings["false_share"] * is_training.sum()))
    planned = trials(curved.labels, groups_of(curved), settings["dropped"], false_count, runs, seed)
    curves = drop_and_recover(
        graph.diffusion(gamma, alpha), curved.labels, images.categories, planned
    )
    ranking = rank_categories(curves, curved.label_table().eq(1).sum(), settings["least_cases"])

    given = np.where(is_initial[:, None], images.labels, np.nan)
    spread = Spreader(Graph(images.inputs).diffusion(gamma, alpha), given)(is_initial)
    scored = is_unseen if settings["unflattered"] else is_training & ~is_initial
    on_unused = scores(outcomes(images.labels[scored], spread[scored]).sum(0))["f2"]
    on_unused[(images.labels[scored] == 1).sum(0) < settings["least_cases"]] = np.nan
    ranking["f2_on_u"] = ranking.label.map(dict(zip(images.categories, on_unused, strict=True)))
    return StepTwo(
        curves,
        ranking,
        images.with_labels(spread).label_table()[~is_initial],
        _components(images, is_initial, np.where(is_initial[:, None], given, spread)),
        {
            "gamma": gamma,
            "false_labels": false_count,
            "images": len(curved),
            "on_initial": curved is initial,
        },
    )
