"""Whether more labels are likely to help, from the training labels alone."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from deepreap.cohort.dataset import LEAST_GROUPS
from deepreap.cohort.targets import Targets
from deepreap.evaluation.clinical import weighted_ranking
from deepreap.evaluation.intervals import interval, mean_of_known, resampled_weights
from deepreap.models.shared_kernel import SharedKernel
from deepreap.seeds import generator

_SHARES = (0.125, 0.25, 0.5, 1.0)
_DRAWS = 3
_RESAMPLES = 300
# A label is scored once it has this many cases and as many others, and is scarce below the second.
_LEAST_CASES, _ENOUGH_CASES = 3, 10
# A smaller gain in macro AUROC is not worth doubling the labels for.
_WORTHWHILE = 0.01
TOO_EARLY = (
    f"It is too early to tell: that takes training labels of {LEAST_GROUPS} patients or eyes."
)


class Curve(NamedTuple):
    # `labels`, and the macro `auroc` with its `low` and `high`.
    points: pd.DataFrame
    advice: str


def _aurocs(
    kernel: SharedKernel,
    targets: Targets,
    labels: np.ndarray,
    groups: np.ndarray,
    is_used: np.ndarray,
    weights: np.ndarray,
) -> np.ndarray:
    """By row of `weights` and label, over all labelled images, each left out with its patient."""
    rows = ~np.isnan(labels).all(1)
    model = kernel.fit(np.where(is_used[:, None], labels, np.nan), targets)
    chances = model.decisions.probabilities(model.left_out[rows])
    truth = targets.scored_labels(labels[rows], chances, groups[rows])
    return np.column_stack(
        [weighted_ranking(*own, weights)["auroc"] for own in zip(truth.T, chances.T, strict=True)]
    )


def _advice(gains: np.ndarray, names: np.ndarray, scarce: pd.Series) -> str:
    """`gains` come from the last doubling, by label: as measured, and then for each resample."""
    macro = mean_of_known(gains, 1)
    low, high = interval(macro[1:])
    found = f"the last doubling changed macro AUROC by {macro[0]:+.3f} ({low:+.3f} to {high:+.3f})"
    if low > 0 and macro[0] >= _WORTHWHILE:
        verdict = f"More labels are likely to help, most for {names[gains[0].argmax()]}: {found}."
    elif high < _WORTHWHILE:
        verdict = f"More labels are unlikely to help much: {found}."
    else:
        verdict = (
            f"More labels may still help, most likely for {names[gains[0].argmax()]}: {found}."
        )
    return f"{verdict} {_too_few(scarce)}".strip()


def _too_few(scarce: pd.Series) -> str:
    listed = ", ".join(f"{name} ({count:.0f})" for name, count in scarce.head(3).items())
    return f"More cases are needed of {listed}." if listed else ""


def learning_curve(
    kernel: SharedKernel, targets: Targets, labels: np.ndarray, groups: np.ndarray, seed: int
) -> Curve:
    """The head's AUROC when it learns from random shares of the labelled patients.

    Every share is scored on the same images, so their differences are paired. The intervals
    resample patients.
    """
    is_labelled = ~np.isnan(labels).all(1)
    patients, points = np.unique(groups[is_labelled]), list[tuple[float, ...]]()
    cases = pd.Series((labels == 1).sum(0), targets.labels)
    scarce = cases[cases < _ENOUGH_CASES].sort_values(kind="stable")
    is_scored = np.minimum(cases.to_numpy(), (labels == 0).sum(0)) >= _LEAST_CASES
    advice = TOO_EARLY if len(patients) < LEAST_GROUPS else _too_few(scarce) or TOO_EARLY
    if len(patients) >= LEAST_GROUPS and is_scored.any():
        draws = resampled_weights(groups[is_labelled], generator(seed, "curve"), _RESAMPLES)
        weights, by_share = np.vstack([np.ones(is_labelled.sum()), *draws]), []
        orders = [generator(seed, "curve shares", n).permutation(patients) for n in range(_DRAWS)]
        for share in (each for each in _SHARES if each * len(patients) >= LEAST_GROUPS / 2):
            used = [np.isin(groups, order[: round(share * len(order))]) for order in orders]
            used = used[: 1 if share == 1 else _DRAWS]
            runs = [_aurocs(kernel, targets, labels, groups, each, weights) for each in used]
            by_share.append(np.mean(runs, 0)[:, is_scored])
            macro, size = (
                mean_of_known(by_share[-1], 1),
                np.mean([is_labelled[each].sum() for each in used]),
            )
            points.append((round(size), macro[0], *interval(macro[1:])))
        advice = _advice(by_share[-1] - by_share[-2], np.array(targets.labels)[is_scored], scarce)
    return Curve(pd.DataFrame(points, columns=["labels", "auroc", "low", "high"]), advice)
