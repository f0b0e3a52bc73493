"""Whether a model does better than one that ignores the picture."""

import numpy as np
import pandas as pd
from scipy.stats import norm

from deepreap.evaluation.clinical import columns_of, weighted_ranking
from deepreap.evaluation.intervals import as_columns, estimates, mean_of_known
from deepreap.metrics import ratio

# A model with no skill passes for one with some at most this often.
SIGNIFICANCE = 0.01


def skill_p_value(scored: pd.DataFrame) -> float:
    """One-sided, against probabilities that are unrelated to the labels.

    A label's covariance of ranks with the truth is 0 at an AUROC of 0.5. Each patient's share of it
    counts as one observation, so neither repeats nor a single lucky case make it look certain.
    Half of the error rate goes to all labels together, and half to the best single one.
    """
    labels = scored.groupby("label")
    ranks = labels.probability.rank(pct=True)
    centred = ranks - ranks.groupby(scored.label).transform("mean")
    products = centred * (scored.truth - labels.truth.transform("mean"))
    shares = products.groupby([scored.group, scored.label]).sum().unstack(fill_value=0).to_numpy()
    # Rounding leaves traces where all probabilities are equal.
    shares = np.column_stack([shares.sum(1), shares]).round(10)
    together, *alone = norm.sf(np.nan_to_num(ratio(shares.sum(0), np.sqrt((shares**2).sum(0)))))
    return min(1.0, 2 * together, 2 * len(alone) * min(alone))


def mean_auroc(scored: pd.DataFrame, images: pd.Index, weights: np.ndarray) -> np.ndarray:
    """Over the labels that have both outcomes. `weights` has a column for each of `images`."""
    aurocs = [
        weighted_ranking(*columns_of(own)[:2], weights[:, images.get_indexer(own.image)])["auroc"]
        for _, own in scored.groupby("label")
    ]
    return mean_of_known(np.array(aurocs), 0)


def skill_table(scored: pd.DataFrame, seed: int) -> pd.DataFrame:
    """One row. `scored` comes from `yes_or_no`."""
    groups = scored.groupby("image").group.first()
    found = estimates(
        lambda weights: {"mean": mean_auroc(scored, groups.index, weights)}, groups.to_numpy(), seed
    )
    p_value = skill_p_value(scored)
    row = {
        "images": len(groups),
        "labels": (scored.groupby("label").truth.nunique() == 2).sum(),
        **as_columns("mean_auroc", found["mean"]),
        "mean_auroc_chance": 0.5,
        "p_value": p_value,
        "shows_skill": p_value < SIGNIFICANCE,
    }
    return pd.DataFrame([row])
