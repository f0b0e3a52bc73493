"""Step 3: the images that are added to the initial set, and their random control."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from deepreap.io.cells import find_column
from deepreap.progress import announce
from deepreap.seeds import generator
from deepreap.settings import Settings

# The paper's quotas are for a training part of this size, and scale with the user's.
PAPER_TRAINING_IMAGES = 2748


class Additions(NamedTuple):
    targeted: pd.Index
    random: pd.Index
    spread: pd.Index
    counts: list[dict[str, Any]]


def scaled(count: int, training_images: int) -> int:
    return max(min(count, 1), round(count * training_images / PAPER_TRAINING_IMAGES))


def draw_additions(
    unused: pd.DataFrame,
    spread: pd.DataFrame,
    quotas: Mapping[str, int],
    spread_quota: int,
    rng: np.random.Generator,
) -> Additions:
    """Fill each category's quota from `unused`, taking images with that pathology alone first."""
    order = unused.iloc[rng.permutation(len(unused))]
    order = order.iloc[np.argsort(order.eq(1).sum(axis=1).to_numpy() > 1, kind="stable")]
    targeted, counts = unused.index[:0], []
    for label, quota in quotas.items():
        taken = order[order[label].eq(1) & ~order.index.isin(targeted)].head(quota)
        targeted = targeted.append(taken.index)
        single = int((taken.eq(1).sum(axis=1) == 1).sum())
        counts.append(
            {"label": label, "wanted": quota, "added": len(taken), "single_pathology": single}
        )
    reached: Sequence[str] = spread.dropna(how="all").index
    return Additions(
        targeted,
        unused.index[rng.permutation(len(unused))[: len(targeted)]],
        pd.Index(reached)[rng.permutation(len(reached))[:spread_quota]],
        counts,
    )


def named_categories(labels: pd.DataFrame, names: Sequence[str] | None) -> list[str]:
    return [find_column(labels, name, "additions.categories") for name in names or []]


class StepThree(NamedTuple):
    """The labels of each run's refined set and of its control, and how many images were added."""

    refined: list[pd.DataFrame]
    control: list[pd.DataFrame]
    counts: pd.DataFrame


def step_three(
    training: pd.DataFrame,
    initial: pd.DataFrame,
    spread: pd.DataFrame,
    ranking: pd.DataFrame,
    settings: Settings,
) -> StepThree:
    """`spread` holds the labels that step 2 gave to the unlabelled images, and `ranking` is its own."""
    wanted = settings.additions
    under_fit = list(ranking.dropna(subset="rank_sum").label)
    categories = named_categories(training, wanted.categories) or under_fit
    quotas = {
        label: scaled(quota, len(training))
        for label, quota in zip(categories, wanted.quotas, strict=False)
    }
    unused, spread_quota = training.drop(initial.index), scaled(wanted.spread, len(training))
    generators = (generator(settings.seed, "additions", run) for run in range(settings.runs))
    runs = [draw_additions(unused, spread, quotas, spread_quota, rng) for rng in generators]

    columns = ["label", "wanted", "added", "single_pathology"]
    counts = pd.DataFrame([row for run in runs for row in run.counts], columns=columns)
    counts = counts.groupby("label", sort=False).min().reset_index()
    counts.loc[len(counts)] = ["(spread labels)", spread_quota, len(runs[0].spread), None]
    for row in counts[counts.added < counts.wanted].itertuples():
        announce(f"Step 3 wanted {row.wanted} images for {row.label}, and found {row.added}.")
    return StepThree(
        [pd.concat([initial, unused.loc[run.targeted], spread.loc[run.spread]]) for run in runs],
        [pd.concat([initial, unused.loc[run.random], spread.loc[run.spread]]) for run in runs],
        counts.assign(shortfall=counts.wanted - counts.added),
    )
