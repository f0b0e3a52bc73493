"""Learn from a few of another clinic's labels where a model goes wrong there."""

from itertools import product

import numpy as np
import pandas as pd
from scipy.optimize import brentq
from scipy.special import expit, log_expit

from deepreap.cohort.dataset import Dataset
from deepreap.cohort.splits import group_folds
from deepreap.models.adapted import AdaptedModel
from deepreap.models.decisions import scored_outputs
from deepreap.models.expansion import Expansion
from deepreap.models.interface import Predictor, predict
from deepreap.models.kernel_model import KernelModel
from deepreap.models.mixing import OutOfFold
from deepreap.models.operating_points import prevalences
from deepreap.models.ridge import KernelRidge
from deepreap.models.shared_kernel import standardisation
from deepreap.seeds import generator

FOLDS = 10
_GAMMA, _PENALTY = 0.5, 0.3
# The new head learns the labels less this share of the old model's probabilities. With all of them it
# would only mend errors, and with none it would repeat what the old model knows.
_TRUSTED_SHARE = 0.5
# Log odds for each unit of the new head's score. It gets none if it does not help.
_CORRECTION_WEIGHTS = (0, 8, 16)
_TEMPERINGS = np.linspace(0.3, 1, 8)
# How far log odds are expected to move between clinics. It keeps a few labels from moving them further.
_SHIFT_SPREAD = 2


def _shift(log_odds: np.ndarray, truth: np.ndarray) -> float:
    """What to add to one output's log odds so that they suit `truth`, where that is known."""

    def slope(shift: float) -> float:
        return np.nansum(truth - expit(log_odds + shift)) - shift / _SHIFT_SPREAD**2

    reach = (len(truth) + 1) * _SHIFT_SPREAD**2
    return brentq(slope, -reach, reach)


def _shifts(log_odds: np.ndarray, truth: np.ndarray) -> np.ndarray:
    return np.array(list(map(_shift, log_odds.T, truth.T, strict=True)))


def _best_sum(log_odds: np.ndarray, left_out: np.ndarray, truth: np.ndarray) -> tuple[float, float]:
    """The weight of the new head's `left_out` scores, and a factor on the sum.

    Two heads that agree are too sure together. Few labels can fit only one pair for all outputs.
    """

    def loss(pair: tuple[float, float]) -> float:
        weight, factor = pair
        summed = factor * (log_odds + weight * left_out)
        return -np.nansum(log_expit((summed + _shifts(summed, truth)) * (2 * truth - 1)))

    return min(product(_CORRECTION_WEIGHTS, _TEMPERINGS), key=loss)


def adapt_predictor(base: Predictor, images: Dataset, scores: np.ndarray) -> AdaptedModel:
    """Shift each output to the clinic's level, and add a closed-form head on its labels.

    `scores` are those of `base` for `images`. An output that has no label there stays as it is.
    """
    old, groups = base.decisions, images.groups
    log_odds = scores * old.slopes + old.intercepts
    truth = scored_outputs(log_odds, images.labels, groups, images.targets)
    unexplained = truth - _TRUSTED_SHARE * expit(log_odds + _shifts(log_odds, truth))

    features = base.represent(images.inputs)
    centre, scale = standardisation(features)
    points = (features - centre) * scale
    ridge, can_be_learned = KernelRidge(points, _GAMMA), OutOfFold.of(images).can_be_learned
    weights, left_out = np.zeros((len(points[ridge.support]), len(old.slopes))), 0 * log_odds
    for output in np.flatnonzero(can_be_learned):
        rows, own = np.flatnonzero(~np.isnan(truth[:, output])), [output]
        wanted = unexplained[rows][:, own] - unexplained[rows, output].mean()
        weights[:, own], left_out[:, own] = ridge.solve(rows, wanted, groups[rows], _PENALTY)
    weight, factor = _best_sum(*(each[:, can_be_learned] for each in (log_odds, left_out, truth)))
    factors = np.where(can_be_learned, factor, 1)
    offsets = factors * old.intercepts + _shifts(factors * (log_odds + weight * left_out), truth)
    support = points[ridge.support]
    correction = KernelModel(
        centre, scale, support, factor * weight * weights, offsets, _GAMMA, old
    )

    is_balanced = old.operating_point == "balanced"
    is_moved = can_be_learned & old.targets.thresholded_outputs() & is_balanced
    decisions = old._replace(
        slopes=np.ones(len(offsets)),
        intercepts=np.zeros(len(offsets)),
        thresholds=np.where(is_moved, prevalences(images), old.thresholds),
    )
    return AdaptedModel(
        base, factors * old.slopes, Expansion.of(correction, features, groups), decisions
    )


def adapted_out_of_fold(
    base: Predictor, images: Dataset, scores: np.ndarray, seed: int
) -> pd.DataFrame:
    """Each image's predictions from a model that was adapted without its patient."""
    folds = group_folds(images.labels, images.groups, FOLDS, generator(seed, "adapting"))
    return pd.concat(
        predict(
            adapt_predictor(base, images[folds != fold], scores[folds != fold]),
            images[folds == fold],
        )
        for fold in np.unique(folds)
    )
