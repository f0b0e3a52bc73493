"""Step 3: the images that are added to the initial set, and their random control."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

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
