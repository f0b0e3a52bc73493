"""Score a learner on parts of the labelled images that it is never trained on."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from deepreap.cohort.dataset import LEAST_GROUPS, Dataset, require_enough
from deepreap.cohort.splits import group_folds
from deepreap.errors import UserError
from deepreap.models.interface import Learner, predict
from deepreap.models.operating_points import for_use
from deepreap.seeds import generator, integer_seed
from deepreap.settings.images import DecisionSettings


def _hold_out_each(
    learner: Learner,
    labelled: Dataset,
    unlabelled: Dataset,
    parts: pd.Series,
    calls: DecisionSettings,
    seed: int,
) -> Iterator[pd.DataFrame]:
    """`parts` is by image. No image of a held-out patient is learned from, labelled or not."""
    own, of_unlabelled = (parts.reindex(each.names).to_numpy() for each in (labelled, unlabelled))
    for number, part in enumerate(sorted(pd.Series(own).dropna().unique())):
        held = labelled[own == part]
        training = labelled[~np.isin(labelled.groups, held.groups)]
        require_enough(training.groups, f"Without {part!r}, the study")
        usable = unlabelled[~np.isin(unlabelled.groups, held.groups) & (of_unlabelled != part)]
        predictor = learner.fit(training, integer_seed(seed, "held out", number), None, usable)
        yield predict(for_use(predictor, training, calls), held).assign(**{str(parts.name): part})


def require_sites_can_be_held_out(sites: pd.Series, groups: pd.Series) -> None:
    """Both are of the labelled images."""
    if (count := sites.nunique()) < 2:
        raise UserError(f"Holding out each site needs two, and `site_column` gives {count}.")
    for site in sites.dropna().unique():
        if (left := groups[~groups.isin(groups[sites == site])].nunique()) < LEAST_GROUPS:
            raise UserError(
                f"The site {site!r} can't be held out: without it, {left} labelled eyes or patients are left "
                f"to train on, and {LEAST_GROUPS} are needed. To get results by site without holding it "
                "out, move the column from `site_column` to `subgroup_columns`."
            )


def hold_out_sites(
    learner: Learner,
    labelled: Dataset,
    unlabelled: Dataset,
    sites: pd.Series,
    calls: DecisionSettings,
    seed: int,
) -> pd.DataFrame:
    """An image with no site is only trained on."""
    return pd.concat(
        _hold_out_each(learner, labelled, unlabelled, sites.rename("site"), calls, seed)
    )


def cross_validate(
    learner: Learner,
    labelled: Dataset,
    unlabelled: Dataset,
    count: int,
    calls: DecisionSettings,
    seed: int,
) -> pd.DataFrame:
    folds = group_folds(labelled.labels, labelled.groups, count, generator(seed, "all folds"))
    parts = pd.Series(folds, labelled.names, name="fold")
    return pd.concat(_hold_out_each(learner, labelled, unlabelled, parts, calls, seed))
