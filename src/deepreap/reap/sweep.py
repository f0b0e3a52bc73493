"""Step 1: how small can the training set be?"""

from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd

from deepreap.cohort.dataset import Dataset, require_enough
from deepreap.cohort.splits import group_folds, stratified_order
from deepreap.evaluation.intervals import interval, resampled_scores
from deepreap.metrics import scores
from deepreap.models.interface import Learner
from deepreap.seeds import generator, integer_seed
from deepreap.settings.images import Sweep

FOLDS = 5


def sweep_fractions(
    learner: Learner,
    training: Dataset,
    fractions: Sequence[float],
    validated_folds: int,
    repeats_last: bool,
    seed: int,
) -> Iterator[pd.DataFrame]:
    """Each validation image's counts of hits, false alarms and misses under each fraction.

    Every fraction is scored on the same eyes, and a smaller set is part of each larger one. A
    fraction is of the whole training part; 1 takes all that the validation fold leaves.
    """
    require_enough(training.groups)
    folds = group_folds(training.labels, training.groups, FOLDS, generator(seed, "sweep folds"))
    for fold in range(validated_folds):
        validation, rest = training[folds == fold], np.flatnonzero(folds != fold)
        groups = training.groups[rest] if repeats_last else None
        rest = rest[
            stratified_order(training.labels[rest], generator(seed, "sweep order", fold), groups)
        ]
        for fraction in fractions:
            subset = training[rest[: round(fraction * len(training))]]
            predictor = learner.fit(subset, integer_seed(seed, "sweep", fold))
            own_scores = predictor.scores(validation.inputs)
            found = predictor.decisions.outcomes(own_scores, validation.labels, validation.groups)
            counts = pd.DataFrame(found.sum(1), columns=["tp", "fp", "fn"])
            yield counts.assign(
                fraction=fraction,
                images=len(subset),
                image=validation.names,
                group=validation.groups,
            )


def validation_f2(learner: Learner, training: Dataset, seed: int) -> float:
    """Of one fit to all but the sweep's first fold, on that fold."""
    (counts,) = sweep_fractions(learner, training, [1.0], 1, False, seed)
    return float(scores(counts[["tp", "fp", "fn"]].sum().to_numpy())["f2"])


def summarise_sweep(counts: pd.DataFrame, seed: int) -> pd.DataFrame:
    """Scores by fraction, and each one's loss of F2 against the largest, with paired intervals."""
    by_fraction = [rows.sort_values("image") for _, rows in counts.groupby("fraction")]
    stacked = np.stack([rows[["tp", "fp", "fn"]] for rows in by_fraction], 1)
    table = counts.groupby("fraction").images.mean().round().astype(int).reset_index()
    table = table.assign(**scores(stacked.sum(0)))
    resampled = resampled_scores(stacked[:, None], by_fraction[0].group.to_numpy(), seed)["f2"]
    table["f2_low"], table["f2_high"] = interval(resampled)
    table["loss"] = table.f2.iloc[-1] - table.f2
    table["loss_low"], table["loss_high"] = interval(resampled[:, -1:] - resampled)
    return table


def smallest_fraction(sweep: pd.DataFrame, tolerance: float) -> pd.Series:
    """The row of the smallest fraction whose F2 is within `tolerance` of the full set's."""
    return sweep[sweep.loss.fillna(0) <= tolerance].iloc[0]


def draw_initial_set(
    labels: pd.DataFrame, groups: pd.Series, sweep: pd.DataFrame | None, settings: Sweep, seed: int
) -> pd.DataFrame:
    """The initial set L, stratified by label combination. The `sweep` is needed only for `auto`."""
    fraction = settings.initial_fraction
    if fraction == "auto":
        fraction = smallest_fraction(sweep, settings.tolerance).fraction
    repeats = groups[labels.index].to_numpy() if settings.repeats_last else None
    order = stratified_order(labels.to_numpy(), generator(seed, "initial set"), repeats)
    return labels.iloc[sorted(order[: round(float(fraction) * len(labels))])]
